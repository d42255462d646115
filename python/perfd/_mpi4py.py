"""mpi4py's methods, between a Python function and its MPI calls.

Built by Cython 3, they are no built-in functions and fire no event, so each gets a stand-in that
records it. Those of an older Cython need none.
"""

from __future__ import annotations

from ._backend import backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _stand_in(member: Any, qualname: str) -> Any:
    """None for a member that needs none."""
    if type(member) in (classmethod, staticmethod):
        function = _stand_in(member.__func__, qualname)
        return function and type(member)(function)
    if type(member).__name__ != "cython_function_or_method" or qualname.endswith("__"):
        return None
    return backend.wrap(member, name=f"mpi4py.MPI:{qualname}", binds=True)


def show_methods(mpi: Any) -> None:
    for name, member in list(vars(mpi).items()):
        stand_in = _stand_in(member, name)
        if stand_in:
            setattr(mpi, name, stand_in)
        elif isinstance(member, type) and member.__module__ == mpi.__name__:
            _show_methods_of(member)


def _show_methods_of(cls: type) -> None:
    for name, member in list(vars(cls).items()):
        stand_in = _stand_in(member, f"{cls.__name__}.{name}")
        if stand_in:
            backend.replace_member(cls, name, stand_in)
