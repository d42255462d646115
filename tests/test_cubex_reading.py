"""profile.cubex as a source: real files, files made by the format's rules, and damaged ones."""

import gzip
import json
import math
import os
import random
import shutil
import struct
import tarfile

import pytest
from pycubexr import CubexParser

from harness import paths, regions, shared_path
from kits import cubes
from kits.cubes import Node, group, host

SETS = """all-value-types btmz-hybrid-bad-checksum call-tree-order cpi kripke-bigendian-papi
mm-compressed-papi mm-gzip-anchor papi-128-ranks several-roots threads-float""".split()  # noqa: SIM905
TIME = [("time", "INCLUSIVE", "DOUBLE")]
SMALL = [Node("main", [1, 2], [Node("work", [3, 4])])]


def read(box, contents, *options, form=tarfile.USTAR_FORMAT):
    return box.json("report", cubes.write(box.work / "made", contents, form), *options)


@pytest.mark.parametrize("name", SETS)
def test_real_files_give_their_values_directly_and_when_imported(box, name):
    key = f"cubex/{name}/profile.cubex"
    expected = json.loads(shared_path("formats/expected.json").read_text())[key]
    counters = json.loads(shared_path("formats/expected_counters.json").read_text()).get(key, {})
    box.perfctl("import", shared_path(f"formats/{key}"), "-o", "kept")
    for source in shared_path(f"formats/{key}"), "kept":
        report = box.json("report", source)
        rows = regions(report)
        assert (report["job"]["ranks"], report["job"]["state"]) == (expected["ranks"], "imported")
        for region, figures in expected["regions"].items():
            size = figures["inclusive_s"] or 0
            assert rows[region]["calls"] == figures["calls"]
            assert {k: rows[region][k] for k in figures} == pytest.approx(
                figures, abs=1e-11 * (size + 1)
            )
        for region, amounts in counters.items():
            for counter, amount in amounts.items():
                assert rows[region]["counters"][counter]["inclusive"] == amount["inclusive"]


def random_node(chance, name, width, depth):
    own = [chance.choice([0, 0, 1, 2]) for _ in range(width)]
    count = chance.randrange(4) if depth else 0
    return Node(
        name, own, [random_node(chance, f"f<{i}>&", width, depth - 1) for i in range(count)]
    )


@pytest.mark.parametrize("seed", range(12))
def test_every_way_of_storing_a_forest_gives_the_same_values(box, seed):
    chance = random.Random(seed)
    width = chance.randint(1, 3)
    roots = [random_node(chance, f"root{i}", width, 3) for i in range(chance.randint(1, 3))]
    types = [dtype for dtype in cubes.CODES if dtype != "MINDOUBLE"]
    metrics = [
        (name, chance.choice(["INCLUSIVE", "EXCLUSIVE", ""]), dtype)
        for name, dtype in [
            ("time", "FLOAT"),
            ("visits", "UINT64"),
            *zip(types, types, strict=True),
        ]
    ]
    contents = cubes.members(
        roots,
        metrics,
        order="<>"[seed % 2],
        sparse=seed % 4 < 2,
        piece=[0, 5, 4096][seed % 3],
        zipped=seed > 5,
    )
    rows = paths(read(box, contents, "--tree", "--by-rank"))
    for path, node in cubes.depth_first(roots):
        for rank, (own, total) in enumerate(zip(node.own, node.total(), strict=True)):
            if not total:
                continue
            row = rows[path]["by_rank"][str(rank)]
            assert row["calls"] == own
            assert (row["exclusive_s"], row["inclusive_s"]) == pytest.approx((own, total))
            for dtype in types:
                assert row["counters"][dtype] == {"inclusive": total, "exclusive": own}


