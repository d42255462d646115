#include "lib/formats/tau/tree.h"

#include "lib/formats/tau/words.h"

/* TAU prints 16 digits, and older versions round each line to a whole microsecond. */
#define ROUNDING 1e-9

/* What one file says of a chain. */
struct entry {
    struct tau_chain *chain;
    uint32_t line; /* 0 if it has none of its own */
    struct tau_amounts amounts;
    uint32_t longer;      /* how many paths of the longest length end in this chain */
    uint32_t longer_slot; /* one of them */
    bool is_visited;
    const struct path *path; /* once it is placed */
    /* Of a single name: */
    bool begins_paths;
    uint32_t paths, placed_paths; /* that end in it */
    struct tau_amounts of_paths, of_placed;
};

struct tree {
    const struct tau_tree_order *order;
    GArray *entries;  /* by the chains' slots; the first is unused */
    uint32_t longest; /* of the paths of measured timers */
    bool has_nesting; /* some timer calls another */
    bool has_phases;
};

static struct entry *entry_at(const struct tree *tree, uint32_t slot)
{
    return &g_array_index(tree->entries, struct entry, slot);
}

/* The pointer holds until another chain is given an entry. */
static struct entry *entry_of(struct tree *tree, struct tau_chain *chain)
{
    if (chain->slot >= tree->entries->len || entry_at(tree, chain->slot)->chain != chain) {
        const struct entry entry = {.chain = chain};
        chain->slot = tree->entries->len;
        g_array_append_val(tree->entries, entry);
    }
    return entry_at(tree, chain->slot);
}

static void add_amounts(struct tau_amounts *sum, struct tau_amounts part)
{
    sum->calls += part.calls;
    sum->exclusive += part.exclusive;
    sum->inclusive += part.inclusive;
}

/* The time of a measured timer below a repeating one is in another line too. */
static bool is_redundant(const struct tau_chain *chain)
{
    return chain->prefix && chain->prefix->last->repeats && !chain->last->repeats;
}

static void take_timer(struct tree *tree, guint index)
{
    const struct tau_timer *timer =
        &g_array_index(tree->order->file->timers, struct tau_timer, index);
    struct tau_chain *chain = tree->order->timers[index];
    if (is_redundant(chain) || g_str_has_suffix(timer->groups, TAU_PADDING_GROUP))
        return;
    struct entry *entry = entry_of(tree, chain);
    entry->line = TAU_FIRST_TIMER_LINE + index;
    add_amounts(&entry->amounts, timer->amounts);
    tree->has_nesting |=
        !chain->last->repeats && (timer->child_calls != 0 || timer->amounts.calls == 0);
    tree->has_phases |= chain->last->is_phase;
    if (!chain->prefix)
        return;
    entry_of(tree, chain->prefix)->begins_paths |= !chain->last->repeats;
    entry = entry_of(tree, chain->last->alone);
    entry->paths++;
    add_amounts(&entry->of_paths, timer->amounts);
    if (!chain->last->repeats)
        tree->longest = MAX(tree->longest, chain->length);
}

static bool may_be_cut(const struct tree *tree, const struct tau_chain *chain)
{
    return chain->length == tree->longest && !tau_is_sampled(chain->last->text) &&
           tree->order->cut_length <= tree->longest;
}

static void index_suffixes(struct tree *tree)
{
    for (uint32_t slot = 1, count = tree->entries->len; slot < count; slot++) {
        struct tau_chain *chain = entry_at(tree, slot)->chain;
        if (!entry_at(tree, slot)->line || !may_be_cut(tree, chain) || chain->last->repeats)
            continue;
        if (!(chain = tau_chain_suffix(tree->order->chains, chain)))
            continue;
        struct entry *suffix = entry_of(tree, chain);
        suffix->longer++;
        suffix->longer_slot = slot;
    }
}

/* Whether some calls of a single name are in none of its paths. */
static bool has_outer_calls(const struct entry *name)
{
    return name->line && (!name->paths || name->amounts.calls > name->of_paths.calls);
}

/* The line of a path's caller; NULL if there is none, or more than one. */
static struct entry *caller_of(struct tree *tree, const struct entry *entry)
{
    struct entry *prefix = entry_at(tree, entry->chain->prefix->slot);
    const bool is_whole = prefix->chain->prefix ? prefix->line : has_outer_calls(prefix);
    if (tree->has_phases && !entry->chain->last->repeats)
        return NULL; /* "phase => timer" is no call path: it leaves out the timers between */
    if (!may_be_cut(tree, entry->chain) || prefix->longer == 0)
        return is_whole ? prefix : NULL;
    return prefix->longer == 1 && !is_whole ? entry_at(tree, prefix->longer_slot) : NULL;
}

static const struct path *path_below(const struct tree *tree, const struct path *parent,
                                     const struct entry *entry)
{
    return builder_path(tree->order->builder, parent,
                        tau_name_region(tree->order->chains, entry->chain->last));
}

static void place(struct tree *tree, struct entry *entry, GPtrArray *stack)
{
    for (; entry && !entry->is_visited;
         entry = entry->chain->prefix ? caller_of(tree, entry) : NULL) {
        entry->is_visited = true;
        if (entry->chain->prefix)
            g_ptr_array_add(stack, entry);
        else
            entry->path = path_below(tree, NULL, entry);
        if (entry->path)
            break;
    }
    const struct path *path = entry ? entry->path : NULL;
    for (guint i = stack->len; path && i-- > 0;)
        path = ((struct entry *)stack->pdata[i])->path = path_below(tree, path, stack->pdata[i]);
    g_ptr_array_set_size(stack, 0);
}

