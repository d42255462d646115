#include "lib/trace/rosters.h"

static void free_roster(void *data)
{
    struct roster *roster = data;
    if (!roster)
        return;
    g_hash_table_unref(roster->members);
    g_free(roster->numbers);
    g_free(roster);
}

GPtrArray *rosters_create(void)
{
    return g_ptr_array_new_with_free_func(free_roster);
}

static void enrol(struct roster *roster, const GArray *ranks)
{
    for (guint i = 0; ranks && i < ranks->len; i++)
        g_hash_table_insert(roster->members, GINT_TO_POINTER(g_array_index(ranks, int32_t, i)),
                            GUINT_TO_POINTER(++roster->size));
}

struct roster *roster_of(GPtrArray *rosters, const struct trace *trace, uint32_t comm)
{
    if (comm >= rosters->len)
        g_ptr_array_set_size(rosters, (gint)comm + 1);
    if (rosters->pdata[comm])
        return rosters->pdata[comm];
    const struct trace_comm *defined = TRACE_COMM(trace, comm);
    struct roster *roster = g_new0(struct roster, 1);
    roster->members = g_hash_table_new(NULL, NULL);
    roster->is_window = defined->is_window;
    enrol(roster, defined->members);
    roster->first_group_size = roster->size;
    enrol(roster, defined->other_members);
    roster->numbers = g_new0(uint64_t, roster->size);
    return rosters->pdata[comm] = roster;
}

uint32_t roster_member(const struct roster *roster, int32_t rank)
{
    if (rank < 0)
        return TRACE_NONE;
    return GPOINTER_TO_UINT(g_hash_table_lookup(roster->members, GINT_TO_POINTER(rank))) - 1;
}
