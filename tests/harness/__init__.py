"""What the end-to-end tests are built from; docs/testing.md shows how to use it."""

from .cluster import Cluster, Host, Skew
from .installation import PROGRAMS, PROJECT, Installation, need, shared_path
from .processes import Process, Result, descendants, is_alive, wait_for, wait_gone
from .reports import calls, paths, regions
from .sandbox import Sandbox, mpirun

__all__ = [
    "PROGRAMS",
    "PROJECT",
    "Cluster",
    "Host",
    "Installation",
    "Process",
    "Result",
    "Sandbox",
    "Skew",
    "calls",
    "descendants",
    "is_alive",
    "mpirun",
    "need",
    "paths",
    "regions",
    "shared_path",
    "wait_for",
    "wait_gone",
]
