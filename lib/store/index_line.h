/* A row of the index as a line of text. */
#ifndef PERFD_STORE_INDEX_LINE_H
#define PERFD_STORE_INDEX_LINE_H

#include "lib/store/catalog_index.h"

/* The row of a job, from its record. Its texts go into `texts`. */
struct index_row index_row_read(struct shelf shelf, uint64_t id, GStringChunk *texts);

void index_line_append(GString *text, const struct index_row *row);

/* `line` has no newline, and keeps the row's texts. False for one that is torn. */
bool index_line_parse(char *line, struct index_row *row);

#endif
