"""perfctl diff --against previous and --fail-above."""

import shutil
import statistics

import pytest

from harness import regions
from kits.comparing import profile

pytestmark = pytest.mark.schemas


@pytest.mark.parametrize(
    ("earlier", "wall_s", "limit_s", "verdict"),
    [
        ([10], 10.9, 11, "within_threshold"),
        ([10], 11.1, 11, "regression"),
        ([10], 5, 11, "within_threshold"),
        ([10, 10.1, 9.9, 10, 10.1], 11.1, 11, "regression"),
        ([10, 12, 10, 12, 10], 13, 16.29, "within_spread"),
        ([10, 12, 10, 12, 10], 17, 16.29, "regression"),
        pytest.param([10, 10, 90, 10, 10], 12, 11, "regression", id="an outlier is no spread"),
        pytest.param([10, 20], 45, 22, "regression", id="a slow build, then a slower one"),
        pytest.param([10, 10, 20, 10], 40, 22, "regression", id="an outlier among few"),
        ([10, 12, 10], 13, 13.2, "within_spread"),
        pytest.param([10, 10, 10, 15, 15], 15, 11, "regression", id="retrying does not help"),
    ],
)
def test_the_gate_allows_for_the_spread(box, earlier, wall_s, limit_s, verdict):
    runs = [profile(box.work / f"run{i}", {"solve": s}) for i, s in enumerate([*earlier, wall_s])]
    result = box.perfctl("diff", "--json", *runs, "--fail-above", "10%", check=False)
    gate, fails = result.json()["gate"], verdict == "regression"
    assert (gate["verdict"], gate["limit_s"]) == (verdict, pytest.approx(limit_s))
    assert (result.returncode, gate["passed"]) == (3 if fails else 0, not fails)
    assert ("FAIL" if fails else "PASS") in result.stderr
    assert result.json()["a"]["source"] == str(runs[-2])


def test_b_is_not_among_its_own_earlier_runs(box):
    a, b = profile(box.work / "a", {"solve": 1}), profile(box.work / "b", {"solve": 2})
    result = box.perfctl("diff", a, "./b/", b, "--fail-above", " 12.5 % ", check=False)
    assert result.returncode == 3
    assert "FAIL: B is +100.0 % against the one earlier run" in result.stdout
    assert "are one run" not in result.stderr
    assert "are one run" in box.perfctl("diff", "./b/", b, "--fail-above", "10%").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a", "needs two runs"),
        ("a b --against previous", "one run at most"),
        ("a b --fail-above ten", "takes a percentage"),
        ("a b --fail-above=-5%", "takes a percentage"),
        ("a b --fail-above nan", "takes a percentage"),
        ("a b --fail-above 0.1", "0.1% or 10%"),
    ],
)
def test_wrong_arguments_are_explained(box, arguments, message):
    result = box.perfctl("diff", *arguments.split(), check=False)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_previous_is_the_last_good_run_of_the_same_command(box):
    box.start_daemon()
    command = ["sh", "-c", 'read status; "$0"; exit $status', box.compile("driver.c")]

    def record(calls, status=0, more="", extra=()):
        script = f"{status}\nvisit {calls} step\n{more}"
        return box.record(*command, *extra, input=script, check=False)

    def against_previous(*arguments):
        return box.perfctl("diff", "--against", "previous", *arguments, check=False)

    def calls_of_a(*arguments):
        return regions(against_previous("--json", *arguments).json())["step"]["work"]["calls"]["a"]

    first = record(1)
    refused = against_previous("--fail-above", "10%")
    assert (refused.returncode, "no earlier job" in refused.stderr) == (1, True)
    second, failed = record(2), record(3, status=1)
    record(4, extra=["another-command"])
    walls = [job["wall_s"] for job in box.jobs()[2:]]
    record(5, more=f"sleep {statistics.mean(walls) * 1.1 + 3.2 * abs(walls[0] - walls[1])}\n")
    assert (calls_of_a(), calls_of_a(second)) == (2, 1)

    slow = against_previous("--json", "--fail-above", "10%")
    assert (slow.returncode, slow.json()["gate"]["verdict"]) == (3, "regression")
    assert [run["wall_s"] for run in slow.json()["gate"]["runs"]] == pytest.approx(walls[::-1])
    assert against_previous("--fail-above", "1e9%").returncode == 0
    crashed = against_previous(failed, "--fail-above", "1e9%")
    assert (crashed.returncode, "no complete run" in crashed.stdout) == (3, True)

    box.stop_daemon()
    shutil.rmtree(second)
    shutil.copytree(failed, second)
    assert calls_of_a() == 1
    shutil.rmtree(first)
    blind = against_previous("--json", "--fail-above", "10%").json()
    assert (blind["regions"], blind["gate"]["counted"], blind["same"]) == ([], 2, ["command"])
