#include <string.h>

#include "lib/filter/compiled.h"
#include "lib/filter/effort.h"

#define WORD_BITS 64

/* Ids, added in any order and read in ascending order. */
struct id_set {
    uint64_t *words;
    uint32_t count;
};

/* What one match at a time works in. There are as many as ever ran at once. */
struct workbench {
    struct workbench *next;
    atomic_bool is_taken;
    struct recycler memory;
    struct regex_matcher *matcher;
    struct id_set rules;
    struct id_set contexts;
};

struct search {
    struct compiled_filter *compiled;
    struct workbench *bench;
    struct effort effort;
    enum wire_kind kind;
    uint32_t latest; /* of Score-P's rules that fit */
    uint32_t abandoned;
    bool lacks_memory;
};

static bool id_set_init(struct id_set *set, struct pool *pool, uint32_t id_count)
{
    set->words = pool_take(pool, (id_count / WORD_BITS + 1) * sizeof *set->words);
    return set->words != NULL;
}

static void id_set_add(struct id_set *set, uint32_t id)
{
    const uint64_t bit = (uint64_t)1 << id % WORD_BITS;
    set->count += !(set->words[id / WORD_BITS] & bit);
    set->words[id / WORD_BITS] |= bit;
}

/* `ids` may be NULL. */
static void id_set_drain(struct id_set *set, uint32_t *ids)
{
    for (uint32_t i = 0; set->count; i++) {
        for (; set->words[i]; set->words[i] &= set->words[i] - 1, set->count--)
            if (ids)
                *ids++ = i * WORD_BITS + (uint32_t)__builtin_ctzll(set->words[i]);
    }
}

static struct workbench *add_workbench(struct compiled_filter *compiled)
{
    struct pool *pool = &compiled->pool;
    struct workbench *bench = pool_take(pool, sizeof *bench);
    if (!bench || !id_set_init(&bench->rules, pool, compiled->filter.rule_count) ||
        !id_set_init(&bench->contexts, pool, compiled->filter.context_count))
        return NULL;
    bench->memory.pool = pool;
    if (compiled->has_regex && !(bench->matcher = regex_matcher_create(&bench->memory)))
        return NULL;
    atomic_init(&bench->is_taken, true);
    bench->next = atomic_load(&compiled->workbenches);
    while (!atomic_compare_exchange_weak(&compiled->workbenches, &bench->next, bench))
        continue;
    return bench;
}

static struct workbench *take_workbench(struct compiled_filter *compiled)
{
    for (struct workbench *bench = atomic_load(&compiled->workbenches); bench; bench = bench->next)
        if (!atomic_exchange(&bench->is_taken, true))
            return bench;
    return add_workbench(compiled);
}

static bool fits(struct search *search, struct pattern *pattern, struct span name)
{
    const enum outcome outcome = effort_try(&search->effort, pattern, name);
    if (outcome == OUTCOME_UNKNOWN && pattern->rule < search->abandoned)
        search->abandoned = pattern->rule;
    return outcome == OUTCOME_FIT;
}

static bool applies(const struct search *search, const struct pattern *pattern)
{
    return search->compiled->filter.rules[pattern->id].kinds >> search->kind & 1;
}

static void try_rule(struct pattern *pattern, struct span name, void *context)
{
    struct search *search = context;
    if (applies(search, pattern) && fits(search, pattern, name))
        id_set_add(&search->bench->rules, pattern->id);
}

static void try_context(struct pattern *pattern, struct span name, void *context)
{
    struct search *search = context;
    if (fits(search, pattern, name))
        id_set_add(&search->bench->contexts, pattern->id);
}

static void try_later_rule(struct pattern *pattern, struct span name, void *context)
{
    struct search *search = context;
    if ((search->latest == FILTER_NO_RULE || pattern->id > search->latest) &&
        applies(search, pattern) && fits(search, pattern, name))
        search->latest = pattern->id;
}

/* A name that is not UTF-8 has two readings, and a pattern may fit either. */
static void search_group(struct search *search, enum pattern_group group, const char *text,
                         pattern_visitor visit)
{
    const struct pattern_index *index = &search->compiled->index;
    if (!patterns_has_any(index, group))
        return;
    const struct span name = {text, strlen(text)};
    if (utf8_is_valid(name)) {
        patterns_visit(index, group, name, visit, search);
        return;
    }
    char *room = recycler_take(4 * name.length, &search->bench->memory);
    search->lacks_memory |= !room;
    if (!room)
        return;
    patterns_visit(index, group, (struct span){room, utf8_mend(name, room)}, visit, search);
    patterns_visit(index, group, (struct span){room, utf8_escape(name, room)}, visit, search);
    recycler_return(room, &search->bench->memory);
}

static void keep_latest(struct search *search)
{
    if (search->latest != FILTER_NO_RULE)
        id_set_add(&search->bench->rules, search->latest);
    search->latest = FILTER_NO_RULE;
}

