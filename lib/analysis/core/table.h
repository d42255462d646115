/* The rows of analysis.c's table. Each adds its own keys to `result`, which has the "job". */
#ifndef PERFD_ANALYSIS_CORE_TABLE_H
#define PERFD_ANALYSIS_CORE_TABLE_H

#include "lib/analysis/core/scope.h"

typedef bool analysis_function(const struct scope *scope, const json_t *options, json_t *result,
                               struct error *err);

analysis_function analyse_anomalies;
analysis_function analyse_counters;
analysis_function analyse_comm;
analysis_function analyse_curves;
analysis_function analyse_digest;
analysis_function analyse_filter;
analysis_function analyse_lines;
analysis_function analyse_ranks;
analysis_function analyse_report;
analysis_function analyse_roofline;
analysis_function analyse_spots;
analysis_function analyse_spread;
analysis_function analyse_stacks;
analysis_function analyse_suggest;
analysis_function analyse_trace;
analysis_function analyse_why; /* in lib/diagnosis */

#endif
