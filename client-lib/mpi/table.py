"""The wrapped MPI functions: their parameters, and the bookkeeping around each call.

The bookkeeping is C, made of the functions in backend/. It sees the parameters, `call`, and
afterwards `error`. COUNT and OFFSET are int, or in MPI 4's large-count form MPI_Count and MPI_Aint;
COUNTS is the member of `struct blocks` that holds an array of COUNT.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

# A parameter's name decides its type.
TYPES = {
    "void *": "inbuf recvbuf resultbuf base",
    "const void *": "buf sendbuf comparebuf",
    "int": "dest source rank root tag sendtag recvtag n color key code mode assertion leader"
    " remote_leader high reorder indegree outdegree required whence fd",
    "int *": "argc flag index outcount indices provided errcodes",
    "const int *": "dims periods degrees edges sources destinations weights destweights maxprocs",
    "char ***": "argv argvs",
    "char **": "arguments commands",
    "char *": "portout",
    "const char *": "text port",
    "COUNT": "count sendcount recvcount resultcount targetcount",
    "COUNT *": "sizeout",
    "const COUNT *": "sendcounts recvcounts",
    "OFFSET": "unit",
    "const OFFSET *": "senddispls recvdispls",
    "MPI_Aint": "displacement size",
    "const MPI_Aint *": "sendaddresses recvaddresses",
    "MPI_Count": "partcount",
    "MPI_Offset": "offset",
    "MPI_Offset *": "offsetout",
    "MPI_Datatype": "type sendtype recvtype resulttype targettype filetype",
    "const MPI_Datatype *": "sendtypes recvtypes",
    "MPI_Op": "op",
    "MPI_Comm": "comm peer_comm",
    "MPI_Comm *": "newcomm oldcomm",
    "MPI_Group": "group remote_group",
    "MPI_Errhandler": "handler",
    "MPI_Session *": "session",
    "MPI_Info": "info",
    "const MPI_Info *": "infos",
    "MPI_Request": "handle",
    "MPI_Request *": "request handles",
    "MPI_Status *": "status",
    "MPI_Message *": "message",
    "MPI_Win": "win",
    "MPI_Win *": "newwin oldwin",
    "MPI_File": "file",
    "MPI_File *": "newfile oldfile",
}


@dataclass(frozen=True)
class Poll:
    """The short way through a call; see backend/polls.h."""

    before: str = ""  # in place of the function's, as is the next
    after: str = ""
    condition: str = "true"


@dataclass(frozen=True)
class Function:
    name: str  # without MPI_
    parameters: str
    before: str = ""
    succeeded: str = ""
    failed: str = ""
    after: str = ""  # whatever the outcome
    recorded: bool = True  # False for a local call that only the bookkeeping must see
    since: int = 3  # the version of MPI that has it
    poll: Poll | None = None


READABLE_STATUS = "MPI_Status spare = {0}; status = call_status(status, &spare);"
PARTITIONED = 'perfd_warn("mpi-partitioned", "partitioned messages are not counted");'
REFUSED = "collective_refused(&call);"
NO_DATA = "(struct transfer){0}"


def track(metric: str = "METRIC_NONE") -> str:
    return f"requests_add_active(&call, *request, {metric});"


def done(operation: str) -> str:
    """The end of a blocking collective that moves none of the program's data."""
    return f"collective_done(&call, COLLECTIVE_{operation}, {NO_DATA});"


def environment() -> Iterator[Function]:
    yield Function("Init", "argc argv", succeeded="comms_start();")
    yield Function("Init_thread", "argc argv required provided", succeeded="comms_start();")
    yield Function(
        "Finalize", "", "collective_wait(&call, MPI_COMM_WORLD, NO_ROOT, 0);", done("DESTROY")
    )
    yield Function("Abort", "comm code", "perfd_ending(WIRE_ABORTED, code);")
    yield Function("Session_init", "info handler session", "comms_start_session();", since=4)
    yield Function("Session_finalize", "session", since=4)


