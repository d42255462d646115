/* Which member of the model each column holds. Writing and reading both follow these tables, so a
 * new field is one row here and one line of SQL. */
#ifndef PERFD_STORE_TABLES_H
#define PERFD_STORE_TABLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum table_id {
    TABLE_JOB,
    TABLE_JOB_SETTING,
    TABLE_JOB_WARNING,
    TABLE_HOST,
    TABLE_REGION,
    TABLE_METRIC,
    TABLE_SITE,
    TABLE_PATH,
    TABLE_ORIGIN,
    TABLE_LISTING,
    TABLE_PASSAGE,
    TABLE_LINE_SWITCH,
    TABLE_TRACE_SWITCH,
    TABLE_FILTER,
    TABLE_FILTER_RULE,
    TABLE_PROCESS,
    TABLE_FILTER_TERM,
    TABLE_HITS,
    TABLE_FILTERED,
    TABLE_LINE,
    TABLE_COUNTER,
    TABLE_METADATUM,
    TABLE_WARNING,
    TABLE_SLICE,
    TABLE_THREAD,
    TABLE_NODE,
    TABLE_VALUE,
    TABLE_PAIR,
    TABLE_SPOT,
    TABLE_FRAME,
    TABLE_WAIT,
    TABLE_SCORING,
    TABLE_SCORED_RANK,
    TABLE_ANOMALY,
    TABLE_ANOMALY_RANK,
    TABLE_SCORE_COLUMN,
    TABLE_COUNT
};

enum column_type {
    COLUMN_BOOL,
    COLUMN_INT32,
    COLUMN_UINT32,
    COLUMN_INT64, /* also a uint64_t, by its bits */
    COLUMN_REAL,
    COLUMN_TEXT,
    COLUMN_BYTES,
    COLUMN_ENUM,   /* by name */
    COLUMN_REGION, /* the rest: a pointer to a definition, by its id */
    COLUMN_METRIC,
    COLUMN_SITE,
    COLUMN_PATH,
    COLUMN_PASSAGE,
};

struct column {
    const char *name;
    size_t offset;
    enum column_type type;
    bool optional;    /* SQL's NULL stands for a null pointer, or for the integer `absent` */
    bool nonnegative; /* for numbers */
    int64_t absent;
    const char *(*enum_name)(int value); /* NULL for a value that the column cannot hold */
};

/* Derived from a filter's text for the views, and never read back. */
struct rule_row {
    uint32_t line;
    const char *action;
    const char *text;
};

#define TABLE_KEYS_MAX 5

/* A row is its keys, then its record's columns. Keys are the integers that are no members of the
 * record: its place in the model, then what is derived for the views. */
struct table {
    const char *name;
    const char *keys[TABLE_KEYS_MAX + 1];
    const struct column *columns; /* ends with a column that has no name */
    const char *order;            /* that of the model */
    const char *stale;            /* a condition for rows that are written as a group */
    const char *on_conflict;      /* without it, a row replaces the one with its primary key */
};

extern const struct table tables[TABLE_COUNT];

int table_key_count(const struct table *table);

/* All its column names, with commas between them. Free the result with g_free. */
char *table_column_list(const struct table *table);

#endif
