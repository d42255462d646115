"""Jobs of programs/troubles.c, several at a time in one sandbox."""

import re

from harness import PROGRAMS, mpirun, wait_for

KILLING = ("--hang-timeout", "1s", "--hang-action", "kill")


def line_of(comment):
    lines = (PROGRAMS / "troubles.c").read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"/* {comment} */"))
    return number


def command(box, scenario, ranks=2, mpi="openmpi"):
    """`scenario` is its name, and perhaps an amount."""
    return [*mpirun(ranks, mpi), box.compile("troubles.c", link=None, mpi=mpi), *scenario.split()]


class Job:
    def __init__(self, box, name, words, options=()):
        self.box = box
        self.directory = box.work / name
        # Open MPI's launchers race to make and remove a folder that they share.
        scratch = box.root / "tmp" / name
        scratch.mkdir()
        self.runner = box.spawn(
            "perfctl", "run", "-o", name, *options, "--", *words, env={"TMPDIR": scratch}
        )

    def pid(self, rank):
        text = self.runner.expect(f"rank {rank} is pid")
        return int(re.search(rf"rank {rank} is pid (\d+)", text)[1])

    def wait_reports(self, ranks):
        wait_for((self.directory / "profile.db").exists)
        wait_for(lambda: self.why()["job"]["ranks"] == ranks)

    def why(self, *options):
        return self.box.json("why", self.directory, *options)

    def text(self):
        return self.box.perfctl("why", self.directory).stdout

    def wait_finding(self, kind):
        """The first answer that has a finding of that kind, and the finding."""
        wait_for((self.directory / "profile.db").exists)
        answers = []

        def found():
            answers.append(self.why())
            assert self.runner.popen.poll() is None, (self.runner, answers[-1])
            return next((one for one in answers[-1]["findings"] if one["kind"] == kind), None)

        try:
            finding = wait_for(found, f"a finding {kind}")
        except AssertionError as error:
            raise AssertionError(answers[-1]) from error
        return answers[-1], finding


def places(finding):
    return {place["ranks_text"]: place for place in finding["places"]}
