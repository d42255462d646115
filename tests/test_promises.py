"""What each release has promised still holds; see docs/compatibility.md."""

import json
import os
import signal

import pytest

from harness import PROJECT, calls
from harness.browser import fetch, serve
from harness.scenarios import live_report, tell
from promises import RELEASES, abi, names, schemas, stored, tour

EACH_RELEASE = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
QUESTIONS = "summary why regions tree spread comm curves lines sampled_lines filter anomalies"
QUESTIONS += " roofline diff timeline moment filter.check filter.set trace.start"


@pytest.fixture
def kept(box):
    """A sandbox that holds the files of the latest release."""
    stored.unpack(box, RELEASES[-1])
    return box


@EACH_RELEASE
def test_what_was_stored_gives_the_same_answers(box, release):
    stored.unpack(box, release)
    answers = json.loads((box.work / stored.ANSWERS).read_text())
    assert len(answers) > 50
    found = [
        f"{question}: {difference}"
        for question, then in answers.items()
        for difference in stored.differences(then, stored.ask(box, question))
    ]
    assert not found[:20]


@EACH_RELEASE
def test_what_was_stored_is_what_the_jobs_did(box, release):
    stored.unpack(box, release)
    assert (box.work / "killed" / "profile.db-wal").stat().st_size > 0
    box.perfctl("export", "finished", "--format", "otf2", "-o", "again.otf2", "--force")
    box.start_daemon()
    for source in ("finished", "finished/traces.otf2", "again.otf2", "1"):
        report = box.json("report", source)
        assert (calls(report)["step"], calls(report)["MPI_Allreduce"]) == (400, 400)
    (function,) = box.json("lines", "2")["functions"]
    assert 1500 in [line["hits"] for line in function["lines"]]
    judged = box.json("anomalies", "finished", "--model", "solver.model")
    assert judged["model"]["judged_share"] > 0.5
    box.record("true")
    assert [job["id"] for job in box.jobs()] == ["3", "2", "1"]


def test_a_changed_answer_is_noticed():
    then = {"rows": [{"calls": 4, "time": 0.5}]}
    assert not list(stored.differences(then, {"rows": [{"calls": 4, "time": 0.5, "new": 1}]}))
    for rows in ([], [{"calls": 4}], [{"calls": 5, "time": 0.5}], [{"calls": 4, "time": 0.501}]):
        assert list(stored.differences(then, {"rows": rows}))


@pytest.mark.plain_only
@EACH_RELEASE
@pytest.mark.parametrize("library", abi.LIBRARIES)
def test_the_binary_interface_holds(box, release, library):
    description = abi.describe_installed(box, library)
    if "<abi-instr" not in description:
        pytest.skip("the installation has no debug information")
    assert not abi.breaks(box, release / f"{library}.abi", description)


@pytest.mark.plain_only
def test_a_break_of_the_binary_interface_is_noticed(box):
    header = (box.installation.prefix / "include" / "perfd.h").read_text()
    body = "__thread struct perfd_lane_ perfd_lane_;\n"
    body += "void perfd_parameter_int(const char *key, int64_t value) {}\n"
    body += "void perfd_end(const char *name) {}\nvoid perfd_private(int count) {}\n"

    def described(old="", new=""):
        (box.work / "perfd.h").write_text(header.replace(old, new))
        (box.work / "small.c").write_text('#include "perfd.h"\n' + body.replace(old, new))
        box.run("gcc", "-g", "-shared", "-fPIC", "small.c", "-o", "small.so")
        return abi.describe(box, "small.so", box.work / "perfd.h")

    (box.work / "before.abi").write_text(described())
    assert not abi.breaks(box, "before.abi", described("int count", "long count"))
    for old, new, named in (
        ("uint64_t *counts;", "void *inserted; uint64_t *counts;", "inserted"),
        ("int64_t value", "int32_t value", "perfd_parameter_int"),
        ("perfd_end(", "perfd_leave(", "perfd_end"),
    ):
        assert named in abi.breaks(box, "before.abi", described(old, new))