static void search_scorep(struct search *search, const struct filter_subject *subject)
{
    const char *name = subject->full_name ? subject->full_name : subject->name;
    search_group(search, GROUP_NAMES, name, try_later_rule);
    if (subject->full_name && subject->mangled_name)
        search_group(search, GROUP_SIGNATURES, name, try_later_rule);
    search_group(search, GROUP_MANGLED_NAMES, subject->mangled_name ? subject->mangled_name : name,
                 try_later_rule);
    keep_latest(search);
    if (subject->file && *subject->file)
        search_group(search, GROUP_FILES, subject->file, try_later_rule);
    keep_latest(search);
}

/* How much a rule that fits has to say about a name. The first of the weightiest decides. */
enum weight {
    WEIGHT_NONE,
    WEIGHT_INCLUDES_FILE,
    WEIGHT_SELECTS_FOR_OTHERS,
    WEIGHT_MAY_SELECT,
    WEIGHT_SELECTS,
    WEIGHT_MAY_EXCLUDE,
    WEIGHT_EXCLUDES,
    WEIGHT_COUNT,
};

static enum weight weight_of(const struct filter_rule *rule)
{
    if (rule->action == FILTER_EXCLUDE)
        return filter_rule_is_plain(rule) ? WEIGHT_EXCLUDES : WEIGHT_MAY_EXCLUDE;
    if (rule->action == FILTER_INCLUDE)
        return rule->field == FILTER_FILE ? WEIGHT_INCLUDES_FILE : WEIGHT_SELECTS;
    if (rule->action != FILTER_SELECT)
        return WEIGHT_NONE;
    if (!rule->is_for_perfd)
        return WEIGHT_SELECTS_FOR_OTHERS;
    return filter_rule_is_plain(rule) ? WEIGHT_SELECTS : WEIGHT_MAY_SELECT;
}

static void judge(struct filter_match *match, const struct filter *filter, enum wire_kind kind)
{
    static const enum filter_verdict verdicts[WEIGHT_COUNT] = {
        [WEIGHT_SELECTS_FOR_OTHERS] = FILTER_DROPPED,
        [WEIGHT_MAY_SELECT] = FILTER_DEPENDS,
        [WEIGHT_MAY_EXCLUDE] = FILTER_DEPENDS,
        [WEIGHT_EXCLUDES] = FILTER_DROPPED,
    };
    bool is_wanted = !filter->has_selection || !filter_selects_kind(kind);
    enum weight heaviest = WEIGHT_NONE;
    match->decider = FILTER_NO_RULE;
    for (uint32_t i = 0; i < match->rule_count; i++) {
        const enum weight weight = weight_of(&filter->rules[match->rules[i]]);
        is_wanted |= weight == WEIGHT_SELECTS || weight == WEIGHT_MAY_SELECT;
        if (weight > heaviest) {
            heaviest = weight;
            match->decider = match->rules[i];
        }
    }
    match->verdict = is_wanted ? verdicts[heaviest] : FILTER_DROPPED;
    if (!is_wanted && heaviest == WEIGHT_MAY_EXCLUDE)
        match->decider = FILTER_NO_RULE;
}

/* Empties the workbench in any case. */
static struct filter_match *conclude(struct search *search)
{
    struct id_set *rules = &search->bench->rules, *contexts = &search->bench->contexts;
    const size_t size =
        sizeof(struct filter_match) + (rules->count + contexts->count) * sizeof(uint32_t);
    struct filter_match *match =
        search->lacks_memory ? NULL : pool_take(&search->compiled->pool, size);
    uint32_t *ids = match ? (uint32_t *)(match + 1) : NULL;
    uint32_t *context_ids = match ? ids + rules->count : NULL;
    if (match)
        *match = (struct filter_match){.rules = ids,
                                       .rule_count = rules->count,
                                       .contexts = context_ids,
                                       .context_count = contexts->count,
                                       .abandoned = search->abandoned};
    id_set_drain(rules, ids);
    id_set_drain(contexts, context_ids);
    return match;
}

const struct filter_match *filter_match(struct filter *filter, const struct filter_subject *subject)
{
    struct compiled_filter *compiled = compiled_of(filter);
    struct workbench *bench = take_workbench(compiled);
    if (!bench)
        return NULL;
    struct search search = {
        .compiled = compiled,
        .bench = bench,
        .effort = effort_begin(&compiled->reserve_steps, bench->matcher, strlen(subject->name)),
        .kind = subject->kind,
        .latest = FILTER_NO_RULE,
        .abandoned = FILTER_NO_RULE};
    if (filter->is_scorep) {
        search_scorep(&search, subject);
    } else {
        search_group(&search, GROUP_NAMES, subject->name, try_rule);
        search_group(&search, GROUP_CONTEXTS, subject->name, try_context);
    }
    struct filter_match *match = conclude(&search);
    atomic_store(&bench->is_taken, false);
    if (match)
        judge(match, filter, subject->kind);
    return match;
}
