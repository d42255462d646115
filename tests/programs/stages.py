"""What stages.c is, in Python: stages.py STATUS PAUSE_S NOTES."""

import os
import resource
import select
import sys
import time

BURSTS, VISITS = 4, 50
status, pause_s, notes = int(sys.argv[1]), float(sys.argv[2]), open(sys.argv[3], "ab", 0)  # noqa: SIM115


def note(what, number):
    notes.write(b"%s 0 %d\n" % (what, number))


def work():
    pass


def burst():
    before, start_s = resource.getrusage(resource.RUSAGE_THREAD), time.thread_time()
    for _ in range(VISITS):
        work()
    cpu_s, after = time.thread_time() - start_s, resource.getrusage(resource.RUSAGE_THREAD)
    note(b"cpu_us", cpu_s * 1e6)
    if after.ru_majflt == before.ru_majflt:
        note(b"sleeps", after.ru_nvcsw - before.ru_nvcsw)


print("ready", flush=True)
note(b"pid", os.getpid())
stage = 0
while os.read(0, 1):
    stage += 1
    for _ in range(BURSTS):
        burst()
        select.select([], [], [], pause_s)  # libfaketime breaks time.sleep
    print(f"stage {stage}: {2 * stage}", flush=True)
print("done", file=sys.stderr)
sys.exit(status)
