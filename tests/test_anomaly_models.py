"""perfctl anomalies train and --model, on simulated runs whose faults are known, and on MPI."""

import hashlib
import json
import struct

import pytest

from harness import calls, mpirun, wait_for
from kits.simulating import build_simulator

SECONDS = 15
MARKED, BARE = 4, 7  # shapes of the simulated program: with regions, and with only its MPI calls


@pytest.fixture(scope="module")
def simulate(module_box):
    box = module_box
    build_simulator(box)
    made = {}

    def run(ranks, seed, *faults, shape=MARKED, seconds=SECONDS):
        key = (ranks, seconds, shape, seed, 0, *faults)
        if key not in made:
            out = f"run-{len(made)}"
            made[key] = f"{out}/traces.otf2", box.run("./simulator", out, *key).json()["labels"]
        return made[key]

    return run


@pytest.fixture(scope="module")
def lessons(simulate):
    """Two of the four runs have anomalies of their own."""
    faults = [(), ("rank-from-start:2:0",), ("all:1:2", "stall:0:1"), ()]
    return [simulate(16, seed, *each)[0] for seed, each in enumerate(faults)]


@pytest.fixture(scope="module")
def summary(module_box, lessons):
    return module_box.perfctl("anomalies", "train", *lessons, "-o", "model", "--json").json()


@pytest.fixture(scope="module")
def model(module_box, summary):
    return module_box.work / summary["model"]


def lasting(answer, seconds=SECONDS / 2):
    return [e for e in answer["anomalies"] if e["end_s"] - e["start_s"] > seconds]


def refusal(box, *arguments):
    result = box.perfctl("anomalies", *arguments, check=False)
    assert result.returncode == 1 and not result.stdout
    return result.stderr


def test_training_finds_the_anomalies_in_its_own_runs(summary):
    clean, slow_rank, disturbed, _ = (run["abnormal_share"] for run in summary["runs"])
    assert clean < 0.01 and disturbed > 0.05
    assert slow_rank == pytest.approx(1 / 16, abs=0.02)
    assert summary["least_job_size"] < 0.2


@pytest.mark.parametrize(
    "ranks, fault",
    [(36, "rank-from-start:1:0"), (4, "rank-from-start:2:0"), (36, "all-from-start:0.3:0")],
)
@pytest.mark.sanitize_first(1)
def test_what_is_slow_from_the_start_needs_the_model(module_box, simulate, model, ranks, fault):
    trace, (label,) = simulate(ranks, 10, fault)
    assert not lasting(module_box.json("anomalies", trace))
    (event,) = lasting(module_box.json("anomalies", trace, "--model", model))
    assert event["ranks"] == label["ranks"]
    assert label["added_s"][event["path"][-1]] >= 0.75 * max(label["added_s"].values())
    assert event["start_s"] < 2 and event["end_s"] > SECONDS - 1
    assert event["size"] == pytest.approx(label["slowdown"], rel=0.35)


def test_a_network_that_is_slow_from_the_start_needs_the_model(module_box, simulate, model):
    trace, (label,) = simulate(16, 11, "link-from-start:0.5:0")
    assert not lasting(module_box.json("anomalies", trace))
    (event,) = lasting(module_box.json("anomalies", trace, "--model", model))
    assert event["cause"] == "network" and event["path"][-1].startswith("MPI_")
    assert set(label["ranks"]) <= set(event["ranks"])
    usual, slowed = (calls(module_box.json("report", run)) for run in (simulate(16, 0)[0], trace))
    assert 1 + event["size"] == pytest.approx(usual["forces"] / slowed["forces"], rel=0.1)
    assert event["start_s"] < 2 and event["end_s"] > SECONDS - 2


@pytest.mark.parametrize("ranks", [2, 7, 16, 48])
@pytest.mark.sanitize_first(1)
def test_the_model_adds_nothing_to_a_clean_run(module_box, simulate, model, ranks):
    trace, _ = simulate(ranks, 20 + ranks)
    answer = module_box.json("anomalies", trace, "--model", model)
    assert len(answer["anomalies"]) <= len(module_box.json("anomalies", trace)["anomalies"])
    assert not lasting(answer, 1)
    assert answer["model"]["judged_share"] > 0.8 and answer["model"]["notes"] == []


@pytest.mark.plain_only
def test_an_unmodified_program_and_the_same_model_twice(module_box, simulate):
    box, runs = module_box, [simulate(16, seed, shape=BARE)[0] for seed in range(2)]
    for name in ("bare", "again"):
        box.perfctl("anomalies", "train", *runs, "-o", name)
    assert (box.work / "bare").read_bytes() == (box.work / "again").read_bytes()
    trace, (label,) = simulate(24, 9, "rank-from-start:1:0", shape=BARE)
    (event,) = lasting(box.json("anomalies", trace, "--model", "bare"))
    assert event["ranks"] == label["ranks"]
    assert "does not fit this run" in refusal(box, simulate(16, 0)[0], "--model", "bare")


