"""What the Kokkos tests share: the programs, the mock host, and copies of the logging tool."""

from dataclasses import dataclass
from typing import Any

from harness import PROJECT

KOKKOS = ["-isystem", "/usr/include/trilinos", "-ltrilinos_kokkoscore", "-ldl"]


def real_program(box):
    return box.compile("kokkos/events.cpp", link=None, flags=KOKKOS)


def solver(box):
    return box.compile(PROJECT / "examples/kokkos/cg.cpp", link=None, mpi="openmpi", flags=KOKKOS)


def host(box):
    return box.compile("kokkos/host.c", link=None, flags=["-ldl"])


def tool(box, name, *manners):
    """The logging tool under a name of one letter; `a` counts ids from 1000, `b` from 2000."""
    first_id = 1000 * (ord(name) - ord("a") + 1)
    defines = [f'-DNAME="{name}"', f"-DFIRST_ID={first_id}", *(f"-D{word}" for word in manners)]
    return box.compile("kokkos/tool.c", link=None, flags=["-shared", "-fPIC", *defines])


def said(stdout, name):
    return [line[len(name) + 2 :] for line in stdout.splitlines() if line.startswith(f"{name}: ")]


def counters(report):
    return {counter["name"]: counter for counter in report["counters"]}


def metadata(report):
    return {item["key"]: item["value"] for item in report["metadata"]}


@dataclass
class Recording:
    directory: Any
    stdout: str
    tree: Any

    def said(self, name):
        return said(self.stdout, name)

    def kernels_of(self, name):
        """The labels of the kernels that a tool was given."""
        begins = ("begin for", "begin reduce", "begin scan")
        return [line.split(" ", 4)[4] for line in self.said(name) if line.startswith(begins)]

    @property
    def warnings(self):
        return self.tree["job"]["warnings"]

    @property
    def fences(self):
        return self.said("host").count("fence")


def record(box, *command, tools=(), rules=None, env=None, **options):
    """Run a command with `tools` in Kokkos's list and the filter `rules`."""
    directory = box.work / f"kokkos-{len(list(box.work.glob('kokkos-*')))}"
    words = ["run", "--no-sample", "--exact", "-o", directory]
    if rules is not None:
        (box.work / "rules").write_text(rules)
        words += ["--filter", "rules"]
    listed = {"KOKKOS_TOOLS_LIBS": ";".join(map(str, tools))} if tools else {}
    result = box.perfctl(*words, "--", *command, env=listed | (env or {}), **options)
    return Recording(directory, result.stdout, box.json("report", "--tree", directory))


def play(box, script, **options):
    """Record the mock host as it follows a script, with a comma between commands."""
    lines = "".join(f"{command.strip()}\n" for command in script.split(", "))
    return record(box, host(box), input=lines, **options)
