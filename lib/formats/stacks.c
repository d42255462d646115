#include "lib/formats/stacks.h"

#include <math.h>

#include "lib/analysis/core/branches.h"
#include "lib/base/compare.h"
#include "lib/formats/merge_rows.h"

struct stacks_state {
    struct layout layout; /* only what branches need: the walk's row of each path */
    struct functions functions;
    struct branches branches;
    uint32_t *frame_of;      /* by region id */
    uint32_t first_function; /* the frame of function 0 */
    GArray *trail;           /* uint32_t: frames */
};

static void list_frames(struct stacks *stacks)
{
    struct stacks_state *state = stacks->state;
    for (uint32_t i = 0; i < stacks->walk->row_count; i++) {
        const struct walk_row *row = &stacks->walk->rows[i];
        const struct stack_frame frame = {row->region->name, row->region->kind,
                                          .origin = row->origin};
        if (i && state->frame_of[row->region->id])
            continue;
        state->frame_of[row->region->id] = stacks->frames->len;
        g_array_append_val(stacks->frames, frame);
    }
    state->first_function = stacks->frames->len;
    for (guint i = 0; i < state->functions.names->len; i++) {
        const struct stack_frame frame = {state->functions.names->pdata[i], WIRE_FUNCTION,
                                          .is_sampled = true};
        g_array_append_val(stacks->frames, frame);
    }
}

bool stacks_init(struct stacks *stacks, const struct job *job, struct error *err)
{
    if (job->lacks & LACKS_TIME)
        return error_set(err, ERROR_INVALID, "the profile has no times; export it as csv or cubex");
    struct stacks_state *state = g_new0(struct stacks_state, 1);
    *stacks = (struct stacks){walk_create(job, false),
                              g_array_new(FALSE, FALSE, sizeof(struct stack_frame)), state};
    state->layout = (struct layout){.is_tree = true, .row_of = merge_path_rows(stacks->walk)};
    state->frame_of = g_new0(uint32_t, job->lists.regions->len);
    state->trail = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    functions_init(&state->functions, job, NULL);
    branches_init(&state->branches, &state->layout, &state->functions);
    list_frames(stacks);
    return true;
}

void stacks_clear(struct stacks *stacks)
{
    struct stacks_state *state = stacks->state;
    branches_clear(&state->branches);
    functions_clear(&state->functions);
    g_free(state->layout.row_of);
    g_free(state->frame_of);
    g_array_unref(state->trail);
    g_free(state);
    g_array_unref(stacks->frames);
    walk_destroy(stacks->walk);
}

static int compare_rows(const void *left, const void *right)
{
    const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;
    return COMPARE(a->row, b->row);
}

static struct stack stack_of(const GArray *trail, double seconds, double calls)
{
    return (struct stack){&g_array_index(trail, uint32_t, 0), trail->len, seconds, calls};
}

static void give_branch(struct stacks_state *state, const struct branch *branch, stack_taker *take,
                        void *context)
{
    const guint base = state->trail->len;
    for (const struct branch *up = branch; up; up = up->caller) {
        const uint32_t frame = state->first_function + up->function;
        g_array_insert_val(state->trail, base, frame);
    }
    const struct stack stack = stack_of(state->trail, branch->part.self_s, NAN);
    take(context, &stack);
    g_array_set_size(state->trail, base);
}

static bool has_samples(const struct branch *branch)
{
    return branch->function != UNSAMPLED && branch->part.self_s > 0;
}

/* `next` is the first of the sorted branches that belongs to no earlier row. */
static void give_row(struct stacks *stacks, uint32_t index, guint *next, stack_taker *take,
                     void *context)
{
    struct stacks_state *state = stacks->state;
    const struct walk_row *row = &stacks->walk->rows[index];
    struct branch **branches = (struct branch **)state->branches.in_part->pdata;
    g_array_set_size(state->trail, row->depth ? row->depth - 1 : 0);
    g_array_append_val(state->trail, state->frame_of[row->region->id]);
    double own_s = walk_amount(stacks->walk, index, WALK_TIME).exclusive;
    const guint first = *next;
    for (; *next < state->branches.in_part->len && branches[*next]->row <= index; ++*next)
        own_s -= has_samples(branches[*next]) ? branches[*next]->part.self_s : 0;
    const struct stack stack =
        stack_of(state->trail, fmax(own_s, 0), walk_calls(stacks->walk, index));
    take(context, &stack);
    for (guint i = first; i < *next; i++)
        if (has_samples(branches[i]))
            give_branch(state, branches[i], take, context);
}

void stacks_each(struct stacks *stacks, uint32_t first, uint32_t end, stack_taker *take,
                 void *context)
{
    struct walk *walk = stacks->walk;
    struct branches *branches = &stacks->state->branches;
    walk_select(walk, first, end);
    for (uint32_t i = first; i < end; i++)
        branches_add_thread(branches, walk->threads[i].process, walk->threads[i].thread);
    g_ptr_array_sort(branches->in_part, compare_rows);
    for (guint i = 0, next = 0; i < walk->selection->len; i++)
        give_row(stacks, g_array_index(walk->selection, uint32_t, i), &next, take, context);
    branches_next_part(branches);
}
