#include "lib/analysis/compare/scaling.h"

#include "lib/analysis/compare/lineup.h"
#include "lib/analysis/compare/scaling_runs.h"
#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"
#include "lib/base/text.h"

/* The runs from `first` to before `end`, which are in order of wall time. */
struct size {
    double resources;
    size_t first, end;
};

struct study {
    const json_t *runs;
    GArray *sizes;
    bool is_weak;
};

static const struct size *size_at(const struct study *study, guint index)
{
    return &g_array_index(study->sizes, struct size, index);
}

static double resources_of(const json_t *runs, size_t index)
{
    return number_at(json_array_get(runs, index), "resources");
}

static GArray *sizes_of(const json_t *runs)
{
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(struct size));
    for (size_t first = 0, end = 0; first < json_array_size(runs); first = end) {
        while (resources_of(runs, end) == resources_of(runs, first))
            end++;
        const struct size size = {resources_of(runs, first), first, end};
        g_array_append_val(sizes, size);
    }
    return sizes;
}

/* From the runs whose wall time is the median, so that the regions add up to that. */
static double typical_s(const struct size *size, const struct cell *cells)
{
    const size_t twice_middle = size->first + size->end - 1;
    return (cells[twice_middle / 2].time_s + cells[(twice_middle + 1) / 2].time_s) / 2;
}

static void put_spread(json_t *point, const struct size *size, const struct cell *cells)
{
    double min_s = NAN, max_s = NAN;
    for (size_t run = size->first; run < size->end; run++) {
        min_s = fmin(min_s, cells[run].time_s);
        max_s = fmax(max_s, cells[run].time_s);
    }
    put_real(point, "min_s", min_s);
    put_real(point, "max_s", max_s);
}

static json_t *points_of(const struct study *study, const struct cell *cells)
{
    json_t *points = json_array();
    const double base_s = typical_s(size_at(study, 0), cells);
    for (guint i = 0; i < study->sizes->len; i++) {
        const struct size *size = size_at(study, i);
        const double factor = size->resources / size_at(study, 0)->resources;
        const double time_s = typical_s(size, cells);
        const double ideal_s = study->is_weak ? base_s : base_s / factor;
        const double efficiency = base_s > 0 && time_s > 0 ? ideal_s / time_s : NAN;
        json_t *point = add_object(points);
        put_amount(point, "resources", size->resources);
        put_real(point, "time_s", time_s);
        put_spread(point, size, cells);
        put_real(point, "ideal_s", ideal_s);
        put_real(point, "lost_s", time_s - ideal_s);
        put_real(point, "speedup", efficiency * factor);
        put_real(point, "efficiency", efficiency);
    }
    return points;
}

static double stops_at(const json_t *points)
{
    double resources = NAN;
    for (size_t i = json_array_size(points); i-- > 1;) {
        const json_t *point = json_array_get(points, i);
        if (!(number_at(point, "ideal_s") < SCALING_EFFICIENCY_MIN * number_at(point, "time_s")))
            break;
        resources = number_at(point, "resources");
    }
    return resources;
}

static double final_loss_s(const json_t *points)
{
    return number_at(json_array_get(points, json_array_size(points) - 1), "lost_s");
}

static json_t *region_of(const struct study *study, const struct line *line, double whole_loss_s)
{
    json_t *region = json_object(), *points = points_of(study, line->cells);
    bool is_in_base = false;
    for (size_t run = 0; run < size_at(study, 0)->end; run++)
        is_in_base |= line->cells[run].is_present;
    put(region, "name", text_json(line->name));
    put_text(region, "kind", line->kind);
    put(region, "estimated", json_boolean(line->is_estimated));
    put(region, "in_base", json_boolean(is_in_base));
    put_real(region, "lost_s", final_loss_s(points));
    put_real(region, "lost_share", whole_loss_s > 0 ? final_loss_s(points) / whole_loss_s : NAN);
    put_amount(region, "stops_at", stops_at(points));
    put(region, "sizes", points);
    return region;
}

static int compare_losses(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    const int order = COMPARE(number_at(b, "lost_s"), number_at(a, "lost_s"));
    return order ? order : strcmp(text_at(a, "name"), text_at(b, "name"));
}

static bool put_regions(const struct study *study, json_t *result, struct error *err)
{
    g_autoptr(GPtrArray) lines = lineup_create(study->runs);
    if (!result_fits((uint64_t)lines->len * study->sizes->len, "name fewer runs", err))
        return false;
    const double whole_loss_s = final_loss_s(json_object_get(result, "sizes"));
    g_autoptr(GPtrArray) regions = g_ptr_array_new();
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(regions, region_of(study, lines->pdata[i], whole_loss_s));
    g_ptr_array_sort(regions, compare_losses);
    json_t *array = put_array(result, "regions");
    for (guint i = 0; i < regions->len; i++)
        json_array_append_new(array, regions->pdata[i]);
    return true;
}

/* NAN unless all runs of the size agree. */
static double common_number(const struct study *study, const struct size *size, const char *key)
{
    const double number = number_at(json_array_get(study->runs, size->first), key);
    for (size_t run = size->first; run < size->end; run++)
        if (number_at(json_array_get(study->runs, run), key) != number)
            return NAN;
    return number;
}

static void describe_size(const struct study *study, const struct size *size, json_t *point,
                          json_t *result)
{
    const double ranks = common_number(study, size, "ranks");
    put_count(point, "runs", size->end - size->first);
    put_amount(point, "ranks", ranks);
    put_amount(point, "threads_per_rank", common_number(study, size, "workers") / ranks);
    json_t *sources = put_array(point, "sources");
    for (size_t run = size->first; run < size->end; run++)
        json_array_append(sources, json_object_get(json_array_get(study->runs, run), "source"));
    if (isnan(ranks))
        note_add(result, "the runs of size %g differ in their ranks, yet count as repeats",
                 size->resources);
}

static void put_sizes(const struct study *study, json_t *result)
{
    g_autofree struct cell *walls = g_new0(struct cell, json_array_size(study->runs));
    for (size_t run = 0; run < json_array_size(study->runs); run++)
        walls[run].time_s = digest_wall_s(json_array_get(study->runs, run));
    json_t *points = points_of(study, walls);
    for (guint i = 0; i < study->sizes->len; i++)
        describe_size(study, size_at(study, i), json_array_get(points, i), result);
    put_amount(result, "stops_at", stops_at(points));
    put(result, "sizes", points);
}

json_t *scaling_of(const json_t *digests, const struct scaling_request *request, struct error *err)
{
    json_auto_t *result = json_object();
    put_text(result, "mode", request->is_weak ? "weak" : "strong");
    put(result, "resources", text_json(request->resources ? request->resources : SCALING_WORKERS));
    put_array(result, "notes");
    json_auto_t *runs = scaling_runs(digests, request->resources, result, err);
    if (!runs)
        return NULL;
    g_autoptr(GArray) sizes = sizes_of(runs);
    const struct study study = {runs, sizes, request->is_weak};
    note_caveats(result, runs);
    put_sizes(&study, result);
    return put_regions(&study, result, err) ? json_incref(result) : NULL;
}
