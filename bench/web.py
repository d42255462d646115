"""The page in Chromium: its first view of 10,000 ranks, and a pan or zoom on 50 million events."""

import statistics
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from anomalies.simulation import Plan, Simulator
from loading_files import Profile, write_cali
from workbench import HERE, Figure, Workbench, need, python_in, sized

RANKS, PATHS = sized(10_000, 100), 50
EVENTS = sized(50_000_000, 1)
# A torus with MPI_Isend, MPI_Irecv and MPI_Allreduce, for as long as makes that many events.
TRACED = Plan(ranks=1024, seconds=sized(110, 1), shape=1, seed=1)
ROUNDS = sized(3, 1)
VIEWS = {"overview": "main:has(.finding):has(tbody) canvas", "profile": "main:has(.tree) canvas"}
ZOOM = ["+", "ArrowLeft", "ArrowRight"] * 14 + ["-"] * 13
OPEN = "ArrowDown"
KEYS = [*ZOOM, OPEN, *"<<<<", "PageDown", *ZOOM]  # all ranks; then 64, and the calls of one


def visit(
    bench: Workbench, python: Path, source: str, view: str, *steps: str
) -> dict[str, list[float]]:
    """Starts a server and a browser. "start" is the time until the server prints its address."""
    start_s = time.monotonic()
    with bench.served(source) as url:
        started = {"start": [time.monotonic() - start_s]}
        return started | bench.rounds(python, HERE / "web_browser.py", f"{url}#{view}", *steps)


def first_views(bench: Workbench, python: Path) -> Iterator[Figure]:
    write_cali(Profile(PATHS, RANKS), bench.dir / "wide.cali")
    bench.run("perfctl", "import", "wide.cali", "-o", "wide")
    for view, selector in VIEWS.items():
        visits = [visit(bench, python, "wide", view, selector) for _ in range(ROUNDS)]
        start_s = statistics.median(each["start"][0] for each in visits)
        yield Figure(
            f"the page's first view: {view}",
            f"{RANKS:,} ranks of {PATHS} call paths",
            f"reading the job, before the address is printed: {start_s:.2f} s",
            [each["shown"][0] for each in visits],
            "s",
            at_most=1,
        )


def step_figure(
    what: str, ms: float, server_ms: float, step: int, at_most: float | None = None
) -> Figure:
    which = f"key {step} of {len(KEYS)}, `{KEYS[step - 1]}`"
    return Figure(what, which, f"in the server: {server_ms:.0f} ms", [ms], "ms", at_most)


def moves(bench: Workbench, python: Path) -> Iterator[Figure]:
    with Simulator(bench).run(TRACED) as run:
        seen = visit(
            bench, python, str(run.trace), "timeline", "main:has(.legend) [aria-busy=false]", *KEYS
        )
    [events], [messages] = seen["events"], seen["messages"]
    if events < EVENTS:
        raise RuntimeError(f"the trace has only {events:,.0f} events")
    steps = list(zip(seen["key_ms"], seen["server_ms"], count(1), strict=False))
    opening = steps.pop(KEYS.index(OPEN))
    yield Figure(
        "a pan or zoom of the timeline",
        f"{events:,.0f} events of {TRACED.ranks:,} ranks, with {messages:,.0f} messages",
        f"reading the trace, once: {seen['start'][0] + seen['shown'][0]:.1f} s",
        [step[0] for step in steps],
        "ms",
        at_most=100,
    )
    yield Figure("of that, in the server", "", "", [step[1] for step in steps], "ms")
    yield step_figure("the slowest pan or zoom", *max(steps), at_most=100)
    yield step_figure("opening a thread's calls", *opening)


def measure(bench: Workbench) -> Iterator[Figure]:
    need("chromium")
    python = python_in("venv", "playwright")
    yield from first_views(bench, python)
    yield from moves(bench, python)
