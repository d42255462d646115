"""Write the BLAS wrapper's tables and entries: generate_blas.py OUTPUT."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from routines import LAPACK, LEVEL_1, LEVEL_2, LEVEL_3, UNCOUNTED, Routine

# Prefix and suffix: the plain names, OpenBLAS's for 64-bit integers, and those in PyPI's wheels.
SPELLINGS = [("", ""), ("", "64_"), ("scipy_", ""), ("scipy_", "64_")]

# What an argument's name says about it; blas.h describes the types.
TYPES = {
    **dict.fromkeys(["m", "n", "k", "kl", "ku", "nrhs"], "SIZE"),
    **dict.fromkeys(
        ["trans", "transa", "transb", "uplo", "diag", "side", "jobz", "range"], "OPTION"
    ),
    **dict.fromkeys(["alpha", "beta"], "SCALAR"),
    **dict.fromkeys(["real_alpha", "real_beta", "real_b"], "REAL"),
    "stride": "STRIDE",
    **dict.fromkeys(["lwork", "lrwork", "liwork"], "WORKSPACE"),
    "info": "INFO",
}
ALWAYS_READ = {"SIZE", "STRIDE", "WORKSPACE", "INFO"}
INTEGER_REGISTERS = 6  # the fewest of any supported machine


class Function(NamedTuple):
    name: str
    words: int  # of integer and pointer arguments
    row: str  # of `routines`


def precision_of(name: str) -> str:
    """The type of the vectors: "c" for scnrm2 and icamax, "s" for dsdot."""
    mixed = re.fullmatch(r"i(.)amax|[sd](.)(?:nrm2|asum)|d(s)dot", name)
    return next(filter(None, mixed.groups())) if mixed else name[0]


def variable(argument: str) -> str:
    return argument.replace("real_", "")


def mentioned(routine: Routine) -> set[str]:
    text = " ".join([routine.multiplications, routine.additions, routine.elements, routine.when])
    return set(re.findall(r"\w+", text))


def operands_of(routine: Routine) -> list[str]:
    return [
        argument
        for argument in routine.arguments.split()
        if TYPES.get(argument) in ALWAYS_READ or variable(argument) in mentioned(routine)
    ]


def counter(routine: Routine) -> str:
    values = ", ".join(
        f"{variable(argument)} = operands[{index}]"
        for index, argument in enumerate(operands_of(routine))
        if variable(argument) in mentioned(routine)
    )
    return (
        f"static struct work count_{routine.names[0]}(const double *operands)\n{{\n"
        f"    const double {values};\n"
        f"    if (!({routine.when}))\n        return (struct work){{0}};\n"
        f"    return (struct work){{{routine.multiplications}, {routine.additions}, "
        f"{routine.elements}}};\n}}\n"
    )


def describe(routine: Routine, name: str, *, is_cblas: bool, has_layout: bool = False) -> Function:
    is_complex = precision_of(name) in "cz"
    is_complex_dot = name[1:] in ("dotu", "dotc")
    arguments = routine.arguments.split()
    integers, reals, positions = int(has_layout), 0, {}
    for argument in arguments:
        kind = TYPES.get(argument)
        if is_cblas and (kind == "REAL" or (kind == "SCALAR" and not is_complex)):
            positions[argument], reals = reals, reals + 1
        else:
            positions[argument], integers = integers, integers + 1
    lengths = 0 if is_cblas else sum(TYPES.get(argument) == "OPTION" for argument in arguments)
    symbol = f"cblas_{name}{'_sub' * is_complex_dot}" if is_cblas else f"{name}_"
    words = integers + lengths + is_complex_dot
    if routine.elements == "0":
        return Function(symbol, words, "{0}")
    operands = ", ".join(f"{{OPERAND_{TYPES[a]}, {positions[a]}}}" for a in operands_of(routine))
    fields = [
        4 if precision_of(name) in "sc" else 8,
        is_complex,
        is_cblas,
        is_complex_dot and not is_cblas,
        routine.multiplication_flops if is_complex else 1,
    ]
    numbers = ", ".join(str(int(field)) for field in fields)
    return Function(symbol, words, f"{{count_{routine.names[0]}, {numbers}, {{{operands}}}}}")


def functions() -> Iterator[Function]:
    for routine in LEVEL_1 + LEVEL_2 + LEVEL_3 + LAPACK:
        for name in routine.names:
            yield describe(routine, name, is_cblas=False)
            if routine not in LAPACK:
                yield describe(routine, name, is_cblas=True, has_layout=routine not in LEVEL_1)
    for precisions, entries in UNCOUNTED.items():
        for entry in entries.split():
            stem, words = entry.split(":")
            for precision in precisions:
                yield Function(f"{precision}{stem}_", int(words), "{0}")


def source() -> Iterator[str]:
    table = list(functions())
    symbols = sorted(
        (prefix + function.name + suffix, index, spelling)
        for index, function in enumerate(table)
        for spelling, (prefix, suffix) in enumerate(SPELLINGS)
    )
    yield "/* Generated from routines.py. */"
    yield '#include "client-lib/blas/blas.h"\n'
    for routine in LEVEL_1 + LEVEL_2 + LEVEL_3 + LAPACK:
        if routine.elements != "0":
            yield counter(routine)
    yield "const struct spelling spellings[] = {"
    yield from (f'    {{"{prefix}", "{suffix}"}},' for prefix, suffix in SPELLINGS)
    yield "};\n\nconst struct routine routines[] = {"
    yield from (f"    {function.row}, /* {function.name} */" for function in table)
    yield "};\n\nstatic const struct perfd_wrap_function functions[] = {"
    for symbol, index, spelling in symbols:
        stack_bytes = 8 * max(table[index].words - INTEGER_REGISTERS, 0)
        detail = f"{index} * SPELLINGS_MAX + {spelling}"
        yield f'    {{"{symbol}", NULL, "{table[index].name}", {stack_bytes}, {detail}}},'
    yield "};\n\nPERFD_WRAPPER(functions, NULL, &blas_extension);"
    for index, (symbol, _, _) in enumerate(symbols):
        yield f'PERFD_WRAP_ENTRY({index}, "{symbol}@" PERFD_WRAP_VERSION);'


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("\n".join(source()) + "\n")
