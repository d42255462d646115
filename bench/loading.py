"""Loading other tools' profiles into a frame, beside Hatchet; and a whole report of perfctl."""

import math
import shutil
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import loading_files
from loading_files import Profile
from workbench import HERE, Figure, Workbench, cpu_of_children_s, python_in, sized

ROUNDS = sized(2, 1)
SHRUNK = sized(1, 50)
GROWTH = 10


@dataclass(frozen=True)
class Format:
    name: str
    file: str
    write: Callable[[Profile, Path], None]
    reader: str
    paths: int = 4000
    ranks: int = 64
    hatchet_unit_s: float = 1

    def profile(self, scale: int) -> Profile:
        if self.ranks == 1:
            return Profile(self.paths // SHRUNK * scale, 1)
        return Profile(self.paths // SHRUNK, self.ranks * scale)


FORMATS = [
    Format(".cali", "run.cali", loading_files.write_cali, "from_caliperreader", 2000),
    Format("json-split", "split.json", loading_files.write_json_split, "from_caliper"),
    Format("Hatchet's JSON", "frame.json", loading_files.write_hatchet, "from_json"),
    Format("a literal", "tree.json", loading_files.write_literal, "from_literal", 100_000, 1),
    Format("TAU", "tau", loading_files.write_tau, "from_tau", 200, 64, 1e-6),
    Format("TAU of one rank", "tau", loading_files.write_tau, "from_tau", 50_000, 1, 1e-6),
]


@dataclass(frozen=True)
class Load:
    cpu_s: float
    megabytes: float


def write(kind: Format, scale: int, folder: Path) -> float:
    """Returns the profile's total seconds."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    profile = kind.profile(scale)
    kind.write(profile, folder / kind.file)
    return profile.total_us / 1e6


def check_total(who: str, found: float, total: float) -> None:
    if not math.isclose(found, total, rel_tol=1e-9):
        raise RuntimeError(f"{who} read {found} where the file has {total}")


def report_s(bench: Workbench, path: Path, total_s: float) -> float:
    before_s = cpu_of_children_s()
    rows = bench.ask("report", path)["regions"]
    check_total("perfctl", sum(row["exclusive_s"] for row in rows), total_s)
    return cpu_of_children_s() - before_s


def load(bench: Workbench, python: Path, reader: str, path: Path, total: float) -> Load:
    output = bench.run(python, HERE / "loading_frames.py", reader, path)
    cpu_s, found, kib = map(float, output.split()[-3:])
    check_total(reader, found, total)
    return Load(cpu_s, kib / 1024)


def compare(
    what: str, unit: str, ours: list[float], base: str, theirs: list[float], at_most: float | None
) -> Figure:
    digits = 3 if unit == "s" else 0
    measured, beside = (f"{statistics.median(side):.{digits}f} {unit}" for side in (ours, theirs))
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    return Figure(what, measured, f"{base}: {beside}", ratios, "x", at_most)


def measure_format(bench: Workbench, python: Path, kind: Format) -> Iterator[Figure]:
    small, large = bench.dir / "small", bench.dir / "large"
    small_s, large_s = write(kind, 1, small), write(kind, GROWTH, large)
    megabytes = sum(file.stat().st_size for file in small.rglob("*") if file.is_file()) / 1e6
    path, ours, theirs, reports = small / kind.file, [], [], []
    for _ in range(ROUNDS):
        ours.append(load(bench, python, "perfd", path, small_s))
        theirs.append(load(bench, python, kind.reader, path, small_s / kind.hatchet_unit_s))
        reports.append(report_s(bench, path, small_s))
    grown = [load(bench, python, "perfd", large / kind.file, large_s)] * ROUNDS
    times = [[each.cpu_s for each in loads] for loads in (ours, theirs, grown)]
    sizes = [[each.megabytes for each in loads] for loads in (ours, theirs, grown)]
    what = f"`perfd.open` of {kind.name}, {megabytes:.1f} MB"
    yield compare(what, "s", times[0], "Hatchet", times[1], 0.1)
    yield compare("its memory", "MiB", sizes[0], "Hatchet", sizes[1], 1)
    yield compare(f"{GROWTH} times the rows", "s", times[2], "once", times[0], 1.3 * GROWTH)
    yield compare("their memory", "MiB", sizes[2], "once", sizes[0], 1.3 * GROWTH)
    yield compare(f"`perfctl report` of {kind.name}", "s", reports, "Hatchet", times[1], 0.1)
    if path.suffix == ".json":
        scans = [float(bench.run(bench.dir / "loading_scan", path)) for _ in range(ROUNDS)]
        yield compare("yajl alone, a part of both", "s", scans, "Hatchet", times[1], None)


def measure(bench: Workbench) -> Iterator[Figure]:
    python = python_in("venv", "hatchet", "pandas")
    perfctl = Path(bench.run("sh", "-c", "command -v perfctl").strip())
    bench.env["PYTHONPATH"] = str(perfctl.parents[1] / "lib" / "perfd" / "python")
    bench.compile("loading_scan.c", link="yajl")
    for kind in FORMATS:
        yield from measure_format(bench, python, kind)
