#include "lib/analysis/suggest/score_choice.h"

#include "lib/analysis/core/options.h"
#include "lib/analysis/suggest/score_rules.h"

static bool read_number(const json_t *options, const char *key, double *number, struct error *err)
{
    const json_t *value = json_object_get(options, key);
    if (!value || json_is_null(value))
        return true;
    if (!json_is_number(value) || json_number_value(value) < 0)
        return error_set(err, ERROR_INVALID, "\"%s\" must be a number, 0 or more", key);
    *number = json_number_value(value);
    return true;
}

static bool read_groups(const char *list, bool *groups, struct error *err)
{
    g_auto(GStrv) names = g_strsplit(*list ? list : " ", ",", -1);
    for (char **name = names; *name; name++) {
        enum score_group group = score_group_named(g_strstrip(*name));
        if (group >= GROUP_OTHER)
            return error_set(err, ERROR_INVALID,
                             "cannot filter the group \"%.40s\"; the groups are usr, python, lib, "
                             "com, mpi, omp and kokkos",
                             *name);
        groups[group] = true;
    }
    return true;
}

static bool read_thresholds(struct thresholds *limits, const json_t *options, struct error *err)
{
    const char *groups = "usr,python";
    *limits = (struct thresholds){.max_per_visit_s = 1e-6, .min_percent = 1, .min_visits = 10000};
    return read_number(options, "max_per_visit_s", &limits->max_per_visit_s, err) &&
           read_number(options, "min_percent", &limits->min_percent, err) &&
           read_number(options, "min_visits", &limits->min_visits, err) &&
           option_text(options, "groups", &groups, err) && read_groups(groups, limits->groups, err);
}

static bool read_format(struct choice *choice, const struct preview *preview, const json_t *options,
                        struct error *err)
{
    static const char *const languages[] = {"perfd's", "Score-P's"};
    const char *format = NULL;
    if (!option_text(options, "format", &format, err))
        return false;
    choice->is_scorep = format ? g_ascii_strcasecmp(format, "scorep") == 0 : preview->is_scorep;
    if (format && !choice->is_scorep && g_ascii_strcasecmp(format, "perfd") != 0)
        return error_set(err, ERROR_INVALID, "the format is perfd or scorep, not \"%.40s\"",
                         format);
    if (!preview->has_statements || choice->is_scorep == preview->is_scorep)
        return true;
    return error_set(err, ERROR_INVALID,
                     "the filter to build on is in %s language, which a file in %s cannot hold; "
                     "leave out --format, or start afresh with --filter /dev/null",
                     languages[preview->is_scorep], languages[choice->is_scorep]);
}

static bool is_short_and_hot(const struct amount *amount, const struct amount *all,
                             const struct thresholds *limits)
{
    return (double)amount->visits >= limits->min_visits &&
           amount_per_visit_s(amount) <= limits->max_per_visit_s &&
           100 * (double)amount->max_rank_traced >=
               limits->min_percent * (double)all->max_rank_traced;
}

/* The names that regions of several kinds have. */
static GHashTable *shared_names(const struct score *score, guint count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < count; id++) {
        const char *name = score->entries[id].region->name;
        if (!g_hash_table_add(seen, (void *)name))
            g_hash_table_add(shared, (void *)name);
    }
    return shared;
}

static void consider(struct choice *choice, const struct job *job, const struct entry *entry,
                     bool is_shared)
{
    if (!choice->thresholds.groups[entry->group]) {
        choice->groups_passed_over[entry->group] = true;
        return;
    }
    char *rule = choice->is_scorep ? rule_for_scorep(entry->region, is_shared, job->lists.regions)
                                   : rule_for_perfd(entry->region, is_shared);
    choice->rules[entry->region->id] = rule;
    choice->unwritable += !rule;
}

static void choose(struct choice *choice, const struct score *score, const struct preview *preview)
{
    g_autoptr(GHashTable) shared = shared_names(score, choice->rule_slots);
    g_autofree struct amount **sums = g_new0(struct amount *, choice->rule_slots);
    for (guint i = 0; i < score->seen->len; i++) {
        const struct entry *entry = score->seen->pdata[i];
        const struct region *region = entry->region;
        if (entry->group == GROUP_OTHER || preview_verdict(preview, region) == FILTER_DROPPED ||
            !is_short_and_hot(&entry->amount, &score->all, &choice->thresholds))
            continue;
        consider(choice, score->scope->job, entry, g_hash_table_contains(shared, region->name));
        sums[region->id] = choice->rules[region->id] ? &choice->sum : NULL;
    }
    score_add_up(score, sums);
}

bool choice_init(struct choice *choice, const struct score *score, const struct preview *preview,
                 const json_t *options, struct error *err)
{
    *choice = (struct choice){.rule_slots = score->scope->job->lists.regions->len};
    if (!read_thresholds(&choice->thresholds, options, err) ||
        !read_format(choice, preview, options, err))
        return false;
    choice->rules = g_new0(char *, choice->rule_slots);
    choose(choice, score, preview);
    return true;
}

void choice_clear(struct choice *choice)
{
    for (guint id = 0; id < choice->rule_slots; id++)
        g_free(choice->rules[id]);
    g_free(choice->rules);
}
