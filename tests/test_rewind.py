"""Keeping and discarding stretches of a trace, from C, Fortran and Python."""

import pytest

from harness import calls
from harness.scenarios import script
from kits.pythons import EACH_HOOK, interpreter, package_path, profile, total_calls, write

SECOND_OF_THREE = ["step!", "work", "step!"]


def entries(box, *source):
    """The regions entered, with ! for a rewound stretch and + for a call that goes on."""
    events = box.json("tail", *source, "-n", 1000)["events"]
    return [
        event["name"] + "!" * event.get("rewound", 0) + "+" * event.get("continued", 0)
        for event in events
        if event["event"] == "enter"
    ]


def drive(box, *lines):
    program = box.compile("driver.c")
    box.perfctl("run", "-q", "--trace", "-o", "out", "--", program, input=script(*lines))


def test_the_trace_loses_what_is_discarded_and_the_profile_nothing(box):
    drive(
        box,
        *("rewind step", "visit 200000 work", "sleep 0.25", "discard step"),
        *("rewind step", "visit 1 work", "keep step"),
        *("rewind step", "rewind inner", "visit 1 work", "discard step", "discard inner"),
    )
    assert entries(box, "out") == SECOND_OF_THREE
    box.perfctl("export", "out", "--format", "otf2", "-o", "copy.otf2")
    assert entries(box, "copy.otf2") == SECOND_OF_THREE
    first = next(e for e in box.json("tail", "out")["events"] if e["event"] == "leave")
    assert first["duration_s"] >= 0.25
    assert calls(box.json("report", "out")) == {"work": 200_002}


@pytest.mark.schemas
def test_regions_that_cross_the_edge_of_a_discarded_stretch_are_cut_there(box):
    drive(
        box,
        *("begin main", "begin a", "rewind step", "end a", "begin b", "discard step", "end b"),
        *("rewind never ended", "visit 1 work", "end main"),
    )
    assert entries(box, "out") == ["main", "a", "step!", "b+", "work"]


def test_fortran_rewinds(box):
    box.perfctl("run", "-q", "--trace", "-o", "out", "--", box.compile("rewinding.f90"))
    assert entries(box, "out") == SECOND_OF_THREE


SCRIPT = """
    import perfd
    def work(): pass
    for turn in range(3):
        with perfd.rewind("step") as stretch:
            if turn != 1:
                stretch.discard()
            work()
    try:
        with perfd.rewind("failing") as stretch:
            stretch.discard(), work(), 1 / 0
    except ZeroDivisionError:
        pass
    perfd.rewind_begin(7), work(), perfd.rewind_discard(7)
    perfd.rewind_begin("kept"), work(), perfd.rewind_keep("kept")
    if perfd.is_active():
        from scorep.user import rewind_begin, rewind_end
        rewind_begin("gone"), work(), rewind_end("gone", True)
        rewind_begin("kept", "file.py", 1), work(), rewind_end("kept", False)
"""


@EACH_HOOK
def test_python_rewinds(box, python):
    _, report = profile(box, python, SCRIPT, run_options=["--trace"])
    shown = [name for name in entries(box) if name.endswith(("!", ":work"))]
    assert [name.removeprefix("__main__:") for name in shown] == [
        *SECOND_OF_THREE,
        *("work", "7!", "work", "user:gone!", "work"),
    ]
    assert total_calls(report, "__main__:work") == 8


def test_rewinding_does_nothing_under_plain_python(box):
    result = box.run(interpreter("debian"), write(box, SCRIPT), env=package_path(box))
    assert (result.stdout, result.stderr) == ("", "")
