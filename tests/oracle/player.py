"""Plays a case in a real process and in the reference, and says where they differ."""

import itertools
from collections import Counter

from harness import PROJECT, calls, wait_for
from kits.wire import Control

from .cases import TOOLS, Do, Enter
from .reference import Reference

HOOKS = ["-finstrument-functions", "-finstrument-functions-exclude-file-list=scenario.h"]

_tokens = itertools.count()


class Player:
    """A running programs/filter_player.c, which is a job of its own in the sandbox's daemon."""

    def __init__(self, box, first_filter, env=None):
        self.box = box
        self.reference = Reference()
        self.reference.set_filter(first_filter)
        self.verdicts = []
        self.lines = []
        self.marks = 0
        self.control = Control(box.runtime)
        flags = [*HOOKS, f"-I{PROJECT}"]
        program = box.compile("filter_player.c", link="perfd-compiler", flags=flags)
        token = f"player-{next(_tokens)}"
        settings = {
            "PERFD_JOB": token,
            "PERFD_SLICE": "10ms",
            "PERFD_FILTER": self._save(first_filter),
        }
        self.process = box.spawn(program, env=settings | (env or {}))
        self.process.send("mark 0\n")
        self.job = None
        self.job = wait_for(lambda: self._find_job(token), "the player's job")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.control.__exit__()
        self.process.wait()

    def _ask(self, request, **keys):
        reply = self.control.ask(request, **keys)
        assert "result" in reply, reply
        return reply["result"]

    def _find_job(self, token):
        return next(
            (job["id"] for job in self._ask("job.list")["jobs"] if job["token"] == token), None
        )

    def _save(self, new):
        path = self.box.work / "played.filter"
        path.write_text(str(new))
        return path

    def set_filter(self, new):
        self.settle()
        words = ["set", self.job, self._save(new)] if str(new) else ["clear", self.job]
        self.box.perfctl("filter", *words, "--timeout", "60s")
        self.reference.set_filter(new)

    def enter(self, step):
        name = step.name
        parameter = "-" if step.parameter is None else step.parameter
        self.lines.append(f"{step.way} {name.text} {name.kind} {name.file or '-'} {parameter}")
        verdict = self.reference.enter(name, step.parameter)
        if step.way == "judge":
            tools = sum(1 << TOOLS.index(tool) for tool in verdict.tools)
            self.verdicts.append(f"verdict {verdict.is_recorded:d} {verdict.wants_fence:d} {tools}")

    def do(self, step):
        if step.verb in ("leave", "jump"):
            self._leave(step.number)
            return
        self.lines.append(str(step))
        if step.verb == "thread":
            self.reference.thread = step.number
        else:
            self.reference.program_records = bool(step.number)

    def _leave(self, most):
        """By longjmp out of at most so many functions, if the innermost call is one."""
        stack = self.reference.stacks[self.reference.thread]
        functions = itertools.takewhile(lambda call: call.name.kind == "function", stack[::-1])
        jumped = min(most, len(list(functions)))
        if stack:
            self.lines.append(f"jump {jumped}" if jumped else "leave")
            for _ in range(jumped or 1):
                self.reference.leave()

    def settle(self):
        """Wait for a report that was begun after the last event: the one after the next mark's."""
        for _ in range(2 * bool(self.lines)):
            self.marks += 1
            self.process.send("".join(f"{line}\n" for line in [*self.lines, f"mark {self.marks}"]))
            self.lines.clear()
            wait_for(self._is_marked, f"a mark from {self.process.command}")

    def _is_marked(self):
        assert self.process.popen.poll() is None, self.process
        metadata = self._ask("job.report", job=self.job, top=1)["metadata"]
        return any(row["key"] == "mark" and row["value"] == str(self.marks) for row in metadata)

    def _seen(self):
        report = self.box.json("report", self.job, "--tree")
        filters = self._ask("job.filter", job=self.job)["filters"]
        rules = [
            rule for one in filters if one["state"] == "in_force" for rule in one["rules"] or ()
        ]
        stacks = Counter()
        for group in self._ask("job.stacks", job=self.job)["stacks"]:
            stacks[tuple(frame["name"] for frame in group["frames"])] += len(group["threads"])
        verdicts = self.process.stdout.splitlines()
        return {
            "calls": calls(report),
            "hits": dict(enumerate(rule["hits"] for rule in rules)),
            "unrecorded": {row["name"]: row["unrecorded_calls"] for row in report["filtered"]},
            "threads on the stack": {path: count for path, count in stacks.items() if path},
            "kernel": dict(enumerate(verdicts)),
            "warning": dict(enumerate(report["job"]["warnings"])),
        }

    def _expected(self):
        reference = self.reference
        return {
            "calls": reference.paths,
            "hits": dict(enumerate(reference.hits)),
            "unrecorded": reference.filtered(),
            "threads on the stack": Counter(filter(None, map(reference.path, reference.stacks))),
            "kernel": dict(enumerate(self.verdicts)),
            "warning": {},
        }

    def differences(self):
        self.settle()
        seen, expected = self._seen(), self._expected()
        return [
            f"{topic} {key}: {seen[topic].get(key)}, but the reference has {wanted.get(key)}"
            for topic, wanted in expected.items()
            for key in sorted({*wanted, *seen[topic]})
            if seen[topic].get(key) != wanted.get(key)
        ]


def play(box, case, env=None):
    """The steps up to the first comparison that finds differences, and those; or all, and none."""
    with Player(box, case[0], env) as player:
        for at, step in enumerate(case[1:], 1):
            if isinstance(step, Enter):
                player.enter(step)
            elif isinstance(step, Do):
                player.do(step)
            elif differences := player.differences():
                return case[:at], differences
            else:
                player.set_filter(step)
        return case, player.differences()
