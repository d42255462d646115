/* Reading the filters of a job. Parsing a long one is slow, so keep it off the event loop. */
#ifndef PERFD_MODEL_JOB_FILTERS_H
#define PERFD_MODEL_JOB_FILTERS_H

#include "lib/base/error.h"
#include "lib/filter/filter.h"
#include "lib/model/job.h"

/* Versions of one job, and filters that its processes started with. */
#define JOB_FILTERS_MAX 10000
#define JOB_FILTER_MIB_MAX 64 /* of all their text */

/* Whether one more, of `size` bytes, is within those limits. */
bool job_has_room_for_filter(const struct job *job, size_t size);

/* `text` as the job's running processes would read it: it may name the tools that they loaded. */
struct filter *job_parse_live_filter(const struct job *job, GBytes *text,
                                     struct filter_error *error);

/* NULL if this release cannot read it. */
struct filter *job_parse_filter(const struct job *job, uint32_t index);

/* The index of a version above 0, or NO_INDEX. */
uint32_t job_find_filter(const struct job *job, uint32_t version);

/* "NAME:LINE:COLUMN: cause". Returns false. */
bool filter_error_explain(const struct filter_error *fault, const char *name, struct error *err);

/* "select", "exclude", "global_start", "global_stop" or "include". */
const char *filter_action_text(enum filter_action action);

#endif
