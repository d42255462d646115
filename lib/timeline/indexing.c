#include "lib/timeline/indexing.h"

#include "lib/base/hash.h"
#include "lib/timeline/arrows.h"

struct indexing {
    struct trace_index *index;
    const struct trace *trace;
    struct arrow_ends *ends;
    GHashTable *numbers;  /* of the paths */
    GHashTable *postings; /* of the row at hand, as is the path */
    uint32_t path;
};

/* A request that is open, or with 0 a blocking collective. */
struct posting {
    uint64_t request; /* first, as its key */
    int64_t time_ns;
};

static guint hash_path(const void *key)
{
    const struct call_path *path = key;
    return hash_pair(path->parent, path->doing);
}

static gboolean is_same_path(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct call_path)) == 0;
}

static uint32_t child_path(struct indexing *self, uint32_t doing)
{
    GArray *paths = self->index->paths;
    const struct call_path path = {self->path, doing, PATH_AT(paths, self->path)->depth + 1};
    const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, &path));
    if (known)
        return known;
    g_hash_table_insert(self->numbers, g_memdup2(&path, sizeof path), GUINT_TO_POINTER(paths->len));
    return g_array_append_val(paths, path)->len - 1;
}

static void turn(struct indexing *self, int64_t time_ns, uint32_t path, bool is_cut)
{
    struct trace_index *index = self->index;
    self->path = path;
    row_add(INDEX_ROW(index, index->rows->len - 1), time_ns, (struct turn){path, is_cut});
    index->first_ns = MIN(index->first_ns, time_ns);
    index->last_ns = MAX(index->last_ns, time_ns);
}

static void post(struct indexing *self, uint64_t request, int64_t time_ns)
{
    const struct posting posting = {request, time_ns};
    g_hash_table_add(self->postings, g_memdup2(&posting, sizeof posting));
}

static int64_t complete(struct indexing *self, uint64_t request, int64_t otherwise_ns)
{
    void *key = NULL;
    g_hash_table_steal_extended(self->postings, &request, &key, NULL);
    g_autofree struct posting *posting = key;
    return posting ? posting->time_ns : otherwise_ns;
}

static void take_mpi(struct indexing *self, uint32_t location, const struct trace_event *event)
{
    const uint32_t row = self->index->rows->len - 1;
    if (event->type == TRACE_RECEIVE && event->message.request)
        arrow_ends_add(self->ends, location, row, event,
                       complete(self, event->message.request, event->time_ns));
    else if (event->type == TRACE_SEND || event->type == TRACE_RECEIVE)
        arrow_ends_add(self->ends, location, row, event, event->time_ns);
    else if (event->type == TRACE_RECEIVE_POSTED || event->type == TRACE_COLLECTIVE_POSTED)
        post(self, event->request, event->time_ns);
    else if (event->type == TRACE_COLLECTIVE_BEGIN)
        post(self, 0, event->time_ns);
    else if (event->type == TRACE_COLLECTIVE_END)
        gatherings_add(&self->index->gatherings, TRACE_LOCATION(self->trace, location)->process,
                       row, event, complete(self, event->collective.request, NOT_SEEN));
}

void indexing_take(struct indexing *self, uint32_t location, const struct trace_event *event)
{
    if (event->type == TRACE_ENTER) {
        turn(self, event->time_ns, child_path(self, DOING_REGION + event->call.region),
             event->call.flags & CALL_CONTINUED);
    } else if (event->type == TRACE_LEAVE) {
        turn(self, event->time_ns, PATH_AT(self->index->paths, self->path)->parent,
             event->call.flags & CALL_CUT);
    } else if (event->type == TRACE_ON) {
        g_hash_table_remove_all(self->postings);
        turn(self, event->time_ns, DOING_ROOT, true);
    } else if (event->type == TRACE_OFF) {
        self->index->lost_events += event->lost_events;
        turn(self, event->time_ns, DOING_UNKNOWN, true);
    } else {
        take_mpi(self, location, event);
    }
}

struct indexing *indexing_begin(struct trace_index *index, const struct trace *trace)
{
    const struct indexing self = {index,
                                  trace,
                                  arrow_ends_create(trace),
                                  g_hash_table_new_full(hash_path, is_same_path, g_free, NULL),
                                  g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                                  DOING_UNKNOWN};
    return g_memdup2(&self, sizeof self);
}

void indexing_end(struct indexing *self)
{
    self->index->arrows = arrow_ends_join(self->ends);
    gatherings_join(&self->index->gatherings, self->trace);
    g_hash_table_unref(self->numbers);
    g_hash_table_unref(self->postings);
    g_free(self);
}
