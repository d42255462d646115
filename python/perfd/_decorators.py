"""Running a function inside a context. That of a generator or coroutine spans its whole body."""

from __future__ import annotations

from ._backend import backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncGenerator, Callable, Generator
    from contextlib import AbstractContextManager
    from typing import Any, TypeVar

    Function = TypeVar("Function", bound=Callable[..., Any])
    Context = AbstractContextManager[Any, None]


def _plain(context: Context, function: Callable[..., Any]) -> Any:
    def inside(*arguments: Any, **keywords: Any) -> Any:
        with context:
            return function(*arguments, **keywords)

    return inside


def _generator(context: Context, function: Callable[..., Any]) -> Any:
    def inside(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with context:
            return (yield from function(*arguments, **keywords))

    return inside


def _coroutine(context: Context, function: Callable[..., Any]) -> Any:
    async def inside(*arguments: Any, **keywords: Any) -> Any:
        with context:
            return await function(*arguments, **keywords)

    return inside


def _async_generator(context: Context, function: Callable[..., Any]) -> Any:
    async def inside(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        with context:
            generator = function(*arguments, **keywords)
            step = generator.asend(None)
            while True:
                try:
                    item = await step
                except StopAsyncIteration:
                    return
                try:
                    step = generator.asend((yield item))
                except BaseException as error:
                    step = generator.athrow(error)

    return inside


# By the flags of code objects, which the costly module inspect has names for.
_STYLES = {0: _plain, 0x20: _generator, 0x80: _coroutine, 0x200: _async_generator}


# For a callable that is no function, such as a cache. It keeps its attributes, and becomes a method
# only if the original would.
class _StandIn:
    __slots__ = ("__weakref__", "__wrapped__", "_perfd_context", "_perfd_inside")

    def __init__(self, context: Context, original: Any) -> None:
        object.__setattr__(self, "__wrapped__", original)
        object.__setattr__(self, "_perfd_context", context)
        object.__setattr__(self, "_perfd_inside", _inside(context, original))

    @property
    def __call__(self) -> Any:
        return self._perfd_inside

    @property
    def __module__(self) -> Any:  # type: ignore[override]
        return self.__wrapped__.__module__

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self.__wrapped__.__doc__

    def __get__(self, instance: object, owner: object = None) -> Any:
        original = self.__wrapped__
        bind = getattr(type(original), "__get__", None)
        bound = bind(original, instance, owner) if bind else original
        return self if bound is original else run_inside(self._perfd_context, bound)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.__wrapped__, name, value)

    def __reduce__(self) -> Any:
        return self.__wrapped__.__reduce__()


def _inside(context: Context, function: Any) -> Any:
    flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
    return _STYLES[flags & sum(_STYLES)](context, function)


def _decorated(context: Context, function: Any) -> Any:
    import functools

    if type(function) in (staticmethod, classmethod):
        return type(function)(_decorated(context, function.__func__))
    if isinstance(function, type) or not callable(function):
        backend.warn(f"a region ignored the {type(function).__name__} that it was to decorate")
        return function
    if isinstance(function, type(_inside)):
        return functools.update_wrapper(_inside(context, function), function)
    return _StandIn(context, function)


def run_inside(context: Context, function: Function) -> Function:
    decorated: Function = _decorated(context, function)
    return decorated
