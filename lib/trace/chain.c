#include "lib/trace/chain.h"

#define NEVER_NS (INT64_MIN / 2)

/* The latest so far, and the latest of any other host: no shift parts two marks of one host. */
struct latest {
    int64_t time_ns, other_ns;
    uint32_t host;
};

void chain_append(GArray *chain, struct chain_mark mark)
{
    struct chain_mark *last =
        chain->len ? &g_array_index(chain, struct chain_mark, chain->len - 1) : NULL;
    if (!last || last->host != mark.host || last->is_end != mark.is_end)
        g_array_append_val(chain, mark);
    else if (mark.is_end == (mark.time_ns < last->time_ns))
        *last = mark;
}

static void note(struct latest *latest, uint32_t host, int64_t time_ns)
{
    if (host == latest->host)
        latest->time_ns = MAX(latest->time_ns, time_ns);
    else if (time_ns > latest->time_ns)
        *latest = (struct latest){time_ns, latest->time_ns, host};
    else
        latest->other_ns = MAX(latest->other_ns, time_ns);
}

/* Returns the greatest lack. Hastening is delaying with the list and the time reversed. */
static int64_t sweep(const GArray *chain, int64_t *shift_ns, int64_t margin_ns, bool delays,
                     bool moves)
{
    const int64_t sign = delays ? 1 : -1;
    struct latest latest = {NEVER_NS, NEVER_NS, 0};
    int64_t worst_ns = 0;
    for (guint i = 0; i < chain->len; i++) {
        const struct chain_mark *mark =
            &g_array_index(chain, struct chain_mark, delays ? i : chain->len - 1 - i);
        const int64_t time_ns = sign * (mark->time_ns + shift_ns[mark->host]);
        if (mark->is_end != delays) {
            note(&latest, mark->host, time_ns);
            continue;
        }
        const int64_t due_ns = mark->host == latest.host ? latest.other_ns : latest.time_ns;
        const int64_t lack_ns = MAX(due_ns + margin_ns, time_ns) - time_ns;
        shift_ns[mark->host] += moves ? sign * lack_ns : 0;
        worst_ns = MAX(worst_ns, lack_ns);
    }
    return worst_ns;
}

int64_t chain_lack_ns(const GArray *chain, int64_t *shift_ns)
{
    return sweep(chain, shift_ns, 0, true, false);
}

bool chain_relax(const GArray *chain, int64_t *shift_ns, int64_t margin_ns, bool delays)
{
    return sweep(chain, shift_ns, margin_ns, delays, true) > 0;
}
