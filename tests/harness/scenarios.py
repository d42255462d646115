"""Driving the programs that are built on programs/scenario.h."""

from pathlib import Path
from typing import Any

from .processes import Process, wait_for
from .reports import calls
from .sandbox import Sandbox


def figures(output: str) -> dict[str, float]:
    """The lines "NAME NUMBER" that a program printed."""
    pairs = (line.split() for line in output.splitlines())
    return {words[0]: float(words[1]) for words in pairs if len(words) == 2}


def script(*lines: str) -> str:
    """Input for programs/driver.c."""
    return "".join(f"{line}\n" for line in lines)


def tell(driver: Process, *lines: str) -> None:
    """Return once programs/driver.c has carried out the lines."""
    done = driver.stdout.count("obeyed\n")
    driver.send(script(*lines, "say obeyed"))
    driver.expect("obeyed\n", done + 1)


def without_perfd(box: Sandbox, source: str) -> Path:
    return box.compile(source, link=None, flags=["-DWITHOUT_PERFD"])


def final_report(box: Sandbox, *arguments: object) -> Any:
    """The report of the newest job, once it has ended."""
    job = box.wait_job("finished", "failed", "killed")
    return box.json("report", job["id"], *arguments)


def live_report(box: Sandbox, expected: dict[str, int], **options: Any) -> Any:
    """The report of the newest job, once it shows at least these regions with these calls."""

    def shows() -> Any:
        answer = box.perfctl("report", "--json", check=False, **options)
        if answer.returncode == 0 and expected.items() <= calls(answer.json()).items():
            return answer.json()
        return None

    return wait_for(shows, f"a report with {expected}")


def wait_stored(box: Sandbox) -> None:
    """Until then, a daemon that follows a killed one takes the only job for a new one."""
    wait_for(lambda: list(box.state.rglob("job.json")), "the job's entry in the catalog")
