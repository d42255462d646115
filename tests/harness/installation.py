"""The installed perfd under test, and programs compiled against it."""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = PROJECT / "tests" / "programs"

# By suffix: the plain compiler, MPI's wrapper, and flags.
_C_FLAGS = ["-Wall", "-Wextra", "-Werror", "-pthread"]
_LANGUAGES = {
    ".c": ("gcc", "mpicc", ["-std=c11", "-D_GNU_SOURCE", *_C_FLAGS]),
    ".cpp": ("g++", "mpicxx", ["-std=c++17", "-DOMPI_SKIP_MPICXX", *_C_FLAGS]),
    ".f90": ("gfortran", "mpif90", []),
    ".F90": ("gfortran", "mpif90", []),
}


def need(program: str) -> str:
    """The path of a program. scripts/deps installs them all, so a missing one is a failure."""
    path = shutil.which(program)
    if path is None:
        pytest.fail(f"{program} is missing; run scripts/deps --test", pytrace=False)
    return path


def shared_path(name: str) -> Path:
    """A reference file under ../shared. Skips the test where there is none."""
    path = PROJECT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the reference file ../shared/{name} is absent")
    return path


def _output(command: Sequence[str | Path], cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{shlex.join(map(str, command))}\n{done.stderr}"
    return done.stdout


class Installation:
    def __init__(self, prefix: Path, scratch: Path) -> None:
        self.prefix = prefix
        self.bin = prefix / "bin"
        self.lib = prefix / "lib"
        self.scratch = scratch
        self._built: dict[object, Path] = {}
        binaries = [self.lib / "libperfd.so", self.bin / "perfctl", self.bin / "perfd"]
        found = [path for path in binaries if path.exists()]
        if not found:
            pytest.exit(f"perfd is not installed in {prefix}; set PERFD_PREFIX or use scripts/test")
        self.sanitized = b"libasan.so" in found[0].read_bytes()
        self.libasan = _output(["gcc", "-print-file-name=libasan.so"]).strip()

    def sanitizer_preload(self, folder: Path) -> str:
        """One part is copied to `folder`, where a test can let other users read it."""
        flags = ["-shared", "-fPIC", "-Wl,-z,initfirst"]
        starter = shutil.copy(self.compile("early_asan.c", link=None, flags=flags), folder)
        return f"{self.libasan}:{starter}"

    def pkg_config(self, *arguments: str) -> list[str]:
        path = os.pathsep.join([str(self.lib / "pkgconfig"), os.getenv("PKG_CONFIG_PATH", "")])
        return shlex.split(_output(["env", f"PKG_CONFIG_PATH={path}", "pkg-config", *arguments]))

    def compile(
        self,
        source: str | Path,
        *,
        link: str | None = "perfd",
        mpi: str | None = None,
        flags: Sequence[str] = (),
        compiler: str | None = None,
    ) -> Path:
        """Build a file of tests/programs, or one given by its full path, once per test run.

        `link` is a pkg-config package, or None for a program that knows nothing of perfd.
        `mpi` is "openmpi" or "mpich". `flags` come last, so they may name libraries.
        `compiler` replaces GCC's for a program without MPI.
        """
        path = PROGRAMS / source
        key = (path, link, mpi, tuple(flags), compiler)
        if key not in self._built:
            usual, wrapper, language_flags = _LANGUAGES[path.suffix]
            compiler = compiler or usual
            command = [need(f"{wrapper}.{mpi}" if mpi else compiler), "-g", "-O1", *language_flags]
            command += [str(path), "-o", path.stem]
            if link:
                command += self.pkg_config("--cflags", "--libs", link)
            self._built[key] = self._build([*command, *map(str, flags)]) / path.stem
        return self._built[key]

    def _build(self, command: Sequence[str]) -> Path:
        """The folder in which the command has run, here or in another process with `scratch`."""
        folder = self.scratch / hashlib.sha256(repr(command).encode()).hexdigest()[:12]
        folder.mkdir(exist_ok=True)
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / ".built").exists():
                _output(command, cwd=folder)
                (folder / ".built").touch()
        return folder