def test_negative_counts_are_zero_and_what_does_not_add_up_is_named(box):
    roots = [Node("wrapped", [2**64 - 5]), Node("fine", [7])]
    metrics = [("PAPI_L3_DCA", "INCLUSIVE", "UINT64"), ("least", "EXCLUSIVE", "MINDOUBLE")]
    report = read(box, cubes.members(roots, metrics))
    assert regions(report)["wrapped"]["counters"] == {
        "PAPI_L3_DCA": {"inclusive": 0, "exclusive": 0}
    }
    assert regions(report)["fine"]["counters"]["PAPI_L3_DCA"]["inclusive"] == 7
    assert (regions(report)["fine"]["calls"], regions(report)["fine"]["exclusive_s"]) == (
        None,
        None,
    )
    warnings = " ".join(report["job"]["warnings"])
    assert "left out: least" in warnings
    assert "negative" in warnings


def test_parameters_make_rows_and_names_keep_their_bytes(box):
    parameter = '<parameter partype="numeric" parkey="level" parvalue="{}"/>'
    levels = [Node("solve", [level], inner=parameter.format(level)) for level in (1, 2)]
    contents = cubes.members([Node("solve", [4], [*levels, Node(" café BAD", [8])])], TIME)
    contents["anchor.xml"] = contents["anchor.xml"].replace(b"BAD", b"\xe9\x01")
    rows = regions(read(box, contents))
    assert {name: row["exclusive_s"] for name, row in rows.items()} == pytest.approx(
        {"(root)": 0, "solve": 4, "solve [level=1]": 1, "solve [level=2]": 2, " café \\xe9\\x01": 8}
    )


def test_values_follow_the_ids_of_locations_and_a_gpu_is_no_rank(box):
    creator = '<attr key="Creating location group" value="group 1"/>'
    system = host("node b", group(1, 1, [(3, 1), (0, 0)]) + group(0, 0, [(2, 0), (5, 1, "metric")]))
    system += host(
        "a", group(2, 2, [(1, 0)]) + group(3, 3, [(4, 0, "gpu")], "accelerator", creator)
    )
    contents = cubes.members([Node("main", [1, 2, 4, 8, 16, 0])], TIME, system)
    report = read(box, contents, "--by-thread")
    threads = regions(report)["main"]["by_thread"]
    assert {key: row["exclusive_s"] for key, row in threads.items()} == pytest.approx(
        {"0.0": 4, "1.0": 1, "1.1": 8, "1.2": 16, "2.0": 2}
    )
    assert [rank["host"] for rank in box.json("ranks", "made")["ranks"]] == ["b", "b", "a"]


@pytest.mark.filterwarnings("ignore:Detected invalid checksum")
def test_bytes_sent_are_point_to_point_only(box):
    path = shared_path("formats/cubex/btmz-hybrid-bad-checksum/profile.cubex")
    sent = {}
    with CubexParser(path) as cube:
        values = cube.get_metric_values(cube.get_metric_by_name("bytes_sent"))
        for cnode in cube.all_cnodes():
            name = cube.get_region(cnode).name
            sent[name] = sent.get(name, 0) + values.value(cnode)
    rows = regions(box.json("report", path))
    assert rows["MPI_Isend"]["bytes_sent"] == sent["MPI_Isend"] > 0
    assert rows["MPI_Bcast"]["bytes_sent"] == 0
    assert (
        rows["MPI_Bcast"]["counters"]["collective_bytes_sent"]["exclusive"] == sent["MPI_Bcast"] > 0
    )


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_an_archive_that_was_packed_again_is_read(box, form):
    contents = {"x" * 200: b"other"} | {f"./{k}": v for k, v in cubes.members(SMALL, TIME).items()}
    assert regions(read(box, contents, form=form))["main"]["inclusive_s"] == pytest.approx(10)


def test_an_experiment_folder_stands_for_its_profile(box):
    folder = box.work / "scorep-1"
    folder.mkdir()
    (folder / "scorep.cfg").write_text("SCOREP_ENABLE_PROFILING=true\n")
    cubes.write(folder / "summary.cubex", cubes.members([Node("other", [1])], TIME))
    cubes.write(folder / "profile.cubex", cubes.members(SMALL, TIME))
    assert regions(box.json("report", folder))["work"]["exclusive_s"] == pytest.approx(7)


