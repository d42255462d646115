"""Faults of the link between the daemon on the job's host and its parent."""

from contextlib import contextmanager

from harness import Cluster, wait_for

LAUNCHES = ("standing", "linked")


def use_two_hosts(round_):
    box = round_.box
    round_.cluster = Cluster(box, 1)
    round_.root, round_.node = round_.cluster.hosts
    key = box.work / "key"
    box.perfctl("keygen", "-o", key)
    for host, settings in (
        (round_.root, f"listen = *:7455\nallowed-keys = {key}.pub\n"),
        (round_.node, f"parent = head:7455\nparent-key = {key}.pub\n"),
    ):
        config = host.work / "perfd.conf"
        config.write_text(f"key = {key}\n{settings}")
        round_.options[host] = ["--config", config]
        round_.start_daemon(host)
    wait_for(lambda: round_.node.json("status")["parent"]["connected"], "the link")


@contextmanager
def cut(round_):
    round_.cluster.cut(round_.node)
    yield
    round_.cluster.heal(round_.node)


@contextmanager
def delay(round_):
    """By a long queue before a slow line, since many kernels lack netem."""
    rate = round_.random.choice(["8kbit", "64kbit", "256kbit"])
    hosts = round_.random.sample(round_.cluster.hosts, round_.random.randint(1, 2))
    round_.tell(f"{rate} from {' and '.join(host.name for host in hosts)}")
    queue = ["tbf", "rate", rate, "burst", 1600, "latency", "5s"]
    for host in hosts:
        round_.cluster.shape(host, "add", *queue)
    yield
    for host in hosts:
        round_.cluster.shape(host, "delete")
