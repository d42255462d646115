"""Write entries.generated.h or wrappers.generated.c, as the argument says, from table.py."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from table import FUNCTIONS, TYPES, Function

HEADING = "/* Generated from table.py by generate.py. */"
TYPE_OF = {name: kind for kind, names in TYPES.items() for name in names.split()}
SMALL = {"COUNT": "int", "OFFSET": "int", "COUNTS": "counts"}
LARGE = {"COUNT": "MPI_Count", "OFFSET": "MPI_Aint", "COUNTS": "large_counts"}
SITE = "__builtin_return_address(0)"


@dataclass(frozen=True)
class Entry:
    """An exported symbol."""

    name: str
    function: Function
    large: bool = False

    @property
    def parameters(self) -> list[str]:
        return self.function.parameters.split()

    def spell(self, code: str) -> str:
        words = LARGE if self.large else SMALL
        return re.sub(r"\b(COUNTS?|OFFSET)\b", lambda match: words[match[0]], code)


def c_entries() -> Iterator[Entry]:
    for function in FUNCTIONS:
        entry = Entry(f"MPI_{function.name}", function)
        yield entry
        if any(entry.spell(TYPE_OF[name]) != TYPE_OF[name] for name in entry.parameters):
            yield Entry(f"{entry.name}_c", function, large=True)


def fortran_entries() -> Iterator[Entry]:
    for function in (function for function in FUNCTIONS if function.since == 3):
        suffixes = ["_", "_f08_"]
        if any("void *" in TYPE_OF[name] for name in function.parameters.split()):
            suffixes.append("_f08ts_")  # takes buffers as array descriptors
        if function.name.startswith("Win_allocate"):
            suffixes.append("_cptr_")
        for suffix in suffixes:
            yield Entry(f"mpi_{function.name.lower()}{suffix}", function)


C_ENTRIES = sorted(c_entries(), key=lambda entry: entry.name)
ENTRIES = C_ENTRIES + list(fortran_entries())
INDEX = {entry.name: index for index, entry in enumerate(ENTRIES)}


def header() -> Iterator[str]:
    yield f"#define FUNCTION_COUNT {len(C_ENTRIES)}"
    yield f"#define ENTRY_COUNT {len(ENTRIES)}"
    yield f"#define ENTRY_NAME_SIZE {max(len(name) for name in INDEX) + 1}"
    rows = [f"X({index}, {name})" for name, index in INDEX.items()]
    yield " \\\n    ".join(["#define ENTRIES(X)", *rows])


def guarded(entry: Entry, code: str) -> str:
    """Open MPI 5 calls itself MPI 3.1, and has all that is wrapped of MPI 4 but large counts."""
    if entry.large:
        return f"#if MPI_VERSION >= 4\n{code}\n#endif"
    if entry.function.since == 4:
        return f"#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5\n{code}\n#endif"
    return code


def c_call(entry: Entry, target: str) -> Iterator[str]:
    function = entry.function
    yield f"const int error = {target}({', '.join(entry.parameters)});"
    if function.succeeded:
        yield f"if (error == MPI_SUCCESS) {{ {function.succeeded} }}"
    if function.failed:
        yield f"if (error != MPI_SUCCESS) {{ {function.failed} }}"


def c_body(entry: Entry) -> Iterator[str]:
    function = entry.function
    if function.recorded:
        yield f"struct call call; call_enter(&call, {INDEX[entry.name]}, site);"
    else:
        yield "(void)site;"
    if function.poll:
        yield "polls_watch(call.node);"
    yield function.before
    yield from c_call(entry, "next")
    yield function.after
    if function.recorded:
        yield "call_leave(&call);"
    yield "return error;"


def wrapper_body(entry: Entry, targets: str) -> Iterator[str]:
    index, poll = INDEX[entry.name], entry.function.poll
    target = f"{targets}[{index}]"
    run = f"return run_{entry.name}({', '.join([*entry.parameters, target, SITE])});"
    if poll and targets == "next_entries":
        yield "struct call call;"
        yield f"if (!{poll.condition} || !poll_enter(&call, {index}, {SITE})) {run}"
        yield poll.before
        yield from c_call(entry, f"((__typeof__(P{entry.name}) *){target})")
        yield poll.after
        yield "poll_leave(&call); return error;"
    else:
        yield run


def block(lines: Iterator[str]) -> list[str]:
    return ["{", *(f"    {line}" for line in lines if line), "}"]


def c_wrappers(entry: Entry) -> str:
    """The bookkeeping, and a wrapper around it for each of the MPI_ and PMPI_ names."""
    name = entry.name
    declared = [f"{TYPE_OF[parameter]} {parameter}" for parameter in entry.parameters]
    own = ", ".join([*declared, f"__typeof__(P{name}) *next", "const void *site"])
    apart = "__attribute__((noinline)) " if entry.function.poll else ""
    lines = [f"static {apart}int run_{name}({own})", *block(c_body(entry))]
    for prefix, targets in (("wrap_", "next_entries"), ("wrap_P", "profiling_functions")):
        # The first line has the compiler hold the table's types against mpi.h.
        lines += [
            f"static __typeof__(P{name}) {prefix}{name};",
            f"static int {prefix}{name}({', '.join(declared) or 'void'})",
            *block(wrapper_body(entry, targets)),
        ]
    return guarded(entry, entry.spell("\n".join(lines)))


def fortran_wrapper(entry: Entry) -> str:
    """Every argument is one word: an address, and after IERROR the length of each string."""
    names = [name for name in entry.parameters if name not in ("argc", "argv")]
    names += ["ierror"] + [f"{name}_length" for name in names if "char" in TYPE_OF[name]]
    declared = ", ".join(f"void *{name}" for name in names)
    body = [f"((void (*)({declared}))next_entries[{INDEX[entry.name]}])({', '.join(names)});"]
    if entry.function.recorded:
        function = INDEX[f"MPI_{entry.function.name}"]
        enter = f"const struct call call = fortran_enter({function}, {SITE});"
        body = [enter, *body, "fortran_leave(&call);"]
    lines = "".join(f"    {line}\n" for line in body)
    return f"static void wrap_{entry.name}({declared})\n{{\n{lines}}}"


def wrappers() -> Iterator[str]:
    yield '#include "client-lib/mpi/backend/wrappers.h"'
    yield from map(c_wrappers, C_ENTRIES)
    yield from map(fortran_wrapper, ENTRIES[len(C_ENTRIES) :])
    yield "const struct function functions[FUNCTION_COUNT] = {"
    for entry in C_ENTRIES:
        yield guarded(
            entry, f'    [{INDEX[entry.name]}] = {{"P{entry.name}", wrap_P{entry.name}}},'
        )
    yield "};\nvoid *const entry_wrappers[ENTRY_COUNT] = {"
    for entry in ENTRIES:
        yield guarded(entry, f"    [{INDEX[entry.name]}] = wrap_{entry.name},")
    yield "};"


def main() -> None:
    output = Path(sys.argv[1])
    lines = header() if output.suffix == ".h" else wrappers()
    output.write_text("\n".join([HEADING, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
