"""Importing this module starts perfd for the main program that Python is about to run.

`python -m perfd` has it imported by `-W ignore::perfd._start.Start`, the one option that makes
Python import a module first, from PYTHONPATH. So it is Python itself that runs the script,
and there is no frame, message or exit status of a runner to imitate.
"""

from __future__ import annotations

import _thread
import os
import sys

from . import _api, _environment, _lines, _options, _workers
from ._backend import backend, failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any


class Start(Warning):
    """Never raised."""


class _StandInFinder:
    """Last among the finders, so that an installed Score-P comes first."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> Any:
        if name != "scorep":
            return None
        finder = sys.modules["_frozen_importlib_external"].PathFinder
        return finder.find_spec(name, [f"{__file__.rpartition('/')[0]}/_stand_ins"])


def _forget_option() -> None:
    option = _workers.START_OPTION
    filters = sys.modules["warnings"].filters
    filters[:] = [entry for entry in filters if entry[2] is not Start]
    if option in sys.warnoptions:
        sys.warnoptions.remove(option)
    words = getattr(sys, "orig_argv", [])
    if words[1:3] == ["-W", option]:
        del words[1:3]


def _is_main(frame: FrameType) -> bool:
    name = frame.f_globals.get("__name__")
    is_runner = name == "runpy" and frame.f_code.co_name == "_run_module_as_main"
    is_first = not frame.f_back or frame.f_back.f_globals.get("__name__") == "perfd._isolated"
    return is_first and (name == "__main__" or is_runner)


def _await_main(frame: FrameType, event: str, argument: object) -> None:
    if event != "call" or not _is_main(frame):
        return
    sys.setprofile(_earlier_profiler)
    _forget_option()
    _environment.restore_path()
    sys.meta_path.append(_StandInFinder)
    if not failure and not _options.is_on(os.getenv("PERFD_NO_INSTRUMENTER", "")):
        _api.instrumenter(True)
        backend.adopt(frame)
    if not failure:
        _lines.start()


def _prepare() -> None:
    _environment.restore()
    if not failure:
        _workers.follow()
        if _options.is_on(os.getenv("PERFD_IMPORTS", "")):
            backend.show_imports()
    elif sys.stderr:
        print(f"perfd: {failure}; Python functions and regions are not recorded", file=sys.stderr)
    sys.setprofile(_await_main)


_earlier_profiler = sys.getprofile()
# A subinterpreter is given the options of the main one.
if getattr(_thread, "_is_main_interpreter", lambda: True)():
    _prepare()
