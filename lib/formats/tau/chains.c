#include "lib/formats/tau/chains.h"

#include "lib/base/hash.h"
#include "lib/formats/tau/words.h"

#define BLOCK_CHAINS 1024

struct tau_chains {
    struct builder *builder;
    GStringChunk *text;
    GHashTable *names;
    GHashTable *chains;
    GPtrArray *blocks; /* of BLOCK_CHAINS each */
    GString *part;
    struct tau_chain *callers; /* of the timer that was looked up last, or NULL */
    GString *latest;           /* their text, with the arrow after it */
};

static guint chain_hash(const void *key)
{
    const struct tau_chain *chain = key;
    return hash_pair((uintptr_t)chain->prefix, (uintptr_t)chain->last);
}

static gboolean chain_equal(const void *left, const void *right)
{
    const struct tau_chain *a = left, *b = right;
    return a->prefix == b->prefix && a->last == b->last;
}

struct tau_chains *tau_chains_create(struct builder *builder)
{
    const struct tau_chains chains = {builder,
                                      g_string_chunk_new(4096),
                                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                                      g_hash_table_new(chain_hash, chain_equal),
                                      g_ptr_array_new_with_free_func(g_free),
                                      g_string_new(""),
                                      NULL,
                                      g_string_new("")};
    return g_memdup2(&chains, sizeof chains);
}

void tau_chains_destroy(struct tau_chains *chains)
{
    g_hash_table_unref(chains->names);
    g_hash_table_unref(chains->chains);
    g_ptr_array_unref(chains->blocks);
    g_string_chunk_free(chains->text);
    g_string_free(chains->part, TRUE);
    g_string_free(chains->latest, TRUE);
    g_free(chains);
}

static struct tau_chain *extend(struct tau_chains *chains, struct tau_chain *prefix,
                                struct tau_name *last)
{
    const struct tau_chain like = {prefix, last, .length = prefix ? prefix->length + 1 : 1};
    struct tau_chain *chain = g_hash_table_lookup(chains->chains, &like);
    if (!chain) {
        const guint count = g_hash_table_size(chains->chains);
        if (count % BLOCK_CHAINS == 0)
            g_ptr_array_add(chains->blocks, g_new(struct tau_chain, BLOCK_CHAINS));
        chain =
            (struct tau_chain *)chains->blocks->pdata[count / BLOCK_CHAINS] + count % BLOCK_CHAINS;
        *chain = like;
        g_hash_table_add(chains->chains, chain);
    }
    return chain;
}

static struct tau_name *name_of(struct tau_chains *chains, const char *text)
{
    struct tau_name *name = g_hash_table_lookup(chains->names, text);
    if (name)
        return name;
    name = g_new0(struct tau_name, 1);
    name->real_text = name->text = g_string_chunk_insert(chains->text, text);
    name->repeats = tau_is_sampled(text) ? NODE_SAMPLED : 0;
    name->kind = builder_kind(NULL, text);
    name->alone = extend(chains, NULL, name);
    g_hash_table_insert(chains->names, (void *)name->text, name);
    return name;
}

/* Timers by parameter or by call site repeat the plain one. */
static void take_groups(struct tau_name *name, const char *groups)
{
    g_auto(GStrv) words = g_strsplit(groups, "|", 16);
    name->has_groups = true;
    for (char **word = words; *word; word++) {
        const enum wire_kind kind = builder_kind(g_strstrip(*word), "");
        name->kind = kind == WIRE_REGION ? name->kind : kind;
        name->is_phase |= strcmp(*word, "TAU_PHASE") == 0;
        if (!name->repeats &&
            (strcmp(*word, TAU_PARAM_GROUP) == 0 || strcmp(*word, "TAU_CALLSITE") == 0))
            name->repeats = NODE_REPEATED;
    }
}

static const char *find_arrow(const char *text)
{
    for (const char *at = text; (at = strchr(at, '=')); at++)
        if (at > text && at[-1] == ' ' && at[1] == '>' && at[2] == ' ')
            return at - 1;
    return NULL;
}

/* Neighbouring lines mostly have the same callers, which are then not looked up again. */
static struct tau_chain *skip_callers(const struct tau_chains *chains, const char **text)
{
    if (strncmp(*text, chains->latest->str, chains->latest->len) != 0)
        return NULL;
    *text += chains->latest->len;
    return chains->callers;
}

struct tau_chain *tau_chains_find(struct tau_chains *chains, const struct tau_timer *timer)
{
    const char *text = timer->name;
    struct tau_chain *chain = skip_callers(chains, &text);
    do {
        const char *arrow = find_arrow(text);
        if (!arrow && chain != chains->callers) {
            g_string_overwrite_len(g_string_truncate(chains->latest, 0), 0, timer->name,
                                   text - timer->name);
            chains->callers = chain;
        }
        g_string_append_len(g_string_truncate(chains->part, 0), text, arrow ? arrow - text : -1);
        chain = extend(chains, chain, name_of(chains, g_strstrip(chains->part->str)));
        if (chain->length > BUILDER_DEPTH_MAX + 1 ||
            g_hash_table_size(chains->chains) > 2 * BUILDER_PATHS_MAX)
            return NULL;
        text = arrow ? arrow + strlen(TAU_ARROW) : NULL;
    } while (text);
    if (!chain->last->has_groups)
        take_groups(chain->last, timer->groups);
    return chain;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than a chain is long */
struct tau_chain *tau_chain_suffix(struct tau_chains *chains, struct tau_chain *chain)
{
    if (chain->length == 2)
        return chain->last->alone;
    if (!chain->suffix) {
        const struct tau_chain like = {.prefix = tau_chain_suffix(chains, chain->prefix),
                                       .last = chain->last};
        chain->suffix = like.prefix ? g_hash_table_lookup(chains->chains, &like) : NULL;
    }
    return chain->suffix;
}

void tau_chains_rename(struct tau_chains *chains, const char *written, const char *real)
{
    name_of(chains, written)->real_text = g_string_chunk_insert_const(chains->text, real);
}

size_t tau_split_place(const char *name, char **file, uint32_t *line)
{
    const char *start = g_strrstr(name, " [{");
    const char *end = start ? strstr(start, "} {") : NULL;
    *file = end ? g_strndup(start + 3, (gsize)(end - start - 3)) : NULL;
    const guint64 number = end && g_ascii_isdigit(end[3]) ? g_ascii_strtoull(end + 3, NULL, 10) : 0;
    *line = number <= UINT32_MAX ? (uint32_t)number : 0;
    return end ? (size_t)(start - name) : strlen(name);
}

const struct region *tau_name_region(struct tau_chains *chains, struct tau_name *name)
{
    if (name->region)
        return name->region;
    g_autofree char *file = NULL;
    uint32_t line;
    tau_split_place(name->real_text, &file, &line);
    name->region =
        builder_region(chains->builder, name->repeats ? WIRE_REGION : name->kind, name->real_text);
    builder_origin(chains->builder, name->region, file, line);
    return name->region;
}
