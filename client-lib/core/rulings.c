#include "client-lib/core/rulings.h"

#include <string.h>

#include "client-lib/core/client.h"

void rulings_vote(struct votes *votes, const struct filter *filter, const struct filter_rule *rule)
{
    votes->is_excluded |= rule->action == FILTER_EXCLUDE;
    if (rule->action != FILTER_SELECT)
        return;
    votes->is_selected = true;
    votes->is_for_perfd |= rule->is_for_perfd;
    votes->tools |= rule->tools;
    votes->wants_fence |= rule->fencing == FILTER_FENCING_DEFAULT
                              ? filter->fences
                              : rule->fencing == FILTER_FENCING_ON;
}

struct perfd_verdict rulings_verdict(struct votes votes, const struct filter *filter,
                                     enum wire_kind kind)
{
    if (votes.is_excluded)
        return (struct perfd_verdict){0};
    if (!filter->has_selection || !filter_selects_kind(kind))
        return (struct perfd_verdict){true, true, filter->fences, 0};
    return (struct perfd_verdict){votes.is_for_perfd, votes.is_for_perfd, votes.wants_fence,
                                  votes.tools};
}

bool rulings_is_context(const struct ruling *ruling, uint32_t context)
{
    const uint32_t *first = ruling->match->contexts;
    for (uint32_t count = ruling->match->context_count; count;) {
        const uint32_t half = count / 2;
        if (first[half] == context)
            return true;
        const bool is_later = first[half] < context;
        first += is_later ? half + 1 : 0;
        count = is_later ? count - half - 1 : half;
    }
    return false;
}

static void settle(struct ruling *ruling, const struct filter *filter)
{
    const struct filter_match *match = ruling->match;
    const enum wire_kind kind = ruling->region->kind;
    struct votes votes = {0};
    ruling->is_watched = match->context_count || (filter->history_length && filter_is_step(kind));
    for (uint32_t i = 0; i < match->rule_count; i++) {
        const struct filter_rule *rule = &filter->rules[match->rules[i]];
        ruling->is_watched |= !filter_rule_is_plain(rule) || rule->action == FILTER_START ||
                              rule->action == FILTER_STOP;
        rulings_vote(&votes, filter, rule);
    }
    if (filter->is_scorep)
        votes = (struct votes){.is_excluded = match->verdict == FILTER_DROPPED};
    ruling->verdict = rulings_verdict(votes, filter, kind);
    ruling->drops_before = drops_in_process(ACQUIRE(ruling->key->drop));
    if (match->abandoned != FILTER_NO_RULE)
        perfd_warn("slow-pattern",
                   "a pattern on line %u of the filter took too long on \"%.100s\", and counts as "
                   "not matching such names",
                   filter->rules[match->abandoned].line, ruling->region->text);
}

static struct ruling *create(struct filter *filter, const struct perfd_name *key,
                             const struct perfd_name *region, const struct perfd_function *function)
{
    struct filter_subject subject = {
        .kind = region->kind, .name = region->text, .file = region->file};
    if (function) {
        subject.full_name = function->full_name;
        subject.mangled_name = function->mangled_name;
        subject.file = function->file;
    }
    const struct filter_match *match = filter_match(filter, &subject);
    struct ruling *ruling =
        match ? filter_take(filter, sizeof *ruling + match->rule_count * sizeof(uint64_t)) : NULL;
    if (!ruling) {
        perfd_warn("filter-memory",
                   "the filter's memory was used up, so new names such as \"%.100s\" are recorded "
                   "whatever it says",
                   region->text);
        return NULL;
    }
    ruling->key = key;
    ruling->region = region;
    ruling->match = match;
    settle(ruling, filter);
    return ruling;
}

static size_t bucket_of(const struct perfd_name *key)
{
    return (uintptr_t)key * HASH_MULTIPLIER >> (64 - POLICY_BUCKET_BITS);
}

static struct ruling *search(struct ruling *ruling, const struct perfd_name *key)
{
    while (ruling && ruling->key != key)
        ruling = ruling->chain;
    return ruling;
}

struct ruling *rulings_known(const struct policy *policy, const struct perfd_name *key)
{
    return search(ACQUIRE(policy->buckets[bucket_of(key)]), key);
}

static __attribute__((noinline)) struct ruling *add(struct policy *policy,
                                                    const struct perfd_name *key,
                                                    const struct perfd_name *region,
                                                    const struct perfd_function *function)
{
    struct ruling *_Atomic *bucket = &policy->buckets[bucket_of(key)];
    struct ruling *ruling = create(policy->filter, key, region, function);
    if (!ruling)
        return NULL;
    ruling->hits = policy->hits;
    ruling->chain = atomic_load(bucket);
    do {
        struct ruling *rival = search(ruling->chain, key);
        if (rival)
            return rival;
    } while (!atomic_compare_exchange_weak(bucket, &ruling->chain, ruling));
    ruling->older = atomic_load(&policy->newest_ruling);
    while (!atomic_compare_exchange_weak(&policy->newest_ruling, &ruling->older, ruling))
        continue;
    return ruling;
}

/* Score-P's rules can tell apart functions that share a region, by their file or their symbol. */
static __attribute__((noinline)) const struct perfd_name *
key_of(const struct perfd_name *region, const struct perfd_function *function)
{
    const char *const parts[] = {region->text, function->mangled_name, function->file};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++, hash++)
        for (const char *at = parts[i]; at && *at; at++)
            hash = ((hash ^ hash >> 32) + (unsigned char)*at) * HASH_MULTIPLIER;
    char text[17] = "";
    for (size_t i = 0; i + 1 < sizeof text; i++, hash >>= 4)
        text[i] = (char)('a' + (hash & 15));
    return names_intern((struct name_key){.text = text, .is_parameter = true}, NEED_ORDINARY);
}

struct ruling *rulings_find(struct policy *policy, const struct perfd_name *region,
                            const struct perfd_function *function)
{
    const struct perfd_name *key =
        function && policy->filter->is_scorep ? key_of(region, function) : region;
    if (!key)
        return NULL;
    struct ruling *ruling = rulings_known(policy, key);
    return ruling ? ruling : add(policy, key, region, function);
}
