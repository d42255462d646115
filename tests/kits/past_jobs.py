"""A history that would take months to make: records written as docs/schema.md describes them."""

import json
import os
import socket
import time

DAY_S = 86400
UNKNOWN = (
    *("dropped_events", "trace", "directory", "scheduler", "scheduler_id", "started", "age_s"),
    *("scheduler_ids", "exit_status", "signal", "steps", "processes", "threads"),
)


def shelf(state, uid=None):
    return state / "jobs" / str(os.geteuid() if uid is None else uid)


def add(state, number, days_ago, /, *, uid=None, kib=0, directory="", **keys):
    """A job that ended `days_ago`, with `kib` of results. Returns its JOB."""
    folder = shelf(state, uid) / str(number)
    folder.mkdir(parents=True)
    job = {"id": str(number), "state": "finished", "ranks": 1, "wall_s": 60.0, "warnings": []}
    job |= dict.fromkeys(UNKNOWN) | {"lacks": []}
    job |= {"command": "app", "token": f"t{number}", "host": socket.gethostname(), **keys}
    job["start_time"] = time.time() - days_ago * DAY_S - job["wall_s"]
    record = {"summary": job, "token": job["token"], "directory": str(directory)}
    (folder / "job.json").write_text(json.dumps(record))
    if kib:
        (folder / "profile.db").write_bytes(os.urandom(kib << 10))
    return job


def ids(state, uid=None):
    """Those whose folders are there, in order."""
    return sorted(int(name) for name in os.listdir(shelf(state, uid)) if name.isdigit())