def refusal(box, path):
    result = box.perfctl("report", path, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert str(path) in result.stderr
    return result.stderr


def test_a_file_that_is_cut_anywhere_is_refused(box):
    contents = cubes.members(SMALL, TIME)
    path = cubes.write(box.work / "cut", {"anchor.xml": contents["anchor.xml"]} | contents)
    end = math.ceil(len(path.read_bytes().rstrip(b"\0")) / 512) * 512
    for size in [*range(end, 0, -512), 300, 20]:
        os.truncate(path, size)
        assert f"cut short at byte {size}" in refusal(box, path)


def replaced(old, new):
    return {"anchor.xml": cubes.anchor(SMALL, TIME).replace(old, new, 1)}


ROWS = struct.pack("<4d", 4, 6, 3, 4)
LAUGHS = b'<!DOCTYPE cube [<!ENTITY a "aaaa"><!ENTITY b SYSTEM "secret.txt">]><cube'
DAMAGES = {
    "the archive has no anchor.xml": {"anchor.xml": None},
    "the archive has no 0.index": {"0.index": None},
    "line 2: a document type": replaced(b"<cube", LAUGHS),
    "undefined entity": replaced(b"main", b"&b;"),
    "line 2: expected <cube> of version 4": replaced(b"4.4", b"3.0"),
    "region 7 is not defined": replaced(b'calleeId="1"', b'calleeId="7"'),
    "location 0 is defined twice": replaced(b'<location Id="1"', b'<location Id="0"'),
    "the rank of <locationgroup> must be a number": replaced(b"<rank>0", b"<rank>-1"),
    "nested more than 10100 deep": replaced(b"<program>", b"<a>" * 20000),
    "a name of more than 65536 bytes": replaced(b"main", b"m" * 70000),
    "200 times its compressed size": {"anchor.xml": gzip.compress(b" " * 2**24)},
    "anchor.xml, byte": {"anchor.xml": gzip.compress(cubes.anchor(SMALL, TIME))[:-9]},
    "row 2 is past the last call path": {"0.index": cubes.index([0, 2])},
    "row 1 is listed twice": {"0.index": cubes.index([1, 1])},
    "0.index ends too early": {"0.index": cubes.index([0, 1])[:-1]},
    "0.data has 34 bytes": {"0.data": b"CUBEX.DATA" + ROWS[:24]},
    "row 1: nan is no measurement": {
        "0.data": b"CUBEX.DATA" + ROWS[:24] + struct.pack("<d", math.nan)
    },
    "0.data holds less than": {"0.data": cubes.packed([ROWS[:24]])},
    "0.data holds more than": {"0.data": cubes.packed([ROWS + bytes(2**24)])},
    "incorrect data check": {"0.data": cubes.packed([ROWS])[:-4] + bytes(4)},
    "too short for its": {"0.data": b"ZCUBEX.DATA" + b"\xff" * 8},
}


@pytest.mark.parametrize("cause", DAMAGES)
def test_damage_is_refused_with_its_place(box, cause):
    contents = cubes.members(SMALL, TIME) | DAMAGES[cause]
    path = cubes.write(box.work / "bad", {k: v for k, v in contents.items() if v is not None})
    assert cause in refusal(box, path)


def test_sizes_past_the_limit_are_refused_before_they_are_read(box):
    count = 24000
    system = host("n", group(0, 0, [(i, i) for i in range(count)]))
    text = cubes.anchor([Node("a", [0]), *[Node("a", [0])] * count], TIME, system)
    contents = {"anchor.xml": text, "0.index": cubes.index(None), "0.data": cubes.packed([ROWS])}
    path = cubes.write(box.work / "bomb", contents)
    assert "the values are larger than 4 GiB" in refusal(box, path)
    os.truncate(path, 5 << 30)
    assert "larger than 4 GiB" in refusal(box, path)


def test_another_tar_archive_is_of_no_format(box):
    path = cubes.write(box.work / "sources", {"README": b"hello"})
    assert "of no format" in refusal(box, shutil.move(path, box.work / "profile.cubex"))