static void add_node(const struct tree *tree, const struct path *path, const struct tau_name *name,
                     struct tau_amounts amounts)
{
    const struct tau_tree_order *order = tree->order;
    if (order->root_is_unknown && !path->parent)
        amounts.inclusive = NAN;
    if (isnan(amounts.inclusive) || isnan(amounts.exclusive))
        builder_withhold(order->thread, path, order->metric, amounts.inclusive);
    else
        builder_add(order->thread, path, order->metric, amounts.inclusive, amounts.exclusive);
    if (amounts.calls > 0 || !order->zero_is_uncounted)
        builder_add_calls(order->thread, path, order->takes_calls ? amounts.calls : 0);
    if (name->repeats)
        builder_mark(order->thread, path, name->repeats);
}

static bool is_recursive(const struct path *path)
{
    for (const struct path *up = path->parent; up; up = up->parent)
        if (up->region == path->region)
            return true;
    return false;
}

static void add_path(struct tree *tree, const struct entry *entry)
{
    struct entry *name = entry_at(tree, entry->chain->last->alone->slot);
    struct tau_amounts amounts = entry->amounts;
    add_node(tree, entry->path, entry->chain->last, amounts);
    amounts.inclusive = is_recursive(entry->path) ? 0 : amounts.inclusive;
    add_amounts(&name->of_placed, amounts);
    name->placed_paths++;
}

static void add_rest(struct tree *tree, const struct entry *name)
{
    const struct tau_amounts all = name->line ? name->amounts : name->of_paths;
    struct tau_amounts rest = {all.calls - name->of_placed.calls,
                               all.exclusive - name->of_placed.exclusive,
                               all.inclusive - name->of_placed.inclusive};
    const double slack = name->placed_paths + ROUNDING * fabs(all.exclusive);
    if (name->placed_paths && (rest.calls < 0 || rest.exclusive < -slack))
        builder_warn(tree->order->builder,
                     "the call paths of %.200s have more than its flat line; "
                     "the figures are theirs",
                     name->chain->last->real_text);
    if (name->placed_paths && rest.calls <= 0 && !(rest.exclusive > slack))
        return;
    if (name->placed_paths && !isnan(rest.exclusive + rest.inclusive))
        rest = (struct tau_amounts){fmax(rest.calls, 0), fmax(rest.exclusive, 0),
                                    fmax(rest.inclusive, 0)};
    const struct path *path = path_below(tree, NULL, name);
    add_node(tree, path, name->chain->last, rest);
    if (name->placed_paths < name->paths || tree->has_phases ||
        (tree->has_nesting && !name->begins_paths))
        builder_mark(tree->order->thread, path, NODE_UNPLACED);
}

/* They belong to the innermost measured timer or, if its place is unknown, to the root. */
static void add_samples(const struct tree *tree, const struct entry *entry)
{
    const struct tau_chain *timer = entry->chain;
    while (timer && timer->last->repeats)
        timer = timer->prefix;
    const struct entry *open =
        timer && timer->slot < tree->entries->len ? entry_at(tree, timer->slot) : NULL;
    const char *text = entry->chain->last->real_text;
    text += g_str_has_prefix(text, TAU_SAMPLE) ? strlen(TAU_SAMPLE) : 0;
    g_autofree char *file = NULL;
    uint32_t line;
    g_autofree char *function = g_strndup(text, tau_split_place(text, &file, &line));
    builder_add_samples(tree->order->thread, open && open->chain == timer ? open->path : NULL,
                        g_strstrip(function), file && *file ? file : NULL, line,
                        entry->amounts.calls, entry->amounts.exclusive);
}

static void add_entry(struct tree *tree, const struct entry *entry, bool is_path)
{
    if (is_path != (entry->chain->prefix != NULL) || !(entry->line || entry->paths))
        return;
    if (!is_path)
        add_rest(tree, entry);
    else if (entry->path)
        add_path(tree, entry);
    if (tree->order->metric == BUILDER_TIME && !entry->paths &&
        g_str_has_prefix(entry->chain->last->text, TAU_SAMPLE))
        add_samples(tree, entry);
}

static bool has_no_fault(const struct tree *tree, const struct entry *entry, struct error *err)
{
    const char *fault = builder_fault(tree->order->builder);
    return !fault || tau_file_fail(tree->order->file, MAX(entry->line, 1), fault, err);
}

static bool add_entries(struct tree *tree, struct error *err)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    for (int is_path = 1; is_path >= 0; is_path--) {
        for (uint32_t slot = 1; slot < tree->entries->len; slot++) {
            struct entry *entry = entry_at(tree, slot);
            if (is_path && entry->line && entry->chain->prefix)
                place(tree, entry, stack);
            add_entry(tree, entry, is_path);
            if (!has_no_fault(tree, entry, err))
                return false;
        }
    }
    return true;
}

bool tau_tree_add(const struct tau_tree_order *order, struct error *err)
{
    const guint count = order->file->timers->len;
    g_autoptr(GArray) entries = g_array_sized_new(FALSE, TRUE, sizeof(struct entry), count + 1);
    struct tree tree = {.order = order, .entries = g_array_set_size(entries, 1)};
    for (guint i = 0; i < count; i++)
        take_timer(&tree, i);
    index_suffixes(&tree);
    return add_entries(&tree, err);
}
