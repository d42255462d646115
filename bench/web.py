"""The page in Chromium: its first view of 10,000 ranks, and a pan or zoom on 50 million events."""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from loading_files import Profile, write_cali
from workbench import HERE, Figure, Workbench

RANKS, PATHS = 10_000, 50
EVENTS, PROCESSES = 50_000_000, 16
ROUNDS = 3
VIEWS = {"overview": "main:has(.finding):has(tbody) canvas", "profile": "main:has(.tree) canvas"}
KEYS = ["+", "ArrowLeft", "ArrowRight"] * 14 + ["-"] * 13


def visit(
    bench: Workbench, python: Path, source: str, view: str, *steps: str
) -> dict[str, list[float]]:
    """Starts a server and a browser. "start" is the time until the server prints its address."""
    start_s = time.monotonic()
    with subprocess.Popen(
        ["perfctl", "web", source], cwd=bench.dir, env=bench.env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.findall(r"http://\S+", server.stdout.readline() if server.stdout else "")[0]
            started = {"start": [time.monotonic() - start_s]}
            return started | bench.rounds(python, HERE / "web_browser.py", f"{url}#{view}", *steps)
        finally:
            server.terminate()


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


def moves(bench: Workbench, python: Path) -> Iterator[Figure]:
    flood = bench.compile("spool_flood.c", link="perfd")
    script = f"for i in $(seq {PROCESSES}); do {flood} {EVENTS // 2 // PROCESSES} 0 & done; wait"
    options = ["-o", "long", "--trace", "--trace-wait", "--exact"]
    bench.run("perfctl", "run", *options, "--", "sh", "-c", script)
    events = bench.ask("report", "long")["job"]["trace"]["events"]
    times_s = visit(bench, python, "long", "timeline", "[aria-busy=false] + * .legend", *KEYS)
    yield Figure(
        "a pan or zoom of the timeline",
        f"{events:,} events; the slowest took {1000 * max(times_s['key']):.0f} ms",
        f"reading the trace, once: {times_s['shown'][0]:.1f} s",
        [1000 * seconds for seconds in times_s["key"]],
        "ms",
        at_most=100,
    )


def measure(bench: Workbench) -> Iterator[Figure]:
    python = bench.python_with("playwright", "playwright")
    yield from first_views(bench, python)
    yield from moves(bench, python)
