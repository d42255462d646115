#include "lib/trace/steps.h"

#include "lib/base/compare.h"

struct step {
    int64_t begin_ns;
    uint32_t first; /* process */
    uint32_t end;
};

/* A location that cannot be read will say so to whoever reads it in earnest. */
static int64_t first_event_ns(struct trace *trace, uint32_t location)
{
    struct error ignored;
    struct trace_event event;
    struct trace_cursor *cursor = trace->open(trace, location, &ignored);
    if (!cursor)
        return INT64_MAX;
    bool has_one = cursor->next(cursor, &event, &ignored) == TRACE_GOT_ONE;
    cursor->close(cursor);
    return has_one ? event.time_ns : INT64_MAX;
}

static int compare_begins(const void *one, const void *other)
{
    const struct step *a = one;
    const struct step *b = other;
    return COMPARE(a->begin_ns, b->begin_ns);
}

uint32_t *trace_number_steps(struct trace *trace)
{
    uint32_t *numbers = g_new0(uint32_t, trace->processes->len + 1);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct step));
    for (uint32_t i = 0; i < trace->processes->len; i++) {
        if (i == 0 || strcmp(TRACE_PROCESS(trace, i)->step, TRACE_PROCESS(trace, i - 1)->step) != 0)
            g_array_append_vals(steps, &(struct step){INT64_MAX, i, i}, 1);
        numbers[i] = steps->len - 1;
        g_array_index(steps, struct step, numbers[i]).end++;
    }
    for (uint32_t i = 0; steps->len > 1 && i < trace->locations->len; i++) {
        struct step *step =
            &g_array_index(steps, struct step, numbers[TRACE_LOCATION(trace, i)->process]);
        int64_t time_ns = first_event_ns(trace, i);
        step->begin_ns = MIN(step->begin_ns, time_ns);
    }
    g_array_sort(steps, compare_begins);
    for (uint32_t number = 0; number < steps->len; number++) {
        const struct step *step = &g_array_index(steps, struct step, number);
        for (uint32_t i = step->first; i < step->end; i++)
            numbers[i] = number;
    }
    return numbers;
}
