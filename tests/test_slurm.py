"""Real Slurm with two slurmd: the scripts of etc/slurm, and perfctl run around srun."""

import contextlib
import os
import re
import signal
from pathlib import Path

import pytest

from harness import calls, need, wait_for
from harness.cluster import Cluster
from harness.slurm import Slurm
from kits.spanning import (
    TCP,
    command_lines,
    counts,
    counts_on_one_host,
    flights,
    lammps,
    leftovers,
    shares_no_piece,
    variable,
    write_script,
)

ASKS = {"PERFD_MONITOR": 1}
SRUN_MPI = ["srun", "-N2", "--mpi=pmix"]


@pytest.fixture(scope="module")
def shared_slurm(module_box):
    return Slurm(Cluster(module_box, 2))


@pytest.fixture
def slurm(shared_slurm):
    yield shared_slurm
    shared_slurm.wait_idle()
    shared_slurm.restore_scripts()
    wait_for(lambda: not any(map(leftovers, shared_slurm.cluster.nodes)), "the nodes to be clean")


@pytest.fixture(scope="module")
def truth(module_box):
    return counts_on_one_host(module_box, 4)


@pytest.fixture
def bare_environment(installation):
    """For a test of the scripts of etc/slurm, or of --export=NONE."""
    if installation.sanitized:
        pytest.skip("Slurm passes no environment here, so libasan is not preloaded")


@pytest.fixture
def tree(bare_environment, slurm):
    """The nodes' perfd.conf names a system daemon on the head as their parent."""
    head, box = slurm.head, slurm.cluster.box
    site = box.installation.prefix / "etc" / "perfd.conf"
    keys = Path("/run/keys")
    head.run("mkdir", "-p", keys)
    public = {}
    for host in slurm.cluster.hosts:
        host.run("sh", "-ec", f"mkdir -p {keys}; rm -f {keys}/*; perfctl keygen -o {keys}/own")
        public[host] = host.run("cat", keys / "own.pub").stdout
    for host in slurm.cluster.hosts:
        others = "".join(text for who, text in public.items() if (who is head) != (host is head))
        link = (
            "listen = head:7400\nallowed-keys" if host is head else "parent = head:7400\nparent-key"
        )
        host.run("tee", keys / "others", input=others)
        host.run("tee", keys / "conf", input=f"key = {keys}/own\n{link} = {keys}/others\n")
        host.run("mount", "--bind", keys / "conf", site)
    root = head.spawn("perfd", "--system")
    wait_for(lambda: "is ready" in root.stderr, "the root")
    yield
    slurm.wait_idle()
    root.signal(15)
    root.wait()
    for host in slurm.cluster.hosts:
        host.run("umount", site)


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), flags=re.MULTILINE)
    assert count
    path.write_text(text)


def assert_whole(box, directory, truth):
    job = box.json("report", directory)["job"]
    assert (job["state"], job["warnings"], job["scheduler"]) == ("finished", [], "slurm")
    assert counts(box, directory, 4) == truth
    assert [row["host"] for row in box.json("ranks", directory)["ranks"]] == ["n1"] * 2 + ["n2"] * 2
    times = flights(box, directory)
    assert len(times) == sum(messages for messages, _ in truth[1].values())
    assert min(times) >= 0


def test_lammps_under_perfctl_run_equals_that_on_one_host(slurm, truth):
    box, head = slurm.cluster.box, slurm.head
    command = [*SRUN_MPI, "-n", 4, "--ntasks-per-node", 2, *lammps(box)]
    head.perfctl("run", "--trace", "-o", "melted", "--", *command, env=TCP | ASKS)
    assert_whole(box, head.work / "melted", truth)


def test_lammps_under_plain_srun_equals_that_on_one_host(slurm, tree, truth):
    box, head = slurm.cluster.box, slurm.head
    (slurm.scripts / "settings").write_bytes(
        (slurm.scripts / "settings").read_bytes() + b"  Monitor=ALL  # everyone\r\n"
    )
    (box.work / "plain").mkdir()
    command = [*SRUN_MPI, "-n4", "--ntasks-per-node=2", *lammps(box)]
    done = head.run(*command, env=TCP | {"PERFD_TRACE": "on"}, cwd=box.work / "plain")
    assert done.stdout + done.stderr == ""
    slurm.wait_idle()
    step = head.jobs()[0]["scheduler_id"]
    (directory,) = (box.work / "plain").iterdir()
    assert re.fullmatch(rf"perfd-\d{{8}}_\d{{4}}_{step}", directory.name)
    assert_whole(box, directory, truth)
    assert counts(head, step, 4) == truth


