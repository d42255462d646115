"""A process that ends while it takes in a filter."""

import os
import signal
from pathlib import Path

from harness import calls, wait_for

# Each takes PCRE2 milliseconds to compile, and all together most of a second.
SLOW_RULES = "".join(f"exclude (?i)[\\x{{100}}-\\x{{fffff}}]a{n}\n" for n in range(100))


def reporter_task(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return next(task for task in tasks if (task / "comm").read_text() == "perfd-reporter\n")


def cpu_ns(task):
    return int((task / "schedstat").read_text().split()[0])


def test_the_last_report_does_not_wait_for_a_slow_filter(box, daemon):
    driver = box.spawn(box.compile("driver.c"), env={"PERFD_SLICE": "10s"})
    job = box.wait_job("running")
    driver.send("visit 1000 late\nsay done\n")
    driver.expect("done")
    reporter = reporter_task(driver.pid)
    (box.work / "slow.filter").write_text(SLOW_RULES)
    before_ns = cpu_ns(reporter)
    box.spawn("perfctl", "filter", "set", job["id"], "slow.filter")
    wait_for(lambda: cpu_ns(reporter) > before_ns + 50e6)

    os.kill(driver.pid, signal.SIGTERM)
    driver.wait(check=False)
    wait_for(lambda: box.jobs()[0]["state"] != "running")
    assert calls(box.json("report")) == {"late": 1000}
    assert box.perfctl("filter", "show", "--json").json()["filters"][-1]["state"] != "in_force"
