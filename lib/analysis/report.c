/* Where the time goes: by region, or by call path. */
#include "lib/analysis/core/annotations.h"
#include "lib/analysis/core/counted.h"
#include "lib/analysis/core/derived.h"
#include "lib/analysis/core/filtered.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/order.h"
#include "lib/analysis/core/origins.h"
#include "lib/analysis/core/overhead.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/samples.h"
#include "lib/analysis/core/table.h"
#include "lib/base/text.h"

struct request {
    bool tree;
    bool sites;
    bool by_rank;
    bool by_thread;
    struct order_request order;
};

struct report {
    const struct scope *scope;
    struct request request;
    struct functions functions;
    struct profile profile;
    struct filtered *filtered;
    struct metrics *metrics;
    GPtrArray *counted;     /* names */
    struct origin *origins; /* by region */
    json_t **objects;       /* by row; NULL for a row that is not shown */
};

static bool read_request(const json_t *options, struct request *request, struct error *err)
{
    *request = (struct request){.order = {.top = NO_LIMIT, .depth = NO_LIMIT}};
    if (!option_flag(options, "tree", &request->tree, err))
        return false;
    request->order.sort = request->tree ? "total" : "self";
    return option_flag(options, "sites", &request->sites, err) &&
           option_flag(options, "by_rank", &request->by_rank, err) &&
           option_flag(options, "by_thread", &request->by_thread, err) &&
           option_text(options, "sort", &request->order.sort, err) &&
           option_limit(options, "top", &request->order.top, err) &&
           option_limit(options, "depth", &request->order.depth, err);
}

static uint64_t count_entries(const struct report *report, const GArray *rows)
{
    uint64_t entries = rows->len;
    for (guint i = 0; i < rows->len; i++) {
        const uint32_t row = g_array_index(rows, uint32_t, i);
        entries += report->request.by_rank ? profile_spreads(&report->profile, row).ranks : 0;
        entries += report->request.by_thread ? report->profile.figures[row].threads : 0;
    }
    return entries;
}

static void put_total(json_t *object, const struct profile *profile, uint32_t row)
{
    static const char *const exclusive_keys[] = {"exclusive_min_s", "exclusive_mean_s",
                                                 "exclusive_max_s", "exclusive_max_rank"};
    static const char *const inclusive_keys[] = {"inclusive_min_s", "inclusive_mean_s",
                                                 "inclusive_max_s", "inclusive_max_rank"};
    const struct spreads spreads = profile_spreads(profile, row);
    figures_put(&profile->figures[row], profile->layout.rows[row].region, object);
    spread_put(&spreads.exclusive, exclusive_keys, object);
    spread_put(&spreads.inclusive, inclusive_keys, object);
}

static bool rows_are_names(const struct report *report)
{
    return !report->request.tree && !report->request.sites;
}

static json_t *rows_json(struct report *report, const GArray *rows)
{
    const struct layout *layout = &report->profile.layout;
    g_autofree uint32_t *position = g_new0(uint32_t, layout->count);
    json_t *array = json_array();
    for (guint i = 0; i < rows->len; i++) {
        uint32_t index = g_array_index(rows, uint32_t, i);
        const struct row *row = &layout->rows[index];
        json_t *object = report->objects[index] = add_object(array);
        position[index] = i;
        put(object, "name", text_json(row->region->name));
        if (layout->is_tree) {
            put_count(object, "depth", row->depth);
            put(object, "parent", row->depth ? json_integer(position[row->parent]) : NULL);
        }
        if (report->request.sites)
            put_site(object, row->site);
        put_total(object, &report->profile, index);
        counted_fill(object, report->counted);
        derived_put(report->metrics, &report->profile.figures[index], row->region, object);
        filtered_put(report->filtered, row->region, rows_are_names(report), object);
        origin_put(&report->origins[row->region->id], object);
        if (report->request.by_rank)
            put(object, "by_rank", json_object());
        if (report->request.by_thread)
            put(object, "by_thread", json_object());
    }
    return array;
}

/* Moves the tally into each shown row, as `breakdown`[`key`], after the keys of `identity`. */
static void hand_out(const struct report *report, struct tally *tally, const char *breakdown,
                     const char *key, json_t *identity, const struct filtered *filtered)
{
    for (guint i = 0; i < tally->used->len; i++) {
        uint32_t row = g_array_index(tally->used, uint32_t, i);
        if (!report->objects[row])
            continue;
        json_t *object = identity ? json_copy(identity) : json_object();
        figures_put(&tally->figures[row], tally->layout->rows[row].region, object);
        counted_fill(object, report->counted);
        derived_put(report->metrics, &tally->figures[row], tally->layout->rows[row].region, object);
        filtered_put(filtered, tally->layout->rows[row].region, !identity && rows_are_names(report),
                     object);
        put(json_object_get(report->objects[row], breakdown), key, object);
    }
    tally_reset(tally);
}

static void add_rank(const struct report *report, struct tally *tally, guint first, guint end)
{
    g_autofree char *key = rank_key(scope_member(report->scope, first)->rank);
    tally_add_members(tally, report->scope, first, end);
    struct filtered *filtered = filtered_create(report->scope, first, end);
    hand_out(report, tally, "by_rank", key, NULL, filtered);
    filtered_destroy(filtered);
}

static void add_thread(const struct report *report, struct tally *tally,
                       const struct member *member, const struct thread *thread, unsigned number,
                       const struct filtered *filtered)
{
    g_autofree char *rank = rank_key(member->rank);
    g_autofree char *key = g_strdup_printf("%s.%u", rank, number);
    json_auto_t *identity = json_object();
    put_rank(identity, "rank", member->rank);
    put_count(identity, "thread", number);
    put_text(identity, "thread_name", thread->name);
    put_id(identity, "pid", member->process->pid);
    put_id(identity, "tid", thread->tid);
    tally_add_thread(tally, member->process, thread);
    hand_out(report, tally, "by_thread", key, identity, filtered);
}