def test_steps_and_arrays_go_by_their_ids_and_reach_their_user(slurm, tree):
    box, head = slurm.cluster.box, slurm.head
    visit = f"echo visit ${{SLURM_ARRAY_TASK_ID}}%d work | srun -N2 {box.compile('driver.c')}"
    asking = "export PERFD_MONITOR=1 PERFD_OUTPUT=task$SLURM_ARRAY_TASK_ID"
    script = f"srun true\n{asking}\n{visit % 1}\n{visit % 2}"
    array = slurm.submit(script, "-N2", "--array=3-4")
    slurm.wait_idle()
    ids = {job["scheduler_id"] for job in head.json("jobs", "--scheduler-id", array)["jobs"]}
    assert ids == {f"{array}_{task}.{step}" for task in (3, 4) for step in (1, 2)}
    for source, visits in (
        (f"{array}_3.1", 31),
        (f"slurm:{array}_4.1", 41),
        (f"{array}_3", 32),
        (box.work / "task3", 31),
        (box.work / f"task4_{array}_4.2", 42),
    ):
        assert calls(head.json("report", source))["work"] == 2 * visits
    assert f"{array}_3.1" in head.perfctl("report", f"{array}_3").stderr
    assert "no job" in head.perfctl("report", f"{array}_9", check=False).stderr


def test_without_a_tree_each_node_gives_an_ordinary_user_its_part(bare_environment, slurm):
    box = slurm.cluster.box
    installed = box.installation.prefix
    if not all(path.stat().st_mode & 1 for path in (installed, *installed.parents)):
        pytest.skip("other users cannot reach the installation")
    box.root.chmod(0o711)
    box.work.chmod(0o777)
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    output = {"PERFD_OUTPUT": "parts"}
    slurm.head.run(*user, "srun", "-N2", "sleep", "0", env=ASKS | output, cwd=box.work)
    slurm.wait_idle()
    for name, rank in (("parts", 0), ("parts.n2", 1)):
        assert (box.work / name / "profile.db").stat().st_uid == 65534
        assert [row["rank"] for row in box.json("ranks", name)["ranks"]] == [rank]


@pytest.mark.parametrize("runner", ["perfctl run --trace -o cancelled --", "PERFD_MONITOR=1"])
def test_a_cancelled_batch_job_leaves_a_whole_experiment(slurm, request, runner):
    """A time limit ends a job by the same signals, but Slurm has none under a minute."""
    box, (n1, n2) = slurm.cluster.box, slurm.cluster.nodes
    is_run = runner.startswith("perfctl")
    name = "cancelled" if is_run else "cancelled-plain"
    if not is_run:
        request.getfixturevalue("tree")
        runner += f" PERFD_TRACE=on PERFD_OUTPUT={name}"
    settings = " ".join(f"{key}={value}" for key, value in TCP.items())
    stepper = box.compile("stepper.c", mpi="openmpi")
    launch = f"{settings} {runner} {' '.join(SRUN_MPI)} {stepper}"
    script = f"trap : TERM; (echo 50; sleep 100) | {launch}"
    job = slurm.submit(script, "-N2", "-o", f"{name}.out")
    output = box.work / f"{name}.out"
    wait_for(lambda: output.exists() and "steps 50" in output.read_text(), "the steps")
    wait_for(lambda: calls(n1.json("report", f"slurm:{job}")).get("step") == 100, "both ranks")
    if is_run:
        (daemon,) = [
            pid
            for pid in n2.pids("perfd")
            if "perfd-node" in Path(f"/proc/{pid}/cmdline").read_text()
        ]
        assert shares_no_piece(variable(daemon, "PERFD_TICKET"), command_lines(slurm.cluster))
    slurm.head.run("scancel", job)
    slurm.wait_idle()
    report = box.json("report", name)
    assert (report["job"]["state"], report["job"]["scheduler_id"]) == ("killed", f"{job}.0")
    assert calls(report)["MPI_Sendrecv"] == len(flights(box, box.work / name)) == 100


