"""Write one small archive for each function below into the working directory. A tick is 1 s."""

import _otf2
import otf2
from otf2 import (
    CollectiveOp,
    GroupType,
    LocationGroupType,
    LocationType,
    MeasurementMode,
    MetricMode,
    MetricOccurrence,
    MetricScope,
    Paradigm,
    ParameterType,
    RmaAtomicType,
    Type,
)


class Archive:
    def __init__(self, writer):
        self.writer = writer
        self.define = writer.definitions
        self.node = self.define.system_tree_node("host")
        self.process = self.define.location_group("first", system_tree_parent=self.node)
        self.thread = self.define.location("main", group=self.process)
        self.events = writer.event_writer_from_location(self.thread)

    def play(self, script, events=None):
        """ "1+a 3-a" enters a at 1 and leaves it at 3."""
        for word in script.split():
            time, sign, name = word.partition("+" if "+" in word else "-")
            target = events or self.events
            (target.enter if sign == "+" else target.leave)(int(time), self.define.region(name))

    def other(self, name, kind, group):
        location = self.define.location(name, type=kind, group=group)
        return location, self.writer.event_writer_from_location(location)

    def metric(self, name, mode, occurrence, **options):
        member = self.define.metric_member(
            name, metric_mode=mode, value_type=Type.DOUBLE, **options
        )
        return self.define.metric_class([member], occurrence=occurrence)


def unbalanced(archive):
    archive.play("0+main 1+a 2+b 4-a 5-never 6+c 8-c")


def switched(archive):
    archive.play("0+main 1+a")
    archive.events.measurement_on_off(2, MeasurementMode.OFF)
    archive.events.measurement_on_off(12, MeasurementMode.ON)
    archive.play("13-a 15-main")


def parameters(archive):
    size = archive.define.parameter("n", ParameterType.INT64)
    method = archive.define.parameter("by", ParameterType.STRING)
    archive.play("0+solve")
    archive.events.parameter_int(0, size, -4)
    archive.events.parameter_string(0, method, "cg")
    archive.play("1+dot 2-dot 3-solve 3+solve")
    archive.events.parameter_int(3, size, -4)
    archive.events.parameter_int(5, size, 8)
    archive.play("9-solve")


def endless_parameters(archive):
    number = archive.define.parameter("i", ParameterType.INT64)
    for i in range(10_050):
        archive.play(f"{i}+step")
        archive.events.parameter_int(i, number, i)
        archive.play(f"{i + 1}-step")


def metrics(archive):
    strict, free = MetricOccurrence.SYNCHRONOUS_STRICT, MetricOccurrence.ASYNCHRONOUS
    total = archive.metric("PAPI_TOT_INS", MetricMode.ACCUMULATED_START, strict)
    gains = archive.metric("faults", MetricMode.ACCUMULATED_LAST, strict, exponent=3)
    level = archive.metric("heap", MetricMode.ABSOLUTE_POINT, strict)
    for step, count in (("0+main", 50), ("1+a", 60), ("2-a", 160), ("4-main", 161)):
        for metric, value in ((total, count), (gains, 2), (level, count)):
            archive.events.metric(int(step[0]), metric, [value])
        archive.play(step)
    sensors = archive.define.location_group("sensors", system_tree_parent=archive.node)
    recorder, events = archive.other("meter", LocationType.METRIC, sensors)
    energy = archive.metric("energy", MetricMode.ACCUMULATED_START, free)
    for number in range(2):
        socket = archive.define.system_tree_node(f"socket {number}", parent=archive.node)
        scope = {"metric_scope": MetricScope.SYSTEM_TREE_NODE, "scope": socket}
        instance = archive.define.metric_instance(energy, recorder, **scope)
        events.metric(1 + 2 * number, instance, [500])
        events.metric(2 + 2 * number, instance, [510 + number])


def two_ranks(archive):
    second = archive.define.location_group("second", system_tree_parent=archive.node)
    thread, events = archive.other("main", LocationType.CPU_THREAD, second)
    members = {"paradigm": Paradigm.MPI, "members": [archive.thread, thread]}
    archive.define.group("ranks", group_type=GroupType.COMM_LOCATIONS, **members)
    world = archive.define.group("world", group_type=GroupType.COMM_GROUP, **members)
    archive.play("0+main 1-main", events)
    return second, archive.define.comm("MPI_COMM_WORLD", group=world)