/* The threads of a rank's processes are numbered in one sequence. */
static void add_threads(const struct report *report, struct tally *tally, guint first, guint end)
{
    unsigned number = 0;
    for (guint i = first; i < end; i++) {
        const struct member *member = scope_member(report->scope, i);
        const GPtrArray *threads = member->process->threads;
        struct filtered *filtered = filtered_create(report->scope, i, i + 1);
        for (guint thread = 0; thread < threads->len; thread++)
            add_thread(report, tally, member, threads->pdata[thread], number++, filtered);
        filtered_destroy(filtered);
    }
}

/* A second pass over the threads, so that JSON is built only for the rows that are shown. */
static void add_breakdowns(const struct report *report)
{
    struct tally tally;
    tally_init(&tally, &report->profile.layout);
    for (guint first = 0, end; first < report->scope->members->len; first = end) {
        end = scope_rank_end(report->scope, first);
        if (report->request.by_rank)
            add_rank(report, &tally, first, end);
        if (report->request.by_thread)
            add_threads(report, &tally, first, end);
    }
    tally_clear(&tally);
}

static void put_overall(const struct report *report, json_t *result)
{
    const struct profile *profile = &report->profile;
    double mpi_s = 0;
    bool is_estimated = false, is_filtered = false;
    for (uint32_t row = 0; row < profile->layout.count; row++) {
        const struct figures *figures = &profile->figures[row];
        if (profile->layout.rows[row].region->kind != WIRE_MPI)
            continue;
        mpi_s += figures->exclusive_s;
        is_estimated |= figures->is_estimated || figures->has_estimated_child;
    }
    for (guint i = 0; i < report->scope->members->len; i++)
        is_filtered |= filtered_hides_mpi(report->scope, scope_member(report->scope, i)->process);
    put_count(result, "selected_threads", profile->figures[0].threads);
    put_real(result, "total_s", profile->figures[0].inclusive_s);
    put_real(result, "mpi_s", report->scope->job->lacks & LACKS_TIME ? NAN : mpi_s);
    put(result, "mpi_estimated", json_boolean(is_estimated));
    put(result, "mpi_filtered", json_boolean(is_filtered));
    put(result, "overhead", overhead_json(report->scope, profile));
}

static bool put_filtered(const struct report *report, json_t *result, struct error *err)
{
    const struct profile *profile = &report->profile;
    g_autoptr(GPtrArray) regions = filtered_regions(report->filtered);
    if (!result_fits(regions->len, "use --rank", err))
        return false;
    g_autofree bool *has_row = g_new0(bool, report->scope->job->lists.regions->len);
    for (uint32_t row = 0; row < profile->layout.count; row++)
        has_row[profile->layout.rows[row].region->id] |= profile->figures[row].threads > 0;
    json_t *list = put_array(result, "filtered");
    for (guint i = 0; i < regions->len; i++) {
        const struct region *region = regions->pdata[i];
        json_t *object = add_object(list);
        put(object, "name", text_json(region->name));
        put_text(object, "kind", region_kind_name(region->kind));
        filtered_put(report->filtered, region, true, object);
        put(object, "has_row", json_boolean(has_row[region->id]));
        origin_put(&report->origins[region->id], object);
    }
    return true;
}

static bool put_rows(struct report *report, json_t *result, struct error *err)
{
    uint32_t omitted;
    struct order_request order = report->request.order;
    g_autofree double *costs = derived_costs(report->metrics, &report->profile, order.sort);
    order.costs = costs;
    g_autoptr(GArray) rows = order_rows(&report->profile, &order, &omitted, err);
    if (!rows || !result_fits(count_entries(report, rows), "use --top or --rank", err))
        return false;
    put_overall(report, result);
    put_count(result, "omitted", omitted);
    put(result, report->request.tree ? "paths" : "regions", rows_json(report, rows));
    add_breakdowns(report);
    const struct samples_request samples = {
        report->scope,   &report->profile.layout, &report->functions,       &report->request.order,
        report->objects, report->request.by_rank, report->request.by_thread};
    if (!samples_put(&samples, result, err) || !put_filtered(report, result, err))
        return false;
    put(result, "counters", annotations_counters(report->scope, 0, report->scope->members->len));
    counted_put(result, report->scope);
    derived_describe(report->metrics, result);
    derived_put_totals(report->metrics, report->scope, 0, report->scope->members->len, result);
    put(result, "metadata", annotations_metadata(report->scope));
    return true;
}

static bool put_profile(struct report *report, json_t *result, struct error *err)
{
    profile_init(&report->profile, report->scope, report->request.tree, report->request.sites);
    report->objects = g_new0(json_t *, report->profile.layout.count);
    report->filtered = filtered_create(report->scope, 0, report->scope->members->len);
    report->origins = origins_by_region(report->scope->job);
    report->counted = counted_names(report->scope);
    bool done = put_rows(report, result, err);
    filtered_destroy(report->filtered);
    g_ptr_array_unref(report->counted);
    g_free(report->origins);
    g_free(report->objects);
    profile_clear(&report->profile);
    return done;
}

bool analyse_report(const struct scope *scope, const json_t *options, json_t *result,
                    struct error *err)
{
    struct report report = {.scope = scope};
    if (!read_request(options, &report.request, err) ||
        !(report.metrics = derived_create(scope, options, err)))
        return false;
    functions_init(&report.functions, scope->job, options);
    bool done = functions_ask_names(&report.functions, options, result) ||
                put_profile(&report, result, err);
    functions_clear(&report.functions);
    metrics_destroy(report.metrics);
    return done;
}
