"""Keys, and what a daemon says when it cannot join its tree."""

import socket
import stat

import pytest

from harness import calls, wait_for
from harness.scenarios import final_report
from kits.tree import log, member, rank, start


@pytest.fixture(scope="module")
def root(module_box):
    return member(module_box, "root", listens=True)


def trouble(own, words, is_logged=True):
    """Waits until status has the words, and sees that monitoring goes on."""
    text = wait_for(lambda: (t := own.json("status")["parent"]["trouble"]) and words in t and t)
    assert (not is_logged or words in log(own)) and words in own.perfctl("status").stdout
    rank(own, 0, 1, "visit 3 x").wait()
    assert calls(final_report(own))["x"] == 3
    return text


def edit(own, old, new):
    own.config.write_text(own.config.read_text().replace(str(old), str(new)))


def test_keygen_keeps_the_secret_and_overwrites_nothing(box):
    printed = box.perfctl("keygen", "-o", "k").stdout
    pair = (box.work / "k").read_text()
    assert stat.S_IMODE((box.work / "k").stat().st_mode) == 0o600
    assert pair.split()[1] not in printed + (box.work / "k.pub").read_text()
    assert "never overwritten" in box.perfctl("keygen", "-o", "k", check=False).stderr
    assert (box.work / "k").read_text() == pair
    assert box.perfctl("keygen", check=False).returncode == 2


def test_a_key_gets_in_only_while_it_is_listed(module_box, root):
    child = member(module_box, "unlisted", root, starts=False)
    root.allowed.write_text("")
    start(child)
    key = child.public.read_text().split()[1]
    text = trouble(child, "does not allow the key")
    assert key in text and str(child.key) in text and root.address in text
    assert f"its key {key} is not in {root.allowed}" in log(root)
    assert root.jobs() == []

    # As an editor on another system would save it.
    root.allowed.write_text(f"\ufeff# nodes\r\n\r\n  PERFD-PUBLIC\t{key}  \r\n")
    assert calls(final_report(root))["x"] == 3
    root.allowed.write_text("perfd-public oops\n")
    wait_for(lambda: not child.json("status")["parent"]["connected"], "the key to be revoked")
    wait_for(lambda: f"{root.allowed}:1: the key is damaged" in log(root), "the reason")
    root.allowed.write_text("")
    child.stop_daemon()


def test_a_wrong_parent_key_is_named(module_box, root):
    child = member(module_box, "misled", root, starts=False)
    edit(child, root.public, child.public)
    start(child)
    assert str(child.public) in trouble(child, "its key is not the")
    child.stop_daemon()


def test_an_unreachable_parent_is_named(box):
    parent = member(box, "parent", listens=True, starts=False)
    child = member(box, "child", parent, starts=False)
    start(child)
    assert parent.address in trouble(child, "nothing listens there")


@pytest.mark.parametrize(
    ("fault", "words"),
    [("open", "chmod 600"), ("public", "is not a pair of keys"), ("secret", "is a secret key")],
)
def test_a_wrong_file_of_keys_is_named(module_box, root, fault, words):
    child = member(module_box, fault, root, starts=False)
    if fault == "open":
        child.key.chmod(0o644)
    elif fault == "public":
        edit(child, f"key = {child.key}\n", f"key = {child.public}\n")
    else:
        edit(child, root.public, root.key)
    checked = child.run("perfd", "--config", child.config, "--check-config", check=False)
    assert checked.returncode == 1 and words in checked.stderr
    said = child.run("perfd", "--config", child.config, "--detach").stderr
    assert words in said and root.key.read_text().split()[1] not in said
    trouble(child, words, is_logged=False)
    child.stop_daemon()


def test_a_daemon_that_is_its_own_parent_is_told_so(box):
    own = member(box, "own", listens=True, starts=False)
    own.allowed.write_text(own.public.read_text())
    edit(own, "listen =", f"parent = {own.address}\nparent-key = {own.public}\nlisten =")
    start(own)
    trouble(own, "this daemon itself")


def test_a_port_in_use_is_named_and_taken_when_it_is_free(box):
    own = member(box, "own", listens=True, starts=False)
    with socket.create_server(("127.0.0.1", int(own.address.split(":")[1]))):
        start(own)
        listen = own.json("status")["listen"]
        assert not listen["open"] and f"{own.address}: Address already in use" in listen["trouble"]
    wait_for(lambda: own.json("status")["listen"]["open"], "the port to be taken")


def test_a_damaged_ticket_is_named(box):
    box.start_daemon(env={"PERFD_TICKET": "perfd1.AAAA"})
    trouble(box, "PERFD_TICKET is not used", is_logged=False)
