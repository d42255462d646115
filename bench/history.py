"""What 100,000 past jobs cost a daemon's start and the commands in CPU time, beside 100."""

import json
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from workbench import Figure, Workbench, cpu_of_children_s, sized

FEW, MANY = 100, sized(100_000, 1000)
ROUNDS = sized(5, 1)
COMMANDS = {
    "a daemon's start and stop": (["perfd", "--idle-exit", "1ms"], 2),
    "`perfctl jobs`": (["perfctl", "jobs"], None),
    "`jobs --state failed --command app`": (
        ["perfctl", "jobs", "--state", "failed", "--command", "app"],
        None,
    ),
    "`prune --all --dry-run`": (["perfctl", "prune", "--all", "--dry-run"], None),
}


def make_history(place: Path, real: Path, count: int) -> list[str]:
    """Copies of a real job's record. Returns the start of a command that sees them."""
    runtime = place / f"run-{count}"
    runtime.mkdir(mode=0o700)
    record = json.loads(real.read_text())
    for number in range(1, count + 1):
        folder = runtime / "state" / "jobs" / real.parents[1].name / str(number)
        folder.mkdir(parents=True)
        record["summary"] |= {
            "id": str(number),
            "state": "finished" if number % 50 else "failed",
            "command": f"mpirun -np 128 ./app --input cases/{number}.toml",
        }
        (folder / "job.json").write_text(json.dumps(record))
    return ["env", f"PERFD_RUNTIME_DIR={runtime}"]


def seconds(bench: Workbench, *command: str) -> float:
    start = cpu_of_children_s()
    bench.run(*command)
    return cpu_of_children_s() - start


def compare(bench: Workbench, place: Path) -> Iterator[Figure]:
    bench.run("perfctl", "run", "--", "true")
    real = next((bench.dir / "run").rglob("job.json"))
    few, many = (make_history(place, real, count) for count in (FEW, MANY))
    rebuild_s = seconds(bench, *many, "perfctl", "jobs")
    for what, (command, at_most) in COMMANDS.items():
        pairs = [[seconds(bench, *at, *command) for at in (few, many)] for _ in range(ROUNDS)]
        few_ms, many_ms = (statistics.median(column) * 1e3 for column in zip(*pairs, strict=True))
        yield Figure(
            f"{what}, with {MANY:,} past jobs",
            f"{many_ms:.0f} ms",
            f"with {FEW}: {few_ms:.0f} ms",
            [large / small for small, large in pairs],
            "x",
            at_most,
        )
    indexed_s = seconds(bench, *many, "perfctl", "jobs")
    yield Figure(
        "`perfctl jobs` when the index has to be made anew",
        f"{rebuild_s:.1f} s",
        f"with it: {indexed_s:.2f} s",
        [rebuild_s / indexed_s],
        "x",
    )


def measure(bench: Workbench) -> Iterator[Figure]:
    """In memory, as a disk's cache would have it: some disks take minutes to remove so much."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as place:
        yield from compare(bench, Path(place))
