"""Hatchling's hook: build all of perfd with Autotools, into the wheel's perfd/_prefix."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# It ends up in run paths, so nobody but root must be able to create it.
PREFIX = Path("/nonexistent/perfd")
MODULE = "lib/perfd/python/perfd/_native.abi3.so"
LEFTOVERS = shutil.ignore_patterns(
    ".*", "build", "dist", "perfd-[0-9]*", "config.status", "*.o", "*.lo", "*.la"
)


def run(*command: object, cwd: Path) -> None:
    words = [str(word) for word in command]
    if not shutil.which(words[0]) or subprocess.run(words, cwd=cwd, check=False).returncode:
        sys.exit(f"perfd: {words[0]} failed; scripts/deps lists what the build needs")


def build(root: Path, scratch: Path) -> Path:
    """Returns the installed tree."""
    source = Path(shutil.copytree(root, scratch / "source", ignore=LEFTOVERS, symlinks=True))
    # In a file, since make, libtool and the shell would each take a dollar sign.
    run_paths = scratch / "run-paths"
    run_paths.write_text("-rpath $ORIGIN -rpath $ORIGIN/..\n")
    settings = [f"PYTHON={sys.executable}", f"LDFLAGS={os.getenv('LDFLAGS', '')} -Wl,@{run_paths}"]
    places = [f"--prefix={PREFIX}", "--libdir=${exec_prefix}/lib"]
    run("autoreconf", "-i", cwd=source)
    run(source / "configure", "--disable-dependency-tracking", *places, *settings, cwd=source)
    jobs = len(os.sched_getaffinity(0))
    run("make", f"-j{jobs}", "install", f"DESTDIR={scratch}", "pythondir=/unused", cwd=source)
    return scratch / PREFIX.relative_to("/")


def replace_links(prefix: Path) -> None:
    """A wheel holds none. A library stays one file, so that no process can load it twice."""
    for link in list(prefix.glob("lib/*.so.0")):
        link.resolve().replace(link)
    for link in list(prefix.glob("lib/*.so")):
        link.unlink()
        link.write_text(f"INPUT({link.name}.0)\n")
    for link in [path for path in prefix.rglob("*") if path.is_symlink()]:
        target = link.resolve()
        link.unlink()
        shutil.copy(target, link)


def make_relocatable(prefix: Path) -> None:
    for path in list(prefix.rglob("*.la")):
        path.unlink()
    for path in prefix.glob("lib/pkgconfig/*.pc"):
        path.write_text(re.sub(r"^prefix=.*", "prefix=${pcfiledir}/../..", path.read_text()))


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="perfd-wheel-")
        prefix = build(Path(self.root), Path(self.scratch.name))
        if not (prefix / MODULE).exists():
            sys.exit("perfd: Python.h is missing; install python3-dev")
        replace_links(prefix)
        make_relocatable(prefix)
        module = shutil.copy(prefix / MODULE, self.scratch.name)
        build_data["force_include"][str(prefix)] = "perfd/_prefix"
        build_data["force_include"][module] = f"perfd/{Path(module).name}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
