"""perfctl run around mpirun on several hosts, with no daemon set up and no shared files."""

import contextlib
import os
import random
import shutil
import signal

import pytest

from harness import calls, mpirun, wait_for
from harness.cluster import Cluster
from kits.spanning import command_lines, leftovers, shares_no_piece, variable, write_script
from kits.troubles import KILLING


@pytest.fixture(scope="module")
def shared_cluster(module_box):
    return Cluster(module_box, 2)


@pytest.fixture
def cluster(shared_cluster):
    yield shared_cluster
    wait_for(lambda: not any(map(leftovers, shared_cluster.nodes)), "the nodes to be clean")


@pytest.fixture
def stepper(cluster):
    return cluster.box.compile("stepper.c", mpi="openmpi")


@contextlib.contextmanager
def hidden(host, folder):
    host.run("mount", "-t", "tmpfs", "empty", folder)
    yield
    host.run("umount", folder)


def steps_seen(head, count):
    wait_for(lambda: calls(head.json("report")).get("step") == count, f"{count} steps")


def test_one_job_with_its_filter_and_options_and_no_key_in_sight(cluster, stepper):
    head, (n1, n2) = cluster.head, cluster.nodes
    names = random.Random(1)
    rules = "".join(f"exclude r{names.getrandbits(256):x}\n" for _ in range(3000))
    (head.work / "big.filter").write_text(rules + "exclude input\nexclude MPI_Bcast\n")
    options = ["-o", "whole", "--filter", "big.filter", "--counters", "task-clock"]
    command = [*cluster.mpirun(2), "-x", "MINE=1", "-x", "OMP_NUM_THREADS", stepper]
    job = head.spawn("perfctl", "run", *options, "--", *command)
    job.send("5\n")
    job.expect("steps 5")
    steps_seen(head, 20)

    (daemon,) = n1.pids("perfd")
    lines = command_lines(cluster)
    assert "remote_shell.py" in lines
    assert shares_no_piece(variable(daemon, "PERFD_TICKET"), lines)
    assert shares_no_piece(variable(head.pids("mpirun.openmpi")[0], "OMPI_PERFD_PARCEL_0"), lines)
    assert [variable(rank, "MINE") for rank in n2.pids("stepper")] == ["1", "1"]

    for victim in (daemon, head.daemon_pid()):
        os.kill(victim, signal.SIGKILL)
    job.send("2\n")
    job.expect("steps 7")
    steps_seen(head, 28)
    job.wait()
    assert not [path for node in (n1, n2) for path in (node.root / "tmp").glob("perfd-node*")]
    assert not list(head.runtime.glob("ticket*"))
    report = head.json("report", "whole")
    assert (report["job"]["state"], report["job"]["warnings"]) == ("finished", [])
    assert (calls(report)["MPI_Sendrecv"], calls(report).get("MPI_Bcast")) == (28, None)
    for rank in (0, 3):
        assert "task_clock" in str(head.json("report", "whole", "--rank", rank)["regions"])
    assert [row["host"] for row in head.json("ranks", "whole")["ranks"]] == ["n1"] * 2 + ["n2"] * 2


def test_a_script_with_a_hostfile_hydra_and_several_programs(cluster):
    head, driver = cluster.head, cluster.box.compile("driver.c")
    (head.work / "hosts").write_text("# ours\nhead slots=1\nn1 slots=1\n")
    visit = f"sh -c 'echo visit $0 work | {driver}'"
    hydra = " ".join(cluster.mpirun(mpi="mpich"))
    script = (
        f"mpirun --mca plm_rsh_agent {cluster.remote_shell} --hostfile hosts"
        f" -np 1 {visit} 1 : --hostfile hosts -np 1 {visit} 10\n"
        f"{hydra} -genv A 1 -genv B=2 -genvnone {visit} 100\n"
    )
    report = head.json("report", head.record("sh", "-ec", script))
    assert (calls(report)["work"], report["job"]["steps"]) == (211, 2)
    assert (report["job"]["state"], report["job"]["warnings"]) == ("finished", [])


@pytest.mark.parametrize(
    ("fault", "absent"), [("no or broken perfd", "ranks 1-2"), ("no root", "rank 2")]
)
def test_a_node_that_cannot_report_changes_nothing_but_is_named(cluster, fault, absent):
    head, (n1, n2), installed = cluster.head, cluster.nodes, cluster.box.installation
    script = 'f; echo "$OMPI_COMM_WORLD_RANK" | cat; env | grep ^OMPI_PERFD; exit 0'
    launcher = cluster.mpirun(hosts=cluster.hosts)
    command = [*launcher, "-x", "BASH_FUNC_f%%=() { echo f; }", "bash", "-c", script]
    with contextlib.ExitStack() as faults:
        if fault == "no root":
            head.run("ip", "address", "add", "10.78.0.1/32", "dev", "eth0")
            n1.run("ip", "route", "add", "10.78.0.1", "dev", "eth0")
        else:
            faults.enter_context(hidden(n1, installed.bin))
            faults.enter_context(hidden(n2, installed.lib))
        listen = ["--listen", "10.78.0.1"] if fault == "no root" else []
        done = head.perfctl(
            "run", "-q", *listen, "--", *command, env={"BASH_FUNC_g%%": "() { :; }"}
        )
    assert sorted(done.stdout.split()) == ["0", "1", "2", "f", "f", "f"]
    said = [line for line in done.stderr.splitlines() if "setpgid" not in line]  # mpirun's own race
    assert all(line.startswith("perfctl: warning: ") for line in said)
    assert f"{absent} of 3 never reported" in done.stderr


