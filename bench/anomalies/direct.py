"""Simulated runs that go straight to the detector's code in this tree. See direct.c."""

import json

from workbench import HERE, Workbench

from .scoring import Event, Label
from .simulation import SOURCES, Plan, labels_of

NEEDED = ("model/anomalies.c", "model/scores.c", "wire/codec.c", "base/heap_writer.c")


class Direct:
    """`form` is that of the graphs: "trace" or "live"."""

    def __init__(self, bench: Workbench, form: str) -> None:
        self.bench, self.form = bench, form
        library = HERE.parent / "lib"
        sources = [*SOURCES, HERE / "anomalies" / "slicer.c", *library.glob("anomaly/*.c")]
        sources += [library / name for name in NEEDED]
        flags = ["-D_GNU_SOURCE", f"-I{HERE.parent}", "-ffunction-sections", "-Wl,--gc-sections"]
        words = [*flags, *map(str, sources), "-lm"]
        self.program = bench.compile("anomalies/direct.c", *words, link="glib-2.0")

    def detect(self, plan: Plan) -> tuple[list[Label], list[Event]]:
        numbers = plan.ranks, plan.seconds, plan.shape, plan.seed
        output = self.bench.run(self.program, self.form, *numbers, *plan.faults)
        truth, answer = map(json.loads, output.splitlines())
        return labels_of(truth), Event.all_of(answer)
