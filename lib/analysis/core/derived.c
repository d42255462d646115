#include "lib/analysis/core/derived.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/totals.h"
#include "lib/base/fields.h"

struct metrics *derived_create(const struct scope *scope, const json_t *options, struct error *err)
{
    return metrics_create(scope->job, json_object_get(options, "metrics"), err);
}

/* These are recorded for all calls, and left out where they are 0. */
static bool is_traffic(const char *name)
{
    static const char *const traffic[] = {WIRE_BYTES_SENT,
                                          WIRE_BYTES_RECEIVED,
                                          WIRE_COLLECTIVE_BYTES,
                                          WIRE_ONE_SIDED_BYTES,
                                          WIRE_BYTES_READ,
                                          WIRE_BYTES_WRITTEN,
                                          NULL};
    return g_strv_contains(traffic, name);
}

static struct operand counter_of(const json_t *figures, const char *name, bool is_inclusive)
{
    const char *time_key = is_inclusive ? "inclusive_s" : "exclusive_s";
    const json_t *counter = json_object_get(json_object_get(figures, "counters"), name);
    struct operand operand = {
        .amount = number_at(counter, is_inclusive ? "inclusive" : "exclusive"),
        .seconds = number_at(json_object_get(counter, time_key) ? counter : figures, time_key),
        .source = name,
        .is_estimated = flag_at(counter, "estimated"),
        .is_partial = flag_at(counter, "partial"),
    };
    /* What a region declares is the work of its callees too, unless they declare their own. */
    if (is_declared_work(name) && operand.amount == number_at(counter, "inclusive"))
        operand.seconds = number_at(figures, "inclusive_s");
    if (is_declared_work(name) && operand.amount == 0) /* it may have worked and not said so */
        operand.seconds = NAN;
    if (!counter && is_traffic(name))
        operand.amount = 0;
    return operand;
}

struct operand *derived_evaluate(const struct metrics *metrics, const json_t *figures,
                                 bool is_inclusive)
{
    struct operand *slots = g_new(struct operand, metrics->symbols->len);
    for (guint slot = 0; slot < metrics->symbols->len; slot++) {
        const char *counter = metrics_symbol(metrics, (int)slot)->counter;
        slots[slot] = counter ? counter_of(figures, counter, is_inclusive)
                              : (struct operand){.amount = NAN, .seconds = NAN};
    }
    const double seconds = number_at(figures, is_inclusive ? "inclusive_s" : "exclusive_s");
    const bool is_estimated = flag_at(figures, is_inclusive ? "estimated" : "exclusive_estimated");
    slots[SLOT_TIME] = (struct operand){seconds, seconds, .is_estimated = is_estimated};
    slots[SLOT_CALLS] = (struct operand){number_at(figures, "calls"), .seconds = seconds};
    metrics_evaluate(metrics, slots);
    return slots;
}

bool derived_has_shown(const struct metrics *metrics)
{
    for (guint i = 0; i < metrics->order->len; i++)
        if (metrics_symbol(metrics, g_array_index(metrics->order, int, i))->is_shown)
            return true;
    return false;
}

static bool is_marked(struct operand operand)
{
    return !isnan(operand.amount) && (operand.is_estimated || operand.is_partial);
}

/* With no `exclusive`, the other is the "total". */
static void put_values(const struct metrics *metrics, const struct operand *inclusive,
                       const struct operand *exclusive, json_t *object)
{
    json_t *values = json_object();
    for (guint slot = 0; slot < metrics->symbols->len; slot++) {
        const struct symbol *symbol = metrics_symbol(metrics, (int)slot);
        if (!symbol->is_shown)
            continue;
        json_t *value = json_object();
        put_real(value, exclusive ? "inclusive" : "total", inclusive[slot].amount);
        if (exclusive)
            put_real(value, "exclusive", exclusive[slot].amount);
        put(value, "estimated", json_boolean(is_marked(inclusive[slot])));
        if (exclusive)
            put(value, "exclusive_estimated", json_boolean(is_marked(exclusive[slot])));
        put(values, symbol->name, value);
    }
    put(object, "metrics", values);
}

json_t *derived_inputs(const struct figures *figures, const struct region *region)
{
    const struct column *sent = figures_column(figures, WIRE_BYTES_SENT);
    json_t *inputs = json_object();
    figures_put(figures, region, inputs);
    if (sent)
        put(json_object_get(inputs, "counters"), WIRE_BYTES_SENT,
            json_pack("{sf sf}", "inclusive", sent->inclusive, "exclusive", sent->exclusive));
    return inputs;
}

void derived_put(const struct metrics *metrics, const struct figures *figures,
                 const struct region *region, json_t *object)
{
    if (!derived_has_shown(metrics))
        return;
    json_auto_t *inputs = derived_inputs(figures, region);
    g_autofree struct operand *inclusive = derived_evaluate(metrics, inputs, true);
    g_autofree struct operand *exclusive = derived_evaluate(metrics, inputs, false);
    put_values(metrics, inclusive, exclusive, object);
}

void derived_put_totals(const struct metrics *metrics, const struct scope *scope, guint first,
                        guint end, json_t *object)
{
    if (!derived_has_shown(metrics))
        return;
    json_auto_t *inputs = totals_as_figures(scope, first, end, json_object_get(object, "counted"));
    g_autofree struct operand *totals = derived_evaluate(metrics, inputs, true);
    put_values(metrics, totals, NULL, object);
}

static json_t *missing_of(const struct metrics *metrics, const struct symbol *metric)
{
    json_t *missing = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; metric->is_wanted && i < metric->steps->len; i++) {
        const struct step *step = &g_array_index(metric->steps, struct step, i);
        struct symbol *input = metrics_symbol(metrics, step->slot);
        if (step->slot > SLOT_CALLS && !input->counter && !input->text &&
            g_hash_table_add(seen, input))
            json_array_append_new(missing, json_string(input->name));
    }
    return missing;
}

void derived_describe(const struct metrics *metrics, json_t *result)
{
    json_t *formulas = derived_has_shown(metrics) ? put_array(result, "formulas") : NULL;
    for (guint slot = 0; slot < metrics->symbols->len; slot++) {
        const struct symbol *symbol = metrics_symbol(metrics, (int)slot);
        if (!symbol->is_shown)
            continue;
        json_t *object = add_object(formulas);
        g_autofree char *formula = g_strstrip(g_strdup(symbol->text + symbol->formula));
        put_text(object, "name", symbol->name);
        put_text(object, "formula", formula);
        put(object, "requested", json_boolean(symbol->is_wanted));
        put(object, "missing", missing_of(metrics, symbol));
    }
}

double *derived_costs(const struct metrics *metrics, const struct profile *profile,
                      const char *name)
{
    const int slot = metrics_find(metrics, name);
    if (slot < 0 || !metrics_symbol(metrics, slot)->is_shown)
        return NULL;
    double *costs = g_new(double, profile->layout.count);
    for (uint32_t row = 0; row < profile->layout.count; row++) {
        json_auto_t *inputs =
            derived_inputs(&profile->figures[row], profile->layout.rows[row].region);
        g_autofree struct operand *slots =
            derived_evaluate(metrics, inputs, profile->layout.is_tree);
        costs[row] = isnan(slots[slot].amount) ? -INFINITY : slots[slot].amount;
    }
    return costs;
}
