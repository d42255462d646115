"""Freezes what the installation in PERFD_PREFIX promises, in tests/releases/VERSION."""

import contextlib
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from harness import PROJECT, Installation, Sandbox, processes

from . import abi, names, stored, tour

PARTS = ("stored", "answers", "abi", "names")


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def pack(folder, release):
    with tarfile.open(release / stored.ARCHIVE, "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=anonymous)


def make_stored(installation, release):
    private = [PROJECT, installation.prefix, f"{Path.home()}/"]
    with tempfile.TemporaryDirectory() as scratch:
        apart = ["unshare", "--map-root-user", "--mount", "--uts", sys.executable]
        subprocess.run([*apart, "-m", "promises.making", installation.prefix, scratch], check=True)
        for path in filter(Path.is_file, Path(scratch).rglob("*")):
            leaks = [text for text in private if os.fsencode(text) in path.read_bytes()]
            assert not leaks, f"{path} names {leaks[0]}"
        pack(Path(scratch), release)


def add_answers(box, release):
    stored.unpack(box, release)
    answers = stored.record(box)
    names.write(release / names.KEYS_FILE, names.keys_seen(tour.commands(box, tour.ON_STORED)))
    with tempfile.TemporaryDirectory() as scratch:
        stored.extract(release, scratch)
        Path(scratch, stored.ANSWERS).write_text(json.dumps(answers))
        pack(Path(scratch), release)


def freeze(box, parts):
    release = PROJECT / "tests" / "releases" / box.perfctl("--version").stdout.split()[1]
    release.mkdir(parents=True, exist_ok=True)
    if "stored" in parts:
        make_stored(box.installation, release)
    if {"stored", "answers"} & parts:
        add_answers(box, release)
    for library in abi.LIBRARIES if "abi" in parts else ():
        (release / f"{library}.abi").write_text(abi.describe_installed(box, library))
    if "names" in parts:
        names.write(release / names.FILE, names.only_documented(names.gather(box)))
    print(f"wrote {release}")


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(f"usage: scripts/freeze [{' | '.join(PARTS)}]...\n{__doc__}")
    processes.adopt_orphans()
    prefix = Path(os.getenv("PERFD_PREFIX") or PROJECT / "build" / "test" / "prefix").resolve()
    with contextlib.closing(Sandbox(Installation(prefix, prefix))) as sandbox:
        freeze(sandbox, set(sys.argv[1:] or PARTS))
