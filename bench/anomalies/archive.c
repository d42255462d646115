/* Writes a simulated run as OTF2, one rank at a time, since an open writer takes megabytes. */
#include "simulator.h"

#include <otf2/otf2.h>
#include <stdio.h>

enum {
    WORLD,
    MAX_DEPTH = 8
};

struct pen {
    const struct run *run;
    OTF2_EvtWriter *writer;
    int rank, depth;
    enum part open[MAX_DEPTH];
    uint64_t now, first_request; /* of an exchange, which has two for each direction */
};

static uint64_t ticks(double seconds)
{
    return (uint64_t)(seconds * 1e9);
}

static bool is_recorded(const struct pen *pen, enum part region)
{
    return region >= INIT || !pen->run->shape.is_bare;
}

static void enter(struct pen *pen, enum part region)
{
    pen->open[pen->depth++] = region;
    if (is_recorded(pen, region))
        OTF2_EvtWriter_Enter(pen->writer, NULL, pen->now, region);
}

static void leave(struct pen *pen)
{
    const enum part region = pen->open[--pen->depth];
    if (is_recorded(pen, region))
        OTF2_EvtWriter_Leave(pen->writer, NULL, pen->now, region);
}

static void begin_call(const struct pen *pen, const struct operation *call)
{
    const int to = machine_neighbour(pen->run, pen->rank, call->direction);
    const uint64_t bytes = pen->run->shape.message_bytes;
    const uint64_t request = pen->first_request + 2 * call->direction;
    if (call->region == SENDRECV)
        OTF2_EvtWriter_MpiSend(pen->writer, NULL, pen->now, to, WORLD, call->direction, bytes);
    else if (call->region == IRECV)
        OTF2_EvtWriter_MpiIrecvRequest(pen->writer, NULL, pen->now, request);
    else if (call->region == ISEND)
        OTF2_EvtWriter_MpiIsend(pen->writer, NULL, pen->now, to, WORLD, call->direction, bytes,
                                request + 1);
    else if (call->region == ALLREDUCE || call->region == BARRIER)
        OTF2_EvtWriter_MpiCollectiveBegin(pen->writer, NULL, pen->now);
}

static void complete_requests(struct pen *pen)
{
    for (int direction = 0; direction < pen->run->shape.directions; direction++) {
        OTF2_EvtWriter_MpiIrecv(pen->writer, NULL, pen->now,
                                machine_neighbour(pen->run, pen->rank, direction ^ 1), WORLD,
                                direction, pen->run->shape.message_bytes, pen->first_request++);
        OTF2_EvtWriter_MpiIsendComplete(pen->writer, NULL, pen->now, pen->first_request++);
    }
}

static void end_call(struct pen *pen, const struct operation *call)
{
    if (call->region == SENDRECV)
        OTF2_EvtWriter_MpiRecv(pen->writer, NULL, pen->now,
                               machine_neighbour(pen->run, pen->rank, call->direction ^ 1), WORLD,
                               call->direction, pen->run->shape.message_bytes);
    else if (call->region == WAITALL)
        complete_requests(pen);
    else if (call->region == ALLREDUCE)
        OTF2_EvtWriter_MpiCollectiveEnd(pen->writer, NULL, pen->now, OTF2_COLLECTIVE_OP_ALLREDUCE,
                                        WORLD, OTF2_UNDEFINED_UINT32, 8, 8);
    else if (call->region == BARRIER)
        OTF2_EvtWriter_MpiCollectiveEnd(pen->writer, NULL, pen->now, OTF2_COLLECTIVE_OP_BARRIER,
                                        WORLD, OTF2_UNDEFINED_UINT32, 0, 0);
}

/* Returns false when the trace's end is reached. */
static bool write_operation(struct pen *pen, const struct operation *operation, double until_s)
{
    if (operation->kind != CLOSE)
        enter(pen, operation->region);
    if (operation->kind == CALL) {
        begin_call(pen, operation);
        pen->now = ticks(fmin(operation->ends[pen->rank], until_s));
        if (operation->ends[pen->rank] > until_s)
            return false;
        end_call(pen, operation);
    }
    if (operation->kind != OPEN)
        leave(pen);
    return true;
}

