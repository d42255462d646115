"""Score-P's Python API on top of perfd, for scripts that were written for it."""

from . import instrumenter, user

__all__ = ["instrumenter", "user"]
