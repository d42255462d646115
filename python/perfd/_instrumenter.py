"""What the instrumenter needs beside its hook: to hear of threads, profilers and imports."""

from __future__ import annotations

import _thread
import sys

from . import _greenlet, _imports, _mpi4py
from ._backend import backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_is_prepared = False
_follows_threads = False


def _enter_thread(*arguments: object) -> None:
    _greenlet.follow_this_thread()
    backend.join()


def _before_start(*arguments: Any) -> tuple[Any, ...] | None:
    if not arguments or not callable(arguments[0]):
        return None
    return (backend.wrap(arguments[0], before=_enter_thread), *arguments[1:])


def follow_threads() -> None:
    global _follows_threads  # noqa: PLW0603
    if _follows_threads:
        return
    _follows_threads = True
    threading = sys.modules.get("threading")
    for name in ("start_new_thread", "start_joinable_thread"):
        start = getattr(_thread, name, None)
        if start:
            wrapper = backend.wrap(start, name=f"_thread:{name}", before=_before_start)
            setattr(_thread, name, wrapper)
            if getattr(threading, f"_{name}", None) is start:
                setattr(threading, f"_{name}", wrapper)


def prepare() -> None:
    global _is_prepared  # noqa: PLW0603
    if _is_prepared:
        return
    _is_prepared = True
    follow_threads()
    # As a built-in function it would also send the new profiler a return with no call.
    sys.setprofile = backend.wrap(sys.setprofile, before=backend.step_aside, after=backend.join)
    _imports.when_loaded("greenlet", _greenlet.follow)
    _imports.when_loaded("mpi4py.MPI", _mpi4py.show_methods)
