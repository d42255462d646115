"""`backend` is the extension module in a measured process, and does nothing in any other."""

from __future__ import annotations

import atexit
import sys

TYPE_CHECKING = False  # importing typing would slow every start


def unsupported() -> str | None:
    """Why the extension module cannot serve this interpreter, if it cannot."""
    if sys.implementation.name != "cpython":
        return f"{sys.implementation.name} is not supported, only CPython"
    if sys.hexversion < 0x03090000:
        return f"Python {sys.version.split()[0]} is not supported, only 3.9 and later"
    if "t" in getattr(sys, "abiflags", ""):
        return "free-threaded Python is not supported"
    return None


failure = unsupported()

if TYPE_CHECKING:
    from . import _native as backend
else:
    if not failure:
        try:
            import perfd._native as backend
        except ModuleNotFoundError:
            failure = "this perfd was built without Python.h (install python3-dev and build again)"
        except ImportError as error:
            failure = str(error)
    if failure:
        from . import _idle as backend

if not failure:
    atexit.register(backend.stop)

__all__ = ["backend", "failure", "unsupported"]
