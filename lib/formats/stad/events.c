/* `graph`, `graph_edge` and `backtrace` from a trace, with an entry for each MPI call and message.
 * As in STAD, one that does not lie within a slice is left out. */
#include "lib/formats/stad/parts.h"
#include "lib/trace/channels.h"
#include "lib/trace/merge.h"

struct place {
    GArray *stack;         /* of regions */
    guint call_depth;      /* that of the open MPI call, or 0 */
    int64_t call_start_ns; /* -1 if the trace lacks its entry */
    struct stad_entry call;
};

struct pass {
    struct trace *trace;
    const struct stad_shape *shape;
    const struct stad_files *files;
    struct place *places; /* by location */
    struct channels *channels;
    uint64_t calls, kept_calls, bare_calls, sends, kept_sends;

    int64_t slice;
    GArray **entries;      /* by rank */
    GStringChunk *texts;   /* their backtraces */
    GHashTable *posted;    /* "rank request" -> the index of its entry, plus 1 */
    GHashTable *half_seen; /* messages of which one end has come */
};

static int64_t since_origin_ns(const struct pass *pass, int64_t time_ns)
{
    return time_ns - (pass->shape->origin_ns - pass->trace->start_ns);
}

static int64_t slice_of(const struct pass *pass, int64_t time_ns)
{
    return MAX(since_origin_ns(pass, time_ns), 0) / pass->shape->slice_ns;
}

static void end_slice(struct pass *pass)
{
    for (uint32_t rank = 0; rank < pass->shape->ranks; rank++) {
        stad_put_entries(pass->files, (uint64_t)pass->slice, rank, pass->entries[rank]);
        g_array_set_size(pass->entries[rank], 0);
    }
    g_string_chunk_clear(pass->texts);
    g_hash_table_remove_all(pass->posted);
    g_hash_table_remove_all(pass->half_seen);
}

static const char *backtrace_of(const struct pass *pass, const struct place *place)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint depth = place->call_depth; depth-- > 0;) {
        const struct trace_region *region =
            TRACE_REGION(pass->trace, g_array_index(place->stack, uint32_t, depth));
        const bool is_caller = depth + 1 < place->call_depth;
        stad_add_frame(text, region->name, is_caller ? region->file : NULL, region->line);
    }
    return g_string_chunk_insert_const(pass->texts, text->str);
}

static void enter(struct pass *pass, struct place *place, const struct trace_event *event)
{
    const struct trace_region *region = TRACE_REGION(pass->trace, event->call.region);
    g_array_append_val(place->stack, event->call.region);
    if (place->call_depth || region->kind != WIRE_MPI)
        return;
    place->call_depth = place->stack->len;
    place->call_start_ns = event->call.flags & CALL_CONTINUED ? -1 : event->time_ns;
    place->call = (struct stad_entry){.name = region->name};
}

static char *request_key(uint32_t rank, double request)
{
    return g_strdup_printf("%u %.0f", rank, request);
}

static void keep_call(struct pass *pass, struct place *place, uint32_t rank, int64_t end_ns)
{
    struct stad_entry *call = &place->call;
    call->values[STAD_TS] = (double)since_origin_ns(pass, place->call_start_ns) / 1e3;
    call->values[STAD_DUR] = (double)(end_ns - place->call_start_ns) / 1e3;
    call->backtrace = backtrace_of(pass, place);
    g_array_append_val(pass->entries[rank], *call);
    if (call->values[STAD_REQUEST] > 0)
        g_hash_table_insert(pass->posted, request_key(rank, call->values[STAD_REQUEST]),
                            GUINT_TO_POINTER(pass->entries[rank]->len));
    pass->kept_calls++;
    pass->bare_calls += place->call_depth == 1;
}

static void leave(struct pass *pass, struct place *place, uint32_t rank,
                  const struct trace_event *event)
{
    if (place->call_depth && place->call_depth == place->stack->len) {
        pass->calls++;
        if (place->call_start_ns >= 0 && slice_of(pass, place->call_start_ns) == pass->slice &&
            !(event->call.flags & (CALL_CUT | CALL_WITHDRAWN)))
            keep_call(pass, place, rank, event->time_ns);
        place->call_depth = 0;
    }
    g_array_set_size(place->stack, MAX(place->stack->len, 1) - 1);
}

static double comm_number(uint32_t comm)
{
    return comm == TRACE_NONE ? 0 : comm + 1.0;
}

/* Only its end says what an MPI_Irecv has taken. A call that does both is described by its send. */
static void describe_message(struct pass *pass, struct place *place, uint32_t rank,
                             const struct trace_event *event)
{
    double *values = place->call.values;
    const bool is_send = event->type == TRACE_SEND;
    if (event->message.request && !is_send) {
        g_autofree char *key = request_key(rank, (double)event->message.request);
        const guint index = GPOINTER_TO_UINT(g_hash_table_lookup(pass->posted, key));
        if (!index)
            return;
        values = g_array_index(pass->entries[rank], struct stad_entry, index - 1).values;
    }
    values[is_send ? STAD_SEND_COUNT : STAD_RECV_COUNT] += (double)event->message.bytes;
    if (!is_send && values[STAD_SEND_COUNT] > 0)
        return;
    values[STAD_DEST] = event->message.peer;
    values[STAD_TAG] = event->message.tag;
    values[STAD_COUNT] = (double)event->message.bytes;
    values[STAD_COMM] = comm_number(event->message.comm);
    values[STAD_REQUEST] = (double)event->message.request;
}

