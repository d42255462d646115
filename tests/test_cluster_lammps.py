"""LAMMPS under perfctl run and mpirun, on four hosts with skewed clocks and no shared files."""

import shutil

import pytest

from harness import PROGRAMS, Cluster
from kits.spanning import counts, counts_on_one_host, lammps


@pytest.fixture(scope="module")
def cluster(module_box):
    return Cluster(module_box, 4)


@pytest.fixture(scope="module")
def experiment(cluster):
    head = cluster.head
    head.perfctl("run", "--trace", "-o", "out", "--", *cluster.mpirun(), *lammps(cluster.box))
    return head.work / "out"


@pytest.fixture(scope="module")
def truth(module_box):
    return counts_on_one_host(module_box, 4)


def facts_of(box, anchor):
    script = PROGRAMS / "otf2_facts.py"
    return box.run("/usr/bin/python3", script, anchor, env={"LD_PRELOAD": None}).json()


def test_counts_and_pairs_are_those_of_one_host(module_box, experiment, truth):
    assert counts(module_box, experiment, 4) == truth
    job = module_box.json("report", experiment)["job"]
    assert (job["state"], job["dropped_events"], job["warnings"]) == ("finished", 0, [])


def test_the_archive_has_every_message_and_none_arrives_early(module_box, experiment, truth):
    facts = facts_of(module_box, experiment / "traces.otf2")
    assert facts["faults"] == []
    assert {name: own["host"] for name, own in facts["processes"].items()} == {
        f"MPI Rank {rank}": f"n{rank + 1}" for rank in range(4)
    }
    assert facts["pairs"] == {
        f"MPI Rank {a} -> MPI Rank {b}": {"messages": messages, "bytes": size, "unmatched": 0}
        for (a, b), (messages, size) in truth[1].items()
    }


def test_without_the_probes_messages_would_arrive_early(module_box, experiment):
    spool, anchor = module_box.work / "spool", module_box.work / "unaligned" / "traces.otf2"
    shutil.copytree(experiment / "spool", spool, ignore=shutil.ignore_patterns("*.clock"))
    module_box.perfctl("export", spool, "--format", "otf2", "-o", anchor.parent)
    assert "has the wrong receive" in facts_of(module_box, anchor)["faults"][0]


def test_waits_matches_every_message_across_hosts(module_box, experiment, truth):
    result = module_box.json("waits", experiment)
    assert result["messages"] == sum(messages for messages, _ in truth[1].values())
    assert set(result["unmatched"].values()) == {0}
    assert result["job"]["warnings"] == []
    assert 0 < result["waited_s"] < result["traced_s"] < 4 * result["job"]["wall_s"]
