#include "cli/anomalies/anomalies_views.h"

#include "cli/anomalies/anomalies_map.h"
#include "cli/anomalies/anomalies_text.h"
#include "cli/anomalies/anomalies_tree.h"
#include "cli/base/fields.h"
#include "cli/base/plot.h"

static bool wants_tree(const json_t *request)
{
    return flag_at(request, "shows_tree") || json_object_get(request, "depth");
}

bool anomalies_views_prepare(json_t *request, struct error *err)
{
    g_auto(GStrv) paths = view_list(request, "plots");
    json_object_set_new(request, "map", json_boolean(flag_at(request, "shows_map") || *paths));
    json_object_set_new(request, "backtraces",
                        json_boolean(flag_at(request, "shows_backtraces") || wants_tree(request)));
    return plot_check(paths, err);
}

static void shift(json_t *object, const char *key, double offset_s)
{
    json_real_set(json_object_get(object, key), number_at(object, key) + offset_s);
}

void anomalies_views_shift(json_t *result, double offset_s)
{
    const json_t *backtraces = json_object_get(result, "backtraces");
    shift(json_object_get(result, "map"), "start_s", offset_s);
    for (size_t i = 0; i < json_array_size(backtraces); i++) {
        const json_t *cells = json_object_get(json_array_get(backtraces, i), "cells");
        for (size_t at = 0; at < json_array_size(cells); at++) {
            shift(json_array_get(cells, at), "start_s", offset_s);
            shift(json_array_get(cells, at), "end_s", offset_s);
        }
    }
}

bool anomalies_views_complete(json_t *result, const json_t *request, struct error *err)
{
    g_auto(GStrv) paths = view_list(request, "plots");
    if (*paths && !anomalies_map_draw(result, paths, err))
        return false;
    if (flag_at(request, "backtraces"))
        anomalies_backtraces_complete(result);
    if (wants_tree(request))
        anomalies_tree_add(result, (size_t)integer_at(request, "depth"));
    if (!flag_at(request, "shows_backtraces"))
        json_object_del(result, "backtraces");
    if (!flag_at(request, "shows_map"))
        json_object_del(result, "map");
    else if (!json_object_get(result, "map"))
        json_object_set_new(result, "map", json_null());
    return true;
}

void anomalies_views_print_text(const json_t *result, const json_t *request)
{
    anomalies_map_print_text(result, request);
    anomalies_backtraces_print_text(result, request);
    anomalies_tree_print_text(result, request);
    anomalies_print_text(result, request);
}

bool anomalies_views_print_csv(const json_t *result, const json_t *request)
{
    view_printer *print = flag_at(request, "shows_backtraces") ? anomalies_backtraces_print_csv
                          : wants_tree(request)                ? anomalies_tree_print_csv
                          : flag_at(request, "shows_map")      ? anomalies_map_print_csv
                                                               : NULL;
    if (print)
        print(result, request);
    return print != NULL;
}
