"""Runs the main program under -I or -E.

Python then finds only its own modules when it reads the option that _start relies on. So this one
imitates Python, which shows in two more frames at the bottom of the stack.
"""

from __future__ import annotations

import os
import runpy
import sys
import warnings  # noqa: F401  (_start expects it)
import zipimport
from importlib import machinery
from types import CodeType


def _is_importable(path: str) -> bool:
    try:
        return os.path.isdir(path) or bool(zipimport.zipimporter(path))
    except zipimport.ZipImportError:
        return False


def _put_first(path: str) -> None:
    """In place of the working directory, which -c has put there unless it is forbidden to."""
    if sys.path[0] == "":
        sys.path[0] = path


def _script(path: str) -> CodeType | None:
    main = vars(sys.modules["__main__"])
    if path == "-":
        main.update(__file__="<stdin>")
        return compile(sys.stdin.buffer.read(), "<stdin>", "exec", dont_inherit=True)
    file = os.path.join(os.getcwd(), path)
    if _is_importable(path):
        sys.path[: sys.path[0] == ""] = [file]
        return None
    _put_first(os.path.dirname(os.path.realpath(path)))
    main.update(__file__=file)
    if path.endswith(".pyc"):
        return machinery.SourcelessFileLoader("__main__", file).get_code("__main__")
    main.update(__loader__=machinery.SourceFileLoader("__main__", file))
    with open(path, "rb") as source:
        return compile(source.read(), file, "exec", dont_inherit=True)


def _take_program() -> CodeType | tuple[str, bool]:
    """Its code, or else the arguments for runpy."""
    words = sys.argv[1:]
    if hasattr(sys, "orig_argv"):
        del sys.orig_argv[-len(words) - 2 : -len(words)]
    option = words[0][:2]
    if option not in ("-m", "-c"):
        sys.argv[:] = words[words[0] == "--" :]
        return _script(sys.argv[0]) or ("__main__", False)
    operand = words.pop(0)[2:] or words.pop(0)
    sys.argv[:] = [option, *words]
    if option == "-c":
        return compile(operand, "<string>", "exec", dont_inherit=True)
    _put_first(os.getcwd())
    return (operand, True)


def run() -> None:
    program = _take_program()
    from . import _start  # noqa: F401

    try:
        if isinstance(program, CodeType):
            exec(program, vars(sys.modules["__main__"]))
        else:
            vars(runpy)["_run_module_as_main"](*program)
    except SystemExit:
        raise
    except BaseException as error:
        show, own = sys.excepthook, error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook = lambda kind, value, _: show(kind, value.with_traceback(own), own)
        raise
