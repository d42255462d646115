"""What a benchmark works with: a scratch directory, a daemon of its own, and its figures."""

import json
import math
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
SMOKE = "BENCH_SMOKE"

T = TypeVar("T")


class LackError(RuntimeError):
    """The message names a peer or a program that is not installed."""


def sized(full: T, tiny: T) -> T:
    """The second is for `bench/run --smoke`."""
    return tiny if os.environ.get(SMOKE) else full


def need(*programs: str) -> None:
    if absent := [program for program in programs if not shutil.which(program)]:
        raise LackError(", ".join(absent))


def python_in(folder: str, *modules: str) -> Path:
    """An interpreter that bench/run has made under build/."""
    home = HERE.parent / "build" / folder
    absent = [name for name in modules if not any(home.glob(f"lib/*/site-packages/{name}"))]
    if absent:
        raise LackError(f"{', '.join(absent)} in build/{folder}")
    return home / "bin" / "python"


def number(value: float) -> str:
    """Three digits, but all before the point and at most four after it."""
    if not math.isfinite(value):
        return str(value)
    if isinstance(value, int) or not round(value, 4):
        return f"{round(value):,}"
    digits = 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:,.{min(max(digits, 0), 4)}f}"


def cpu_of_children_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Figure:
    """One row of the table. `results` has one number for each round."""

    what: str
    measured: str
    beside: str
    results: Sequence[float]
    unit: str
    at_most: float | None = None
    at_least: float | None = None

    def is_missed(self) -> bool:
        result = statistics.median(self.results)
        if self.at_least is not None:
            return not result >= self.at_least
        return self.at_most is not None and not result <= self.at_most

    def cells(self) -> list[str]:
        result = f"{number(statistics.median(self.results))} {self.unit}"
        if len(self.results) > 1:
            low, _, high = statistics.quantiles(self.results, method="inclusive")
            result += f" ({number(low)} to {number(high)})"
        target = "" if self.at_most is None else f"at most {self.at_most:g} {self.unit}"
        if self.at_least is not None:
            target = f"at least {self.at_least:g} {self.unit}"
        met = "" if not target else "NO" if self.is_missed() else "yes"
        return [self.what, self.measured, self.beside, result, target, met]


def ratio(
    what: str, ns: Sequence[float], base: str, base_ns: Sequence[float], at_most: float | None
) -> Figure:
    """Times of the same rounds, divided round by round."""
    return Figure(
        what,
        f"{statistics.median(ns):,.1f} ns",
        f"{base}: {statistics.median(base_ns):,.1f} ns",
        [one / other for one, other in zip(ns, base_ns, strict=True)],
        "x",
        at_most,
    )


class Workbench:
    def __init__(self, prefix: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="perfd-bench-")
        self.dir = Path(self._scratch.name)
        self.env = {key: text for key, text in os.environ.items() if not key.startswith("PERFD_")}
        self.env |= {
            "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig"),
            "PERFD_RUNTIME_DIR": str(self.dir / "run"),
            "OMP_NUM_THREADS": "1",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
        }
        self.daemon = subprocess.Popen(["perfd"], env=self.env, stderr=PIPE, text=True)

    def __enter__(self) -> "Workbench":
        greeting = self.daemon.stderr.readline() if self.daemon.stderr else ""
        if "is ready" not in greeting:
            raise RuntimeError(f"the daemon did not start: {greeting}")
        return self

    def __exit__(self, *_: object) -> None:
        self.daemon.terminate()
        self.daemon.communicate()
        self._scratch.cleanup()

    def run(self, *command: object) -> str:
        """Run a command in the scratch directory, and return its stdout."""
        words = [str(word) for word in command]
        if os.sep not in words[0] and not shutil.which(words[0], path=self.env["PATH"]):
            raise LackError(words[0])
        with subprocess.Popen(
            words, cwd=self.dir, env=self.env, stdout=PIPE, stderr=PIPE, text=True
        ) as process:
            try:
                stdout, stderr = process.communicate()
            finally:
                process.terminate()  # if interrupted; a killed launcher would leave its ranks
        if process.returncode:
            raise RuntimeError(f"{shlex.join(words)} failed:\n{stdout}{stderr}")
        return stdout

    def ask(self, *arguments: object) -> Any:
        return json.loads(self.run("perfctl", *arguments, "--json"))

    @contextmanager
    def served(self, source: str) -> Iterator[str]:
        """The address of `perfctl web`."""
        with subprocess.Popen(
            ["perfctl", "web", source], cwd=self.dir, env=self.env, stdout=PIPE, text=True
        ) as server:
            try:
                greeting = server.stdout.readline() if server.stdout else ""
                yield re.findall(r"http://\S+", greeting)[0]
            finally:
                server.terminate()

    def compile(self, source: str, *flags: str, compiler: str = "cc", link: str = "") -> Path:
        """Build a file of bench/; `link` is a pkg-config package."""
        program = self.dir / Path(source).stem
        package = shlex.split(self.run("pkg-config", "--cflags", "--libs", link)) if link else []
        self.run(compiler, "-O2", HERE / source, *flags, *package, "-o", program)
        return program

    def rounds(self, *command: object) -> dict[str, list[float]]:
        """Run a program that prints lines of "NAME NUMBER", and collect the numbers by name."""
        columns: dict[str, list[float]] = {}
        for line in self.run(*command).splitlines():
            name, number = line.split()
            columns.setdefault(name, []).append(float(number))
        return columns
