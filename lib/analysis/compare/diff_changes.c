/* What two runs ran with that is not the same; facts.h has the form of their facts. */
#include "lib/analysis/compare/diff_parts.h"
#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"
#include "lib/wire/variables.h"

/* Of one fact. The rest are counted. */
#define VALUES_MAX 16

struct comparison {
    const json_t *a, *b; /* digests */
    const char *topic;
    json_t *changes;
};

static const json_t *job_of(const json_t *digest)
{
    return json_object_get(digest, "job");
}

static bool has_import(const struct comparison *comparison)
{
    return text_is(job_of(comparison->a), "state", "imported") ||
           text_is(job_of(comparison->b), "state", "imported");
}

static size_t count_values(const json_t *fact)
{
    return json_is_array(fact) ? json_array_size(fact) : 1;
}

static const char *value_at(const json_t *fact, size_t index)
{
    return json_is_array(fact) ? text_or(json_array_get(fact, index), "value", "")
                               : json_string_value(fact);
}

/* Which ranks have a value matters only between runs that have the same ranks. Other tools differ
 * in which ranks they ask. */
static bool facts_are_equal(const struct comparison *comparison, const json_t *a, const json_t *b)
{
    const bool has_same_ranks =
        integer_at(job_of(comparison->a), "ranks") == integer_at(job_of(comparison->b), "ranks");
    if (!a || !b || (has_same_ranks && !has_import(comparison)))
        return json_equal(a, b);
    bool is_equal = count_values(a) == count_values(b);
    for (size_t i = 0; is_equal && i < count_values(a); i++)
        is_equal = g_strcmp0(value_at(a, i), value_at(b, i)) == 0;
    return is_equal;
}

/* "0 (rank 0); 1 (rank 1)" */
static json_t *phrase_of(const json_t *fact)
{
    if (!json_is_array(fact))
        return json_deep_copy(fact);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(json_array_size(fact), VALUES_MAX); i++)
        g_string_append_printf(text, "%s%s (%s)", i ? "; " : "", value_at(fact, i),
                               text_or(json_array_get(fact, i), "ranks_text", ""));
    if (json_array_size(fact) > VALUES_MAX)
        g_string_append_printf(text, "; %zu more", json_array_size(fact) - VALUES_MAX);
    return json_string(text->str);
}

/* Whether the run that has these `facts` had no such thing, rather than no record of it. */
static bool is_known_absent(const struct comparison *comparison, const json_t *facts,
                            const char *name)
{
    g_autofree char *assignment = g_strconcat(name, "=", NULL);
    return !has_import(comparison) &&
           (!g_str_equal(comparison->topic, "environment") ||
            variable_is_recorded(assignment, text_at(facts, "PERFD_RECORD_ENV")));
}

static void add_change(const struct comparison *comparison, const char *name, const json_t *a,
                       const json_t *b)
{
    json_t *change = add_object(comparison->changes);
    put_text(change, "topic", comparison->topic);
    put(change, "name", json_string(name));
    put(change, "a", phrase_of(a));
    put(change, "b", phrase_of(b));
}

/* Returns whether there was anything to go by. */
static bool compare_topic(const struct comparison *comparison, json_t *a, json_t *b)
{
    if (!json_is_object(a) || !json_is_object(b))
        return false;
    json_auto_t *both = json_copy(a);
    json_object_update_missing(both, b);
    bool is_known = !has_import(comparison);
    for (void *at = json_object_iter(both); at; at = json_object_iter_next(both, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *before = json_object_get(a, name), *after = json_object_get(b, name);
        if ((!before || !after) && !is_known_absent(comparison, before ? b : a, name))
            continue;
        is_known = true;
        if (!facts_are_equal(comparison, before, after))
            add_change(comparison, name, before, after);
    }
    return is_known;
}

static void put_number(json_t *facts, const char *name, double number)
{
    if (number > 0)
        put(facts, name, json_sprintf("%.15g", number));
}

/* The facts of a digest, after those of its launch. */
static json_t *all_facts(const json_t *digest)
{
    json_t *facts = json_pack("{s{} s{}}", "command", "size");
    const char *command = text_at(job_of(digest), "command");
    if (command)
        put_text(json_object_get(facts, "command"), "line", command);
    put_number(json_object_get(facts, "size"), "ranks", number_at(job_of(digest), "ranks"));
    put_number(json_object_get(facts, "size"), "working threads", number_at(digest, "workers"));
    if (!json_object_get(digest, "facts"))
        put(facts, "size", NULL);
    json_object_update(facts, json_object_get(digest, "facts"));
    return facts;
}

void diff_put_changes(const json_t *a, const json_t *b, json_t *result)
{
    json_auto_t *before = all_facts(a), *after = all_facts(b);
    json_t *changes = put_array(result, "changes");
    json_t *same = put_array(result, "same"), *unknown = put_array(result, "unknown");
    for (void *at = json_object_iter(after); at; at = json_object_iter_next(after, at)) {
        const struct comparison comparison = {a, b, json_object_iter_key(at), changes};
        const size_t count = json_array_size(changes);
        const bool is_known = compare_topic(&comparison, json_object_get(before, comparison.topic),
                                            json_object_iter_value(at));
        if (json_array_size(changes) == count)
            json_array_append_new(is_known ? same : unknown, json_string(comparison.topic));
    }
}
