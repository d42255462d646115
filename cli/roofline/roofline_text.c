/* The table of `perfctl roofline`, for people and as CSV. */
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/roofline/roofline.h"
#include "lib/base/units.h"

static const char no_work[] =
    "No region has a count of its FLOPs. There are three ways to get one:\n"
    "  perfctl run --counters flops,memory --counter-regions '*' -- ...   hardware counters\n"
    "  perfctl run --wrap blas -- ...                                     BLAS and LAPACK calls\n"
    "  perfd_work(flops, bytes) inside a region                           your own count\n"
    "If a counter of this job stands for them, name it: --metric flops=PAPI_FP_INS";

static void add_marked(struct table *table, bool is_marked, double value, struct word word)
{
    table_textf(table, "%s%s", is_marked && !isnan(value) ? "~" : "", word.text);
}

static void add_roof(struct table *table, const json_t *point)
{
    const char *roof = text_at(point, "roof");
    if (!roof || text_is(point, "bound", "memory") || !text_is(point, "precision", "single"))
        table_text(table, roof);
    else
        table_textf(table, "%s single", roof);
}

static void add_source(struct table *table, const json_t *point)
{
    const char *flops = text_or(point, "flops_source", "-");
    const char *bytes = text_or(point, "bytes_source", flops);
    const bool is_one = g_str_equal(flops, bytes);
    table_textf(table, "%s%s%s%s", flops, is_one ? "" : ", ", is_one ? "" : bytes,
                flag_at(point, "nominal") ? " (nominal)" : "");
}

static void add_row(struct table *table, const json_t *point, bool are_all_inclusive)
{
    const bool is_rough = flag_at(point, "estimated") || flag_at(point, "nominal");
    const double intensity = number_at(point, "intensity"), gflops = number_at(point, "gflops");
    const double share = number_at(point, "share"), cores = number_at(point, "cores");
    add_marked(table, flag_at(point, "estimated"), 0,
               format_seconds(number_at(point, "elapsed_s")));
    add_marked(table, flag_at(point, "cores_inferred"), cores, format_count(cores));
    add_marked(table, flag_at(point, "nominal"), intensity, format_ratio(intensity));
    add_marked(table, is_rough, gflops, format_ratio(gflops));
    table_text(table, format_ratio(number_at(point, "roof_gflops")).text);
    add_marked(
        table, is_rough, share,
        format_word("%s%s", flag_at(point, "above_roof") ? "!" : "", format_share(share).text));
    add_roof(table, point);
    add_source(table, point);
    table_textf(table, "%s%s", text_or(point, "name", ""),
                flag_at(point, "inclusive") && !are_all_inclusive ? " (with its callees)" : "");
}

static bool lacks_bytes(const json_t *points)
{
    for (size_t i = 0; i < json_array_size(points); i++)
        if (!(number_at(json_array_get(points, i), "bytes") > 0))
            return true;
    return false;
}

static bool passes_triad(const json_t *points)
{
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        if (number_at(point, "share") > 1.1 && !flag_at(point, "above_roof"))
            return true;
    }
    return false;
}

static void print_legend(const json_t *result, const json_t *request)
{
    const json_t *points = json_object_get(result, "points");
    const json_t *ceilings = json_object_get(result, "ceilings");
    if (number_at(result, "omitted") > 0)
        printf("(%s not shown)\n", format_plural(number_at(result, "omitted"), "more region").text);
    puts("\nGFLOP/S is that of all a region's CORES together, and LIMIT the height of its ROOF on "
         "as many.");
    if (json_is_object(ceilings)) {
        g_autofree char *provenance = roofline_provenance(ceilings);
        output_line(stdout, "Ceilings: %s.", provenance);
    }
    if (any_flag(points, "estimated"))
        puts("~ marks an estimate: only some calls were timed, or a counter was not read "
             "throughout.");
    if (any_flag(points, "nominal"))
        puts("A nominal count has only the leading terms of an iterative routine, and so is low.");
    if (any_flag(points, "cores_inferred"))
        puts("~ before CORES: the CPU time shows that other threads helped; --cores sets the "
             "number.");
    if (any_flag(points, "above_roof"))
        puts(
            "! is above its roof: check the declared work, --cores, --precision and the ceilings.");
    if (passes_triad(points))
        puts("Code that only reads, or updates in place, can pass a memory roof.");
    if (lacks_bytes(points))
        puts("A region with no bytes has only a compute roof, and no place on the chart.");
    if (!json_object_get(request, "pictures"))
        puts("-o roofline.svg draws the chart.");
}

void roofline_print_text(const json_t *result, const json_t *request)
{
    static const char *const headings[] = {"TIME",    "CORES", "FLOP/BYTE", "GFLOP/S", "LIMIT",
                                           "REACHED", "ROOF",  "FROM",      "NAME"};
    const json_t *points = json_object_get(result, "points");
    if (!json_array_size(points)) {
        puts(json_object_get(request, "last_s") ? "No region counted any FLOPs in that time."
                                                : no_work);
        return;
    }
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_column(table, headings[i], i < 6 ? TABLE_RIGHT : TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(points); i++)
        add_row(table, json_array_get(points, i), flag_at(request, "inclusive"));
    table_finish(table);
    print_legend(result, request);
    print_notes(stdout, "", result);
}

void roofline_print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    g_auto(GStrv) keys = g_strsplit(
        "name kind calls inclusive time_s elapsed_s cores cores_inferred hosts flops "
        "bytes intensity gflops precision roof bound roof_gflops share above_roof source "
        "flops_source bytes_source bytes_level estimated nominal",
        " ", -1);
    table_print_csv(json_object_get(result, "points"), (const char *const *)keys);
    print_notes(stderr, "perfctl: ", result);
}
