"""The BLAS wrapper comes with `python -m perfd`, as if --wrap blas had been typed."""

from __future__ import annotations

import os

_CORE = "libperfd.so.0"
_LIBRARIES = ("libperfd-blas.so.0", "libperfd-library.so.0")


def with_wrap_option(for_perfctl: list[str], environment: dict[str, str]) -> list[str]:
    """The option would hide PERFD_WRAP, so it brings that along."""
    inherited = "" if "--wrap" in for_perfctl else environment.get("PERFD_WRAP")
    return [*for_perfctl, "--wrap", f"blas,{inherited}" if inherited else "blas"]


def preload(environment: dict[str, str]) -> None:
    """Under `perfctl run`: from its installation, and behind the user's own preloads."""
    entries = environment.get("LD_PRELOAD", "").split(":")
    names = [os.path.basename(entry) for entry in entries]
    if _CORE in names:
        folder = os.path.dirname(entries[names.index(_CORE)])
        first = next(index for index, name in enumerate(names) if "libperfd" in name)
        entries[first:first] = [os.path.join(folder, n) for n in _LIBRARIES if n not in names]
        environment["LD_PRELOAD"] = ":".join(entries)
