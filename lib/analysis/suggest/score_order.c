#include "lib/analysis/suggest/score_order.h"

#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"

static double by_overhead(const struct amount *amount)
{
    return amount->overhead_s;
}

static double by_visits(const struct amount *amount)
{
    return (double)amount->visits;
}

static double by_time(const struct amount *amount)
{
    return amount->exclusive_s;
}

static double by_time_per_visit(const struct amount *amount)
{
    return amount->visits ? amount_per_visit_s(amount) : -1;
}

static double by_trace(const struct amount *amount)
{
    return (double)amount->traced;
}

static double by_max_trace(const struct amount *amount)
{
    return (double)amount->max_rank_traced;
}

/* A key also has the names that `perfctl report` and scorep-score give it. Ties go by name. */
static const struct sort_key {
    const char *names[3];
    double (*cost)(const struct amount *amount);
} sort_keys[] = {
    {{"overhead"}, by_overhead},
    {{"visits", "calls"}, by_visits},
    {{"self", "time", "totaltime"}, by_time},
    {{"per-visit", "timepervisit"}, by_time_per_visit},
    {{"trace"}, by_trace},
    {{"max-rank", "maxbuffer"}, by_max_trace},
    {{"name"}, NULL},
};

static int compare_entries(const void *a, const void *b, void *context)
{
    const struct sort_key *key = context;
    const struct entry *left = *(const struct entry *const *)a;
    const struct entry *right = *(const struct entry *const *)b;
    int order = key->cost ? COMPARE(key->cost(&right->amount), key->cost(&left->amount)) : 0;
    return order ? order : strcmp(left->region->name, right->region->name);
}

static bool is_called(const struct sort_key *key, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(key->names) && key->names[i]; i++)
        if (g_ascii_strcasecmp(key->names[i], name) == 0)
            return true;
    return false;
}

bool score_sort(struct score *score, const json_t *options, struct error *err)
{
    const char *name = sort_keys[0].names[0];
    if (!option_text(options, "sort", &name, err))
        return false;
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sort_keys); i++) {
        if (is_called(&sort_keys[i], name)) {
            g_ptr_array_sort_with_data(score->seen, compare_entries, (void *)&sort_keys[i]);
            return true;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", sort_keys[i].names[0]);
    }
    return error_set(err, ERROR_INVALID, "cannot sort by \"%.40s\"; the keys are %s", name,
                     known->str);
}
