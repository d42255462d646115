"""Input just past a limit of docs/limits.md is refused by name, under caps on time and memory."""

import gzip
import io
import json
import os
import tarfile

import pytest

from harness import PROJECT
from kits.limiting import caps, refusal
from kits.wire import ERROR, METRIC, THREAD, WAIT, Client, Control, one_region, record

MIB = 1 << 20
SOURCE = PROJECT / "tests" / "fuzz" / "seed"
PAGE = (PROJECT / "docs" / "limits.md").read_text()
FILTER = ("filter", "check", "input")
IMPORT = ("report", "input")
FORMULAS = ("report", SOURCE, "--metrics", "input")
CEILINGS = ("roofline", SOURCE, "--ceilings", "input")
MODEL = ("anomalies", SOURCE, "--model", "input")


def lines(pattern, count):
    return "".join(f"{pattern}\n".format(number) for number in range(count))


def cube(anchor):
    packed, content = io.BytesIO(), gzip.compress(b'<?xml version="1.0"?><cube>' + anchor, 1)
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        member = tarfile.TarInfo("anchor.xml")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def noise(count):
    """So that the anchor is not refused for how well it compresses."""
    return (
        b"<!--" + b"".join(b"%x" % hash((n, n)) for n in range(count)).replace(b"-", b"") + b"-->"
    )


def model(**keys):
    sizes = {"slice_ns": 10**8, "block_slices": 3, "least_ranks": 1, "most_ranks": 1}
    return json.dumps({"format": "perfd anomaly model", "version": 1} | sizes | keys)