def sends() -> Iterator[Function]:
    parameters = "buf count type dest tag comm"
    accepted = "message_accepted(&call, WIRE_SEND, comm, dest, tag);"
    sent = "message_sent(&call, comm, dest, count, type, false);"
    started = "message_sent(&call, comm, dest, count, type, true)"
    for name in ("Send", "Bsend", "Ssend", "Rsend"):
        yield Function(name, parameters, "message_wait(&call, WIRE_SEND, comm, dest, tag);", sent)
        yield Function(
            f"I{name.lower()}",
            f"{parameters} request",
            succeeded=f"{accepted} message_send_posted(&call, dest, *request, {started});",
        )
        yield Function(
            f"{name}_init",
            f"{parameters} request",
            succeeded=f"{accepted} message_prepared(&call, dest, count, type, *request);",
        )
    for name, parameters in (
        ("Sendrecv", "buf count type dest sendtag recvbuf recvcount recvtype"),
        ("Sendrecv_replace", "inbuf count type dest sendtag"),
    ):
        yield Function(
            name,
            f"{parameters} source recvtag comm status",
            f"{READABLE_STATUS} message_wait_both(&call, comm, dest, sendtag, source, recvtag);",
            f"{sent} message_received(&call, comm, source, status);",
        )
        yield Function(
            f"I{name.lower()}",
            f"{parameters} source recvtag comm request",
            succeeded=f"message_accepted(&call, WIRE_SEND, comm, dest, sendtag);"
            f" message_both_posted(&call, comm, source, recvtag, {started});",
            since=4,
        )
    for name, parameters in (
        ("Pready", "n handle"),
        ("Pready_range", "n high handle"),
        ("Precv_init", "inbuf n partcount type source tag comm info request"),
    ):
        yield Function(name, parameters, succeeded=PARTITIONED, since=4)
    yield Function("Buffer_detach", "inbuf sizeout")


def receives() -> Iterator[Function]:
    parameters = "inbuf count type source tag comm"
    wait = "message_wait(&call, WIRE_RECEIVE, comm, source, tag);"
    accepted = "message_accepted(&call, WIRE_RECEIVE, comm, source, tag);"
    matched = "message_matched(&call, comm, *message, status);"
    yield Function(
        "Recv",
        f"{parameters} status",
        f"{READABLE_STATUS} {wait}",
        "message_received(&call, comm, source, status);",
    )
    yield Function(
        "Irecv",
        f"{parameters} request",
        succeeded=f"{accepted} message_receive_posted(&call, source, *request);",
    )
    yield Function(
        "Recv_init",
        f"{parameters} request",
        succeeded=f"{accepted} message_prepared(&call, source, count, type, *request);",
    )
    yield Function(
        "Probe",
        "source tag comm status",
        f"{READABLE_STATUS} {wait}",
        "message_probed(&call, comm, source, status);",
    )
    yield Function("Iprobe", "source tag comm flag status", wait, poll=Poll())
    yield Function("Mprobe", "source tag comm message status", f"{READABLE_STATUS} {wait}", matched)
    yield Function(
        "Improbe",
        "source tag comm flag message status",
        f"{READABLE_STATUS} {wait}",
        f"if (*flag) {matched}",
        poll=Poll(READABLE_STATUS),
    )
    claim = "const struct posting posting = message_claim(&call, message);"
    yield Function(
        "Mrecv",
        "inbuf count type message status",
        f"{READABLE_STATUS} {claim} call_publish(&call);",
        "message_received_matched(&call, &posting, status);",
    )
    yield Function(
        "Imrecv",
        "inbuf count type message request",
        claim,
        "requests_add(&call, *request, &posting);",
    )


def late(handles: str, results: str, tested: str) -> Poll:
    """`results` are where a Test call puts its flag or count, and its indices."""
    return Poll(
        "struct completion completion;"
        f" status = completion_begin_late(&completion, {handles}, {results}, status);",
        "if (!completion_was_in_vain(&completion, error))"
        f" return completion_end_late(&completion, &call, error, {tested});",
        f"completion_may_be_late({handles})",
    )


POLLS = {
    "Test": late("1, request", "flag, NULL", "TESTED_ONE"),
    "Testany": late("n, handles", "flag, index", "TESTED_ONE"),
    "Testall": late("n, handles", "flag, NULL", "TESTED_ALL"),
    "Testsome": late("n, handles", "outcount, indices", "TESTED_SOME"),
}


