#ifndef PERFD_TIMELINE_MOMENT_H
#define PERFD_TIMELINE_MOMENT_H

#include "lib/timeline/index.h"

/* The calls that "row" had open "at_s", with their exact times. */
json_t *timeline_moment(const struct trace_index *index, const json_t *options, struct error *err);

#endif
