/* Each region's intensity and rate of work. Ceilings are files of the user's, so perfctl adds them.
 */
#include "lib/analysis/core/derived.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/analysis/core/work_spans.h"
#include "lib/base/fields.h"

/* Who declared a row's work. */
enum {
    BY_PROGRAM = 1,
    BY_DOUBLE_BLAS = 2,
    BY_SINGLE_BLAS = 4,
    NOMINALLY = 8
};

struct work {
    struct operand flops;
    struct operand bytes;
    const char *level; /* that `bytes` were counted at, or NULL */
    bool is_single;    /* by the counters */
    bool is_time_estimated;
};

struct roofline {
    struct profile profile;
    struct metrics *metrics;
    bool is_inclusive;
    GArray *works; /* struct work */
    GArray *spans; /* struct work_span, for each of them */
};

static unsigned declarer_of(const struct region *region)
{
    static const char *const iterative[] = {"syevd_", "syevr_", "heevd_", "heevr_", "gesdd_", NULL};
    if (region->kind != WIRE_LIBRARY || !*region->name)
        return BY_PROGRAM;
    const char *name = region->name + (g_str_has_prefix(region->name, "cblas_") ? 6 : 0);
    return (*name == 's' || *name == 'c' ? BY_SINGLE_BLAS : BY_DOUBLE_BLAS) |
           (*name && g_strv_contains(iterative, name + 1) ? NOMINALLY : 0);
}

/* By row. Free it with g_free. */
static unsigned *find_declarers(const struct roofline *roofline, const struct job *job,
                                const bool *declares)
{
    const struct layout *layout = &roofline->profile.layout;
    g_autofree unsigned *by_path = g_new0(unsigned, job->lists.paths->len);
    unsigned *by_row = g_new0(unsigned, layout->count);
    for (guint id = job->lists.paths->len; id-- > 0;) {
        const struct path *path = job->lists.paths->pdata[id];
        by_path[id] |= declares[id] ? declarer_of(path->region) : 0;
        by_row[layout->row_of[id]] |= by_path[id];
        if (path->parent && roofline->is_inclusive)
            by_path[path->parent->id] |= by_path[id];
    }
    return by_row;
}

static bool is_counted(struct operand operand)
{
    return !isnan(operand.amount) && operand.source && !is_declared_work(operand.source);
}

static struct work work_of(const struct metrics *metrics, const json_t *inputs, bool is_inclusive)
{
    g_autofree struct operand *slots = derived_evaluate(metrics, inputs, is_inclusive);
#define VALUE(name) slots[metrics_find(metrics, name)]
    struct work work = {VALUE("flops"), VALUE("bytes"), NULL,
                        VALUE("single_flops").amount > fmax(VALUE("double_flops").amount, 0) &&
                            VALUE("single_flops").amount > VALUE("flops").amount / 2,
                        slots[SLOT_TIME].is_estimated};
    const struct operand counted[] = {VALUE("dram_bytes"), VALUE("l3_bytes"), VALUE("l2_bytes")};
#undef VALUE
    for (size_t i = 0; i < G_N_ELEMENTS(counted) && !work.level; i++) {
        work.bytes = isnan(work.bytes.amount) ? counted[i] : work.bytes;
        if (work.bytes.amount == counted[i].amount && work.bytes.source == counted[i].source)
            work.level = (const char *const[]){"DRAM", "L3", "L2"}[i];
    }
    if (is_counted(work.flops) != is_counted(work.bytes) || work.flops.is_partial ||
        work.bytes.is_partial)
        work.bytes.amount = operands_match(work.flops, work.bytes) ? work.bytes.amount : NAN;
    return work;
}

/* Counters that were not read in a region's callees give only its inclusive work. */
static void add_row(struct roofline *roofline, uint32_t row)
{
    const struct profile *profile = &roofline->profile;
    json_auto_t *inputs = derived_inputs(&profile->figures[row], profile->layout.rows[row].region);
    const struct work whole = work_of(roofline->metrics, inputs, true);
    const struct work own = work_of(roofline->metrics, inputs, false);
    const bool is_whole =
        roofline->is_inclusive || (is_counted(whole.flops) && !is_counted(own.flops));
    struct work work = is_whole ? whole : own;
    /* What some callees declared is no measure of all that a counter saw. */
    if (is_whole && is_counted(work.flops) != is_counted(work.bytes) &&
        (is_counted(work.flops) ? own.bytes.amount != work.bytes.amount
                                : own.flops.amount != work.flops.amount))
        work.bytes.amount = NAN;
    const bool is_declared = is_declared_work(work.flops.source);
    const struct work_span span = {row,
                                   is_whole      ? WORK_INCLUSIVE
                                   : is_declared ? WORK_DECLARED
                                                 : WORK_EXCLUSIVE,
                                   .is_declared = is_declared};
    if (!(work.flops.amount > 0))
        return;
    g_array_append_val(roofline->works, work);
    g_array_append_val(roofline->spans, span);
}

static const char *declarer_name(unsigned declarer)
{
    return !(declarer & BY_PROGRAM) ? "BLAS" : declarer == BY_PROGRAM ? "perfd_work" : "mixed";
}

