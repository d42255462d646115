/* A table as aligned text, CSV or JSON. Headings and cells may be users' text of any bytes.
 *
 * Add the columns, then the cells row by row. CSV and JSON are written as the cells come; text is
 * written by table_finish. JSON is {"columns": [HEADING], "rows": [{HEADING: CELL}]}, where a
 * heading that repeats gets a suffix: "name", "name:1". */
#ifndef PERFD_CLI_BASE_TABLE_H
#define PERFD_CLI_BASE_TABLE_H

#include "cli/base/output.h"

enum table_align {
    TABLE_LEFT,
    TABLE_RIGHT,
    TABLE_AUTO, /* right, unless a cell is text */
};

struct table;

struct table *table_create(FILE *out, enum output_format format);

/* Write what is left to write, and free the table. */
void table_finish(struct table *table);

/* Free it and write no more, as after an error. */
void table_abandon(struct table *table);

void table_column(struct table *table, const char *heading, enum table_align align);

/* What is unknown is "-" in text, empty in CSV and null in JSON: a NULL text, a NULL or null value,
 * or a real that is not finite. */
void table_text(struct table *table, const char *text);
void table_textf(struct table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void table_integer(struct table *table, long long value);
void table_real(struct table *table, double value);
void table_value(struct table *table, const json_t *value);

/* `keys` ends with NULL. A column for each, and a cell for each from `object`. */
void table_columns(struct table *table, const char *const *keys);
void table_values(struct table *table, const json_t *object, const char *const *keys);

/* Print the `keys` of an array of objects as CSV. */
void table_print_csv(const json_t *rows, const char *const *keys);

#endif
