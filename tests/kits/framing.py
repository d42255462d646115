"""What the tests of perfd.open share. The package runs in pytest's process, inside a sandbox."""

import contextlib
import importlib
import os
import sys
import tempfile
from unittest import mock

from harness import mpirun

ODD_NAME = "_$\\frac$ only"


def package_path(box):
    return str(box.installation.lib / "perfd" / "python")


@contextlib.contextmanager
def package(box):
    with (
        mock.patch.dict(os.environ, box.env, clear=True),
        mock.patch.object(sys, "path", [package_path(box), *sys.path]),
        mock.patch.object(tempfile, "tempdir", box.env["TMPDIR"]),
    ):
        yield importlib.import_module("perfd")


def record(box, ranks, compiler="gcc", counters="software"):
    """A run of frames_job.c."""
    program = box.compile("frames_job.c", mpi="openmpi")
    directory = box.work / f"np{ranks}-{compiler}-{counters}"
    options = ["-o", directory, "--counters", counters, "--counter-regions", "*"]
    box.perfctl("run", *options, "--", *mpirun(ranks), program, compiler)
    return directory
