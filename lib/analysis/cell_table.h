/* A table of numbers, kept by column. A column takes no memory for as long as it is constant. */
#ifndef PERFD_ANALYSIS_CELL_TABLE_H
#define PERFD_ANALYSIS_CELL_TABLE_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

enum cell_type {
    CELL_REAL,
    CELL_COUNT,
    CELL_MARK, /* 0 or 1 */
};

struct cells;
struct cell_table;

struct cell_table *cell_table_create(void);
void cell_table_destroy(struct cell_table *table);

/* Up to so many rows, no column has to be moved as it grows. */
void cell_table_expect(struct cell_table *table, size_t rows);

/* Finds or adds the column `name`, or `name`_`key` with a key. It belongs to the table. */
struct cells *cell_table_column(struct cell_table *table, const char *name, const char *key,
                                enum cell_type type);

/* Adds such a column that has the values of `original`, and is not to be set. */
void cell_table_repeat(struct cell_table *table, const char *name, const char *key,
                       const struct cells *original);

/* Of the current row; the first value stays. What is not set, or not finite, is NAN. */
void cells_set(struct cells *column, double value);

void cell_table_end_row(struct cell_table *table);

/* Adds "rows", and "columns": each one's "name", "type" and, if it is one, "constant" or
 * the name of an earlier column that it "repeats". */
void cell_table_describe(struct cell_table *table, json_t *result);

/* After that, the other columns as this machine's doubles. */
void cell_table_write(const struct cell_table *table, FILE *out);

#endif
