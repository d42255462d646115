"""A `perfctl frames`, which has one job in memory. cli/export/frames.c describes the exchange."""

from __future__ import annotations

import array
import json
import os
import socket
import subprocess
import weakref
from typing import Any, BinaryIO, Sequence

import numpy as np

from .._opening import Error
from . import _perfctl


class GoneError(Error):
    """It ended before it answered."""


def _end(process: subprocess.Popen[bytes], door: socket.socket, owner: int) -> None:
    door.close()
    if os.getpid() == owner:  # and not a forked worker
        with process:
            process.kill()


def _read_answer(stream: BinaryIO) -> Any:
    """Each column of its "tables" that has values of its own gets them, as "values"."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    result = json.loads(line)
    if "error" in result:
        raise Error(result["error"])
    for table in result.get("tables", ()):
        for column in table["columns"]:
            if "constant" in column or "repeats" in column:
                continue
            values = column["values"] = np.empty(table["rows"])
            if stream.readinto(values) < values.nbytes:  # type: ignore[attr-defined]
                raise EOFError
    return result


class Holder:
    def __init__(self, arguments: Sequence[str], cwd: str | None = None) -> None:
        command = [_perfctl.program(), "frames", *arguments]
        self._door, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._door.setblocking(True)  # whatever socket.setdefaulttimeout has said
        with theirs:
            theirs.setblocking(True)
            # In a session of its own, since Ctrl-C and Jupyter interrupt a whole process group.
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd=cwd,
                start_new_session=True,
            )
        self._owner = os.getpid()
        self.close = weakref.finalize(self, _end, self._process, self._door, self._owner)

    def _exchange(self, request: bytes) -> Any:
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as stream:
            with theirs:
                ours.setblocking(True)
                theirs.setblocking(True)
                handle = socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [theirs.fileno()])
                self._door.sendmsg([b"?"], [handle], socket.MSG_NOSIGNAL)
            ours.sendall(request, socket.MSG_NOSIGNAL)
            ours.shutdown(socket.SHUT_WR)
            return _read_answer(stream)

    def ask(self, what: str, **options: object) -> Any:
        given = {key: value for key, value in options.items() if value is not None}
        try:
            return self._exchange(json.dumps({"ask": what, **given}).encode())
        except (ConnectionError, EOFError):
            raise GoneError(self._last_words()) from None

    def _last_words(self) -> str:
        if os.getpid() != self._owner:
            return "the process that opened this run has closed it"
        errors = self._process.stderr
        said = errors.read() if errors and not errors.closed else b""
        return _perfctl.complaint("frames", said, self._process.wait())
