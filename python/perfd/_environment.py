"""The variables that `perfctl run` extends. The script gets them back as its user had them, and its
workers get the extensions again."""

from __future__ import annotations

import os
import sys

_EXTENDED = ("LD_PRELOAD", "LD_LIBRARY_PATH", "PYTHONPATH", "ASAN_OPTIONS", "TSAN_OPTIONS")
_SAVED = "PERFD_USERS_"  # before a name; its value is "" for unset, else "=" and the value

_extensions: dict[str, str] = {}
_settings: dict[str, str] = {}


def initial() -> dict[str, str]:
    """The environment before Python changed it, as it does for the C locale."""
    try:
        with open("/proc/self/environ", "rb") as file:
            pairs = [os.fsdecode(entry).partition("=") for entry in file.read().split(b"\0")]
    except OSError:
        return dict(os.environ)
    return {name: value for name, equals, value in pairs if name and equals}


def saved(environment: dict[str, str]) -> dict[str, str]:
    """Variables from which `restore` knows the values in `environment`."""
    return {
        _SAVED + name: f"={environment[name]}" if name in environment else "" for name in _EXTENDED
    }


def see_to_package(environment: dict[str, str], root: str) -> None:
    """Something between `perfctl run` and here may have replaced PYTHONPATH."""
    own = environment.get("PYTHONPATH", "")
    if not any(os.path.exists(f"{entry}/perfd/_start.py") for entry in own.split(":")):
        environment[_SAVED + "PYTHONPATH"] = saved(environment)[_SAVED + "PYTHONPATH"]
        environment["PYTHONPATH"] = f"{own}:{root}" if own else root


def _restore_saved(name: str, saved_value: str) -> None:
    own = saved_value[1:]
    extended = os.environ.pop(name, "")
    _extensions[name] = extended.replace(own, "", 1).strip(":")
    if saved_value:
        os.environ[name] = own


def _hide_preloads() -> None:
    """Only from os.environ: under `perfctl run`, programs that the script starts are measured."""
    extended = os.environ.get("LD_PRELOAD", "")
    entries = extended.split(":")
    count = next((i for i, entry in enumerate(entries) if "libperfd" in entry.split("/")[-1]), None)
    if count is not None:
        own = ":".join(entries[:count])
        _restore_saved("LD_PRELOAD", own and f"={own}")
        os.putenv("LD_PRELOAD", extended)


def restore() -> None:
    if _SAVED + _EXTENDED[0] not in os.environ:
        _hide_preloads()
    for name in _EXTENDED:
        if _SAVED + name in os.environ:
            _restore_saved(name, os.environ.pop(_SAVED + name))
    _settings.update(item for item in os.environ.items() if item[0].startswith("PERFD_"))


def restore_path() -> None:
    added = _extensions.get("PYTHONPATH")
    own = [os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(":")]
    places = [index for index, entry in enumerate(sys.path) if entry == added]
    if len(places) > own.count(added or ""):
        del sys.path[places[-1]]


def for_workers() -> dict[str, str]:
    """What a process needs on top of its environment in order to join this job."""
    # The methods of os.environ are Python functions, which would be recorded.
    data: dict[bytes, bytes] = vars(os.environ)["_data"]
    encoding = sys.getfilesystemencoding()
    own = {
        name: data[name.encode()].decode(encoding, "surrogateescape")
        for name in _EXTENDED
        if name.encode() in data
    }
    extended = {
        name: ":".join(filter(None, (own.get(name), _extensions.get(name)))) for name in _EXTENDED
    }
    return {**_settings, **saved(own), **{name: text for name, text in extended.items() if text}}
