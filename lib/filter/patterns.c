#include "lib/filter/patterns.h"

#include <string.h>

#define PREFIX_BYTES_MAX 63
#define BUCKETS_MAX 65536
#define HASH_START 0xcbf29ce484222325u /* FNV-1a, which can go on from a shorter prefix */
#define HASH_FACTOR 0x100000001b3u

/* Keys are told apart by their hashes alone: a false candidate merely fails to fit. */
struct pattern_key {
    struct pattern_key *next;
    uint64_t hash;
    uint64_t sort;
    struct pattern *patterns;
};

static uint64_t hash_on(uint64_t hash, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * HASH_FACTOR;
    return hash;
}

static struct pattern_key key_for(enum pattern_group group, bool is_exact, size_t length,
                                  uint64_t hash)
{
    return (struct pattern_key){.hash = hash,
                                .sort = (length * 2 + is_exact) * GROUP_COUNT + group};
}

static size_t key_length(const struct literals *literals)
{
    const size_t length = literals->prefix.length;
    return literals->shape == SHAPE_EXACT || length < PREFIX_BYTES_MAX ? length : PREFIX_BYTES_MAX;
}

static struct pattern_key key_of(enum pattern_group group, const struct literals *literals)
{
    const size_t length = key_length(literals);
    return key_for(group, literals->shape == SHAPE_EXACT, length,
                   hash_on(HASH_START, literals->prefix.start, length));
}

/* Where the key is linked, or would be. */
static struct pattern_key **place_of(const struct pattern_index *index, struct pattern_key key)
{
    struct pattern_key **place =
        &index->buckets[(key.hash ^ key.hash >> 32) & (index->bucket_count - 1)];
    while (*place && ((*place)->hash != key.hash || (*place)->sort != key.sort))
        place = &(*place)->next;
    return place;
}

static struct pattern *patterns_with(const struct pattern_index *index, struct pattern_key key)
{
    const struct pattern_key *found = *place_of(index, key);
    return found ? found->patterns : NULL;
}

bool patterns_init(struct pattern_index *index, struct pool *pool, size_t expected_count)
{
    index->bucket_count = 16;
    while (index->bucket_count < expected_count && index->bucket_count < BUCKETS_MAX)
        index->bucket_count *= 2;
    index->buckets = pool_take(pool, index->bucket_count * sizeof *index->buckets);
    return index->buckets != NULL;
}

/* The start of the key's list, which is made if there is none. */
static struct pattern **list_of(struct pattern_index *index, struct pool *pool,
                                struct pattern_key key)
{
    struct pattern_key **place = place_of(index, key);
    if (!*place && (*place = pool_take(pool, sizeof key)))
        **place = key;
    return *place ? &(*place)->patterns : NULL;
}

bool patterns_add(struct pattern_index *index, struct pool *pool, enum pattern_group group,
                  struct pattern *pattern)
{
    struct pattern **list = list_of(index, pool, key_of(group, &pattern->literals));
    if (!list)
        return false;
    pattern->next = *list;
    *list = pattern;
    if (pattern->literals.shape == SHAPE_EXACT)
        index->has_exact[group] = true;
    else
        index->prefix_lengths[group] |= (uint64_t)1 << key_length(&pattern->literals);
    return true;
}

struct pattern **patterns_by_text(struct pattern_index *index, struct pool *pool, struct span text)
{
    struct pattern_key key = {.hash = hash_on(HASH_START, text.start, text.length),
                              .sort = ~text.length};
    for (;; key.hash++) {
        struct pattern **place = list_of(index, pool, key);
        if (!place || !*place || memcmp((*place)->text, text.start, text.length) == 0)
            return place;
    }
}

static void visit_all(struct pattern *pattern, struct span name, pattern_visitor visit,
                      void *context)
{
    for (; pattern; pattern = pattern->next)
        visit(pattern, name, context);
}

void patterns_visit(const struct pattern_index *index, enum pattern_group group, struct span name,
                    pattern_visitor visit, void *context)
{
    uint64_t hash = HASH_START;
    size_t hashed = 0;
    for (uint64_t lengths = index->prefix_lengths[group]; lengths; lengths &= lengths - 1) {
        const size_t length = (size_t)__builtin_ctzll(lengths);
        if (length > name.length)
            break;
        hash = hash_on(hash, name.start + hashed, length - hashed);
        hashed = length;
        visit_all(patterns_with(index, key_for(group, false, length, hash)), name, visit, context);
    }
    if (!index->has_exact[group])
        return;
    hash = hash_on(hash, name.start + hashed, name.length - hashed);
    visit_all(patterns_with(index, key_for(group, true, name.length, hash)), name, visit, context);
}
