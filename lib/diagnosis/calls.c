#include "lib/diagnosis/calls.h"

#include "lib/model/polls.h"

#define PREFIX "MPI_"

/* Without the suffix of a large-count form, or the parameters that TAU appends. */
static size_t stem_length(const char *name)
{
    const size_t length = strcspn(name, "(");
    return length > 2 && memcmp(name + length - 2, "_c", 2) == 0 ? length - 2 : length;
}

static bool is_among(const struct region *region, const char *const *names)
{
    if (region->kind != WIRE_MPI || !g_str_has_prefix(region->name, PREFIX))
        return false;
    const char *name = region->name + strlen(PREFIX);
    const size_t length = stem_length(name);
    for (; *names; names++)
        if (strncmp(*names, name, length) == 0 && !(*names)[length])
            return true;
    return false;
}

#define IS_AMONG(region, ...) is_among(region, (const char *const[]){__VA_ARGS__, NULL})

bool call_polls(const struct region *region)
{
    return call_is_mpi(region) && poll_kind_of(region->name) != POLL_NONE;
}

bool call_completes_requests(const struct region *region)
{
    return call_polls(region) || IS_AMONG(region, "Wait", "Waitany", "Waitall", "Waitsome");
}

bool call_synchronises(const struct region *region)
{
    return IS_AMONG(region, "Barrier", "Allreduce", "Allgather", "Alltoall", "Reduce_scatter_block",
                    "Comm_split", "Comm_split_type");
}

bool call_waits_outside(const struct region *region)
{
    return IS_AMONG(region, "Comm_accept", "Comm_connect", "Comm_join", "Comm_spawn",
                    "Comm_spawn_multiple", "Abort");
}

bool call_posts_receive(const struct region *region)
{
    return IS_AMONG(region, "Irecv", "Imrecv", "Recv_init", "Isendrecv", "Isendrecv_replace");
}

bool call_moves_no_data(const struct region *region)
{
    return IS_AMONG(region, "Barrier", "Ibarrier", "Finalize", "Comm_split", "Comm_split_type",
                    "Comm_dup", "Comm_idup");
}

bool call_initialises(const struct region *region)
{
    return IS_AMONG(region, "Init", "Init_thread");
}

bool call_finalises(const struct region *region)
{
    return IS_AMONG(region, "Finalize");
}

bool call_broadcasts(const struct region *region)
{
    return IS_AMONG(region, "Bcast", "Ibcast");
}

bool calls_are_alike(const struct region *a, const struct region *b)
{
    const size_t length = stem_length(a->name);
    return length == stem_length(b->name) && memcmp(a->name, b->name, length) == 0;
}

bool call_is_mpi(const struct region *region)
{
    return region->kind == WIRE_MPI;
}

bool thread_has_called(const struct thread *thread, bool (*is_wanted)(const struct region *))
{
    for (guint i = 0; i < thread->nodes->len; i++)
        if (is_wanted(thread_node(thread, i)->path->region))
            return true;
    return false;
}

bool process_has_called(const struct process *process, bool (*is_wanted)(const struct region *))
{
    for (guint i = 0; i < process->threads->len; i++)
        if (thread_has_called(process->threads->pdata[i], is_wanted))
            return true;
    return false;
}

static const struct node *frame_at(const struct thread *thread, guint depth)
{
    return thread_node(thread, g_array_index(thread->stack, uint32_t, depth));
}

const struct node *thread_top(const struct thread *thread)
{
    return thread->stack->len ? frame_at(thread, thread->stack->len - 1) : NULL;
}

const struct node *thread_blocking_call(const struct thread *thread)
{
    for (guint depth = thread->stack->len; depth-- > 0;) {
        const struct node *node = frame_at(thread, depth);
        if (call_is_mpi(node->path->region))
            return call_polls(node->path->region) ? NULL : node;
    }
    return NULL;
}