# The command, what makes its input, what the refusal says, and what the page says. A number as the
# input is the size of a sparse file that begins as the text after it.
FILES = {
    "filter": (FILTER, lambda: (8 << 30, "a\n"), "4 MiB", "a filter | 4 MiB"),
    "rules": (FILTER, lambda: lines("r{}", 50_001), "50000 rules", "50,000 each"),
    "clauses": (FILTER, lambda: "a" + " [ region r ]" * 65, "64 region", "64 each"),
    "sequence": (FILTER, lambda: "a [ sequence" + " r" * 65 + " ]", "64 steps", "64 each"),
    "tools": (FILTER, lambda: lines("load_tool [ t{} lib.so ]", 17), "16 tools", "filter | 16"),
    "regex": (FILTER, lambda: "a+" * 2049, "4096", "4,096 bytes"),
    "groups": (FILTER, lambda: "(" * 33 + "a" + ")" * 33, "deeply nested", "groups 32 deep"),
    "formulas": (FORMULAS, lambda: lines("m{} = 1", 257), "256 metrics", "64 bytes; 256"),
    "formula": (FORMULAS, lambda: "m = 1" + "+1" * 500, "1000 bytes", "1,000 bytes; 32"),
    "parentheses": (FORMULAS, lambda: "m=" + "(" * 33 + "1" + ")" * 33, "32 deep", "; 32 deep"),
    "metric-name": (FORMULAS, lambda: "m" * 65 + " = 1", "64 letters", "deep; 64 bytes"),
    "formula-file": (FORMULAS, lambda: (8 << 30, "m = 1\n"), "1 MiB", "stdin | 1 MiB"),
    "ceiling-file": (CEILINGS, lambda: (8 << 30, "L1 = 1\n"), "1 MiB", "stdin | 1 MiB"),
    "ceiling-line": (CEILINGS, lambda: "machine = " + "m" * 247, "256 bytes", "32; 256 bytes"),
    "cores": (CEILINGS, lambda: "cores = 1000001", "1000000", "bytes; 1 million"),
    "model-file": (MODEL, lambda: (8 << 30, "{"), "1 MiB", "stdin | 1 MiB"),
    "model-paths": (MODEL, lambda: model(paths=["a"] * 49), "48 names", "48; 1,024 bytes"),
    "model-name": (MODEL, lambda: model(paths=["a" * 1025]), "1024 bytes", "48; 1,024 bytes"),
    "file": (IMPORT, lambda: (5 << 30, lines("a;b {}", 999)), "4 GiB", "decompressed | 4 GiB"),
    "line": (
        IMPORT,
        lambda: lines("a;b {}", 999) + "a" * 5 * MIB + " 1\n",
        "4 MiB",
        "string | 4 MiB",
    ),
    "name": (
        IMPORT,
        lambda: lines("a;b {}", 999) + "a" * 65_537 + " 1\n",
        "65536",
        "name | 64 KiB",
    ),
    "depth": (
        IMPORT,
        lambda: lines("a;b {}", 999) + "a;" * 10_000 + "a 1\n",
        "10000",
        "10,000; 20",
    ),
    "json-depth": (
        IMPORT,
        lambda: '[{"frame": {"name": "a"}, "metrics": {"time": 1}, "more": ' + "[" * MIB,
        "20010",
        "20,010",
    ),
    "xml-depth": (IMPORT, lambda: cube(noise(999) + b"<a>" * 10_101), "10100", "10,100"),
    "bomb": (IMPORT, lambda: cube(b" " * 32 * MIB), "200 times", "200 times"),
}
OPTIONS = {
    "memory": (("run", "--memory", "257M", "true"), "256M", "256M; 10 s"),
    "slice": (("run", "--slice", "11s", "true"), "10s", "256M; 10 s"),
    "rate": (("run", "--sample-rate", "1001", "true"), "1000", "10 s; 1,000"),
    "counter": (("run", "--counters", "c" * 256, "true"), "255 bytes", "64; 255 bytes"),
    "counters": (
        ("run", "--counters", lines("c{},", 33).replace("\n", ""), "true"),
        "32 counters",
        "32; 64;",
    ),
    "tail": (("tail", SOURCE, "-n", "100001"), "100000", "5,000; 100,000"),
}
REQUESTS = {
    "request": ({"request": "job.list", "more": "x" * 4 * MIB}, "4194304", "4 MiB each"),
    "payload": ({"request": "filter.set", "payload_bytes": 1 << 40}, "4194304", "4 MiB each"),
    "token": ({"request": "job.open", "token": "t" * 241}, "240 bytes", "240 bytes; 256"),
    "settings": (
        {"request": "job.open", "token": "t", "settings": dict.fromkeys(range(257), "")},
        "256 settings",
        "240 bytes; 256",
    ),
    "filter-name": (
        {"request": "filter.set", "text": "", "name": "n" * 4097},
        "4096",
        "4,096 bytes;",
    ),
    "ranks": ({"request": "trace.start", "ranks": "0," * 32_768 + "0"}, "65536", "bytes; 65,536"),
    "lines": ({"request": "lines.on", "pattern": "f" * 1001}, "1000 bytes", "1,000 bytes; 4,096"),
}
REPORTS = {
    "threads": (
        lambda: [record(THREAD, n + 1, 1, "") for n in range(262_144)],
        "262144 threads",
        "262,144; 256",
    ),
    "metrics": (lambda: [record(METRIC, 1, 1, 2)] * 257, "256 metrics", "262,144; 256"),
    "waits": (
        lambda: [record(WAIT, 2000, 0, 0, 0, 0, 0, 0, 0)] * 1025,
        "too many WAIT",
        "256; 1,024",
    ),
}


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table.keys())


def write(path, content):
    size, text = content if isinstance(content, tuple) else (0, content)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    if size:
        os.truncate(path, size)


@pytest.fixture(scope="module")
def client(module_box):
    """Of a running job, at a daemon that has the same caps for all the cases together."""
    module_box.run(*caps(module_box), "perfd", "--detach")
    with Client(module_box.runtime) as played:
        played.report(*one_region(1, 1), full=True)
        yield played


@cases(FILES)
def test_a_file(module_box, case):
    command, make, said, stated = case
    write(module_box.work / "input", make())
    assert said in refusal(module_box, *command) and stated in PAGE


@cases(OPTIONS)
def test_an_option(module_box, case):
    command, said, stated = case
    assert said in refusal(module_box, *command) and stated in PAGE


@cases(REQUESTS)
def test_a_request(module_box, client, case):
    request, said, stated = case
    with Control(module_box.runtime) as control:
        assert said in control.ask(job="1", **request)["error"]["message"] and stated in PAGE


@cases(REPORTS)
def test_a_report(client, case):
    make, said, stated = case
    kind, text = client.exchange(client.build(*one_region(1, 1), *make(), full=True))
    assert kind == ERROR and said in text and stated in PAGE


def test_the_daemon_s_own_file(module_box):
    write(module_box.work / "input", (8 << 30, "keep-age = 1d\n"))
    command = (*caps(module_box), "perfd", "--config", "input", "--check-config")
    assert "1 MiB" in module_box.run(*command, check=False).stderr
