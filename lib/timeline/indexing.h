/* Puts a trace's events into an index. */
#ifndef PERFD_TIMELINE_INDEXING_H
#define PERFD_TIMELINE_INDEXING_H

#include "lib/timeline/index.h"

struct indexing *indexing_begin(struct trace_index *index, const struct trace *trace);

/* It goes into the index's last row. */
void indexing_take(struct indexing *self, uint32_t location, const struct trace_event *event);

/* Joins the ends of messages and collectives, and frees it. */
void indexing_end(struct indexing *self);

#endif
