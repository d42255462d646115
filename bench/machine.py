"""Where and when figures were taken."""

import datetime
import os
import platform
import re
import subprocess
from pathlib import Path


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): text.strip() for key, _, text in (line.partition(":") for line in lines)}
    name = facts.get("model name", platform.machine())
    family = f" (family {facts['cpu family']})" if "cpu family" in facts else ""
    virtual = "virtual " if "hypervisor" in facts.get("flags", "").split() else ""
    return f"{len(os.sched_getaffinity(0))} {virtual}cores of {name}{family}"


def version(name: str, *command: str) -> str:
    try:
        output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    except OSError:
        return ""
    found = re.search(r"\d+(\.\d+)+", output)
    return f"{name} {found[0]}" if found else ""


def describe() -> str:
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    parts = [
        processor(),
        f"{memory_gib:.0f} GiB",
        platform.freedesktop_os_release()["PRETTY_NAME"],
        version("Linux", "uname", "-r"),
        version("gcc", "gcc", "-dumpfullversion"),
        version("Open MPI", "mpirun.openmpi", "--version"),
        datetime.date.today().isoformat(),
    ]
    return ", ".join(filter(None, parts))
