#include "lib/analysis/series.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/tally.h"
#include "lib/base/text.h"
#include "lib/model/history.h"

const char *const series_region_keys[] = {"rank",
                                          "pid",
                                          "thread",
                                          "start_s",
                                          "end_s",
                                          "kind",
                                          "calls",
                                          "inclusive_s",
                                          "exclusive_s",
                                          "estimated",
                                          "exclusive_estimated",
                                          "bytes_sent",
                                          "name",
                                          NULL};

const char *const series_counter_keys[] = {"rank",      "pid",     "start_s", "end_s",
                                           "amount",    "seconds", "samples", "mean",
                                           "estimated", "name",    NULL};

struct series {
    const struct scope *scope;
    series_visitor *visit;
    void *context;
    bool is_stopped;
    const struct member *member;
    const struct slice *slice;
    unsigned first_thread; /* a rank's threads are numbered through all its processes */
    struct tally tally;
};

static json_t *start_row(const struct series *series, const char *name)
{
    json_t *row = json_object();
    put_rank(row, "rank", series->member->rank);
    put_id(row, "pid", series->member->process->pid);
    put_real(row, "start_s", scope_instant_s(series->scope, series->slice->start_ns));
    put_real(row, "end_s", scope_instant_s(series->scope, series->slice->end_ns));
    put(row, "name", text_json(name));
    return row;
}

static void hand_over(struct series *series, const json_t *row)
{
    series->is_stopped = series->is_stopped || !series->visit(row, series->context);
}

static void visit_thread(struct series *series, const struct process *window, guint thread)
{
    struct tally *tally = &series->tally;
    tally_add_thread(tally, window, window->threads->pdata[thread]);
    for (guint i = 0; i < tally->used->len; i++) {
        const uint32_t index = g_array_index(tally->used, uint32_t, i);
        const struct region *region = tally->layout->rows[index].region;
        json_auto_t *row = start_row(series, region->name);
        put_count(row, "thread", series->first_thread + thread);
        figures_put(&tally->figures[index], region, row);
        hand_over(series, row);
    }
    tally_reset(tally);
}

static void visit_regions(struct series *series)
{
    struct process *window =
        history_slice(series->scope->job, series->member->process, series->slice);
    for (guint thread = 0; thread < window->threads->len; thread++)
        visit_thread(series, window, thread);
    process_unref(window);
}

static void visit_counter(struct series *series, const struct change *change)
{
    const struct counter *counter =
        &g_array_index(series->member->process->counters, struct counter, change->index);
    json_auto_t *row = start_row(series, counter->metric->name);
    put(row, "estimated", json_boolean(counter->is_estimated));
    if (change->type == CHANGE_SAMPLES && change->count > 0) {
        put_count(row, "samples", (uint64_t)change->count);
        put_real(row, "mean", change->amount / (double)change->count);
    } else if (change->type == CHANGE_COUNTER) {
        put_amount(row, "amount", change->amount);
        put_real(row, "seconds", counter->kind == WIRE_CHOSEN ? seconds_of(change->count) : NAN);
    }
    hand_over(series, row);
}

static void visit_counters(struct series *series)
{
    g_autoptr(GArray) changes = changes_create();
    changes_unpack(series->slice->changes, changes);
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        if ((change->type == CHANGE_COUNTER || change->type == CHANGE_SAMPLES) &&
            change->index < series->member->process->counters->len)
            visit_counter(series, change);
    }
}

static void visit_slices(struct series *series, void (*visit_slice)(struct series *))
{
    for (guint i = 0; i < series->scope->members->len; i++) {
        const struct member *previous = series->member;
        series->member = scope_member(series->scope, i);
        series->first_thread = previous && previous->rank == series->member->rank
                                   ? series->first_thread + previous->process->threads->len
                                   : 0;
        const GArray *slices = series->member->process->slices;
        for (guint s = 0; s < slices->len && !series->is_stopped; s++) {
            series->slice = &g_array_index(slices, struct slice, s);
            visit_slice(series);
        }
    }
}

void series_of_regions(const struct scope *scope, series_visitor *visit, void *context)
{
    struct series series = {.scope = scope, .visit = visit, .context = context};
    struct layout layout;
    layout_init(&layout, scope->job, false, false);
    tally_init(&series.tally, &layout);
    visit_slices(&series, visit_regions);
    tally_clear(&series.tally);
    layout_clear(&layout);
}

void series_of_counters(const struct scope *scope, series_visitor *visit, void *context)
{
    visit_slices(&(struct series){.scope = scope, .visit = visit, .context = context},
                 visit_counters);
}
