"""perfctl tail, and the export for Perfetto, on real jobs."""

import csv
import io
import os
import signal
from collections import Counter, defaultdict

import pytest
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

from harness import mpirun, regions, shared_path
from harness.scenarios import live_report, tell
from kits.streams import NOWHERE, definitions, piece, step_word, tracing

pytestmark = pytest.mark.schemas


@pytest.fixture(scope="module")
def ring(module_box):
    program = module_box.compile("ring.c", link=None, mpi="openmpi")
    module_box.perfctl("run", "-q", "--trace", "-o", "ring", "--", *mpirun(3), program)
    module_box.perfctl("export", "ring", "--format", "otf2", "-o", "copy.otf2")
    return module_box


def brief(events):
    return [(event["event"], event["name"], event["depth"]) for event in events]


@pytest.mark.parametrize("source", ["ring", "copy.otf2"])
def test_a_ranks_last_messages(ring, source):
    events = ring.json("tail", source, "--rank", 1, "-n", 1000)["events"]
    for kind, peer, size in (("send", 2, 2000), ("receive", 0, 1000)):
        found = [(e["peer"], e["bytes"], e["comm_size"]) for e in events if e["event"] == kind]
        assert found == [(peer, size, 3)] * 10
    last = ring.json("tail", source, "--rank", 1, "-n", 3)["events"]
    assert brief(last) == brief(events[-3:])
    assert brief(last)[-1] == ("leave", "MPI_Finalize", 0)


def test_durations_are_those_of_the_profile(ring):
    events = ring.json("tail", "ring", "--rank", "0-2", "-n", 1000)["events"]
    for name in ("MPI_Sendrecv", "MPI_Finalize"):
        took = sum(e["duration_s"] for e in events if (e["event"], e["name"]) == ("leave", name))
        profiled = regions(ring.json("report", "ring"))[name]["inclusive_s"]
        assert took == pytest.approx(profiled, rel=1e-3)


def test_text_and_csv(ring):
    text = ring.perfctl("tail", "ring", "-n", 14).stdout
    assert text.startswith("rank 0, pid ")
    assert "  send to rank 1, tag 0, 1.00 kB, on WORLD\n" in text
    assert "The trace has ranks 0-2; --rank picks some." in text
    rows = csv.DictReader(io.StringIO(ring.perfctl("tail", "ring", "--rank=1,2", "--csv").stdout))
    assert Counter(row["rank"] for row in rows) == {"1": 20, "2": 20}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--rank", "7"), "no events of rank 7, only of ranks 0-2"),
        (("--rank", "x"), '"x"'),
        (("-n", "0"), "from 1 to 100000"),
        (("-n", "100001"), "from 1 to 100000"),
    ],
)
def test_a_wrong_option_is_explained(ring, options, words):
    result = ring.perfctl("tail", "ring", *options, check=False)
    assert result.returncode != 0
    assert words in result.stderr


def test_readings_of_counters_do_not_crowd_out_the_calls(box):
    archive = shared_path("formats/otf2/ping-pong-papi/traces.otf2")
    plain, counted = (box.json("tail", archive, "-n", 3, *more) for more in ([], ["--counters"]))
    assert [event["event"] for event in plain["events"]] == ["enter", "leave", "leave"]
    assert [event["event"] for event in counted["events"]] == ["value", "value", "leave"]


@pytest.mark.parametrize("mode", ["--trace", "--trace=last:10s"])
def test_a_running_job_and_then_the_same_killed(box, mode):
    job = box.spawn("perfctl", "run", "-q", mode, "-o", "out", "--", box.compile("driver.c"))
    tell(job, "begin main", "visit 300000 work", "counter residual 0.5", "begin \x1b[2J")
    live_report(box, {"main": 1})
    expected = [("leave", "work", 1), ("value", "residual", 1), ("enter", "\x1b[2J", 1)]
    live = box.json("tail", "out", "-n", 3)
    assert brief(live["events"]) == expected
    assert "\x1b" not in box.perfctl("tail", "out").stdout

    os.kill(live["threads"][0]["pid"], signal.SIGKILL)
    job.wait(check=False)
    dead = box.json("tail", "out", "-n", 3)
    assert brief(dead["events"]) == expected
    assert [thread["open"] for thread in dead["threads"]] == [["main", "\x1b[2J"]]


def read_perfetto(box, *source):
    """The tracks by uuid, and (track, time, name, event) in the order of the file."""
    box.perfctl("export", *source, "--format", "perfetto", "-o", "out.pftrace")
    trace = Trace.FromString((box.work / "out.pftrace").read_bytes())
    size = trace.ByteSize()
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == size
    tracks, defaults, names, events = {}, {}, {}, []
    for packet in trace.packet:
        sequence, event = packet.trusted_packet_sequence_id, packet.track_event
        names |= {(sequence, entry.iid): entry.name for entry in packet.interned_data.event_names}
        if packet.HasField("track_descriptor"):
            tracks[packet.track_descriptor.uuid] = packet.track_descriptor
        if packet.HasField("trace_packet_defaults"):
            defaults[sequence] = packet.trace_packet_defaults.track_event_defaults.track_uuid
        if packet.HasField("track_event"):
            name = names[sequence, event.name_iid] if event.name_iid else event.name
            track = tracks[event.track_uuid or defaults[sequence]]
            events.append((track, packet.timestamp, name, event))
    return tracks, events


@pytest.mark.parametrize("source", ["ring", "copy.otf2"])
def test_perfetto_gets_ranks_slices_arrows_and_counters(ring, source):
    tracks, events = read_perfetto(ring, source)
    (ring.work / "out.pftrace").unlink()
    ranks = {t.process.pid: t.process.process_name for t in tracks.values() if t.process.pid}
    assert sorted(ranks.values()) == ["rank 0", "rank 1", "rank 2"]
    slices, depths, arrows = Counter(), Counter(), defaultdict(dict)
    for track, time, name, event in events:
        slices[name] += event.type == TrackEvent.TYPE_SLICE_BEGIN
        depths[track.uuid] += event.type == TrackEvent.TYPE_SLICE_BEGIN
        depths[track.uuid] -= event.type == TrackEvent.TYPE_SLICE_END
        assert depths[track.uuid] >= 0
        for flow in [*event.flow_ids, *event.terminating_flow_ids]:
            arrows[flow][name] = (time, int(ranks[track.thread.pid][-1]))
    assert (slices["MPI_Sendrecv"], depths.total(), len(arrows)) == (30, 0, 30)
    for arrow in arrows.values():
        (sent, sender), (received, receiver) = arrow["send"], arrow["receive"]
        assert sent <= received
        assert receiver == (sender + 1) % 3
    counters = {t.uuid for t, _, _, e in events if t.name == "rss_bytes" and e.double_counter_value}
    assert len(counters) == 3


@pytest.mark.usefixtures("daemon")
def test_perfetto_shows_a_gap_with_its_size(box):
    with tracing(box) as tracer:
        tracer.send(*definitions(1))
        tracer.send(piece(1, 0, 1, 1000, NOWHERE, step_word(2, 0)))
        tracer.send(piece(1, 51, 1, 5000, 2, step_word(3, 7)))
    _, events = read_perfetto(box)
    assert [(time, name) for _, time, name, _ in events] == [
        *((0, "a"), (0, "")),
        *((0, "(events lost)"), (4000, "")),
        *((4000, "a"), (4007, "")),
    ]
    assert [(a.name, a.int_value) for a in events[2][3].debug_annotations] == [("lost_events", 50)]
