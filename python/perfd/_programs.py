"""perfctl and the other programs that a wheel brings, as scripts on PATH."""

import os
import signal
import sys

from . import _environment


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "_prefix/bin", os.path.basename(sys.argv[0]))
    # Python has ignored these, and a job would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(program, [program, *sys.argv[1:]], _environment.initial())