static void put_sources(json_t *point, const struct work *work, unsigned declarer)
{
    const char *declared = declarer_name(declarer);
    const bool has_bytes = !isnan(work->bytes.amount);
    const bool are_flops_declared = is_declared_work(work->flops.source);
    const bool are_bytes_declared = is_declared_work(work->bytes.source);
    const char *flops = work->flops.source ? work->flops.source : "formula";
    const char *bytes = work->bytes.source ? work->bytes.source : "formula";
    put_text(point, "source",
             has_bytes && are_flops_declared != are_bytes_declared ? "mixed"
             : are_flops_declared                                  ? declared
             : work->flops.source                                  ? "counters"
                                                                   : "formula");
    put_text(point, "flops_source", are_flops_declared ? declared : flops);
    put_text(point, "bytes_source", !has_bytes ? NULL : are_bytes_declared ? declared : bytes);
    put_text(point, "bytes_level", has_bytes ? work->level : NULL);
    put(point, "nominal", json_boolean(are_flops_declared && (declarer & NOMINALLY)));
}

static json_t *point_of(const struct roofline *roofline, const struct work *work,
                        const struct work_span *span, unsigned declarer)
{
    const struct region *region = roofline->profile.layout.rows[span->row].region;
    const double covered = work->flops.is_partial ? work->flops.seconds / span->thread_s : 1;
    const bool is_single = work->is_single || (declarer & ~NOMINALLY) == BY_SINGLE_BLAS;
    json_t *point = json_object();
    put_text(point, "name", region->name);
    put_text(point, "kind", region_kind_name(region->kind));
    put_amount(point, "calls", figures_calls(&roofline->profile.figures[span->row]));
    put(point, "inclusive", json_boolean(span->time == WORK_INCLUSIVE));
    put_real(point, "time_s", span->thread_s);
    put_real(point, "elapsed_s", span->elapsed_s);
    put_amount(point, "cores", span->cores);
    put(point, "cores_inferred", json_boolean(span->has_helpers));
    put_count(point, "hosts", span->hosts);
    put_amount(point, "flops", work->flops.amount);
    put_amount(point, "bytes", work->bytes.amount);
    put_real(point, "intensity", work->flops.amount / work->bytes.amount);
    put_real(point, "gflops", work->flops.amount / covered / span->elapsed_s / 1e9);
    put_text(point, "precision", is_single ? "single" : "double");
    put(point, "estimated",
        json_boolean(work->is_time_estimated || work->flops.is_estimated ||
                     work->flops.is_partial || work->bytes.is_estimated));
    put_sources(point, work, declarer);
    return point;
}

static int compare_points(const void *a, const void *b)
{
    return COMPARE(number_at(*(json_t *const *)b, "time_s"),
                   number_at(*(json_t *const *)a, "time_s"));
}

static void put_points(struct roofline *roofline, const struct scope *scope, uint32_t top,
                       json_t *result)
{
    g_autofree bool *declares = work_declaring_paths(scope);
    g_autofree unsigned *declarers = find_declarers(roofline, scope->job, declares);
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    struct work_span *spans = (struct work_span *)roofline->spans->data;
    work_spans_find(scope, &roofline->profile.layout, declares, spans, roofline->spans->len);
    for (guint i = 0; i < roofline->spans->len; i++)
        if (spans[i].elapsed_s > 0)
            g_ptr_array_add(points,
                            point_of(roofline, &g_array_index(roofline->works, struct work, i),
                                     &spans[i], declarers[spans[i].row]));
    g_ptr_array_sort(points, compare_points);
    json_t *shown = put_array(result, "points");
    for (guint i = 0; i < MIN(points->len, top); i++)
        json_array_append(shown, points->pdata[i]);
    put_count(result, "omitted", points->len - json_array_size(shown));
    put_real(result, "total_s", roofline->profile.figures[0].inclusive_s);
}

static void put_machines(const struct scope *scope, json_t *result)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    json_t *machines = put_array(result, "machines");
    for (guint i = 0; i < scope->members->len; i++) {
        const char *cpu = scope_member(scope, i)->process->cpu;
        if (cpu && g_hash_table_add(seen, (void *)cpu))
            json_array_append_new(machines, json_string(cpu));
    }
}

/* Of the time in which the threads could run, the share in which they waited for a CPU. */
static double queued_share(const struct scope *scope)
{
    double queued_s = 0, cpu_s = 0;
    for (guint i = 0; i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        const struct counter *queued = process_system_counter(process, WIRE_RUN_QUEUE_S);
        const struct counter *cpu = process_system_counter(process, WIRE_CPU_S);
        queued_s += queued && cpu ? queued->value : 0;
        cpu_s += queued && cpu ? cpu->value : 0;
    }
    return queued_s / (queued_s + cpu_s);
}

bool analyse_roofline(const struct scope *scope, const json_t *options, json_t *result,
                      struct error *err)
{
    g_autoptr(GArray) works = g_array_new(FALSE, FALSE, sizeof(struct work));
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct work_span));
    struct roofline roofline = {.works = works, .spans = spans};
    uint32_t top = NO_LIMIT;
    if (!option_flag(options, "inclusive", &roofline.is_inclusive, err) ||
        !option_limit(options, "top", &top, err) ||
        !(roofline.metrics = derived_create(scope, options, err)))
        return false;
    profile_init(&roofline.profile, scope, false, false);
    for (uint32_t row = 0; row < roofline.profile.layout.count; row++)
        if (roofline.profile.figures[row].threads)
            add_row(&roofline, row);
    const bool fits = result_fits(MIN(spans->len, top), "use --top", err);
    if (fits)
        put_points(&roofline, scope, top, result);
    put_machines(scope, result);
    put_real(result, "queued_share", queued_share(scope));
    profile_clear(&roofline.profile);
    metrics_destroy(roofline.metrics);
    return fits;
}