def completion(name: str, parameters: str, condition: str, complete: str) -> Function:
    """`complete` is how many requests are complete if `condition` holds, and their indices."""
    handles = "n, handles" if "handles" in parameters else "1, request"
    return Function(
        name,
        parameters,
        f"struct completion completion; completion_begin(&completion, &call, {handles});"
        " status = completion_status(&completion, status);",
        after=f"if ({condition}) completion_book(&completion, &call, error, {complete}, status);"
        "\n    completion_end(&completion, &call, error);",
        poll=POLLS.get(name),
    )


def requests() -> Iterator[Function]:
    fine, reported = "LIKELY(error == MPI_SUCCESS)", "completion_reported(error)"
    yield completion("Wait", "request status", fine, "1, NULL")
    yield completion("Test", "request flag status", f"{fine} && *flag", "1, NULL")
    yield completion("Waitany", "n handles index status", fine, "1, index")
    yield completion("Testany", "n handles index flag status", f"{fine} && *flag", "1, index")
    yield completion("Waitall", "n handles status", reported, "n, NULL")
    yield completion("Testall", "n handles flag status", f"{fine} ? *flag : {reported}", "n, NULL")
    for name in ("Waitsome", "Testsome"):
        yield completion(name, "n handles outcount indices status", reported, "*outcount, indices")
    yield Function(
        "Request_get_status",
        "handle flag status",
        "struct completion completion; completion_begin(&completion, &call, 1, &handle);",
    )
    yield Function("Start", "request", succeeded="requests_start(&call, 1, request);")
    yield Function("Startall", "n handles", succeeded="requests_start(&call, n, handles);")
    yield Function("Cancel", "request", succeeded="requests_cancel(KEY(*request));")
    yield Function(
        "Request_free",
        "request",
        "const uint64_t key = request ? KEY(*request) : 0;"
        " const uint32_t serial = requests_serial(key);",
        "requests_finish(&call, key, serial, &(struct ending){.is_freed = true});",
    )


def blocks(side: str, form: str = "") -> str:
    """The arguments of one side of a collective; `form` is the "v" or "w" of its name."""
    count = f".COUNTS = {side}counts" if form else f".count = {side}count"
    kind = f".types = {side}types" if form == "w" else f".type = {side}type"
    return f"&(struct blocks){{{count}, {kind}}}"


def buffer(side: str, form: str = "", displacements: str = "displs") -> str:
    """The parameters that `blocks` reads."""
    if not form:
        return f"{side}buf {side}count {side}type"
    plural = "s" if form == "w" else ""
    return f"{side}buf {side}counts {side}{displacements} {side}type{plural}"


def collective(name: str, parameters: str, succeeded: str) -> Function:
    root = "root" if "root" in parameters.split() else "NO_ROOT"
    count = "count" if "count" in parameters.split() else "0"
    wait = f"collective_wait(&call, comm, {root}, {count});"
    return Function(name, parameters, wait, succeeded, REFUSED)


def data_movements() -> Iterator[tuple[str, str, str]]:
    """Each collective's name, its parameters up to the communicator, and its bytes."""
    data, sent = blocks(""), blocks("send")
    reduction = "sendbuf recvbuf count type op"
    yield "Barrier", "", "0"
    yield "Bcast", "inbuf count type root", f"bytes_of_bcast(call.comm, root, {data})"
    yield "Reduce", f"{reduction} root", f"bytes_of_reduce(call.comm, root, {data})"
    for name in ("Allreduce", "Scan", "Exscan"):
        yield name, reduction, "library_bytes(count, type)"
    for name, count, form in (("_block", "recvcount", ""), ("", "recvcounts", "v")):
        size = f"bytes_of_reduce_scatter(call.comm, {blocks('recv', form)})"
        yield f"Reduce_scatter{name}", f"sendbuf recvbuf {count} recvtype op", size
    for form in ("", "v"):
        gather = f"{buffer('send')} {buffer('recv', form)}"
        sides = f"sendbuf, {sent}, {blocks('recv', form)}"
        yield f"Gather{form}", f"{gather} root", f"bytes_of_gather(call.comm, root, {sides})"
        yield f"Allgather{form}", gather, f"bytes_of_gather(call.comm, NO_ROOT, {sides})"
        yield f"Neighbor_allgather{form}", gather, f"bytes_of_neighbor_allgather(comm, {sent})"
        size = f"bytes_of_scatter(call.comm, root, {blocks('send', form)})"
        yield f"Scatter{form}", f"{buffer('send', form)} {buffer('recv')} root", size
    for form in ("", "v", "w"):
        sent = blocks("send", form)
        size = f"bytes_of_alltoall(call.comm, sendbuf, {sent}, {blocks('recv', form)})"
        yield f"Alltoall{form}", f"{buffer('send', form)} {buffer('recv', form)}", size
        places = "addresses" if form == "w" else "displs"
        both = f"{buffer('send', form, places)} {buffer('recv', form, places)}"
        yield f"Neighbor_alltoall{form}", both, f"bytes_of_neighbor_alltoall(comm, {sent})"


