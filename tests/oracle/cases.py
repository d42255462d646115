"""Random cases. A case is a list of steps, and stays valid whichever of them are taken out."""

import dataclasses
import time
from dataclasses import dataclass

from harness import PROGRAMS

from .language import KERNELS, KINDS, Filter, Name, Numbers, Rule, ScorepFilter, ScorepRule

TOOLS = ("one", "two")
DEPTH = 7

# Few names that share letters, so that most patterns fit several kinds.
REGIONS = [Name(f"r{letter}", "region") for letter in "abc"]
FUNCTIONS = [Name(f"f{letter}", "function", str(PROGRAMS / "filter_player.c")) for letter in "abc"]
OTHERS = [
    *(Name(f"k{letter}", kind) for letter, kind in zip("abc", KERNELS, strict=True)),
    Name("pa", "python", "/src/solver.py"),
    Name("pb", "python", "/src/mesh.py"),
    Name("lc", "library"),
    Name("da", "deep_copy"),
    Name("wb", "fence"),
    Name("ma", "mpi"),
    Name("ob", "openmp"),
]
NAMES = REGIONS + FUNCTIONS + OTHERS
PATTERNS = [".*", "r.", "f.", "k.", ".a", ".b", ".c", "[fk][ab]", "(ra|fb|kc)", "[^r].", "r", "a"]
GLOBS = ["*", "r*", "f?", "k*", "*a", "?b", "[fp][ac]", "[!r]*", "r", *(n.text for n in NAMES)]
FILE_GLOBS = ["*", "*.c", "*.py", "*/mesh.py", "*player*", "solver.py"]


@dataclass(frozen=True)
class Enter:
    way: str  # of programs/filter_player.c
    name: Name
    parameter: int | None = None

    def __str__(self):
        parameter = "" if self.parameter is None else f" [n={self.parameter}]"
        return f"enter {self.name.text}{parameter} by {self.way}"


@dataclass(frozen=True)
class Do:
    verb: str  # leave, jump (out of `number` functions), thread or recording
    number: int = 0

    def __str__(self):
        return self.verb if self.verb == "leave" else f"{self.verb} {self.number}"


class Dice:
    """Makes the parts of one case, from its own few names."""

    def __init__(self, rng, threads):
        self.rng = rng
        self.threads = threads
        self.names = rng.sample(REGIONS, 2) + rng.sample(FUNCTIONS, 2) + rng.sample(OTHERS, 4)
        self.tools = TOOLS if rng.random() < 0.5 else ()
        self.calls = 0

    def maybe(self, chance):
        return self.rng.random() < chance

    def several(self, chance, most, make):
        return tuple(make() for _ in range(self.rng.randint(1, most) * self.maybe(chance)))

    def pattern(self):
        return self.rng.choice([name.text for name in self.names] if self.maybe(0.5) else PATTERNS)

    def numbers(self, chance, start=0):
        if not self.maybe(chance):
            return Numbers()
        first = max(1, start + self.rng.randint(-2, 8))
        return Numbers(first, self.rng.choice([first, first + self.rng.randint(1, 9), None]))

    def instances(self):
        """Near those that the names have reached."""
        return self.numbers(0.5, self.calls // len(self.names))

    def rule(self, is_plain):
        action = self.rng.choice(["select", "exclude"])
        rule = Rule(action, self.pattern())
        rule = dataclasses.replace(rule, types=self.several(0.2, 4, lambda: self.rng.choice(KINDS)))
        if action == "select":
            tools = self.several(0.4, 2, lambda: self.rng.choice(["perfd", *self.tools]))
            fence = self.rng.choice([None, None, True, False])
            rule = dataclasses.replace(rule, tools=tools, fence=fence)
        if is_plain:
            return rule
        return dataclasses.replace(
            rule,
            numbers=self.numbers(0.3),
            regions=self.several(
                0.45, self.rng.randint(1, 3), lambda: (self.pattern(), self.instances())
            ),
            sequence=self.several(0.25, self.rng.randint(1, 3), self.pattern),
        )

    def switch(self):
        action = self.rng.choice(["global_start", "global_stop"])
        return Rule(action, self.pattern(), self.instances())

    def scorep_rule(self):
        block, globs = ("FILE", FILE_GLOBS) if self.maybe(0.25) else ("REGION", GLOBS)
        verb = self.rng.choice(["INCLUDE", "EXCLUDE", "EXCLUDE"])
        return ScorepRule(block, verb, self.rng.choice(globs))

    def filter(self):
        if self.maybe(0.1):
            return Filter()
        if self.maybe(0.12):
            return ScorepFilter(self.several(1, 5, self.scorep_rule))
        # A file that uses few features takes the client's shortcuts.
        is_plain = self.maybe(0.25)
        rules = [
            *self.several(1, 5, lambda: self.rule(is_plain)),
            *self.several(0.3, 3, self.switch),
        ]
        self.rng.shuffle(rules)
        return Filter(tuple(rules), fences=self.maybe(0.7))

    def first_filter(self):
        first = self.filter()
        if isinstance(first, ScorepFilter):
            self.tools = ()
            return first
        return dataclasses.replace(first, loads=self.tools)

    def enter(self):
        self.calls += 1
        name = self.rng.choice(self.names)
        if name.kind == "region":
            way = self.rng.choice(["string", "literal", "literal", "handle"])
            return Enter(way, name, self.rng.randrange(2) if self.maybe(0.1) else None)
        if name.kind == "function":
            return Enter("hooks", name)
        return Enter("judge" if name.kind in KERNELS and self.maybe(0.8) else "enter", name)

    def events(self, depths):
        """`depths` has that of each thread, and under "now" the one whose turn it is."""
        for _ in range(self.rng.choice([0, 5, 60, 200, 200, 400])):
            if self.threads > 1 and self.maybe(0.08):
                depths["now"] = self.rng.randrange(self.threads)
                yield Do("thread", depths["now"])
            elif self.maybe(0.02):
                yield Do("recording", int(self.maybe(0.75)))
            elif self.rng.uniform(0, DEPTH) >= depths.setdefault(depths["now"], 0):
                depths[depths["now"]] += 1
                yield self.enter()
            else:
                depths[depths["now"]] -= 1
                yield Do("leave") if self.maybe(0.9) else Do("jump", self.rng.randint(1, 3))


def random_case(rng, changes, threads):
    """Its first step is the start-up filter."""
    dice = Dice(rng, threads)
    depths = {"now": 0}
    case = [dice.first_filter(), *dice.events(depths)]
    for _ in range(changes):
        case += [dice.filter(), *dice.events(depths)]
    return case


def describe(case):
    return "\n".join(
        str(step)
        if isinstance(step, Enter | Do)
        else f"filter:\n{step}".strip().replace("\n", "\n    ")
        for step in case
    )


def shrink(case, fails, seconds):
    """The smallest part of `case` that `fails`, as far as there is time to find it."""
    deadline = time.monotonic() + seconds

    def attempt(smaller):
        nonlocal case
        if time.monotonic() < deadline and fails(smaller):
            case = smaller

    size = len(case)
    while size > 1:
        size = (size + 1) // 2
        for at in reversed(range(1, len(case), size)):
            attempt(case[:at] + case[at + size :])
    for at, step in enumerate(case):
        for index in reversed(range(len(getattr(step, "rules", ())))):
            rules = case[at].rules[:index] + case[at].rules[index + 1 :]
            attempt([*case[:at], dataclasses.replace(step, rules=rules), *case[at + 1 :]])
    return case