@pytest.mark.parametrize("daemon", ["own", "system"])
def test_the_epilog_finishes_for_a_perfctl_run_that_was_killed(
    bare_environment, slurm, request, daemon
):
    """Where Slurm follows jobs by cgroups, it kills all that a batch script leaves behind."""
    box, n1 = slurm.cluster.box, slurm.cluster.nodes[0]
    if daemon == "system":
        request.getfixturevalue("tree")
    tasks = f"sh -c '(echo visit 50 work; sleep 100) | {box.compile('driver.c')}'"
    script = f"perfctl run --trace -o {daemon} -- srun {tasks}\necho after"
    job = slurm.submit(script, "-N2", "-o", f"{daemon}.out")
    output = box.work / f"{daemon}.out"
    wait_for(lambda: output.exists() and "saving to" in output.read_text(), "the job")
    wait_for((box.work / daemon / "profile.db").exists, "the first copy")
    wait_for(lambda: calls(box.json("report", daemon)).get("work") == 100, "both tasks")
    n1.perfctl("save", f"slurm:{job}", f"flushed-{daemon}")
    for pid in n1.pids("perfctl") + n1.pids("perfd") + n1.pids("srun"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if not re.search("\0(node|--system)\0", Path(f"/proc/{pid}/cmdline").read_text()):
                os.kill(pid, signal.SIGKILL)
    slurm.head.run("scancel", job, check=False)
    slurm.wait_idle()
    report = box.json("report", daemon)
    assert (report["job"]["state"], calls(report)["work"]) == ("killed", 100)
    events = box.run(need("otf2-print"), f"{daemon}/traces.otf2").stdout
    assert len(re.findall(r'^ENTER .*"work"', events, re.MULTILINE)) == 100


def test_tasks_cannot_tell_that_perfctl_run_is_around_srun(slurm):
    head = slurm.head
    script = 'echo "$SLURM_PROCID $SLURM_JOB_NAME $1 $2"; exit $((SLURM_PROCID * 3))'
    program = write_script(slurm.work / "read", script)  # the name of a shell's own command
    command = ["srun", "-Ql", "-N", 2, "--export=NONE", program.name, "a b", "$x"]
    plain = head.run(*command, check=False, cwd=slurm.work)
    measured = head.perfctl("run", "-q", "--", *command, check=False, cwd=slurm.work)
    assert plain.returncode == measured.returncode == 3
    assert sorted(plain.stdout.splitlines()) == sorted(measured.stdout.splitlines())
    assert (head.jobs()[0]["exit_status"], measured.stderr.count("other nodes")) == (3, 0)


def test_srun_still_copies_a_program_that_the_nodes_lack(slurm):
    program = write_script(slurm.head.work / "only-here", "echo fine")
    done = slurm.head.perfctl("run", "--", "srun", program, env={"SLURM_BCAST": "/var/tmp/copy"})
    assert done.stdout == "fine\n"
    assert "with SLURM_BCAST, ranks on other nodes are seen only if" in done.stderr


def test_perfctl_run_follows_the_launchers_of_a_batch_script(bare_environment, slurm):
    box = slurm.cluster.box
    visit = f"sh -c 'echo visit $0 work | {box.compile('driver.c')}'"
    name = "srun -N1 printenv SLURM_JOB_NAME"
    launches = f"mpirun -N 1 {visit} 1\nsrun --mpi=pmi2 --export=NONE /bin/{visit} 10\n{name}\n"
    (box.work / "launches").write_text(launches)
    script = f"{name}\nPERFD_MONITOR=1 perfctl run -q -o launched -- sh -e launches"
    job = slurm.submit(script, "-N2", "-J", "mine", "-o", "launched.out")
    slurm.wait_idle()
    assert (box.work / "launched.out").read_text() == "mine\nmine\n"
    report = box.json("report", "launched")
    summary = report["job"]
    assert (calls(report)["work"], summary["steps"], summary["scheduler_id"]) == (22, 2, job)


@pytest.mark.parametrize("fault", ["missing", "failing", "hanging"])
def test_the_scripts_never_fail_a_job_or_drain_a_node(slurm, fault):
    bindir = slurm.cluster.box.work / fault
    bindir.mkdir()
    for name in ("perfd", "perfctl") if fault != "missing" else ():
        failure = r"[ $1 != slurm ] || printf 'a\nb\033c' >&2; exit 1"
        ending = failure if fault == "failing" else "exec sleep 600"
        write_script(bindir / name, f"echo export LD_PRELOAD=/none.so\n{ending}")
    edit(slurm.scripts / "settings", "^bindir.*", f"bindir = {bindir}")
    edit(slurm.scripts / "settings", "^log.*", f"log = {bindir}/log")
    for name in ("prolog", "task-prolog", "epilog"):
        edit(slurm.scripts / name, r"^(save_limit|limit)=(5|10|60)$", r"\1=0.5")
    done = slurm.head.run("srun", "-N1", "echo", "fine", env=ASKS)
    assert (done.stdout, done.stderr) == ("fine\n", "")
    slurm.wait_idle()
    assert not [pid for node in slurm.cluster.nodes for pid in node.pids("sleep")]
    if fault == "failing":
        assert "its results stay with the daemon: a b c\n" in (bindir / "log").read_text()
