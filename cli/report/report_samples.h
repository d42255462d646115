/* A report's samples as rows among its regions, for printing. Such a row has the kind "sample", a
 * region's keys for its times and depth, "estimated_s", and the name of its region as "sampled_in".
 */
#ifndef PERFD_CLI_REPORT_REPORT_SAMPLES_H
#define PERFD_CLI_REPORT_REPORT_SAMPLES_H

#include <jansson.h>
#include <stdbool.h>

/* For people: without the smallest. In a flat table sorted by own time, the root's samples are
 * ranked with the regions, and the root keeps what they leave; others hang under their region. */
json_t *report_rows_to_read(const json_t *result, const json_t *request);

/* For scripts: all, each after its region, and with no time but "estimated_s". */
json_t *report_rows_to_list(const json_t *result, const json_t *request);

bool report_has_samples(const json_t *rows);

#endif
