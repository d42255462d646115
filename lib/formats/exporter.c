#include "lib/formats/exporter.h"

#include <glib.h>

#include "lib/formats/caliper.h"
#include "lib/formats/csv.h"
#include "lib/formats/cubex.h"
#include "lib/formats/flamegraph.h"
#include "lib/formats/folded.h"
#include "lib/formats/hatchet.h"
#include "lib/formats/otf2_write.h"
#include "lib/formats/perfetto.h"
#include "lib/formats/speedscope.h"
#include "lib/formats/stad.h"
#include "lib/formats/tau.h"

static const struct exporter exporters[] = {
    {
        .name = "otf2",
        .summary = "the trace, for Vampir, Scalasca and ViTE",
        .default_name = OTF2_ANCHOR_FILE,
        .write_trace = otf2_write,
        .suffix = OTF2_SUFFIX,
        .companions = (const char *const[]){".def", "", NULL},
        .folder_files = (const char *const[]){"*.evt", "*.def", NULL},
        .belongs_to_experiment = true,
    },
    {
        .name = "perfetto",
        .summary = "the trace, for the free viewer ui.perfetto.dev",
        .default_name = "trace.pftrace",
        .write_trace = perfetto_write,
    },
    {
        .name = "cubex",
        .summary = "the profile, for Cube, Scalasca and Extra-P",
        .default_name = CUBEX_FILE,
        .write_job = cubex_write,
    },
    {
        .name = "caliper",
        .summary = "Caliper's json-split, for Hatchet's from_caliper",
        .default_name = "caliper.json",
        .write_job = json_split_write,
    },
    {
        .name = "hatchet",
        .summary = "the profile, for Hatchet's from_json",
        .default_name = "hatchet.json",
        .write_job = hatchet_write,
    },
    {
        .name = "hatchet-literal",
        .summary = "sums over ranks, for Hatchet's from_literal",
        .default_name = "hatchet-literal.json",
        .write_job = hatchet_write_literal,
    },
    {
        .name = "tau",
        .summary = "the profile, for ParaProf and Hatchet",
        .default_name = "tau-profile",
        .write_job = tau_write,
        .folder_files = (const char *const[]){TAU_FILE_PREFIX "*.*.*", NULL},
        .subfolders = TAU_FOLDER_PREFIX "*",
    },
    {
        .name = "csv",
        .summary = "a line for each call path of each thread",
        .default_name = "profile.csv",
        .write_job = csv_write,
    },
    {
        .name = "folded",
        .summary = "stacks in nanoseconds, for flamegraph.pl",
        .default_name = "profile.folded",
        .write_job = folded_write,
    },
    {
        .name = "flamegraph",
        .summary = "a flame graph of all threads, as a picture",
        .default_name = "flamegraph.svg",
        .write_job = flamegraph_write,
    },
    {
        .name = "speedscope",
        .summary = "a flame graph for each thread, for speedscope.app",
        .default_name = "profile.speedscope.json",
        .write_job = speedscope_write,
    },
    {
        .name = "stad",
        .summary = "the graphs of slices and their anomaly scores, for STAD",
        .default_name = "stad",
        .write_trace = stad_write_trace,
        .write_job = stad_write_job,
        .warn_of_job = stad_warn_of_job,
        .folder_files = (const char *const[]){STAD_GRAPH, STAD_EDGES, STAD_BACKTRACES,
                                              STAD_FEATURES, STAD_SCORES, STAD_INDICES, NULL},
    },
};

const struct exporter *exporter_at(size_t index)
{
    return index < G_N_ELEMENTS(exporters) ? &exporters[index] : NULL;
}

const struct exporter *exporter_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(exporters); i++)
        if (g_ascii_strcasecmp(exporters[i].name, name) == 0)
            return &exporters[i];
    return NULL;
}
