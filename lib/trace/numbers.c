#include "lib/trace/numbers.h"

#include "lib/base/compare.h"

#define UNTIDY_RUNS 16

#define RUN(runs, index) (&g_array_index(runs, struct run, index))

static int compare_runs(const void *one, const void *other)
{
    const struct run *a = one;
    const struct run *b = other;
    return COMPARE(a->first, b->first);
}

/* Sorts the earlier runs, and joins those that touch. */
static void tidy(struct numbers *numbers)
{
    GArray *runs = numbers->earlier;
    if (!runs || runs->len == numbers->tidy_count)
        return;
    g_array_sort(runs, compare_runs);
    struct run *kept = RUN(runs, 0);
    for (guint i = 1; i < runs->len; i++) {
        if (RUN(runs, i)->first - 1 <= kept->last)
            kept->last = MAX(kept->last, RUN(runs, i)->last);
        else
            *++kept = *RUN(runs, i);
    }
    numbers->tidy_count = (guint)(kept - RUN(runs, 0)) + 1;
    g_array_set_size(runs, numbers->tidy_count);
}

static void keep_latest(struct numbers *numbers)
{
    if (!numbers->earlier)
        numbers->earlier = g_array_new(false, false, sizeof(struct run));
    g_array_append_val(numbers->earlier, numbers->latest);
    if (numbers->earlier->len > 2 * numbers->tidy_count + UNTIDY_RUNS)
        tidy(numbers);
}

void numbers_add(struct numbers *numbers, uint64_t first, uint64_t last)
{
    struct run *latest = &numbers->latest;
    if (latest->first && first - 1 <= latest->last && latest->first - 1 <= last) {
        *latest = (struct run){MIN(latest->first, first), MAX(latest->last, last)};
    } else {
        if (latest->first)
            keep_latest(numbers);
        *latest = (struct run){first, last};
    }
    numbers->highest = MAX(numbers->highest, last);
}

void numbers_add_gaps(struct numbers *gaps, struct numbers *numbers)
{
    const struct run *runs = &numbers->latest;
    guint count = numbers->highest ? 1 : 0;
    if (numbers->earlier) {
        keep_latest(numbers);
        tidy(numbers);
        runs = RUN(numbers->earlier, 0);
        count = numbers->earlier->len;
    }
    for (guint i = 0; i < count; i++) {
        uint64_t expected = i ? runs[i - 1].last + 1 : 1;
        if (runs[i].first > expected)
            numbers_add(gaps, expected, runs[i].first - 1);
    }
}

static int compare_with_run(const void *key, const void *element)
{
    uint64_t number = *(const uint64_t *)key;
    const struct run *run = element;
    return (number > run->last) - (number < run->first);
}

bool numbers_have(struct numbers *numbers, uint64_t number)
{
    if (number == 0 || number > numbers->highest)
        return false;
    tidy(numbers);
    return compare_with_run(&number, &numbers->latest) == 0 ||
           (numbers->earlier && bsearch(&number, numbers->earlier->data, numbers->earlier->len,
                                        sizeof(struct run), compare_with_run));
}

void numbers_clear(struct numbers *numbers)
{
    if (numbers->earlier)
        g_array_unref(numbers->earlier);
    *numbers = (struct numbers){0};
}