static uint64_t write_events(OTF2_Archive *archive, const struct run *run, int rank, double until_s)
{
    struct pen pen = {run, OTF2_Archive_GetEvtWriter(archive, rank), .rank = rank};
    for (guint i = 0; i < run->operations->len; i++)
        if (!write_operation(&pen, &g_array_index(run->operations, struct operation, i), until_s))
            break;
    while (pen.depth)
        leave(&pen);
    uint64_t count = 0;
    OTF2_EvtWriter_GetNumberOfEvents(pen.writer, &count);
    OTF2_Archive_CloseEvtWriter(archive, pen.writer);
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
    return count;
}

static OTF2_StringRef string(OTF2_GlobalDefWriter *writer, const char *format, int number)
{
    static OTF2_StringRef count;
    char text[32];
    snprintf(text, sizeof text, format, number);
    OTF2_GlobalDefWriter_WriteString(writer, count, text);
    return count++;
}

static void write_regions(OTF2_GlobalDefWriter *writer, OTF2_StringRef empty)
{
    for (int region = 0; region < REGION_COUNT; region++) {
        const OTF2_StringRef name = string(writer, region_names[region], 0);
        const OTF2_RegionRole role = region == FILE_WRITE  ? OTF2_REGION_ROLE_FILE_IO
                                     : region == BARRIER   ? OTF2_REGION_ROLE_BARRIER
                                     : region == ALLREDUCE ? OTF2_REGION_ROLE_COLL_ALL2ALL
                                     : region >= SENDRECV  ? OTF2_REGION_ROLE_POINT2POINT
                                                           : OTF2_REGION_ROLE_FUNCTION;
        OTF2_GlobalDefWriter_WriteRegion(writer, region, name, name, empty, role,
                                         region >= INIT ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER, 0,
                                         empty, 0, 0);
    }
}

static void write_nodes(OTF2_GlobalDefWriter *writer, const struct run *run)
{
    const OTF2_StringRef machine = string(writer, "machine", 0), class = string(writer, "node", 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (int node = 0; node <= node_of(run, run->size - 1); node++)
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 1 + node, string(writer, "node%d", node),
                                                 class, 0);
}

static void write_world(OTF2_GlobalDefWriter *writer, uint32_t size, OTF2_StringRef empty)
{
    g_autofree uint64_t *members = g_new(uint64_t, size);
    for (uint32_t rank = 0; rank < size; rank++)
        members[rank] = rank;
    OTF2_GlobalDefWriter_WriteGroup(writer, 0, empty, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_MPI, 0, size, members);
    OTF2_GlobalDefWriter_WriteGroup(writer, 1, empty, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    0, size, members);
    OTF2_GlobalDefWriter_WriteComm(writer, WORLD, string(writer, "MPI_COMM_WORLD", 0), 1,
                                   OTF2_UNDEFINED_COMM, 0);
}

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                            bool is_last)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_last;
    return OTF2_FLUSH;
}

static void write_all(OTF2_Archive *archive, const struct run *run, double until_s)
{
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(archive);
    double end_s = 0;
    for (int rank = 0; rank < run->size; rank++)
        end_s = fmax(end_s, fmin(run->now[rank], until_s));
    OTF2_GlobalDefWriter_WriteClockProperties(writer, ticks(1), 0, ticks(end_s) + 1,
                                              OTF2_UNDEFINED_TIMESTAMP);
    const OTF2_StringRef empty = string(writer, "", 0), thread = string(writer, "Master thread", 0);
    write_regions(writer, empty);
    write_nodes(writer, run);
    for (int rank = 0; rank < run->size; rank++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(
            writer, rank, string(writer, "MPI Rank %d", rank), OTF2_LOCATION_GROUP_TYPE_PROCESS,
            1 + node_of(run, rank), OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(writer, rank, thread, OTF2_LOCATION_TYPE_CPU_THREAD,
                                           write_events(archive, run, rank, until_s), rank);
    }
    write_world(writer, run->size, empty);
}

bool archive_write(const struct run *run, const char *dir, double until_s)
{
    static const OTF2_FlushCallbacks callbacks = {flush, NULL};
    OTF2_Archive *archive =
        OTF2_Archive_Open(dir, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!archive || OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL) ||
        OTF2_Archive_SetSerialCollectiveCallbacks(archive) || OTF2_Archive_OpenEvtFiles(archive) ||
        OTF2_Archive_OpenDefFiles(archive))
        return false;
    write_all(archive, run, until_s);
    return !OTF2_Archive_CloseEvtFiles(archive) && !OTF2_Archive_CloseDefFiles(archive) &&
           !OTF2_Archive_Close(archive);
}
