"""Asking perfctl, whose readers and analyses give every figure."""

from __future__ import annotations

import json
import subprocess
from typing import Any, Mapping, Sequence

from .. import _installation
from .._opening import Error


def program() -> str:
    path = _installation.perfctl()
    if path is None:
        raise Error(
            "cannot find perfctl, which reads the data: put the bin folder of perfd's installation "
            "on PATH, or install all of perfd with `pip install .` in its sources"
        )
    return path


def complaint(command: str, stderr: bytes, status: int) -> str:
    lines = stderr.decode(errors="replace").splitlines()
    remarks = [line[len("perfctl: ") :] if line.startswith("perfctl: ") else line for line in lines]
    ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
    return "\n".join(remarks) or f"perfctl {command} {ending}"


def ask(command: str, *arguments: str) -> Any:
    """The answer to `perfctl COMMAND --json`."""
    done = subprocess.run(
        [program(), command, "--json", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise Error(complaint(command, done.stderr, done.returncode))
    return json.loads(done.stdout)


def options(values: Mapping[str, object]) -> list[str]:
    """Keyword arguments as perfctl's options. A list repeats one."""
    words = []
    for key, given in values.items():
        option = "--" + key.replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is not None and value is not False:
                words.append(option if value is True else f"{option}={value}")
    return words


def rank_list(ranks: Sequence[int | None]) -> str:
    """Ascending ranks as perfctl takes them, such as "0-3,8". None is a process without one."""
    spans: list[list[int]] = []
    for rank in ranks:
        if rank is not None and spans and spans[-1][1] + 1 == rank:
            spans[-1][1] = rank
        elif rank is not None:
            spans.append([rank, rank])
    words = [f"{first}-{last}" if last > first else str(first) for first, last in spans]
    return ",".join(words + ["none"] * (None in ranks))
