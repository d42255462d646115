/* Without a trace, `graph` has an entry for each MPI call path of a slice, and messages have their
 * pair's mean size. */
#include <math.h>

#include "lib/formats/stad/parts.h"

void stad_put_nodes(const struct stad_files *files, const struct stad_slice *slice,
                    const GPtrArray *backtraces)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct stad_entry));
    for (uint32_t rank = 0; rank < slice->ranks; rank++) {
        const struct graph_node *node = slice->nodes[rank];
        g_array_set_size(entries, 0);
        for (uint32_t i = 0; node && i < node->call_count; i++) {
            const struct graph_call *call = &node->calls[i];
            const struct stad_entry entry = {call->path->region->name,
                                             backtraces->pdata[call->path->id],
                                             {[STAD_TS] = slice->start_us,
                                              [STAD_DUR] = call->seconds * 1e6,
                                              [STAD_COUNT] = round(call->calls * 1e3) / 1e3,
                                              [STAD_SEND_COUNT] = roundf(call->bytes)}};
            if (entry.backtrace)
                g_array_append_val(entries, entry);
        }
        stad_put_entries(files, slice->id, rank, entries);
    }
}

void stad_put_edges(FILE *out, const struct stad_slice *slice)
{
    for (uint32_t rank = 0; rank < slice->ranks; rank++) {
        const struct graph_node *node = slice->nodes[rank];
        for (uint32_t i = 0; node && i < node->edge_count; i++) {
            const struct graph_edge *edge = &node->edges[i];
            if (edge->to >= slice->graph->node_count ||
                slice->graph->nodes[edge->to].rank == NO_RANK)
                continue;
            char line[128];
            g_snprintf(line, sizeof line, "%" G_GUINT64_FORMAT ",%u,%d,%.0f,COMM\n", slice->id,
                       rank, slice->graph->nodes[edge->to].rank, edge->bytes / edge->messages);
            for (long long left = llroundf(edge->messages); left > 0 && !ferror(out); left--)
                fputs(line, out);
        }
    }
}
