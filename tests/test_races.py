"""Every order and query at once, on threads that never rest. scripts/races watches it closely."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import calls
from harness.scenarios import final_report
from kits.wire import Control

FILTERS = ["exclude hot", "exclude hot [ region attempt : 2 : 9 ]\nexclude name-1.*", ""]
ORDERS = [
    ("trace.start", {}),
    *(("filter.set", {"text": text}) for text in FILTERS),
    ("counters.set", {"counters": "software", "regions": "turn"}),
    ("trace.stop", {}),
    ("trace.start", {"last_s": 1}),
    ("trace.flush", {}),
    ("counters.set", {"counters": ""}),
    ("trace.stop", {}),
]
QUERIES = ["report", "why", "anomalies", "stacks", "curves", "suggest", "counters"]


def ask(box, requests):
    with Control(box.runtime) as control:
        for request, keys in requests:
            answer = control.ask(request, job="1", timeout_s=60, **keys)
            assert answer["result"].get("complete", True), answer


def test_counts_stay_exact_under_orders_queries_and_a_restart(box, daemon):
    program = box.spawn(box.compile("racing.c"))
    program.expect("ready")
    box.wait_job("running")
    queries = [(f"job.{name}", {}) for name in QUERIES * 5]
    with ThreadPoolExecutor() as pool:
        list(pool.map(ask, [box] * 3, [ORDERS, queries, queries]))
    box.stop_daemon()
    box.start_daemon()
    ask(box, ORDERS[:2])
    program.send("\n")
    turns = int(program.wait().stdout.split()[-1])
    assert calls(final_report(box))["turn"] == turns


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_program_with_threads_and_its_own_thread_sanitizer_runs(box, compiler):
    """The sanitizer's pthread_create then comes before perfd's."""
    if box.sanitized:
        pytest.skip("a process cannot have both sanitizers")
    program = box.compile("racing.c", flags=["-fsanitize=thread"], compiler=compiler)
    for launcher in ([], ["perfctl", "run", "--"]):
        result = box.run(*launcher, program, input="\n")
        assert "turns" in result.stdout and "Sanitizer" not in result.stderr
