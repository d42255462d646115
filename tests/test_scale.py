"""What a daemon does differently for a large job, whose ranks are played over the wire."""

import random

from pytest import approx

from harness import regions
from kits.wire import ACK, FRAME, NAME, NODE, REGION, THREAD, TOTALS, Client, one_region
from kits.wire import record as row

KERNELS = 100
KERNEL_NS = 500_000
STEP, HEAVY, FIRST_KERNEL = 1, 2, 3
NAMES = ["step", "heavy", *(f"kernel_{k}" for k in range(KERNELS))]


def play(box, size, slow):
    """One step in each slice, which calls all the rest. `slow` loses time in slices 60 to 69."""
    draw, ns = random.Random(1), dict.fromkeys(range(STEP, FIRST_KERNEL + KERNELS), 0)
    with Client(box.runtime, f"world-{size}-{slow}", 0, size) as client:
        for n in range(1, 101):
            for node in range(HEAVY, FIRST_KERNEL + KERNELS):
                took = round((20 if node == HEAVY else 1) * KERNEL_NS * draw.gauss(1, 0.02))
                took += 35_000_000 * (NAMES[node - 1] == slow and 60 <= n < 70)
                ns[node] += took
                ns[STEP] += took
            rows = [row(NAME, node, REGION, NAMES[node - 1]) for node in ns if n == 1]
            rows.append(row(THREAD, 0, 1, "main"))
            rows += [row(NODE, node, int(node > STEP), node, 0, 0, 0) for node in ns if n == 1]
            rows += [row(TOTALS, node, n, n, ns[node], 1, 0) for node in reversed(ns)]
            rows += [row(FRAME, 0, ns[STEP]), row(TOTALS, 0, 1, 1, 0, 1, 0)]
            is_last = n == 100
            client.socket.send(
                client.build(*rows, full=n == 1, at_s=n / 10, ending=int(is_last), ack=is_last)
            )
        assert client.receive()[0] == ACK
    assert regions(box.json("report"))[slow]["inclusive_s"] == approx(
        ns[NAMES.index(slow) + 1] / 1e9
    )
    return [event["path"] for event in box.json("anomalies")["anomalies"]]


def test_a_loss_in_a_light_path_of_a_large_job_is_shown_at_its_caller(box, daemon):
    assert play(box, 1000, "kernel_7") == [["step"]]
    assert play(box, 1000, "heavy") == [["step", "heavy"]]
    assert play(box, 4, "kernel_7") == [["step", "kernel_7"]]


def test_a_report_with_more_records_than_are_decoded_at_once_is_checked_whole(box, daemon):
    many = [row(TOTALS, 1, calls, calls, 1000 * calls, 1, 0) for calls in range(1, 3001)]
    with Client(box.runtime) as client:
        assert client.report(*one_region(1, 1000), *many, full=True) == ACK
        bad = client.build(row(THREAD, 0, 1, "main"), *many[:2000], row(TOTALS, 2, 1, 1, 1, 1, 0))
        assert "a node is used before its NODE record" in client.exchange(bad)[1]
        assert regions(box.json("report"))["work"]["calls"] == 3000
