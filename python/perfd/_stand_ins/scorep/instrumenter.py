"""scorep.instrumenter: switching the recording of Python calls."""

from __future__ import annotations

import perfd
from perfd._decorators import run_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from perfd._decorators import Function


def register() -> None:
    perfd.instrumenter(True)


def unregister() -> None:
    perfd.instrumenter(False)


class enable:
    """For `with` or as a decorator. A name makes a region if the state really changes."""

    _on = True

    def __init__(self, region_name: str = "") -> None:
        self._name = region_name and f"user_instrumenter:{region_name}"
        self._switches: list[perfd.Switch] = []

    def _has_region(self, switch: perfd.Switch) -> bool:
        return bool(self._name) and switch.was_on != self._on

    def __enter__(self) -> None:
        switch = perfd.instrumenter(self._on)
        self._switches.append(switch)
        if self._has_region(switch):
            perfd.begin(self._name)
        switch.__enter__()

    def __exit__(self, *exception: object) -> None:
        switch = self._switches.pop()
        if self._has_region(switch):
            perfd.end(self._name)
        switch.__exit__()

    def __call__(self, function: Function) -> Function:
        return run_inside(self, function)


class disable(enable):
    _on = False
