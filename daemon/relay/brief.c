#include "daemon/relay/brief.h"

#include "lib/anomaly/call_list.h"

#define KEPT_ANYWAY 6 /* their calls tell how far a rank has got */
#define KEPT_MAX 32
#define SHARE_TO_KEEP 0.1f

enum fate {
    UNSEEN,
    KEPT,
    FOLDED
};

struct path_state {
    uint32_t fate;
    uint32_t place; /* where in `calls` it was last; may be stale */
};

struct brief {
    GArray *paths; /* struct path_state by id */
    GArray *calls; /* the first `count` are in use */
    uint32_t count;
    unsigned kept_work;
};

struct brief *brief_create(void)
{
    struct brief *brief = g_new(struct brief, 1);
    *brief = (struct brief){g_array_new(FALSE, TRUE, sizeof(struct path_state)),
                            .calls = g_array_new(FALSE, FALSE, sizeof(struct graph_call))};
    return brief;
}

void brief_destroy(struct brief *brief)
{
    g_array_unref(brief->paths);
    g_array_unref(brief->calls);
    g_free(brief);
}

static inline struct path_state *state_of(struct brief *brief, const struct path *path)
{
    if (path->id >= brief->paths->len)
        g_array_set_size(brief->paths, path->id + 1);
    struct path_state *state = &g_array_index(brief->paths, struct path_state, path->id);
    if (state->fate == UNSEEN)
        state->fate = !path->parent || call_role_of(path->region) != ROLE_WORK ? KEPT : FOLDED;
    return state;
}

static bool keep_heaviest(struct brief *brief, const struct graph_node *node)
{
    const struct graph_call *heaviest = NULL;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count; call++)
        if ((!heaviest || call->seconds > heaviest->seconds) &&
            state_of(brief, call->path)->fate == FOLDED)
            heaviest = call;
    if (!heaviest ||
        (brief->kept_work >= KEPT_ANYWAY && heaviest->seconds < SHARE_TO_KEEP * node->covered_s))
        return false;
    state_of(brief, heaviest->path)->fate = KEPT;
    brief->kept_work++;
    return true;
}

static struct graph_call *call_of(struct brief *brief, const struct path *path)
{
    struct graph_call *calls = (struct graph_call *)brief->calls->data;
    uint32_t *place = &state_of(brief, path)->place;
    call_list_place(calls, &brief->count, place, path);
    return &calls[*place];
}

/* Callers come before their callees, so a kept call is in place before anything is added to it. */
void brief_shorten(struct brief *brief, struct graph_node *node)
{
    while (brief->kept_work < KEPT_MAX && keep_heaviest(brief, node))
        continue;
    g_array_set_size(brief->calls, node->call_count); /* each adds to one */
    brief->count = 0;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count;
         call++) {
        const struct path *path = call->path;
        while (state_of(brief, path)->fate == FOLDED)
            path = path->parent;
        if (path == call->path)
            *call_of(brief, path) = *call;
        else if (!call->is_aside)
            call_of(brief, path)->seconds += call->seconds;
    }
    node->calls = (const struct graph_call *)brief->calls->data;
    node->call_count = brief->count;
}
