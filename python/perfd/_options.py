"""The command line of `python -m perfd`."""

from __future__ import annotations

import sys

from . import _installation

USAGE = "Usage: python -m perfd [OPTION...] (SCRIPT | -m MODULE | -c CODE | -) [ARGUMENT...]"

_HELP = """
Run a Python program and measure it: its functions, and the MPI calls under them.

Options:
{options}

Examples:
  python -m perfd script.py                                alone
  mpirun -np 4 python -m perfd script.py                   inside a launcher
  perfctl run -- mpirun -np 4 python -m perfd script.py    with no need to install this package"""

# Each --some-option reaches the measured interpreter as PERFD_SOME_OPTION. Name: operand, help.
_OWN = {
    "--imports": ("", "record what installed libraries call while they are imported"),
    "--no-blas": ("", "record no BLAS and LAPACK calls"),
    "--lines": (
        "PATTERN,...",
        "measure each line of these functions, such as solve or grid:*",
    ),
    "--no-instrumenter": ("", "record no Python calls, until the program asks for them"),
}
_OTHER_SPELLINGS = {"--noinstrumenter": "--no-instrumenter"}  # Score-P's


class UsageError(Exception):
    pass


class Options:
    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.for_perfctl: list[str] = []
        self.program: list[str] = []  # as Python takes it


def is_on(switch: str) -> bool:
    return switch.lower() not in ("", "0", "no", "off", "false")


def _perfctl_options() -> list[str]:
    """The lines of `perfctl run --help` about them."""
    import subprocess

    perfctl = _installation.perfctl()
    done = perfctl and subprocess.run([perfctl, "run", "--help"], capture_output=True, check=False)
    lines = done.stdout.decode().splitlines() if done else []
    return [line for line in lines if line.lstrip().startswith("-")]


def _perfctl_operands() -> dict[str, bool]:
    """Whether each spelling of an option takes an operand."""
    found = {}
    for line in _perfctl_options():
        words = line.strip().split("  ")[0].split()
        found.update({word.rstrip(","): words[-1][0] != "-" for word in words if word[0] == "-"})
    return found


def _print_help() -> None:
    rows = [(f"      {name} {operand}", text) for name, (operand, text) in _OWN.items()]
    for line in _perfctl_options():
        name, _, text = line.rpartition("  ")
        if name.split()[0] not in _OWN:
            rows.append((name, text))
    width = max(len(name.rstrip()) for name, _ in rows)
    lines = [f"{name.rstrip():{width}}  {text}" for name, text in rows]
    print(USAGE, _HELP.format(options="\n".join(lines)), sep="\n")


def _operand(name: str, given: str | None, words: list[str]) -> str:
    if given is None and not words:
        raise UsageError(f"{name} needs a value")
    return words.pop(0) if given is None else given


def _is_program(word: str) -> bool:
    return word in ("-", "--") or word[:2] in ("-m", "-c") or not word.startswith("-")


def parse(arguments: list[str]) -> Options:
    options, words = Options(), list(arguments)
    operands: dict[str, bool] = {}
    while words and not _is_program(words[0]):
        name, equals, value = words.pop(0).partition("=")
        name, given = _OTHER_SPELLINGS.get(name, name), value if equals else None
        if name in ("-h", "--help"):
            _print_help()
            sys.exit(0)
        if name in _OWN:
            variable = "PERFD_" + name[2:].upper().replace("-", "_")
            switch = "1" if given is None else given
            value = _operand(name, given, words) if _OWN[name][0] else switch
            is_added = _OWN[name][0].endswith(",...") and variable in options.variables
            options.variables[variable] = (
                f"{options.variables[variable]},{value}" if is_added else value
            )
            continue
        operands = operands or _perfctl_operands()
        if name not in operands:
            raise UsageError(f"unknown option {name}; Python's own go before -m perfd")
        options.for_perfctl += [name, _operand(name, given, words)] if operands[name] else [name]
    if words in ([], ["--"], ["-m"], ["-c"]):
        raise UsageError("name a script, or -m MODULE, or -c CODE")
    options.program = words
    return options
