"""The commands of the README and the guides, typed into a shell as a reader would."""

import re

import pytest

from harness import PROJECT, Cluster, need, wait_for
from kits.manual import DOCS

pytestmark = [pytest.mark.plain_only, pytest.mark.slow(seconds=4)]

# What each command that begins so must print, whatever the machine's load.
PRINTS = {
    "README": {"perfctl report": r"MPI_Send"},
    "slow": {
        "perfctl why": r"(?m)^(imbalance: the others wait for rank 0|contention)",
        "perfctl report": r"\(0\) +sampled .* LAMMPS_NS::PairLJCut::compute",
        "perfctl ranks": r"load balance [5-8]\d\.\d %",
        "perfctl diff": r"-var balance yes",
        "perfctl waits": r"The critical path is",
    },
    "hung": {
        "perfctl why": r"deadlock: .*\n +rank 0  MPI_Send\(dest=1, tag=7, WORLD\)  swap.c:17 swap",
        "perfctl stacks": r"MPI_Send from swap",
        "perfctl tail": r"receive from rank 1, tag 7, .*\n.* < MPI_Recv\n.* > MPI_Send",
        "perfctl run --hang-timeout": r"(?s)deadlock.*status 124",
    },
    "python": {
        "perfctl report": r"__main__:<module>",
        "perfctl lines": r"(?m)^ *40 .* rod\[1:-1\] \+= change",
        "python3": r"exclusive_s",
    },
    "kokkos": {
        "perfctl report": r"(?s) timestep\n.* 1,920 .* axpby\n.*KOKKOS SPACE",
        "perfctl filter check": r"is recorded at times",
        "perfctl filter show": r"1,920 +3  axp.*\n +55 +4  dot.*\n +600 +5  spmv",
    },
    "counters": {
        "perfctl counters": r"software +3 of 3",
        "perfctl report --metric": r"FAULTS_PER_CALL",
        "perfctl roofline": r" 2\.00 .* 40\.0 .* DRAM +perfd_work +polynomial",
    },
    "cluster": {"perfctl ranks": r" n1\n.* n2\n", "perfctl sql": r"(?s)n1.*n2|n2.*n1"},
    "switching": {
        "ls": r"(?s)caliper.json.*profile.cubex.*profile.db.*tau-profile.*traces.otf2",
        "perfctl report": r" relax\n",
        "perfctl waits": r"MPI_Sendrecv",
        "perfctl filter suggest": r"\+ .* relax\n",
    },
}


def commands(page):
    """Each with the output that the page shows."""
    return re.findall(r"^    \$ (.*)\n((?:\n?    (?!\$ ).*\n)*)", page.read_text(), re.M)


class Shell:
    def __init__(self, box, host=None, **env):
        """`python3` is the one with mpi4py, and the MPI is Open MPI."""
        shims = box.work / "shims"
        shims.mkdir()
        (shims / "python3").symlink_to("/usr/bin/python3")
        for name in ("mpirun", "mpicc", "mpicxx"):
            (shims / name).symlink_to(need(f"{name}.openmpi"))
        env |= {
            "PATH": f"{shims}:{box.env['PATH']}",
            "OMPI_MCA_rmaps_base_oversubscribe": 1,
            "OMPI_MCA_hwloc_base_binding_policy": "none",
            "OMPI_MCA_mpi_yield_when_idle": 1,
        }
        self._bash = (host or box).spawn("bash", env=env)
        self._count = 0
        self._has_job = False
        self._prefix = box.installation.bin.parent

    def type(self, command):
        """Returns the exit status and the output."""
        self._count += 1
        self._bash.send(f'{{ {command}\n}} </dev/null 2>&1; echo "@@@ $? @@@."\n')
        *_, output, status, _ = self._bash.expect("@@@.", self._count, timeout=240).split("@@@")
        return int(status), output.removeprefix(".\n")

    def _check(self, command, shown, patterns):
        headings = [line for line in shown.splitlines() if line.isupper()]
        patterns = [*patterns, *map(re.escape, " ".join(headings).split())]

        def is_as_shown():
            status, output = self.type(command)
            missing = [pattern for pattern in patterns if not re.search(pattern, output)]
            print(f"$ {command}\n{output}")
            assert self._has_job or (status, missing) == (0, [])
            return not status and not missing

        wait_for(is_as_shown, command, timeout=120)

    def follow(self, page, prints):
        """A reader asks a job in the background again, until it has got far enough."""
        steps = commands(page)
        assert all(any(command.startswith(start) for command, _ in steps) for start in prints)
        for command, shown in steps:
            self._has_job &= "wait" not in command.split()
            patterns = [text for start, text in prints.items() if command.startswith(start)]
            self._check(command.replace("PREFIX", str(self._prefix)), shown, patterns)
            self._has_job |= command.endswith("&")

    def follow_guide(self, name):
        self.follow(DOCS / "README.md", {})
        self.follow(DOCS / f"guides/{name}.md", PRINTS[name])


def test_the_readme(box):
    (box.work / "examples").symlink_to(PROJECT / "examples")
    Shell(box).follow(PROJECT / "README.md", PRINTS["README"])
    assert [job["state"] for job in box.jobs()] == ["running"]


@pytest.mark.parametrize(
    "name", sorted(page.stem for page in DOCS.glob("guides/*.md") if page.stem != "cluster")
)
def test_a_guide(box, name):
    Shell(box).follow_guide(name)


def test_the_guide_for_a_cluster(box):
    cluster = Cluster(box, 2)
    mca = {"plm_rsh_agent": cluster.remote_shell, "pml": "ob1", "btl": "self,tcp"}
    shell = Shell(box, cluster.head, **{f"OMPI_MCA_{key}": value for key, value in mca.items()})
    shell.type(f"cd {box.work}")
    shell.follow_guide("cluster")