def traced_as(name: str, parameters: str) -> tuple[str, str]:
    """A collective's operation in a trace, and the bytes that it brings this rank."""
    names = parameters.split()
    side = blocks("recv", "w" if "recvtypes" in names else "v" if "recvcounts" in names else "")
    if name.startswith("Neighbor"):
        return "COLLECTIVE_NEIGHBOURS", f"bytes_from_neighbors(comm, {side})"
    operation = f"COLLECTIVE_{name.upper()}"
    if not names:
        return operation, "0"
    root = "root" if "root" in names else "NO_ROOT"
    place = "recvbuf" if "recvbuf" in names else "inbuf"
    received = blocks("") if "count" in names else side
    return operation, f"bytes_received_by({operation}, call.comm, {root}, {place}, {received})"


def collectives() -> Iterator[Function]:
    for name, parameters, size in data_movements():
        operation, received = traced_as(name, parameters)
        measure = (
            "struct transfer transfer = {0}; if (collective_accepted(&call, comm))"
            f" transfer = (struct transfer){{{size}, events_wanted(&call) ? {received} : 0}};\n"
        )
        yield collective(
            name, f"{parameters} comm", f"{measure} collective_done(&call, {operation}, transfer);"
        )
        yield collective(
            f"I{name.lower()}",
            f"{parameters} comm request",
            f"{measure} collective_posted(&call, {operation}, transfer, *request);",
        )
        prepared = collective(
            f"{name}_init",
            f"{parameters} comm info request",
            f"collective_prepared(&call, collective_accepted(&call, comm) ? {size} : 0, *request);",
        )
        yield replace(prepared, since=4)


def constructor(name: str, parameters: str, add: str, event: str = done("CREATE")) -> Function:
    return collective(name, parameters, f"collective_accepted(&call, comm); {event} {add}")


def destructor(name: str, handle: str, operation: str, table: str) -> Function:
    event = "" if table == "files" else done("DESTROY")
    return Function(
        name,
        handle,
        "const struct doomed doomed ="
        f" collective_free(&call, {operation}, &{table}, {handle} ? KEY(*{handle}) : 0);",
        f"{event} comms_remove(&{table}, doomed.key, doomed.serial);",
        REFUSED,
    )


def communicators() -> Iterator[Function]:
    copy = "comms_add_copy(&communicators, KEY(*newcomm), call.comm);"
    yield constructor("Comm_dup", "comm newcomm", copy)
    yield constructor("Comm_dup_with_info", "comm info newcomm", copy)
    posted = f"collective_posted(&call, COLLECTIVE_CREATE, {NO_DATA}, *request);"
    yield constructor("Comm_idup", "comm newcomm request", copy, posted)
    with_info = constructor("Comm_idup_with_info", "comm info newcomm request", copy, posted)
    yield replace(with_info, since=4)
    yield Function("Comm_create_from_group", "group text info handler newcomm", since=4)
    groups = "group leader remote_group remote_leader"
    yield Function("Intercomm_create_from_groups", f"{groups} text info handler newcomm", since=4)
    for name, parameters in (
        ("Comm_create", "group"),
        ("Comm_split", "color key"),
        ("Comm_split_type", "color key info"),
        ("Intercomm_merge", "high"),
        ("Cart_create", "n dims periods reorder"),
        ("Cart_sub", "dims"),
        ("Graph_create", "n degrees edges reorder"),
        ("Dist_graph_create", "n sources degrees destinations weights info reorder"),
        (
            "Dist_graph_create_adjacent",
            "indegree sources weights outdegree destinations destweights info reorder",
        ),
    ):
        yield constructor(
            name, f"comm {parameters} newcomm", "comms_add_child(*newcomm, call.comm);"
        )
    yield Function(
        "Comm_create_group",
        "comm group tag newcomm",
        succeeded="comms_add_group(*newcomm, comms_find(&communicators, KEY(comm)), tag);",
    )
    yield collective("Comm_set_info", "comm info", "")
    yield Function(
        "Comm_set_name", "comm text", succeeded="comms_rename(comm, text);", recorded=False
    )
    for name in ("Comm_free", "Comm_disconnect"):
        yield destructor(name, "oldcomm", "WIRE_COLLECTIVE", "communicators")