def test_a_model_that_does_not_fit_says_so(module_box, simulate, model, lessons):
    box = module_box
    bare, other_input = simulate(16, 0, shape=BARE)[0], simulate(16, 0, shape=2)[0]
    assert "lacks the model's main work" in refusal(box, bare, "--model", model)
    assert "another mix of calls" in refusal(box, other_input, "--model", model)
    assert "slices of 100 ms, not" in refusal(box, lessons[0], "--model", model, "--slice", "1s")
    short = simulate(16, 0, seconds=1.5)[0]
    assert "too short for the model" in box.perfctl("anomalies", short, "--model", model).stdout


def test_training_refuses_what_it_cannot_learn_from(module_box, simulate, lessons):
    box, short = module_box, simulate(16, 0, seconds=3)[0]
    assert "too little to train on" in refusal(box, "train", short, "-o", "none")
    mixed = simulate(16, 0, shape=BARE)[0], lessons[0]
    assert "not the same program" in refusal(box, "train", *mixed, "-o", "none")
    assert "not the same program" in refusal(box, "train", *reversed(mixed), "-o", "none")
    assert not (box.work / "none").exists()
    assert "is not a model" in refusal(box, "train", lessons[0], "-o", lessons[0])
    assert "cannot write" in refusal(box, "train", lessons[0], "-o", "nowhere/model")


@pytest.mark.parametrize(
    "change, message",
    [
        ({"version": 2}, "has version 2"),
        ({"format": "other"}, "is not an anomaly model"),
        ({"weights": [0.5]}, "numbers, and has 1"),
        ({"paths": ["a"] * 49}, "1 to 48 names"),
        ({"paths": [7]}, "must be text"),
        ({"block_slices": 10**9}, "from 3 to 25"),
        ({"job_margin": 0}, '"job_margin" takes only numbers'),
        ({"job_margin": 0.5}, "do not match its checksum"),
        ({"padding": "x" * 2**20}, "larger than the limit"),
    ],
)
def test_a_damaged_model_is_refused(module_box, model, lessons, change, message):
    (module_box.work / "damaged").write_text(json.dumps(json.loads(model.read_text()) | change))
    assert message in refusal(module_box, lessons[0], "--model", "damaged")


def test_a_model_may_be_laid_out_anew_but_not_cut(module_box, model, lessons):
    box, copy = module_box, module_box.work / "copy"
    text = json.dumps(json.loads(model.read_text()), sort_keys=True, indent=4)
    copy.write_text(text, encoding="utf-8-sig", newline="\r\n")
    expected, got = (box.json("anomalies", lessons[1], "--model", m) for m in (model, copy))
    assert got["anomalies"] == expected["anomalies"] != []
    copy.write_bytes(model.read_bytes()[:5000])
    assert "is damaged: line" in refusal(box, lessons[1], "--model", copy)


def test_the_checksum_is_as_documented(model):
    values = list(json.loads(model.read_text()).values())
    lines = "".join(f"{value}\n" for value in values[3:7] + values[7])
    numbers = [n for value in values[8:] for n in (value if isinstance(value, list) else [value])]
    packed = struct.pack(f"<{len(numbers)}f", *(number + 0.0 for number in numbers))
    assert hashlib.sha256(lines.encode() + packed).hexdigest() == values[2]


def test_a_live_mpi_job_at_another_rank_count(box, installation, daemon):
    program = installation.compile("steady_steps.c", mpi="openmpi")
    trained = box.record(*mpirun(2), program, 400, -1)
    box.perfctl("anomalies", "train", trained, "-o", "model")
    hook = ["--model", "model", "--on-anomaly", 'cat > "event-$PERFD_ANOMALY_NUMBER"']
    job = box.spawn("perfctl", "run", *hook, "--", *mpirun(3), program, 0, 1)
    box.wait_job("running")

    def slow_events(*options):
        result = box.perfctl("anomalies", *options, "--json", check=False)
        events = lasting(result.json(), 2) if result.returncode == 0 else []
        return [event for event in events if event["worst_rank"] == 1]

    event = wait_for(lambda: slow_events("--model", "model"), "the slow rank's event")[0]
    wait_for(slow_events, "the same from the daemon")
    (box.work / "stop").touch()
    job.wait()
    assert event["path"] == slow_events()[0]["path"] == ["fluxes"]
    told = [json.loads(path.read_text()) for path in box.work.glob("event-*")]
    assert (1, ["fluxes"]) in [(event["worst_rank"], event["path"]) for event in told]
    refused = box.perfctl("run", *hook, "--slice", "1s", "--", "touch", "ran", check=False)
    assert "needs --slice 100ms" in refused.stderr and not (box.work / "ran").exists()
    box.perfctl("run", "--slice", "200ms", "--", *mpirun(2), program, 1, -1)
    assert "trained on slices of 100 ms" in refusal(box, "--model", "model")
