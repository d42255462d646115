"""Real unprivileged users on a tree of system daemons: root <- a, and root <- b."""

from types import SimpleNamespace

import pytest

from harness import calls, wait_for
from harness.scenarios import tell
from kits.shared_node import ALICE, BOB, OLIVE, User, open_up
from kits.tree import member


@pytest.fixture(scope="module")
def site(module_box, public_prefix):
    """Alice and Bob each run a job with the same token on both nodes. Olive is an operator on b."""
    box = module_box
    open_up(box, public_prefix)
    root = member(box, "root", listens=True, starts=False)
    a, b = (member(box, name, root, starts=False) for name in "ab")
    for own, line in ((root, "quota-jobs = 1"), (a, ""), (b, f"operators = {OLIVE}")):
        own.config.write_text(f"{own.config.read_text()}{line}\n")
        own.runtime.chmod(0o755)
        own.start_daemon("--system", "--config", own.config)
    alice, bob, olive = (User(box, uid) for uid in (ALICE, BOB, OLIVE))
    site = SimpleNamespace(root=root, a=a, b=b, alice=alice, bob=bob, olive=olive, ranks={})
    for user in (alice, bob):
        site.ranks[user] = [start(user, own, "same") for own in (a, b)]
    for user in (alice, bob):
        wait_for(lambda user=user: counts(user, a) == {f"of {user.uid}": 4})
    return site


def place(own):
    return {key: own.env[key] for key in ("PERFD_RUNTIME_DIR", "PERFD_HOST")}


def start(user, own, token):
    process = user.spawn("driver", env=place(own) | {"PERFD_JOB": token})
    tell(process, f"visit 2 of {user.uid}")
    return process


def perfctl(user, own, *words, check=True):
    return user.run("perfctl", *words, env=place(own), check=check)


def counts(user, own, *words):
    answer = perfctl(user, own, "report", "--json", *words, check=False)
    return calls(answer.json()) if answer.returncode == 0 else None


def test_each_sees_only_their_own_job_on_every_host(site):
    for own in (site.root, site.a, site.b):
        for user in (site.alice, site.bob):
            jobs = perfctl(user, own, "jobs", "--json").json()["jobs"]
            assert [job["id"] for job in jobs] == ["1"]
            assert counts(user, own, "1") == {f"of {user.uid}": 4}
        assert counts(site.olive, own, "1") is None


def test_an_operator_of_one_host_sees_whole_jobs_from_there_and_changes_none(site):
    job = f"1@{ALICE}"
    assert counts(site.olive, site.b, job) == {f"of {ALICE}": 4}
    assert perfctl(site.olive, site.b, "filter", "clear", job, check=False).returncode
    for user, own in ((site.olive, site.a), (site.olive, site.root), (site.bob, site.b)):
        assert "only an operator" in perfctl(user, own, "report", job, check=False).stderr


def test_an_order_reaches_only_its_owners_ranks(site):
    (site.alice.home / "hot.filter").write_text("exclude hot\n")
    perfctl(site.alice, site.a, "filter", "set", "1", "hot.filter", "--timeout", "60s")
    for process in (*site.ranks[site.alice], *site.ranks[site.bob]):
        tell(process, "visit 1 hot", "visit 1 cold")
    for user, hot in ((site.alice, None), (site.bob, 2)):
        wait_for(lambda user=user: counts(user, site.b, "1").get("cold") == 2)
        assert counts(user, site.b, "1").get("hot") == hot


def test_the_roots_quota_refuses_only_the_user_who_is_past_it(site):
    extra, other = start(site.alice, site.a, "more"), start(site.olive, site.a, "more")
    wait_for(lambda: counts(site.olive, site.b) == {f"of {OLIVE}": 2})
    log = site.a.runtime / "perfd.log"
    wait_for(lambda: "has refused it: a user may have 1 jobs running" in log.read_text())
    assert len(perfctl(site.alice, site.root, "jobs", "--json").json()["jobs"]) == 1
    extra.wait()
    other.wait()
