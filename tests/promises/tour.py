"""Every command that has --json and every control request, on a release's files and a live job."""

import json
import shlex

from harness.scenarios import live_report, tell
from kits.wire import Control

from . import schemas

# A command, and the arguments of each time that it is run.
ON_STORED = {
    "jobs": ["", "--limit 1", "--all-users"],
    "prune": ["--all --dry-run"],
    "report": [
        "finished --by-rank --sites --metric m=page_faults/time",
        "finished --tree --by-rank --depth 2 --top 5",
        "finished --tree --by-thread --sites --last 3s",
        "finished/traces.otf2 --top 2 --rank 0 --step 0",
        "killed --top 3 --by-thread",
        "2",
    ],
    "ranks": ["finished --last 2s --metric m=page_faults/time", "killed", "2"],
    "comm": ["finished --last 2s", "killed --top 1"],
    "stacks": ["finished", "killed"],
    "why": ["finished", "killed", "2", "finished/traces.otf2"],
    "tail": ["finished -n 200 --counters", "killed"],
    "anomalies": [
        "finished --map --backtraces",
        "finished --tree --depth 2",
        "finished --model solver.model --top 1",
        "finished/traces.otf2 --periodic --last 8s",
        "2",
    ],
    "anomalies train": ["finished -o trained.model"],
    "waits": ["finished", "finished --rank 0 --top 1"],
    "lines": ["2", "2 total --rank 0"],
    "roofline": [
        "finished --ceilings ceilings.json",
        "finished --roof peak=9 --roof DRAM=9 --inclusive --last 3s",
    ],
    "roofline ceilings": ["ceilings.json"],
    "roofline measure": ["--roof peak=9 --roof DRAM=9 --no-keep"],
    "diff": ["finished killed --top 3", "finished finished 2 --fail-above 10000%"],
    "scaling": ["2 finished --strong", "2 finished --weak"],
    "slices": ["2", "2 --counters"],
    "sql": ["", "finished 'SELECT 1, 0.5, NULL, name FROM regions'"],
    "save": ["2 saved"],
    "import": ["finished/traces.otf2 -o imported"],
    "export": ["finished --format folded -o out.folded", "finished --format otf2 -o out.otf2"],
    "filter show": ["finished", "2"],
    "filter suggest": ["finished --clock-read 20ns", "killed --clock-read 20ns --top 3"],
    "filter check": ["hot.filter", "hot.filter --name tiny", "hot.filter --name solve"],
    "trace status": ["finished", "killed"],
    "counters show": ["finished --last 2s", "2"],
}
ON_LIVE = {
    "status": [""],
    "jobs": [""],
    "report": ["--last 1s"],
    "filter set": ["hot.filter --timeout 60s"],
    "filter clear": ["--timeout 60s"],
    "counters set": ["page_faults --regions x --timeout 60s"],
    "counters off": ["--timeout 60s"],
    "lines on": ["solve --timeout 60s"],
    "lines off": ["solve --timeout 60s"],
    "trace start": ["--last 10s --timeout 60s"],
    "trace dump": ["-o dumped.otf2"],
    "trace stop": ["--timeout 60s"],
}
ON_THE_MACHINE = {
    "counters list": [""],
    "wrap create": ["one --header one.h -l m"],
    "wrap list": [""],
    "doctor": [""],
}
OTHER_NAMES = {"query": "report", "counters": "counters-list", "trace": "trace-status"}

WHERE = {"rank": "0", "step": 0}
WINDOW = WHERE | {"last_s": 3.0}
ABOUT_A_JOB = {
    "job.summary": {},
    "job.report": WINDOW | {"tree": True, "by_rank": True, "sites": True, "top": 5},
    "job.ranks": WINDOW,
    "job.comm": WINDOW | {"top": 5},
    "job.stacks": WHERE,
    "job.why": {},
    "job.spread": WINDOW | {"path": []},
    "job.spots": WHERE | {"top": 5},
    "job.curves": WHERE,
    "job.suggest": WINDOW,
    "job.filter": WHERE,
    "filter.show": WHERE,
    "job.roofline": WINDOW | {"inclusive": True},
    "job.digest": WHERE,
    "job.anomalies": {"threshold": 4, "map": True, "backtraces": True},
    "job.lines": WHERE | {"pattern": "*"},
    "job.counters": WINDOW,
    "job.trace": WHERE,
    "job.save": {},
}
ORDERS = {
    "filter.set": {"text": "exclude y", "name": "typed", "ranks": "0"},
    "filter.clear": {"ranks": "0"},
    "lines.on": {"pattern": "solve"},
    "lines.off": {"pattern": "solve"},
    "counters.set": {"counters": "page_faults", "regions": "x"},
    "trace.start": {"last_s": 10, "wait": False},
    "trace.flush": {},
    "trace.stop": {},
}


def commands(box, table):
    """Yields each answer, after the reference to its schema. Some verdicts exit with 1."""
    (box.work / "hot.filter").write_text("exclude tiny\n")
    (box.work / "one.h").write_text("double cos(double x);\ndouble unheard_of(int x, ...);\n")
    for command, lines in table.items():
        for line in lines:
            result = box.perfctl(*command.split(), *shlex.split(line), "--json", check=False)
            assert result.stdout, f"perfctl {command} {line}: {result.stderr}"
            yield schemas.of_command(command), result.json()


def exchange(control, name, /, **keys):
    """Yields the request and its reply likewise, and returns the result."""
    reply = control.ask(name, **keys)
    control.replies.read(reply.get("payload_bytes", 0))
    assert "result" in reply, f"{name} {json.dumps(keys)}: {reply}"
    yield schemas.of_request(name, "request"), {"request": name, **keys}
    yield "requests.json#/$defs/reply", reply
    yield schemas.of_request(name, "result"), reply["result"]
    return reply["result"]


def requests_on_stored(box):
    """Needs a daemon. Job 1 is the finished experiment, and job 2 has Python's lines."""
    with Control(box.runtime) as control:
        for job in ("1", "2"):
            for name, keys in ABOUT_A_JOB.items():
                yield from exchange(control, name, job=job, **keys)
        yield from exchange(control, "job.report", job="1", by_thread=True)
        yield from exchange(control, "job.list", state="finished", since=0, limit=1)
        yield from exchange(control, "job.prune", all=True, dry_run=True)
        yield "requests.json#/$defs/reply", control.ask("job.report", job="999")


def live(box):
    """Needs a daemon."""
    with Control(box.runtime) as control:
        opened = yield from exchange(control, "job.open", token="t", command="x", settings={})
        job = {"job": opened["id"]}
        driver = box.spawn(box.compile("driver.c"), env={"PERFD_JOB": opened["token"]})
        tell(driver, "visit 1 x")
        live_report(box, {"x": 1})
        for name, keys in ORDERS.items():
            yield from exchange(control, name, **job, **keys, timeout_s=60)
            tell(driver, "visit 1 x")
        files = yield from exchange(control, "spool.list", **job)
        name = {"name": files["files"][0]["name"]}
        yield from exchange(control, "spool.read", **job, offset=0, **name)
        yield from commands(box, ON_LIVE)
        yield from exchange(control, "job.listen", **job, address="127.0.0.1")
        yield from exchange(control, "daemon.status")
        yield from exchange(control, "job.users")
        driver.wait()
        yield from exchange(control, "job.close", **job, status=0)
        yield from exchange(control, "job.await", **job)
