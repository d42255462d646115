/* The ways to print a "report" result. */
#ifndef PERFD_CLI_REPORT_REPORT_H
#define PERFD_CLI_REPORT_REPORT_H

#include <glib.h>

#include "cli/source/view.h"

view_printer report_print_text;
view_printer report_print_csv;
view_printer report_print_json;

/* The program's own counters and metadata, as text. */
void report_print_annotations(const json_t *result, bool is_wide);

/* The names of which a filter has dropped calls, as text. */
void report_print_filtered(const json_t *result, const json_t *request);

/* "regions" or "paths". */
const json_t *report_rows(const json_t *result);

/* Whether the job has finished, untroubled and unfiltered, without a call to record. */
bool report_is_plain(const json_t *result);

/* The names under any row's "counters", sorted. They belong to the rows. */
GPtrArray *report_counter_names(const json_t *rows);

#endif
