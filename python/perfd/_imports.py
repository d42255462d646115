"""Acting on a module as soon as the program has imported it."""

from __future__ import annotations

import sys

from ._backend import backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_waiting: dict[str, Callable[[Any], None]] = {}


def _after_import(name: str, *rest: object) -> None:
    module = sys.modules.get(name) if name in _waiting else None
    if module is None or getattr(getattr(module, "__spec__", None), "_initializing", False):
        return
    try:
        _waiting.pop(name)(module)
    except Exception as error:  # a version that perfd does not know must still import
        backend.warn(f"this version of {name} is not followed: {error!r}")


def _listen() -> None:
    """Unlike a finder's loader, the wrapper leaves no frame in tracebacks. It is also the one row
    that stands for the import machinery."""
    machinery: Any = sys.modules["_frozen_importlib"]
    load = getattr(machinery, "_find_and_load", None)
    if load and not hasattr(load, "__wrapped__"):
        machinery._find_and_load = backend.wrap(load, name="importlib:import", after=_after_import)


def when_loaded(name: str, action: Callable[[Any], None]) -> None:
    _listen()
    _waiting[name] = action
    _after_import(name)
