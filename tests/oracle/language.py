"""Filters as values that can write themselves down, so that no test needs a parser."""

from dataclasses import dataclass

KERNELS = ("parallel_for", "parallel_reduce", "parallel_scan")
FUNCTIONS = ("function", "python", "library")
STEPS = (*KERNELS, *FUNCTIONS)
SELECTABLE = (*STEPS, "deep_copy", "fence")
KINDS = (*SELECTABLE, "region", "mpi", "openmp")


@dataclass(frozen=True)
class Name:
    text: str
    kind: str
    file: str | None = None


@dataclass(frozen=True)
class Numbers:
    first: int = 1
    last: int | None = None

    def __contains__(self, number):
        return self.first <= number and (self.last is None or number <= self.last)

    def __str__(self):
        if self == Numbers():
            return ""
        return f":{self.first}" if self.first == self.last else f":{self.first}:{self.last or ''}"


@dataclass(frozen=True)
class Rule:
    """`action` is select, exclude, global_start or global_stop; the last two have no clauses."""

    action: str
    pattern: str
    numbers: Numbers = Numbers()
    regions: tuple[tuple[str, Numbers], ...] = ()
    types: tuple[str, ...] = ()
    sequence: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    fence: bool | None = None

    def __str__(self):
        if self.action.startswith("global_"):
            return f"{self.action} {_region(self.pattern, self.numbers)}"
        words = ["exclude"] * (self.action == "exclude") + [f"{self.pattern}{self.numbers}"]
        words += [_region(*region) for region in self.regions]
        words += [f"[ type {kind} ]" for kind in self.types]
        words += [f"[ sequence {' '.join(self.sequence)} ]"] * bool(self.sequence)
        words += [f"[ fence {_switch(self.fence)} ]"] * (self.fence is not None)
        return " ".join(words + [f"tool {tool}" for tool in self.tools])


@dataclass(frozen=True)
class Filter:
    """With no rules and the default fencing, it is no filter at all."""

    rules: tuple[Rule, ...] = ()
    fences: bool = True
    loads: tuple[str, ...] = ()

    def __str__(self):
        lines = [f"load_tool [{tool} lib{tool}.so]" for tool in self.loads]
        lines += ["global_fencing off"] * (not self.fences)
        return "".join(f"{line}\n" for line in [*lines, *self.rules])


@dataclass(frozen=True)
class ScorepRule:
    block: str  # REGION or FILE
    verb: str  # INCLUDE or EXCLUDE
    pattern: str

    def __str__(self):
        names = f"SCOREP_{self.block}_NAMES"
        return f"{names}_BEGIN {self.verb} {self.pattern} {names}_END"


@dataclass(frozen=True)
class ScorepFilter:
    rules: tuple[ScorepRule, ...]

    def __str__(self):
        return "".join(f"{rule}\n" for rule in self.rules)


def _region(pattern, numbers):
    return f"[ region {pattern}{str(numbers).replace(':', ' : ')} ]"


def _switch(on):
    return "on" if on else "off"
