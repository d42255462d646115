#include "lib/spool/decoder/spool_trace.h"

#include "lib/base/compare.h"
#include "lib/spool/decoder/cursors.h"
#include "lib/spool/spool.h"
#include "lib/trace/causality.h"

/* For how many messages the place is noted, so that a thread's reader need not search among those
 * of the others. */
#define POSITIONS_MAX (1u << 21)

struct spool_trace {
    struct trace trace;
    struct spool *spool;
    struct trace_catalog *catalog;
    GPtrArray *surveyed; /* struct spooled_process */
    GArray *locations;   /* struct spooled_location */
    GHashTable *hops;
    bool needs_shifts;  /* it has several hosts, and their messages have not been read yet */
    GHashTable *shifts; /* causality_maps's, or NULL */
};

static void survey_all(struct spool_trace *self)
{
    size_t positions_left = POSITIONS_MAX;
    for (uint32_t i = 0; i < spool_process_count(self->spool); i++) {
        struct spooled_process *process =
            survey_process(&self->trace, self->spool, i, &positions_left);
        if (process->clock) {
            g_ptr_array_add(self->surveyed, process);
            continue;
        }
        trace_warn(&self->trace,
                   "a process was left out, since the spool does not say which it is");
        spooled_process_destroy(process);
    }
}

static int64_t start_ns_of(const struct spooled_process *process)
{
    return scale_ns(&process->scale, process->start.ticks);
}

static void date_steps(const GPtrArray *processes)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < processes->len; i++) {
        struct spooled_process *process = processes->pdata[i];
        const struct spooled_process *first = g_hash_table_lookup(firsts, process->facts.step);
        if (!first || start_ns_of(process) < start_ns_of(first))
            g_hash_table_insert(firsts, (void *)process->facts.step, process);
    }
    for (guint i = 0; i < processes->len; i++) {
        struct spooled_process *process = processes->pdata[i];
        process->step_start_ns = start_ns_of(g_hash_table_lookup(firsts, process->facts.step));
    }
}

static int compare_processes(const void *left, const void *right)
{
    const struct spooled_process *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->step_start_ns != b->step_start_ns)
        return a->step_start_ns < b->step_start_ns ? -1 : 1;
    const int steps = strcmp(a->facts.step, b->facts.step);
    if (steps)
        return steps;
    if (a->facts.rank != b->facts.rank)
        return (uint32_t)a->facts.rank < (uint32_t)b->facts.rank ? -1 : 1;
    /* So a rank comes before the workers that it has forked. */
    if (a->start.monotonic_ns != b->start.monotonic_ns)
        return a->start.monotonic_ns < b->start.monotonic_ns ? -1 : 1;
    return COMPARE(a->id, b->id);
}

/* As job_measured: those with events and their descendants, or all if none has events. */
static GPtrArray *measured_of(const GPtrArray *processes)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < processes->len; i++) {
        struct spooled_process *process = processes->pdata[i];
        if (spooled_process_has_events(process))
            g_hash_table_add(ids, &process->id);
    }
    for (guint known = 0; known < g_hash_table_size(ids);) {
        known = g_hash_table_size(ids);
        for (guint i = 0; i < processes->len; i++) {
            struct spooled_process *process = processes->pdata[i];
            if (g_hash_table_contains(ids, &process->parent_id))
                g_hash_table_add(ids, &process->id);
        }
    }
    GPtrArray *measured = g_ptr_array_new();
    for (guint i = 0; i < processes->len; i++) {
        struct spooled_process *process = processes->pdata[i];
        if (!g_hash_table_size(ids) || g_hash_table_contains(ids, &process->id))
            g_ptr_array_add(measured, process);
    }
    date_steps(measured);
    g_ptr_array_sort(measured, compare_processes);
    return measured;
}

static void add_location(struct spool_trace *self, struct spooled_location source,
                         struct trace_location location)
{
    source.trace = &self->trace;
    source.catalog = self->catalog;
    location.process = self->trace.processes->len - 1;
    g_array_append_val(self->locations, source);
    g_array_append_val(self->trace.locations, location);
}

static void add_thread(struct spool_trace *self, struct spooled_process *process, uint32_t id)
{
    const struct spooled_stream *stream = spooled_stream(process, id);
    if (id == 0 || !stream->has_content)
        return;
    for (guint i = 1; i < stream->nodes->len; i++) {
        struct spooled_node *node = spooled_node(stream, i);
        if (node->depth)
            node->region = trace_catalog_region(self->catalog, process, node->name);
    }
    add_location(self, (struct spooled_location){.process = process, .stream = stream},
                 (struct trace_location){
                     .name = stream->name, .tid = stream->tid, .events = stream->events});
}

static void add_values(struct spool_trace *self, struct spooled_process *process, uint32_t subject)
{
    const struct spooled_stream *thread = subject ? spooled_stream(process, subject) : NULL;
    g_autofree char *name =
        subject ? g_strdup_printf("counters of thread %u", subject - 1) : g_strdup("counters");
    const struct spooled_location source = {
        .process = process, .stream = spooled_stream(process, 0), .subject = subject};
    const struct trace_location location = {
        .name = trace_text(&self->trace, name, strlen(name)),
        .tid = thread ? thread->tid : 0,
        .is_for_values = true,
        .events =
            GPOINTER_TO_SIZE(g_hash_table_lookup(process->subjects, GUINT_TO_POINTER(subject))),
    };
    add_location(self, source, location);
}

