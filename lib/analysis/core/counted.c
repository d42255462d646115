#include "lib/analysis/core/counted.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/analysis/core/tally.h"
#include "lib/base/text.h"
#include "lib/model/rank_set.h"

static const struct counter *counter_at(const struct process *process, guint index)
{
    return &g_array_index(process->counters, struct counter, index);
}

static const struct counter *chosen(const struct process *process, const char *name)
{
    for (guint i = 0; i < process->counters->len; i++)
        if (counter_at(process, i)->kind == WIRE_CHOSEN &&
            strcmp(counter_at(process, i)->metric->name, name) == 0)
            return counter_at(process, i);
    return NULL;
}

static bool falls_short(const struct process *process, const struct counter *counter)
{
    const double lived_s = process_life_s(process);
    const double counted_s = counter ? seconds_of((int64_t)counter->counted_ns) : 0;
    return lived_s > 0 && (counted_s == 0 || reading_falls_short(counted_s, lived_s, true));
}

struct counted counted_total(const struct scope *scope, guint first, guint end, const char *name)
{
    struct counted total = {.amount = NAN};
    bool is_missing = false;
    for (guint i = first; i < end; i++) {
        const struct process *process = scope_member(scope, i)->process;
        const struct counter *counter = chosen(process, name);
        *(counter ? &total.is_partial : &is_missing) |= falls_short(process, counter);
        if (!counter)
            continue;
        total.scope = MAX(total.scope, counter->scope);
        total.is_on |= counter->is_on;
        total.trouble = total.trouble ? total.trouble : counter->trouble;
        if (!counter->counted_ns)
            continue;
        total.amount = (isnan(total.amount) ? 0 : total.amount) + counter->value;
        total.seconds = fmax(total.seconds, seconds_of((int64_t)counter->counted_ns));
        total.is_estimated |= counter->is_estimated;
        total.is_partial |= counter->is_partial;
    }
    /* One process counts for its whole host. */
    total.is_partial |= is_missing && total.scope != WIRE_OF_HOST;
    total.is_partial &= !isnan(total.amount);
    return total;
}

GPtrArray *counted_names(const struct scope *scope)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint member = 0; member < scope->members->len; member++) {
        const struct process *process = scope_member(scope, member)->process;
        for (guint i = 0; i < process->counters->len; i++)
            if (counter_at(process, i)->kind == WIRE_CHOSEN &&
                g_hash_table_add(seen, (void *)counter_at(process, i)->metric))
                g_ptr_array_add(names, (void *)counter_at(process, i)->metric->name);
    }
    return names;
}

json_t *counted_json(const struct scope *scope, guint first, guint end, const GPtrArray *names)
{
    json_t *array = json_array();
    for (guint i = 0; i < names->len; i++) {
        const struct counted total = counted_total(scope, first, end, names->pdata[i]);
        json_t *object = add_object(array);
        put(object, "name", text_json(names->pdata[i]));
        put_amount(object, "total", total.amount);
        put_real(object, "seconds", isnan(total.amount) ? NAN : total.seconds);
        put(object, "estimated", json_boolean(total.is_estimated));
        put(object, "partial", json_boolean(total.is_partial));
        put(object, "on", json_boolean(total.is_on));
        put_text(object, "scope", isnan(total.amount) ? NULL : counter_scope_name(total.scope));
        put_text(object, "unavailable", isnan(total.amount) ? total.trouble : NULL);
    }
    return array;
}

void counted_put(json_t *result, const struct scope *scope)
{
    g_autoptr(GPtrArray) names = counted_names(scope);
    put(result, "counted", counted_json(scope, 0, scope->members->len, names));
}

bool analyse_counters(const struct scope *scope, const json_t *options G_GNUC_UNUSED,
                      json_t *result, struct error *err G_GNUC_UNUSED)
{
    counted_put(result, scope);
    return true;
}

void counted_fill(json_t *figures, const GPtrArray *names)
{
    json_t *counters = json_object_get(figures, "counters");
    for (guint i = 0; i < names->len; i++)
        if (!json_object_get(counters, names->pdata[i]))
            put(counters, names->pdata[i], json_pack("{sn sn}", "inclusive", "exclusive"));
}

struct complaint {
    const char *trouble;
    const char *state;
    GPtrArray *names;
    GArray *ranks;
};

static void complaint_clear(void *complaint)
{
    g_ptr_array_unref(((struct complaint *)complaint)->names);
    g_array_unref(((struct complaint *)complaint)->ranks);
}

static const char *state_of(const struct counter *counter)
{
    return counter->is_partial ? "incomplete" : counter->is_estimated ? "estimated" : "unavailable";
}

/* Texts are interned, so equal ones are one pointer. */
static void complain(GArray *complaints, const struct counter *counter, int32_t rank)
{
    guint at = 0;
    while (at < complaints->len &&
           g_array_index(complaints, struct complaint, at).trouble != counter->trouble)
        at++;
    if (at == complaints->len) {
        const struct complaint added = {counter->trouble, state_of(counter), g_ptr_array_new(),
                                        rank_set_create()};
        g_array_append_val(complaints, added);
    }
    const struct complaint *complaint = &g_array_index(complaints, struct complaint, at);
    if (!g_ptr_array_find(complaint->names, counter->metric->name, NULL))
        g_ptr_array_add(complaint->names, (void *)counter->metric->name);
    rank_set_add(complaint->ranks, rank);
}

static json_t *complaint_json(const struct complaint *complaint, bool has_ranks)
{
    g_autofree char *ranks = rank_set_phrase(complaint->ranks);
    g_autoptr(GString) text = g_string_new(NULL);
    const bool is_one = complaint->names->len == 1;
    if (has_ranks)
        g_string_append_printf(text, "%s: ", ranks);
    for (guint i = 0; i < complaint->names->len; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (char *)complaint->names->pdata[i]);
    g_string_append_printf(text, " %s %s: %s", is_one ? "is" : "are", complaint->state,
                           complaint->trouble);
    return text_json(text->str);
}

void counted_warn(json_t *warnings, const struct scope *whole)
{
    g_autoptr(GArray) complaints = g_array_new(FALSE, FALSE, sizeof(struct complaint));
    g_array_set_clear_func(complaints, complaint_clear);
    for (guint member = 0; member < whole->members->len; member++) {
        const struct process *process = scope_member(whole, member)->process;
        for (guint i = 0; i < process->counters->len; i++)
            if (counter_at(process, i)->trouble)
                complain(complaints, counter_at(process, i), scope_member(whole, member)->rank);
    }
    for (guint i = 0; i < complaints->len; i++)
        json_array_append_new(
            warnings,
            complaint_json(&g_array_index(complaints, struct complaint, i), whole->has_real_ranks));
}
