#include "cli/roofline/roofline.h"

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/plot.h"
#include "cli/report/metrics.h"
#include "lib/analysis/core/result.h"
#include "lib/base/units.h"
#include "lib/roofline/placement.h"

static const struct view_option options[] = {
    {"output", "pictures", VIEW_LIST, "FILE", "draw the chart as .svg, .png or .pdf; may repeat",
     0},
    VIEW_OPTION_LAST,
    VIEW_OPTION_RANK,
    VIEW_OPTION_STEP,
    {"top", "top", VIEW_LIMIT, "N", "only the N regions with the most time (15)", 15},
    {"inclusive", "inclusive", VIEW_FLAG, NULL, "count the work of callees too", 0},
    {"precision", "precision", VIEW_TEXT, "P", "single or double, for regions that are no BLAS", 0},
    {"cores", "cores", VIEW_LIMIT, "N", "the regions ran on N cores in all", 0},
    {"ceilings", "ceilings", VIEW_TEXT, "FILE", CEILINGS_HELP "; or here", 0},
    {"roof", "roofs", VIEW_LIST, "NAME=N", ROOF_HELP, 0},
    VIEW_OPTIONS_METRICS,
    {0},
};

static bool prepare(json_t *request, struct error *err)
{
    g_auto(GStrv) pictures = view_list(request, "pictures");
    if (text_at(request, "precision") && !text_is(request, "precision", "single") &&
        !text_is(request, "precision", "double"))
        return error_set(err, ERROR_INVALID, "--precision takes single or double, not \"%.40s\"",
                         text_at(request, "precision"));
    return plot_check(pictures, err) && metrics_prepare(request, err);
}

static void overrule(json_t *point, const json_t *request)
{
    const double cores = number_at(request, "cores");
    if (text_at(request, "precision") && !text_is(point, "flops_source", "BLAS"))
        put_text(point, "precision", text_at(request, "precision"));
    if (cores > 0) {
        put_amount(point, "cores", cores);
        put_amount(point, "hosts", fmin(number_at(point, "hosts"), cores));
        put(point, "cores_inferred", json_false());
    }
}

static char *title_of(const json_t *result)
{
    const json_t *ceilings = json_object_get(result, "ceilings");
    const double hosts = number_at(result, "hosts");
    const char *machine = text_at(ceilings, "machine");
    if (!json_is_object(ceilings))
        return g_strdup("No ceilings are known for this job's machine");
    const struct word size = integer_at(ceilings, "cores")
                                 ? format_plural(number_at(result, "cores"), "core")
                                 : format_plural(hosts, "node");
    return g_strconcat(
        "Roofs of ", size.text,
        hosts > 1 && integer_at(ceilings, "cores") ? format_word(" on %.0f nodes", hosts).text : "",
        machine ? ": " : "", machine, NULL);
}

static bool complete(json_t *result, const json_t *request, struct error *err)
{
    const json_t *points = json_object_get(result, "points");
    for (size_t i = 0; i < json_array_size(points); i++)
        overrule(json_array_get(points, i), request);
    struct ceilings ceilings;
    if (!roofline_choose(&ceilings, result, request, err))
        return false;
    placement_add(result, ceilings.count ? &ceilings : NULL);
    g_autofree char *title = title_of(result);
    put_text(result, "title", title);
    g_auto(GStrv) pictures = view_list(request, "pictures");
    return !*pictures || plot_write("roofline", result, pictures, err);
}

static const struct subcommand subcommands[] = {
    {"measure", roofline_measure, "measure this machine's ceilings, and keep them"},
    {"ceilings", roofline_ceilings, "show the ceilings that are kept"},
    {0},
};

const struct view roofline_view = {
    .analysis = "roofline",
    .about =
        "Show each hot region's arithmetic intensity and GFLOP/s, the roof that binds it and how\n"
        "much of that it reaches. Work comes from counters, else from perfd_work and --wrap "
        "blas.\n",
    .examples = "  perfctl roofline -o roofline.svg       the latest job, and its chart\n"
                "  perfctl roofline 42 --last 10s         what a running job is doing now\n"
                "  perfctl roofline run1 --ceilings roofline.json\n",
    .subcommands = subcommands,
    .options = options,
    .prepare = prepare,
    .complete = complete,
    .print_text = roofline_print_text,
    .print_csv = roofline_print_csv,
};

int command_roofline(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&roofline_view, argv);
}
