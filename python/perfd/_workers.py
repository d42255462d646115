"""Workers that are new interpreters start the way their parent did. Forked ones need nothing."""

from __future__ import annotations

import sys

from . import _environment, _imports
from ._backend import backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

START_OPTION = "ignore::perfd._start.Start"


def interpreter(python: str, flags: list[str]) -> list[str]:
    """The start of a command line that runs a program with perfd set up."""
    if sys.flags.ignore_environment:
        return [python, *flags, "-c", "__import__('perfd._isolated')._isolated.run()"]
    return [python, "-W", START_OPTION, *flags]


def _command(python: str | bytes, flags: list[str]) -> list[str]:
    assignments = [f"{name}={value}" for name, value in _environment.for_workers().items()]
    if isinstance(python, bytes):
        python = python.decode(sys.getfilesystemencoding(), "surrogateescape")
    return ["/usr/bin/env", *assignments, *interpreter(python, flags)]


def _before_spawn(path: str | bytes, arguments: list[Any], *rest: object) -> Any:
    entries = ("multiprocessing.spawn import", "multiprocessing.forkserver import")
    is_worker = any(entry in str(word) for word in arguments for entry in entries)
    if not is_worker or "-c" not in arguments:
        return None
    program = arguments.index("-c")
    command = _command(path, arguments[1:program]) + arguments[program:]
    return (command[0].encode(), command, *rest)


def _follow_multiprocessing(util: Any) -> None:
    util.spawnv_passfds = backend.wrap(util.spawnv_passfds, before=_before_spawn)


def _follow_futures(futures: Any) -> None:
    """Spawned ranks get the launcher's environment, not their parent's."""
    spawn, python_flags = futures.client_spawn, futures.get_python_flags

    def client_spawn(
        python_exe: Any = None, python_args: Any = None, *rest: Any, **more: Any
    ) -> Any:
        command = _command(python_exe or sys.executable, python_flags() + list(python_args or ()))
        return spawn(command[0], command[1:], *rest, **more)

    futures.client_spawn, futures.get_python_flags = client_spawn, list


def _follow_mpi4py(mpi4py: Any) -> None:
    """Version 3 has a _core too, which is something else."""
    module = "_lib" if mpi4py.__version__.startswith("3.") else "_core"
    _imports.when_loaded(f"mpi4py.futures.{module}", _follow_futures)


def follow() -> None:
    _imports.when_loaded("multiprocessing.util", _follow_multiprocessing)
    _imports.when_loaded("mpi4py", _follow_mpi4py)
