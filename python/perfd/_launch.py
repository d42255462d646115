"""`python -m perfd`: become the interpreter that is measured, under `perfctl run` if need be."""

from __future__ import annotations

import os
import sys

from . import _blas, _environment, _installation, _options, _precheck, _workers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_EXIT_USAGE = 2
_EXIT_CANNOT_MEASURE = 125


def _say(message: str) -> None:
    print(f"perfd: {message}", file=sys.stderr, flush=True)


def _command_line() -> list[str]:
    if hasattr(sys, "orig_argv"):
        return sys.orig_argv
    with open("/proc/self/cmdline", "rb") as file:
        return [os.fsdecode(word) for word in file.read().split(b"\0")[:-1]]


def _interpreter_flags() -> list[str]:
    """What stands before `-m perfd`, which may also be spelled `-Bmperfd`."""
    words = _command_line()
    flags = words[1 : len(words) - len(sys.argv) + 1]
    if not flags[-1].startswith("-"):
        flags.pop()
    joined = flags.pop().partition("m")[0]
    return flags + [joined] * (joined != "-")


def _take_first_path() -> list[str]:
    """-m has put the working directory first, where it could hide the modules needed here."""
    is_safe = sys.flags.isolated or getattr(sys.flags, "safe_path", False)
    return [] if is_safe else [sys.path.pop(0)]


def _launch(options: _options.Options, first_path: list[str]) -> NoReturn:
    flags, environment = _interpreter_flags(), _environment.initial()
    if not _precheck.can_start(flags, options.program, first_path):
        os.execve(sys.executable, [_command_line()[0], *flags, *options.program], environment)
    environment.update(options.variables)
    command = [*_workers.interpreter(sys.executable, flags), *options.program]
    wants_blas = not _options.is_on(environment.get("PERFD_NO_BLAS", ""))
    if _installation.is_loaded():
        if options.for_perfctl:
            _say(f"ignoring {' '.join(options.for_perfctl)}; give that to perfctl run instead")
        if wants_blas:
            _blas.preload(environment)
        _environment.see_to_package(environment, _installation.package_root())
        os.execve(command[0], command, environment)
    perfctl = _installation.perfctl()
    if not perfctl:
        _say("perfctl is neither beside this package nor on PATH; install perfd")
        sys.exit(_EXIT_CANNOT_MEASURE)
    if wants_blas:
        options.for_perfctl = _blas.with_wrap_option(options.for_perfctl, environment)
    environment.update(_environment.saved(environment))
    os.execve(perfctl, [perfctl, "run", *options.for_perfctl, "--", *command], environment)


def main() -> int:
    first_path = _take_first_path()
    try:
        _launch(_options.parse(sys.argv[1:]), first_path)
    except _options.UsageError as error:
        _say(f"{error}\n{_options.USAGE}")
        return _EXIT_USAGE
