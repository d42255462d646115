"""What a benchmark works with: a scratch directory, a daemon of its own, and its figures."""

import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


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

    def row(self) -> str:
        result = f"{statistics.median(self.results):.3g} {self.unit}"
        if len(self.results) > 1:
            low, _, high = statistics.quantiles(self.results, method="inclusive")
            result += f" ({low:.3g} to {high:.3g})"
        target = "" if self.at_most is None else f"at most {self.at_most:g} {self.unit}"
        if self.at_least is not None:
            target = f"at least {self.at_least:g} {self.unit}"
        met = "" if not target else "NO" if self.is_missed() else "yes"
        return f"| {self.what} | {self.measured} | {self.beside} | {result} | {target} | {met} |"


def ratio(
    what: str, ns: Sequence[float], base: str, base_ns: Sequence[float], at_most: float | None
) -> Figure:
    """Times of the same rounds, divided round by round."""
    return Figure(
        what,
        f"{statistics.median(ns):.1f} ns",
        f"{base}: {statistics.median(base_ns):.1f} ns",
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
        self.daemon = subprocess.Popen(["perfd"], env=self.env, stderr=subprocess.PIPE, text=True)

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
        done = subprocess.run(
            words, cwd=self.dir, env=self.env, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def ask(self, *arguments: object) -> Any:
        return json.loads(self.run("perfctl", *arguments, "--json"))

    def compile(self, source: str, *flags: str, compiler: str = "cc", link: str = "") -> Path:
        """Build a file of bench/; `link` is a pkg-config package."""
        program = self.dir / Path(source).stem
        package = shlex.split(self.run("pkg-config", "--cflags", "--libs", link)) if link else []
        self.run(compiler, "-O2", HERE / source, *flags, *package, "-o", program)
        return program

    def python_with(self, module: str, *packages: str) -> Path:
        """That of scripts/test if it has the module, or a new one with its pinned packages."""
        venv = HERE.parent / "build" / "venv"
        if not any(venv.glob(f"lib/*/site-packages/{module}")):
            venv = self.dir / "venv"
            pinned = (HERE.parent / "tests" / "requirements.txt").read_text().splitlines()
            wanted = [line for line in pinned if line.split("=")[0] in packages]
            self.run(sys.executable, "-m", "venv", venv)
            self.run(venv / "bin" / "pip", "install", "--quiet", *wanted)
        return venv / "bin" / "python"

    def rounds(self, *command: object) -> dict[str, list[float]]:
        """Run a program that prints lines of "NAME NUMBER", and collect the numbers by name."""
        columns: dict[str, list[float]] = {}
        for line in self.run(*command).splitlines():
            name, number = line.split()
            columns.setdefault(name, []).append(float(number))
        return columns
