"""What a filter means, worked out anew for every call from all that came before it.

This follows the language's description and shares nothing with the client. Keep it naive.
One limit of the client is taken over: an OpenMP construct encloses only if it is recorded.
"""

import fnmatch
import itertools
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from .language import FUNCTIONS, SELECTABLE, STEPS, Filter, Name, ScorepFilter


class Verdict(NamedTuple):
    is_recorded: bool
    wants_fence: bool = False
    tools: frozenset[str] = frozenset()


@dataclass
class Call:
    name: Name
    instance: int
    rows: tuple[str, ...]  # what it adds to the call path
    encloses: bool


def fits(pattern, name):
    return re.fullmatch(pattern, name.text) is not None


class Reference:
    """One process. `thread` says which of its threads makes the next call."""

    def __init__(self):
        self.thread = 0
        self.program_records = True
        self.stacks = defaultdict(list)
        self.paths = Counter()
        self.entries = Counter()
        self.unrecorded = Counter()
        self.dropped = set()
        self.was_off = False
        self.set_filter(Filter())

    def set_filter(self, new):
        self.filter = new
        self.hits = [0] * len(new.rules)
        self.numbers = Counter()
        self.history = defaultdict(list)
        self.is_on = not self._rules("global_start")
        self.was_off |= not self.is_on
        # Of the calls that were not recorded, only regions still enclose, and functions lose their
        # numbers. Open calls are taken for the latest of their names.
        for name in self.entries:
            if name.kind in FUNCTIONS:
                rows = (count for path, count in self.paths.items() if path[-1] == name.text)
                self.entries[name] = sum(rows)
        for stack in self.stacks.values():
            inner = Counter()
            for call in reversed(stack):
                call.encloses = bool(call.rows) or call.name.kind == "region"
                call.instance = self.entries[call.name] - inner[call.name]
                inner[call.name] += call.encloses

    def enter(self, name, parameter=None):
        self.entries[name] += 1
        self._switch("global_start", name, self.entries[name])
        scorep = isinstance(self.filter, ScorepFilter)
        verdict = self._judge_as_scorep(name) if scorep else self._judge(name)
        if not verdict.is_recorded:
            self.dropped.add(name)
        if not self.is_on:
            verdict = Verdict(False)
        if not self.program_records:
            verdict = verdict._replace(is_recorded=False)
        rows = (name.text, *[f"{name.text} [n={parameter}]"] * (parameter is not None))
        if verdict.is_recorded:
            self.paths.update(self.path(self.thread) + rows[: i + 1] for i in range(len(rows)))
        elif str(self.filter) or name.kind not in FUNCTIONS:
            self.unrecorded[name] += 1
        encloses = verdict.is_recorded or name.kind != "openmp"
        call = Call(name, self.entries[name], rows * verdict.is_recorded, encloses)
        self.stacks[self.thread].append(call)
        if name.kind in STEPS:
            self.history[self.thread].append(name)
        return verdict

    def filtered(self):
        """The unrecorded calls that reports tell of."""
        names = self.unrecorded if self.was_off else self.dropped
        return {name.text: self.unrecorded[name] for name in names}

    def leave(self):
        call = self.stacks[self.thread].pop()
        if call.encloses:
            self._switch("global_stop", call.name, call.instance)

    def path(self, thread):
        return tuple(row for call in self.stacks[thread] for row in call.rows)

    def _rules(self, action):
        rules = self.filter.rules if isinstance(self.filter, Filter) else ()
        return [(index, rule) for index, rule in enumerate(rules) if rule.action == action]

    def _switch(self, action, name, instance):
        for index, rule in self._rules(action):
            if fits(rule.pattern, name) and instance in rule.numbers:
                self.hits[index] += 1
                self.is_on = action == "global_start"
                self.was_off |= not self.is_on

    def _judge(self, name):
        excluding = self._matching("exclude", name)
        is_chosen = name.kind in SELECTABLE and self._rules("select")
        selecting = self._matching("select", name) if is_chosen else []
        if excluding:
            return Verdict(False)
        if not is_chosen:
            return Verdict(True, self.filter.fences)
        tools = {tool for rule in selecting for tool in rule.tools or ["perfd"]}
        fences = [self.filter.fences if rule.fence is None else rule.fence for rule in selecting]
        return Verdict("perfd" in tools, any(fences), frozenset(tools - {"perfd"}))

    def _matching(self, action, name):
        found = []
        for index, rule in self._rules(action):
            if self._meets_clauses(rule, name):
                self.numbers[index, name] += 1
                if self.numbers[index, name] in rule.numbers:
                    self.hits[index] += 1
                    found.append(rule)
        return found

    def _meets_clauses(self, rule, name):
        return (
            fits(rule.pattern, name)
            and (not rule.types or name.kind in rule.types)
            and self._is_inside(rule.regions)
            and self._follows(rule.sequence)
        )

    def _is_inside(self, regions):
        around = [call for call in self.stacks[self.thread] if call.encloses]
        return any(
            all(
                fits(pattern, call.name) and call.instance in instances
                for call, (pattern, instances) in zip(calls, regions, strict=True)
            )
            for calls in itertools.combinations(around, len(regions))
        )

    def _follows(self, sequence):
        history = self.history[self.thread]
        start = len(history) - len(sequence)
        return start >= 0 and all(map(fits, sequence, history[start:]))

    def _judge_as_scorep(self, name):
        last = {}
        for index, rule in enumerate(self.filter.rules):
            text = name.file if rule.block == "FILE" else name.text
            if (
                text
                and name.kind not in ("mpi", "openmp")
                and fnmatch.fnmatchcase(text, rule.pattern)
            ):
                last[rule.block] = index
        for index in last.values():
            self.hits[index] += 1
        is_kept = all(self.filter.rules[index].verb == "INCLUDE" for index in last.values())
        return Verdict(is_kept, is_kept)
