"""Where the rest of perfd is."""

from __future__ import annotations

import os

# `make install` puts it in LIBDIR/perfd/python, and LIBDIR is one or two levels below the prefix.
_PACKAGE = os.path.dirname(os.path.realpath(__file__))


def perfctl() -> str | None:
    """The one that a wheel brings, that of the prefix this package is in, or one on PATH."""
    prefixes = [f"{_PACKAGE}/{folder}" for folder in ("_prefix", "../../../..", "../../../../..")]
    folders = [f"{prefix}/bin" for prefix in prefixes] + os.get_exec_path()
    paths = (os.path.abspath(os.path.join(folder, "perfctl")) for folder in folders)
    return next((path for path in paths if os.access(path, os.X_OK)), None)


def package_root() -> str:
    """A folder for PYTHONPATH. Unlike site-packages, that inside a wheel holds only the package."""
    inner = f"{_PACKAGE}/_prefix/lib/perfd/python"
    return inner if os.path.isdir(inner) else os.path.dirname(_PACKAGE)


def library() -> str | None:
    """The libperfd that the extension module beside this file was built with."""
    paths = (f"{_PACKAGE}/{folder}/libperfd.so.0" for folder in ("_prefix/lib", "../../.."))
    return next(filter(os.path.exists, paths), None)


def is_loaded() -> bool:
    """Whether libperfd is in this process."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            return b"/libperfd.so" in maps.read()
    except OSError:
        return False
