"""Where the rest of perfd is."""

from __future__ import annotations

import os


def perfctl() -> str | None:
    """The one that a wheel brings, that of the prefix this package is in, or one on PATH."""
    package = os.path.dirname(os.path.realpath(__file__))
    # The package is in LIBDIR/perfd/python, and LIBDIR one or two levels below the prefix.
    prefixes = [f"{package}/_prefix", f"{package}/../../../..", f"{package}/../../../../.."]
    folders = [f"{prefix}/bin" for prefix in prefixes] + os.get_exec_path()
    paths = (os.path.abspath(os.path.join(folder, "perfctl")) for folder in folders)
    return next((path for path in paths if os.access(path, os.X_OK)), None)


def is_loaded() -> bool:
    """Whether libperfd is in this process."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            return b"/libperfd.so" in maps.read()
    except OSError:
        return False