def connections() -> Iterator[Function]:
    bridge = "comms_add_bridge(*newcomm);"
    for name, parameters in (
        ("Intercomm_create", "comm leader peer_comm remote_leader tag newcomm"),
        ("Comm_accept", "text info root comm newcomm"),
        ("Comm_connect", "text info root comm newcomm"),
        ("Comm_spawn", "text arguments n info root comm newcomm errcodes"),
        ("Comm_spawn_multiple", "n commands argvs maxprocs infos root comm newcomm errcodes"),
    ):
        yield constructor(name, parameters, bridge)
    yield Function("Comm_join", "fd newcomm", succeeded=bridge)
    yield Function("Open_port", "info portout")
    yield Function("Close_port", "text")
    yield Function("Publish_name", "text info port")
    yield Function("Unpublish_name", "text info port")
    yield Function("Lookup_name", "text info portout")


def moved(operation: str, sent: str = "0", received: str = "0") -> str:
    transfer = f"(struct transfer){{{sent}, {received}}}"
    return f"window_moved(&call, ONE_SIDED_{operation}, rank, {transfer});"


def windows() -> Iterator[Function]:
    for name, parameters in (
        ("Win_create", "base size unit info comm"),
        ("Win_allocate", "size unit info comm base"),
        ("Win_allocate_shared", "size unit info comm base"),
        ("Win_create_dynamic", "info comm"),
    ):
        operation = "COLLECTIVE_ALLOCATE_WINDOW" if "allocate" in name else "COLLECTIVE_CREATE"
        add = f"window_made(&call, *newwin, {operation});"
        yield constructor(name, f"{parameters} newwin", add, event="")
    yield destructor("Win_free", "oldwin", "WIRE_ONE_SIDED", "windows")
    together = "window_collective(&call, win);"
    yield Function("Win_fence", "assertion win", together, done("BARRIER"), REFUSED)
    yield Function("Win_set_info", "win info", together, failed=REFUSED)


def one_sided() -> Iterator[Function]:
    wait = "window_wait(&call, win, rank);"
    target = "rank displacement targetcount targettype"
    origin, item = "library_bytes(count, type)", "library_bytes(1, type)"
    for name, parameters, book in (
        ("Put", f"buf count type {target}", moved("PUT", origin)),
        ("Get", f"inbuf count type {target}", moved("GET", received=origin)),
        ("Accumulate", f"buf count type {target} op", moved("ACCUMULATE", origin)),
        (
            "Get_accumulate",
            f"buf count type resultbuf resultcount resulttype {target} op",
            moved(
                "FETCH_AND_ACCUMULATE",
                f"op == MPI_NO_OP ? 0 : {origin}",
                "library_bytes(resultcount, resulttype)",
            ),
        ),
    ):
        yield Function(name, f"{parameters} win", wait, book)
        yield Function(f"R{name.lower()}", f"{parameters} win request", wait, f"{book} {track()}")
    yield Function(
        "Fetch_and_op",
        "buf resultbuf type rank displacement op win",
        wait,
        moved("FETCH_AND_ACCUMULATE", f"op == MPI_NO_OP ? 0 : {item}", item),
    )
    yield Function(
        "Compare_and_swap",
        "buf comparebuf resultbuf type rank displacement win",
        wait,
        moved("COMPARE_AND_SWAP", f"2 * {item}", item),
    )


