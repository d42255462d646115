/* Definitions of metrics, a line each, which are then evaluated. */
#include "lib/base/text.h"
#include "lib/metrics/metrics.h"
#include "tests/fuzz/daemon/targets.h"

static void evaluate(const struct metrics *metrics)
{
    g_autofree struct operand *slots = g_new(struct operand, metrics->symbols->len);
    for (guint i = 0; i < metrics->symbols->len; i++)
        slots[i] = (struct operand){.amount = i, .seconds = 1};
    metrics_evaluate(metrics, slots);
}

bool fuzz_formula(struct input input)
{
    struct error err;
    g_autofree char *text = fuzz_text(input);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    json_auto_t *definitions = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(definitions, text_json(*line));
    struct job *job = job_create();
    definitions_metric(job->definitions, "PAPI_TOT_INS");
    struct metrics *metrics = metrics_create(job, definitions, &err);
    const bool is_taken = metrics;
    if (metrics) {
        evaluate(metrics);
        metrics_destroy(metrics);
    }
    job_destroy(job);
    return is_taken;
}
