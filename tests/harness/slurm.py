"""Real Slurm on test hosts: slurmctld on the head, and a slurmd on each node."""

import shutil
from pathlib import Path

from .cluster import Cluster, Host
from .installation import need
from .processes import wait_for

_CONFIGURATION = """
ClusterName=test
SlurmctldHost=head
SlurmUser=root
StateSaveLocation=/var/tmp/slurmctld
SlurmdSpoolDir=/var/tmp/slurmd
SlurmctldLogFile=/var/tmp/slurmctld.log
SlurmdLogFile=/var/tmp/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=20
Prolog={scripts}/prolog
TaskProlog={scripts}/task-prolog
Epilog={scripts}/epilog
NodeName={nodes} CPUs=4
PartitionName=all Nodes=ALL Default=YES
"""

# Arguments: the folder with the configuration and the key, and the daemon's command line.
_START = """
mkdir -p /run/munge /etc/slurm /var/tmp/slurmctld /var/tmp/slurmd
mount -t tmpfs -o mode=755 own /var/log
mount -t tmpfs -o mode=755 own /var/lib
cp "$1/slurm.conf" /etc/slurm
munged --force --key-file "$1/munge.key" --log-file /var/tmp/munge.log --seed-file /var/tmp/seed
shift
exec "$@"
"""


class Slurm:
    """Its commands run on `cluster.head`. perfd's scripts are a copy in `scripts`, which a test may
    change between jobs."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.head = cluster, cluster.head
        folder = cluster.box.root / "slurm"
        self.scripts = folder / "scripts"
        self.restore_scripts()
        names = ",".join(node.name for node in cluster.nodes)
        (folder / "slurm.conf").write_text(_CONFIGURATION.format(scripts=self.scripts, nodes=names))
        cluster.box.run(need("mungekey"), "-c", "-k", folder / "munge.key")
        self._start(self.head, folder, "slurmctld", "-D", "-c")
        # A slurmd that finds no controller waits a second before it tries again.
        wait_for(lambda: "6817" in self.head.run("ss", "-ltn").stdout, "slurmctld")
        for node in cluster.nodes:
            self._start(node, folder, "slurmd", "-D")
        self.wait_idle()

    def _start(self, host: Host, folder: Path, daemon: str, *options: str) -> None:
        command = ["sh", "-ec", _START, "start", folder, need(daemon), *options]
        host.spawn(*command, env={"PATH": "/usr/sbin:/usr/bin", "LD_PRELOAD": None})

    def restore_scripts(self) -> None:
        installed = self.cluster.box.installation.prefix / "share" / "perfd" / "slurm"
        shutil.copytree(installed, self.scripts, dirs_exist_ok=True)

    def wait_idle(self) -> None:
        """Until no job is left, nor its epilog. Fails if a node has been taken out of service."""

        def is_idle() -> bool:
            states = self.head.run("sh", "-c", "squeue -ho %T; sinfo -ho %T").stdout.split()
            assert not any(state.startswith(("drain", "down")) for state in states), states
            return states == ["idle"]

        wait_for(is_idle, "Slurm's nodes to be idle")

    def submit(self, script: str, *options: object) -> str:
        """Queue a batch script that runs in the sandbox's work directory, and return its id."""
        done = self.head.run(
            "sbatch", "--parsable", *options, input=f"#!/bin/sh\n{script}\n", cwd=self.work
        )
        return done.stdout.strip()

    @property
    def work(self) -> Path:
        return self.cluster.box.work