def epochs() -> Iterator[Function]:
    def synchronised(operation: str) -> str:
        return f"window_synchronised(&call, {operation}, TARGET);"

    lock = "mode == MPI_LOCK_EXCLUSIVE ? ONE_SIDED_LOCK_EXCLUSIVE : ONE_SIDED_LOCK_SHARED"
    for names, parameters, event in (
        ("lock", "mode rank assertion win", synchronised(lock)),
        ("lock_all", "assertion win", synchronised("ONE_SIDED_LOCK_SHARED")),
        ("unlock", "rank win", synchronised("ONE_SIDED_UNLOCK")),
        ("unlock_all", "win", synchronised("ONE_SIDED_UNLOCK")),
        ("flush flush_local", "rank win", synchronised("ONE_SIDED_FLUSH")),
        ("flush_all flush_local_all", "win", synchronised("ONE_SIDED_FLUSH")),
        ("sync", "win", ""),
        ("start", "group assertion win", "window_epoch_opened(&call, EPOCH_ACCESS, group);"),
        ("post", "group assertion win", "window_epoch_opened(&call, EPOCH_EXPOSURE, group);"),
        ("complete", "win", "window_epoch_closed(&call, EPOCH_ACCESS);"),
        ("wait", "win", "window_epoch_closed(&call, EPOCH_EXPOSURE);"),
        ("test", "win flag", "if (*flag) window_epoch_closed(&call, EPOCH_EXPOSURE);"),
    ):
        target = "rank" if "rank" in parameters else "NO_TARGET"
        wait = f"window_wait(&call, win, {target});"
        for name in names.split():
            yield Function(f"Win_{name}", parameters, wait, event.replace("TARGET", target))


def file_call(name: str, parameters: str, together: bool) -> Function:
    if together:
        before = "file_collective(&call, file);"
        return Function(f"File_{name}", f"file {parameters}", before, failed=REFUSED)
    return Function(f"File_{name}", f"file {parameters}", "file_wait(&call, file);")


def file_transfers(verb: str, data: str, metric: str) -> Iterator[Function]:
    def counted(function: Function) -> Function:
        return replace(
            function,
            before=f"{READABLE_STATUS} {function.before}",
            succeeded=f"call_count(&call, {metric}, library_status_bytes(status));",
        )

    for form in ("", "_at", "_shared", "_all", "_at_all", "_ordered"):
        name, together = verb + form, form.endswith(("_all", "_ordered"))
        parameters = f"{'offset' if '_at' in form else ''} {data} count type"
        yield counted(file_call(name, f"{parameters} status", together))
        if form != "_ordered":
            started = file_call(f"i{name}", f"{parameters} request", together)
            yield replace(started, succeeded=track(metric))
        if together:
            yield file_call(f"{name}_begin", parameters, together)
            yield counted(file_call(f"{name}_end", f"{data} status", together))


def files() -> Iterator[Function]:
    add = "comms_add_copy(&files, KEY(*newfile), call.comm);"
    yield constructor("File_open", "comm text mode info newfile", add)
    yield destructor("File_close", "oldfile", "WIRE_FILE", "files")
    yield Function("File_delete", "text info")
    for name, parameters in (
        ("set_size", "offset"),
        ("preallocate", "offset"),
        ("set_info", "info"),
        ("set_view", "offset type filetype text info"),
        ("set_atomicity", "mode"),
        ("seek_shared", "offset whence"),
        ("sync", ""),
    ):
        yield file_call(name, parameters, together=True)
    yield file_call("seek", "offset whence", together=False)
    yield file_call("get_size", "offsetout", together=False)
    yield file_call("get_position_shared", "offsetout", together=False)
    yield from file_transfers("read", "inbuf", "METRIC_READ")
    yield from file_transfers("write", "buf", "METRIC_WRITTEN")


FAMILIES = (
    environment,
    sends,
    receives,
    requests,
    collectives,
    communicators,
    connections,
    windows,
    one_sided,
    epochs,
    files,
)
FUNCTIONS = [function for family in FAMILIES for function in family()]