static void match(struct pass *pass, uint32_t location, uint32_t rank,
                  const struct trace_event *event)
{
    const bool is_send = event->type == TRACE_SEND;
    struct message_id id;
    pass->sends += is_send;
    if (!channels_identify(pass->channels, location, event, &id) ||
        g_hash_table_add(pass->half_seen,
                         g_strdup_printf("%u %" G_GUINT64_FORMAT, id.channel, id.number)))
        return;
    const uint32_t peer = (uint32_t)event->message.peer;
    fprintf(pass->files->edges, "%" G_GINT64_FORMAT ",%u,%u,%" G_GUINT64_FORMAT ",COMM\n",
            pass->slice, is_send ? rank : peer, is_send ? peer : rank, event->message.bytes);
    pass->kept_sends++;
}

static void describe_collective(double *values, const struct trace_event *event)
{
    values[STAD_COUNT] = values[STAD_SEND_COUNT] = (double)event->collective.bytes_sent;
    values[STAD_RECV_COUNT] = (double)event->collective.bytes_received;
    values[STAD_COMM] = comm_number(event->collective.comm);
    values[STAD_ROOT] = MAX(event->collective.root, 0);
}

static void take(struct pass *pass, uint32_t location, const struct trace_event *event)
{
    struct place *place = &pass->places[location];
    const uint32_t process = TRACE_LOCATION(pass->trace, location)->process;
    const uint32_t rank = (uint32_t)TRACE_PROCESS(pass->trace, process)->rank;
    if (rank >= pass->shape->ranks)
        return;
    if (!place->stack)
        place->stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (slice_of(pass, event->time_ns) > pass->slice) {
        end_slice(pass);
        pass->slice = slice_of(pass, event->time_ns);
    }
    if (event->type == TRACE_ENTER) {
        enter(pass, place, event);
    } else if (event->type == TRACE_LEAVE) {
        leave(pass, place, rank, event);
    } else if (event->type == TRACE_SEND || event->type == TRACE_RECEIVE) {
        describe_message(pass, place, rank, event);
        match(pass, location, rank, event);
    } else if (event->type == TRACE_RECEIVE_POSTED || event->type == TRACE_COLLECTIVE_POSTED) {
        place->call.values[STAD_REQUEST] = (double)event->request;
    } else if (event->type == TRACE_COLLECTIVE_END) {
        describe_collective(place->call.values, event);
    }
}

static void warn(const struct pass *pass)
{
    if (!pass->calls)
        trace_warn(pass->trace, "the trace has no MPI calls, so graph and backtrace are empty");
    if (pass->kept_calls < pass->calls || pass->kept_sends < pass->sends)
        trace_warn(pass->trace,
                   "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " MPI calls and %" G_GUINT64_FORMAT
                   " of %" G_GUINT64_FORMAT " messages do not lie within one slice, and are left "
                   "out as STAD does; the features and scores have them",
                   pass->calls - pass->kept_calls, pass->calls, pass->sends - pass->kept_sends,
                   pass->sends);
    if (2 * pass->bare_calls > pass->kept_calls)
        trace_warn(pass->trace, "a trace has no callers but its regions, so most backtraces are "
                                "the call alone; a job exported without --trace has them");
}

static void pass_init(struct pass *pass)
{
    pass->places = g_new0(struct place, pass->trace->locations->len);
    pass->entries = g_new(GArray *, pass->shape->ranks);
    for (uint32_t rank = 0; rank < pass->shape->ranks; rank++)
        pass->entries[rank] = g_array_new(FALSE, FALSE, sizeof(struct stad_entry));
    pass->channels = channels_create(pass->trace);
    pass->texts = g_string_chunk_new(4096);
    pass->posted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    pass->half_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void pass_clear(struct pass *pass)
{
    for (guint i = 0; i < pass->trace->locations->len; i++)
        g_clear_pointer(&pass->places[i].stack, g_array_unref);
    for (uint32_t rank = 0; rank < pass->shape->ranks; rank++)
        g_array_unref(pass->entries[rank]);
    g_free(pass->places);
    g_free(pass->entries);
    channels_destroy(pass->channels);
    g_string_chunk_free(pass->texts);
    g_hash_table_unref(pass->posted);
    g_hash_table_unref(pass->half_seen);
}

bool stad_put_events(const struct stad_files *files, const struct stad_shape *shape,
                     struct trace *trace, struct progress *progress, struct error *err)
{
    struct trace_merge *merge = trace_merge_open(trace, NULL, progress, err);
    if (!merge)
        return false;
    struct pass pass = {trace, shape, .files = files};
    pass_init(&pass);
    uint32_t location;
    const struct trace_event *event;
    enum trace_read got;
    while ((got = trace_merge_next(merge, &location, &event, err)) == TRACE_GOT_ONE)
        take(&pass, location, event);
    end_slice(&pass);
    warn(&pass);
    pass_clear(&pass);
    trace_merge_close(merge);
    return got == TRACE_ENDED;
}
