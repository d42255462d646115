"""Whether a program can start at all. One that cannot deserves no job and no directory."""

from __future__ import annotations

import os
import sys
import warnings


def _compiles(source: str | bytes) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(source, "<string>", "exec", dont_inherit=True)
        except SyntaxError:
            return False
        except Exception:  # too deep, too large: Python will decide
            pass
    return True


def _script_starts(path: str) -> bool:
    if not os.path.isfile(path):  # a pipe can be read only once
        return os.path.exists(path) or any(map(os.path.isfile, _parents(path)))
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError:
        return False
    return b"\0" in source or _compiles(source)  # archives and bytecode are no text


def _parents(path: str) -> list[str]:
    """One of them may be an archive."""
    return [path[:index] for index, letter in enumerate(path) if letter == "/"]


def _module_exists(name: str, first_path: list[str]) -> bool:
    """Only its package is looked for, since looking further would run that."""
    from importlib.util import find_spec

    sys.path[:0] = first_path
    try:
        return find_spec(name.partition(".")[0]) is not None
    except (ImportError, ValueError):
        return True
    finally:
        del sys.path[: len(first_path)]


def can_start(flags: list[str], program: list[str], first_path: list[str]) -> bool:
    """When in doubt, yes."""
    word = program[0]
    if word[:2] in ("-m", "-c"):
        operand = word[2:] or program[1]
        if word[:2] == "-m":
            return _module_exists(operand, first_path)
        return operand.lstrip("\n")[:1].isspace() or _compiles(operand)  # 3.14 dedents it
    skips_first_line = any(flag[:2] not in ("-X", "-W") and "x" in flag for flag in flags)
    path = program[1] if word == "--" else word
    return path == "-" or skips_first_line or _script_starts(path)
