"""Running a function inside a context. That of a generator or coroutine spans its whole body."""

from __future__ import annotations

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


def run_inside(context: Context, function: Function) -> Function:
    import functools

    flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
    inside: Function = _STYLES[flags & sum(_STYLES)](context, function)
    functools.update_wrapper(inside, function)
    return inside
