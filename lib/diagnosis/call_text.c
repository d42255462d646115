#include "lib/diagnosis/call_text.h"

#define WAITS_SHOWN 3
#define MEMBERS_SHOWN 24

static const char *const peer_names[WIRE_OPERATION_COUNT] = {
    [WIRE_SEND] = "dest",        [WIRE_RECEIVE] = "source", [WIRE_COLLECTIVE] = "root",
    [WIRE_ONE_SIDED] = "target", [WIRE_FILE] = "rank",
};

char *comm_text(const struct wait *wait)
{
    const char *members = wait->comm_members;
    if (wait->comm_name || !members)
        return g_strdup(wait->comm_name ? wait->comm_name : "an unknown communicator");
    return g_strdup_printf("comm{%.*s%s}", MEMBERS_SHOWN, members,
                           strlen(members) > MEMBERS_SHOWN ? "..." : "");
}

/* The shorter way round a ring of all ranks. */
static int64_t offset_of(const struct process *process, int32_t peer)
{
    const int64_t size = MAX(process->size, 1);
    const int64_t ahead = (((int64_t)peer - process->rank) % size + size) % size;
    return ahead > size / 2 ? ahead - size : ahead;
}

static void append_peer(GString *text, const struct process *process, const struct wait *wait,
                        enum detail detail)
{
    const char *name = peer_names[wait->operation];
    if (wait->peer == WIRE_ANY)
        g_string_append_printf(text, "%s=ANY, ", name);
    else if (wait->peer >= 0 && (detail == DETAIL_ALL || wait->operation == WIRE_COLLECTIVE))
        g_string_append_printf(text, "%s=%d, ", name, wait->peer);
    else if (wait->peer >= 0)
        g_string_append_printf(text, "%s=rank%+" G_GINT64_FORMAT ", ", name,
                               offset_of(process, wait->peer));
}

static void append_wait(GString *text, const struct sighted_call *call, const struct wait *wait,
                        enum detail detail)
{
    g_autofree char *comm = comm_text(wait);
    if (wait->posted_by)
        g_string_append_printf(text, "%s, ", wait->posted_by);
    if (call->shows_count && wait->count)
        g_string_append_printf(text, "count=%u, ", wait->count);
    append_peer(text, call->process, wait, detail);
    if (wait->tag == WIRE_ANY)
        g_string_append(text, "tag=ANY, ");
    else if (wait->tag >= 0)
        g_string_append_printf(text, "tag=%d, ", wait->tag);
    g_string_append(text, comm);
    if (call->total == 1)
        g_string_append_c(text, ')');
    if (wait->collective)
        g_string_append_printf(text, " #%" G_GUINT64_FORMAT, wait->collective);
}

char *call_text(const struct sighted_call *call, enum detail detail)
{
    GString *text = g_string_new(call->node->path->region->name);
    const uint32_t shown = detail == DETAIL_NONE ? 0 : MIN(call->count, WAITS_SHOWN);
    for (uint32_t i = 0; i < shown; i++) {
        g_string_append(text, i ? "; " : "(");
        append_wait(text, call, &call->waits[i], detail);
    }
    if (shown && call->total > shown)
        g_string_append_printf(text, "; %u more", call->total - shown);
    if (shown && call->total != 1)
        g_string_append_c(text, ')');
    return g_string_free(text, FALSE);
}
