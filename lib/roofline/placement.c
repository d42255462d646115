#include "lib/roofline/placement.h"

#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"

/* A measured ceiling is good to about this factor. */
#define TOLERANCE 1.1

/* The cores that ran a region. */
struct seat {
    const struct ceilings *ceilings;
    double cores;
    double hosts;
};

static struct seat seat_of(const struct ceilings *ceilings, const json_t *point)
{
    return (struct seat){ceilings, fmax(number_at(point, "cores"), 1),
                         fmax(number_at(point, "hosts"), 1)};
}

static double reach(struct seat seat, const struct roof *roof, struct rate rate)
{
    return seat.hosts * ceilings_reach(seat.ceilings, roof, rate, seat.cores / seat.hosts);
}

static double height_of(struct seat seat, const struct roof *roof)
{
    return roof ? reach(seat, roof, roof->rate) : NAN;
}

/* More than this cannot have come from that level. An update in place passes a triad, whose
 * stores first read their lines. */
static double limit_of(struct seat seat, const struct roof *roof)
{
    double limit = height_of(seat, roof);
    for (enum access access = 0; roof && access < ACCESS_COUNT; access++)
        limit = fmax(limit, reach(seat, roof, roof->by_access[access]));
    return TOLERANCE * limit;
}

/* The level at which the bytes were counted, else the slowest that could have moved them. */
static const struct roof *memory_roof(struct seat seat, const json_t *point)
{
    const struct ceilings *ceilings = seat.ceilings;
    const double bandwidth = number_at(point, "gflops") / number_at(point, "intensity");
    const struct roof *chosen = ceilings_highest(ceilings, ROOF_MEMORY);
    for (const struct roof *roof = ceilings->roofs; roof < ceilings->roofs + ceilings->count;
         roof++) {
        if (roof->kind != ROOF_MEMORY)
            continue;
        if (text_is(point, "bytes_level", roof->name))
            return roof;
        if (bandwidth <= limit_of(seat, roof) && height_of(seat, roof) < height_of(seat, chosen))
            chosen = roof;
    }
    return chosen;
}

static void put_binding(json_t *point, const struct roof *roof, double height, double limit)
{
    const double gflops = number_at(point, "gflops");
    put_text(point, "roof", roof ? roof->name : NULL);
    put_text(point, "bound", !roof ? NULL : roof->kind == ROOF_MEMORY ? "memory" : "compute");
    put_real(point, "roof_gflops", height);
    put_real(point, "share", gflops / height);
    put(point, "above_roof", json_boolean(gflops > limit));
}

static void place(json_t *point, const struct ceilings *ceilings)
{
    const struct seat seat = seat_of(ceilings, point);
    const bool is_single = text_is(point, "precision", "single");
    const struct roof *compute = ceilings_highest(ceilings, is_single ? ROOF_SINGLE : ROOF_DOUBLE);
    const struct roof *memory = memory_roof(seat, point);
    const double intensity = number_at(point, "intensity");
    const double slope = intensity * height_of(seat, memory);
    /* Single precision is at least as fast as double. */
    const double peak =
        height_of(seat, compute ? compute : ceilings_highest(ceilings, ROOF_DOUBLE));
    if (slope < peak || (isnan(peak) && !isnan(slope)))
        put_binding(point, memory, slope, intensity * limit_of(seat, memory));
    else
        put_binding(point, compute, height_of(seat, compute), limit_of(seat, compute));
    if (isnan(slope) || isnan(peak))
        put(point, "bound", NULL);
}

static int compare_roofs(const void *a, const void *b, void *seat)
{
    const struct roof *left = a, *right = b;
    return left->kind != right->kind ? COMPARE(left->kind, right->kind)
                                     : COMPARE(height_of(*(struct seat *)seat, right),
                                               height_of(*(struct seat *)seat, left));
}

static bool has_precision(const json_t *points, enum roof_kind kind)
{
    for (size_t i = 0; i < json_array_size(points); i++)
        if (text_is(json_array_get(points, i), "precision", roof_precision(kind)))
            return true;
    return false;
}

/* Beside those of double precision, only the highest of single. */
static bool is_drawn(const struct ceilings *ceilings, const struct roof *roof, const json_t *points)
{
    const bool has_single = has_precision(points, ROOF_SINGLE);
    const bool has_double = has_precision(points, ROOF_DOUBLE) || !has_single ||
                            !ceilings_highest(ceilings, ROOF_SINGLE);
    if (roof->kind == ROOF_SINGLE)
        return has_single &&
               (!has_double ||
                g_str_equal(roof->name, ceilings_highest(ceilings, ROOF_SINGLE)->name));
    return roof->kind == ROOF_MEMORY || has_double;
}

static void add_roofs(json_t *roofs, struct seat seat, const json_t *points)
{
    struct ceilings sorted = *seat.ceilings;
    g_qsort_with_data(sorted.roofs, (int)sorted.count, sizeof *sorted.roofs, compare_roofs, &seat);
    for (const struct roof *roof = sorted.roofs; roof < sorted.roofs + sorted.count; roof++) {
        if (!is_drawn(seat.ceilings, roof, points))
            continue;
        json_t *object = add_object(roofs);
        put_text(object, "name", roof->name);
        put_text(object, "precision", roof_precision(roof->kind));
        put_real(object, roof->kind == ROOF_MEMORY ? "gbytes_per_s" : "gflops",
                 height_of(seat, roof));
    }
}

void placement_add(json_t *result, const struct ceilings *ceilings)
{
    const json_t *points = json_object_get(result, "points");
    struct seat widest = seat_of(ceilings, json_array_get(points, 0));
    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);
        if (ceilings)
            place(point, ceilings);
        else
            put_binding(point, NULL, NAN, NAN);
        if (number_at(point, "cores") > widest.cores)
            widest = seat_of(ceilings, point);
    }
    put_amount(result, "cores", widest.cores);
    put_amount(result, "hosts", widest.hosts);
    put(result, "ceilings", ceilings ? ceilings_to_json(ceilings) : NULL);
    json_t *roofs = put_array(result, "roofs");
    if (ceilings)
        add_roofs(roofs, widest, points);
}