def test_a_directory_that_another_user_has_taken_is_left_alone(cluster):
    n1 = cluster.nodes[0]
    launch = " ".join(cluster.mpirun(hosts=[n1]))
    script = f"{launch} printenv PERFD_RUNTIME_DIR </dev/null; read go; {launch} echo fine"
    job = cluster.head.spawn("perfctl", "run", "--", "sh", "-ec", script)
    job.expect("\n")
    taken = n1.root / job.stdout.strip().lstrip("/")
    wait_for(lambda: not leftovers(n1), "the first launch to end")
    taken.mkdir()
    (taken / "gate").touch()
    os.chown(taken, 65534, 65534)
    job.send("go\n")
    assert job.wait().stdout.endswith("fine\n")
    assert [path.name for path in taken.iterdir()] == ["gate"]
    shutil.rmtree(taken)


def test_java_still_gets_its_arguments_from_mpirun(cluster):
    java = write_script(cluster.box.work / "java", 'echo "$@"')
    done = cluster.head.perfctl("run", "--", *cluster.mpirun(hosts=cluster.nodes[:1]), java, "App")
    assert "-Djava.library.path=" in done.stdout
    assert "with java, ranks on other nodes are seen only if" in done.stderr


@pytest.mark.parametrize(("proxy", "added"), [(None, "-x OMPI_PERFD_PARCEL_0 "), ("ompi", "")])
def test_prterun_is_told_to_pass_the_keys_on_unless_it_stands_for_mpirun(cluster, proxy, added):
    """Debian has no PRRTE, so echo shows the command line that it would get."""
    folder = cluster.box.work / f"prrte-{proxy}"
    folder.mkdir()
    (folder / "prterun").symlink_to(shutil.copy("/bin/echo", folder / "prte"))
    command = ["run", "--", folder / "prterun", "-H", "n1", "app"]
    line = cluster.head.perfctl(*command, env={"PRTE_MCA_schizo_proxy": proxy}).stdout
    assert line.startswith(f"{added}-H n1 /bin/sh -c ")


@pytest.mark.parametrize("components", [None, 2])
def test_one_node_of_slurms_may_be_only_a_component_of_the_job(cluster, components):
    launcher = shutil.copy("/bin/echo", cluster.box.work / "prte")
    allocation = {"SLURM_JOB_ID": 5, "SLURMD_NODENAME": "head", "SLURM_JOB_NUM_NODES": 1}
    env = allocation | {"SLURM_HET_SIZE": components}
    line = cluster.head.perfctl("run", "--", launcher, "app", env=env).stdout
    assert ("PERFD_PARCEL" in line) == bool(components)


def test_a_failure_keeps_its_status_and_killed_ranks_leave_nothing(cluster, stepper):
    head, n2 = cluster.head, cluster.nodes[1]
    job = head.spawn("perfctl", "run", "--", *cluster.mpirun(), stepper)
    job.send("3\n")
    job.expect("steps 3")
    steps_seen(head, 6)
    os.killpg(os.getpgid(n2.pids("stepper")[0]), signal.SIGKILL)
    assert job.wait(check=False).returncode == 128 + signal.SIGKILL
    assert calls(head.json("report"))["step"] == 6


@pytest.mark.slow
def test_a_deadlock_is_ended_but_not_a_rank_that_waits_for_a_program_on_its_node(cluster):
    work, program = cluster.box.work, cluster.box.compile("troubles.c", link=None, mpi="openmpi")
    unseen = "LD_PRELOAD= exec sh -c 'until [ -e done ]; do sleep 0.1; done'"
    (work / "helper").write_text(f"#!/bin/sh\n{unseen}\n")
    (work / "helper").chmod(0o755)
    run = ["perfctl", "run", *KILLING, "--", *cluster.mpirun(), "-wdir", work, program]
    helped = cluster.head.spawn(*run, "helped")
    helped.expect("rank 1 is pid")
    deadlock = cluster.head.spawn(*run, "missing")
    wait_for(lambda: "rank 1 has been asleep" in helped.stderr)
    assert deadlock.wait(check=False).returncode == 124
    wait_for(lambda: "is left running" in helped.stderr)
    (work / "done").touch()
    assert "ending job" not in helped.wait().stderr


def test_a_run_on_one_node_opens_no_port(cluster, stepper):
    head = cluster.head
    job = head.spawn("perfctl", "run", "--", *mpirun(2), "-H", "localhost,head", stepper)
    job.expect("\n")
    listeners = head.run("ss", "-ltnp").stdout
    assert "mpirun" in listeners
    assert "perfd" not in listeners
    job.wait()


def test_programs_in_a_file_need_perfctl_node(cluster):
    head, driver = cluster.head, cluster.box.compile("driver.c")
    perfctl = cluster.box.installation.bin / "perfctl"
    (head.work / "apps").write_text(f"-H n1,n2 -np 2 {perfctl} node {driver}\n")
    shell = ["--mca", "plm_rsh_agent", cluster.remote_shell]
    done = head.perfctl("run", "--", "mpirun", *shell, "--app", "apps")
    assert 'with --app, ranks on other nodes are seen only if you put "perfctl node"' in done.stderr
    assert head.jobs()[0]["ranks"] == 2


def test_run_inside_a_launcher_makes_a_job_on_each_node(cluster):
    box, perfctl = cluster.box, cluster.box.installation.bin / "perfctl"
    command = [perfctl, "run", "-q", "-o", box.work / "part", "--", box.compile("driver.c")]
    done = cluster.head.run(*cluster.mpirun(), *command, env={})
    assert done.stderr.count("put perfctl run before the launcher") == 1
    assert [box.json("report", f"part.{name}")["job"]["ranks"] for name in ("n1", "n2")] == [1, 1]
    cluster.stop_daemons()
    for node in cluster.nodes:
        node.run("rm", "-r", node.root / "home" / ".local")