@pytest.mark.plain_only
def test_every_name_remains_and_every_json_command_is_toured(box):
    groups = names.gather(box)
    assert {release.name: names.missing(release / names.FILE, groups) for release in RELEASES} == {
        release.name: {} for release in RELEASES
    }
    toured = {*tour.ON_STORED, *tour.ON_LIVE, *tour.ON_THE_MACHINE, *tour.OTHER_NAMES}
    with_json = {group for group, flags in groups.items() if "--json" in flags}
    assert with_json - {f"flags of perfctl {command}" for command in toured} == set()
    groups["flags of perfctl run"].remove("--trace")
    assert names.missing(RELEASES[0] / names.FILE, groups) == {"flags of perfctl run": {"--trace"}}


@pytest.mark.plain_only
def test_the_routes_remain(kept):
    _, url = serve(kept, "2")
    assert fetch(url)[0].status == 200
    for question in [*QUESTIONS.split(), "none"]:
        status = fetch(url, json.dumps({"question": question, "options": {}}))[0].status
        assert (question, status) == (question, 400 if question == "none" else 200)


def check(answers):
    """Returns the references of the schemas that were used."""
    answers = list(answers)
    assert not sorted({fault for pair in answers for fault in schemas.faults(*pair)})
    return {reference for reference, _ in answers}


@pytest.mark.slow
@pytest.mark.plain_only
@pytest.mark.skipif(os.geteuid() != 0, reason="some requests are only for an operator")
def test_each_answer_fits_its_schema_and_each_schema_has_an_answer(kept):
    answers = list(tour.commands(kept, tour.ON_STORED))
    assert not names.missing(RELEASES[-1] / names.KEYS_FILE, names.keys_seen(answers))
    used = check(answers)
    kept.start_daemon()
    used |= check(tour.requests_on_stored(kept)) | check(tour.live(kept))
    used |= check(tour.commands(kept, tour.ON_THE_MACHINE))
    files = schemas.load()
    requests = files["requests.json"]["$defs"].keys() - {"reply"}
    assert {schemas.of_command(name) for name in files["commands.json"]["$defs"]} <= used
    assert {schemas.of_request(name, "result") for name in requests} <= used


@pytest.mark.plain_only
@pytest.mark.schemas
@pytest.mark.parametrize("source", ["windowed", "empty", "seed", "seed.cali"])
def test_the_answers_about_an_odd_source_fit_too(box, source):
    """No ranks, recording mostly off and an end by a signal; no events; TAU's and Caliper's."""
    if source == "windowed":
        (box.work / "f").write_text("global_start [ region x : 2 ]\nglobal_stop [ region x : 3 ]\n")
        options = ["--trace", "--filter", "f", "--counters", "software", "-o", source]
        job = box.spawn("perfctl", "run", *options, "--", box.compile("driver.c"))
        tell(job, "visit 5 x", "begin open")
        live_report(box, {"x": 2})
        job.signal(signal.SIGTERM)
        job.wait(check=False)
    elif source == "empty":
        source = box.record("true")
    else:
        source = PROJECT / "tests" / "fuzz" / source
    views = "report ranks comm stacks why tail anomalies waits lines slices"
    commands = [*views.split(), "filter show", "filter suggest", "trace status", "counters show"]
    commands += ["roofline --roof peak=9 --roof DRAM=9", "report --tree --by-rank --sites"]
    commands += [f"{view} --last 1s" for view in ("report", "why", "stacks", "anomalies")]
    asked = [[*command.split(), source] for command in commands] + [["diff", source, source]]
    results = [box.perfctl(*words, "--json", check=False) for words in asked]
    assert len([result.json() for result in results if result.stdout]) >= 10


@pytest.mark.plain_only
def test_a_removed_key_and_an_unlisted_one_are_noticed(kept):
    report, reference = kept.json("report", "2"), schemas.of_command("report")
    assert not schemas.faults(reference, report)
    del report["regions"][0]["calls"]
    report["job"]["novelty"] = 1
    removed, unlisted = sorted(schemas.faults(reference, report), reverse=True)
    assert "'calls' is a required property" in removed and "'novelty' was unexpected" in unlisted