static int compare_ids(const void *a, const void *b)
{
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

static void add_process(struct spool_trace *self, struct spooled_process *process)
{
    if (process->keep_ns)
        process->keep_begins = scale_go_back(&process->scale, process->keep_ends, process->keep_ns);
    g_array_append_val(self->trace.processes, process->facts);
    g_autoptr(GList) streams = g_list_sort(g_hash_table_get_keys(process->streams), compare_ids);
    for (const GList *at = streams; at; at = at->next)
        add_thread(self, process, GPOINTER_TO_UINT(at->data));
    g_autoptr(GList) subjects = g_list_sort(g_hash_table_get_keys(process->subjects), compare_ids);
    for (const GList *at = subjects; at; at = at->next)
        add_values(self, process, GPOINTER_TO_UINT(at->data));
}

/* A parent has started earlier, so following parents comes to an end. */
static void link_parents(struct trace *trace, const GPtrArray *processes)
{
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < processes->len; i++)
        g_hash_table_insert(indexes, &((struct spooled_process *)processes->pdata[i])->id,
                            GUINT_TO_POINTER(i));
    for (guint i = 0; i < processes->len; i++) {
        const struct spooled_process *child = processes->pdata[i];
        void *index;
        if (!g_hash_table_lookup_extended(indexes, &child->parent_id, NULL, &index))
            continue;
        const struct spooled_process *parent = processes->pdata[GPOINTER_TO_UINT(index)];
        if (parent->start.monotonic_ns < child->start.monotonic_ns)
            TRACE_PROCESS(trace, i)->parent = GPOINTER_TO_UINT(index);
    }
}

static struct trace_cursor *open_cursor(const struct spool_trace *self, uint32_t index,
                                        uint64_t last_events, bool rewinds)
{
    const struct spooled_location *location =
        &g_array_index(self->locations, struct spooled_location, index);
    if (location->stream->id == 0)
        return value_cursor_open(location);
    const uint64_t events = location->stream->events;
    return thread_cursor_open(location, events - MIN(last_events, events), rewinds);
}

/* The trace starts with its first event, which in a window may be days into the job. */
static void settle_start(struct spool_trace *self)
{
    int64_t start_ns = INT64_MAX;
    for (guint i = 0; i < self->locations->len; i++) {
        struct trace_cursor *cursor = open_cursor(self, i, UINT64_MAX, false);
        struct trace_event event;
        if (cursor->next(cursor, &event, NULL) == TRACE_GOT_ONE)
            start_ns = MIN(start_ns, event.time_ns);
        cursor->close(cursor);
    }
    const int64_t room_ns = self->needs_shifts ? SHIFT_MAX_NS : 0;
    self->trace.start_ns = start_ns == INT64_MAX ? 0 : start_ns - room_ns;
    for (guint i = 0; i < self->surveyed->len; i++)
        ((struct spooled_process *)self->surveyed->pdata[i])->scale.epoch_ns -=
            self->trace.start_ns;
}

static struct trace_cursor *open_tail(struct trace *trace, uint32_t location, uint64_t events,
                                      struct error *err G_GNUC_UNUSED)
{
    return open_cursor((struct spool_trace *)trace, location, events, true);
}

static bool find_shifts(struct spool_trace *self, struct error *err)
{
    self->needs_shifts = false;
    self->shifts = causality_maps(&self->trace, err);
    for (guint i = 0; self->shifts && i < self->surveyed->len; i++) {
        struct spooled_process *process = self->surveyed->pdata[i];
        process->scale.shifts = g_hash_table_lookup(self->shifts, process->facts.host);
    }
    return self->shifts;
}

/* The shifts take a pass over all events, which whoever reads only the tails is spared. */
static struct trace_cursor *open_whole(struct trace *trace, uint32_t location, struct error *err)
{
    struct spool_trace *self = (struct spool_trace *)trace;
    if (self->needs_shifts && !find_shifts(self, err))
        return NULL;
    return open_tail(trace, location, UINT64_MAX, err);
}

static void destroy(struct trace *trace)
{
    struct spool_trace *self = (struct spool_trace *)trace;
    g_array_unref(self->locations);
    g_ptr_array_unref(self->surveyed);
    trace_catalog_destroy(self->catalog);
    g_hash_table_unref(self->hops);
    g_clear_pointer(&self->shifts, g_hash_table_unref);
    spool_close(self->spool);
    g_free(self);
}

static void align_hosts(struct spool_trace *self, const char *spool_dir)
{
    self->hops = clocks_read(spool_dir, &self->trace);
    if (scales_fit(self->surveyed, self->hops) > 1 && g_hash_table_size(self->hops))
        trace_warn(&self->trace, "the clocks of some hosts were never compared, so their events "
                                 "go by their own wall clocks");
    for (guint i = 1; i < self->surveyed->len && g_hash_table_size(self->hops); i++) {
        const struct spooled_process *a = self->surveyed->pdata[0], *b = self->surveyed->pdata[i];
        self->needs_shifts |= a->facts.host != b->facts.host;
    }
}

struct trace *spool_trace_open(const char *spool_dir, struct error *err)
{
    struct spool *spool = spool_open(spool_dir, err);
    if (!spool)
        return NULL;
    struct spool_trace *self = g_new(struct spool_trace, 1);
    *self = (struct spool_trace){
        .trace = {.open = open_whole, .open_tail = open_tail, .destroy = destroy},
        .spool = spool,
        .surveyed = g_ptr_array_new_with_free_func(spooled_process_destroy),
        .locations = g_array_new(FALSE, FALSE, sizeof(struct spooled_location)),
    };
    trace_init(&self->trace);
    self->catalog = trace_catalog_create(&self->trace);
    survey_all(self);
    align_hosts(self, spool_dir);
    g_autoptr(GPtrArray) measured = measured_of(self->surveyed);
    for (guint i = 0; i < measured->len; i++)
        add_process(self, measured->pdata[i]);
    link_parents(&self->trace, measured);
    settle_start(self);
    return &self->trace;
}
