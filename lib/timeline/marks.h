/* The messages and collectives of a picture. Each list is NULL if it would have over `most`. */
#ifndef PERFD_TIMELINE_MARKS_H
#define PERFD_TIMELINE_MARKS_H

#include "lib/timeline/index.h"

/* Those with an end in the span's rows. */
json_t *marks_of_messages(const struct trace_index *index, const struct span *span, size_t most);

/* Those with a member in the span's rows. */
json_t *marks_of_collectives(const struct trace_index *index, const struct span *span, size_t most);

#endif