def accelerator(archive):
    second, _ = two_ranks(archive)
    device = archive.define.location_group(
        "device",
        location_group_type=LocationGroupType.ACCELERATOR,
        system_tree_parent=archive.node,
        creating_location_group=second,
    )
    archive.play("0+main 1-main")
    archive.play(
        "0+kernel 3-kernel", archive.other("stream", LocationType.ACCELERATOR_STREAM, device)[1]
    )


def communication(archive):
    _, world = two_ranks(archive)
    window, events = archive.define.rma_win("window", world), archive.events
    archive.play("0+MPI_Put")
    events.rma_put(0, window, 1, 10, 1)
    archive.play("1-MPI_Put 1+MPI_Fetch_and_op")
    events.rma_atomic(1, window, 1, RmaAtomicType.FETCH_AND_ADD, 4, 4, 2)
    archive.play("2-MPI_Fetch_and_op 2+MPI_Ibcast")
    events.non_blocking_collective_request(2, 0)
    archive.play("3-MPI_Ibcast 3+MPI_Isend")
    events.mpi_isend(3, 1, world, 0, 30, 1)
    archive.play("4-MPI_Isend 4+MPI_Waitall")
    events.non_blocking_collective_complete(5, CollectiveOp.BCAST, world, 0, 20, 0, 0)
    events.mpi_irecv(5, 1, world, 0, 40, 2)
    archive.play("5-MPI_Waitall")


def overtaking(archive):
    """Rank 0 completes two receives, and two collectives, in the other order than it posts them."""
    second, world = two_ranks(archive)
    events, sender = archive.events, archive.other("worker", LocationType.CPU_THREAD, second)[1]
    for time in (1, 2):
        sender.mpi_send(time, 0, world, 7, 100 * time)
        events.mpi_irecv_request(time, time)
    for time in (3, 4):
        events.non_blocking_collective_request(time, time)
        sender.non_blocking_collective_request(time + 2, time)
    for request, operation in ((3, CollectiveOp.BARRIER), (4, CollectiveOp.ALLREDUCE)):
        sender.non_blocking_collective_complete(7, operation, world, 0, 0, 0, request)
    for request, operation in ((4, CollectiveOp.ALLREDUCE), (3, CollectiveOp.BARRIER)):
        events.non_blocking_collective_complete(7, operation, world, 0, 0, 0, request)
    events.mpi_irecv(8, 1, world, 7, 200, 2)
    events.mpi_irecv(9, 1, world, 7, 100, 1)


def contexts(archive):
    def context(name, parent):
        return archive.define.calling_context(archive.define.region(name), None, parent)

    main = context("main", None)
    solve = context("solve", main)
    send, dot = context("MPI_Send", solve), context("dot", solve)
    timer = archive.define.interrupt_generator("timer", period=1)
    archive.events.calling_context_enter(0, main, 2)
    archive.events.calling_context_enter(1, send, 3)
    archive.events.calling_context_leave(2, send)
    archive.events.calling_context_sample(3, dot, 2, timer)
    archive.events.calling_context_sample(4, dot, 1, timer)
    archive.events.calling_context_enter(6, send, 2)
    archive.events.calling_context_leave(7, send)
    archive.events.calling_context_leave(9, main)


def lossy(archive):
    """As perfd writes a gap."""
    _otf2.Archive_SetProperty(archive.writer.handle, "PERFD::CONVENTIONS", "1", False)
    lost = archive.define.attribute("perfd::lost_events", type=Type.UINT64)
    archive.play("0+main")
    archive.events.measurement_on_off(1, MeasurementMode.OFF, attributes={lost: 7})
    archive.events.measurement_on_off(5, MeasurementMode.ON)
    archive.play("7-main")


def long_wait(archive):
    archive.play("0+main 0+early 1-early 1+sleep 600000-sleep 600000+late 600002-late 600002-main")


def phases(archive):
    """Region N is open for a quarter of the 40 s from 40 N on."""
    archive.play("0+main")
    for time in range(0, 48000, 4):
        archive.play(f"{time}+{time // 40} {time + 1}-{time // 40}")
    archive.play("48000-main")


for scenario in (
    unbalanced,
    switched,
    parameters,
    endless_parameters,
    metrics,
    accelerator,
    communication,
    overtaking,
    contexts,
    lossy,
    long_wait,
    phases,
):
    with otf2.writer.open(scenario.__name__, timer_resolution=1) as writer:
        scenario(Archive(writer))
