#include "cli/compilers/verdicts.h"

#include "client-lib/common/spelling.h"

enum use {
    USE_NONE, /* no rule selects it */
    USE_EXCLUDED,
    USE_SOME,
};

static const struct filter_match *match_of(struct filter *filter,
                                           const struct filter_subject *subject)
{
    const struct filter_match *match = filter_match(filter, subject);
    if (!match)
        g_error("there is no memory left to apply the filter");
    return match;
}

static enum use use_of(struct filter *filter, struct filter_subject subject, const char *name)
{
    subject.name = name;
    const struct filter_match *match = match_of(filter, &subject);
    if (match->verdict != FILTER_DROPPED || match->context_count || filter->history_length)
        return USE_SOME;
    enum use use = USE_NONE;
    for (uint32_t i = 0; i < match->rule_count; i++) {
        const struct filter_rule *rule = &filter->rules[match->rules[i]];
        if (rule->action == FILTER_START || rule->action == FILTER_STOP)
            return USE_SOME;
        if (rule->action == FILTER_EXCLUDE && filter_rule_is_plain(rule))
            use = USE_EXCLUDED;
    }
    return use;
}

static bool is_wanted_as(struct filter *filter, struct filter_subject subject, const char *name,
                         const char *unit)
{
    g_autofree char *qualified = unit ? g_strdup_printf("%s [%s]", name, unit) : NULL;
    return use_of(filter, subject, name) == USE_SOME ||
           (qualified && use_of(filter, subject, qualified) == USE_SOME);
}

/* Other files may give a function a rival, and so a longer name, by which a rule may select it. */
static bool is_dropped(struct filter *filter, const struct candidate *candidate,
                       GHashTable *overloaded)
{
    struct spelling brief, parameters, full;
    const struct filter_subject subject = {
        .kind = WIRE_FUNCTION,
        .full_name = spell(candidate->mangled, SPELLING_FULL, &full),
        .mangled_name = candidate->mangled,
        .file = candidate->file,
    };
    spell(candidate->mangled, SPELLING_SHORT, &brief);
    spell(candidate->mangled, SPELLING_PARAMETERS, &parameters);
    const char *shown =
        g_hash_table_contains(overloaded, brief.text) ? parameters.text : brief.text;
    const enum use use = use_of(filter, subject, shown);
    if (use != USE_NONE)
        return use == USE_EXCLUDED;
    return !is_wanted_as(filter, subject, shown, candidate->unit) &&
           !is_wanted_as(filter, subject, parameters.text, candidate->unit);
}

static GHashTable *overloaded_names(const GPtrArray *candidates)
{
    GHashTable *overloaded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *candidate = candidates->pdata[i];
        struct spelling brief, parameters;
        spell(candidate->mangled, SPELLING_SHORT, &brief);
        spell(candidate->mangled, SPELLING_PARAMETERS, &parameters);
        const char *rival = g_hash_table_lookup(first, brief.text);
        if (!rival)
            g_hash_table_insert(first, g_strdup(brief.text), g_strdup(parameters.text));
        else if (strcmp(rival, parameters.text) != 0)
            g_hash_table_add(overloaded, g_strdup(brief.text));
    }
    return overloaded;
}

void verdicts_give(struct filter *filter, const GPtrArray *candidates)
{
    g_autoptr(GHashTable) overloaded = overloaded_names(candidates);
    for (guint i = 0; i < candidates->len; i++) {
        struct candidate *candidate = candidates->pdata[i];
        candidate->is_dropped = is_dropped(filter, candidate, overloaded);
    }
}

bool verdicts_drop_file(struct filter *filter, const char *path)
{
    const struct filter_match *match =
        match_of(filter, &(struct filter_subject){.kind = WIRE_FUNCTION, .name = "", .file = path});
    for (uint32_t i = 0; i < match->rule_count; i++) {
        const struct filter_rule *rule = &filter->rules[match->rules[i]];
        if (rule->field == FILTER_FILE && rule->action == FILTER_EXCLUDE)
            return true;
    }
    return false;
}
