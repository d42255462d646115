"""A greenlet that is switched away from takes its open calls along, and is not charged."""

from __future__ import annotations

from ._backend import backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_modules: list[Any] = []


def follow(greenlet: Any) -> None:
    _modules.append(greenlet)
    follow_this_thread()


def follow_this_thread() -> None:
    def on_switch(event: str, greenlets: tuple[Any, Any]) -> None:
        origin, target = greenlets
        if origin is not target:
            stack = backend.swap_stack(vars(target).pop("_perfd_stack", None))
            vars(origin)["_perfd_stack"] = stack
        if earlier:
            earlier(event, greenlets)

    for greenlet in _modules:
        earlier = greenlet.settrace(on_switch)
