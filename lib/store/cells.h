/* What one column of a row holds, between the model's record, SQLite and the journal. */
#ifndef PERFD_STORE_CELLS_H
#define PERFD_STORE_CELLS_H

#include <float.h>
#include <math.h>

#include "lib/model/definitions.h"
#include "lib/store/tables.h"

/* The journal has these numbers. */
enum cell_type {
    CELL_NULL,
    CELL_REAL,
    CELL_TEXT,
    CELL_BYTES,
    CELL_INTEGER,
    CELL_TYPE_COUNT
};

struct cell {
    enum cell_type type;
    union {
        int64_t integer;
        double real;
        const char *data; /* the cell does not own it */
    };
    size_t size; /* of `data` */
};

static inline struct cell cell_of_integer(const struct column *column, int64_t value)
{
    const bool is_absent = column->optional && value == column->absent;
    return (struct cell){is_absent ? CELL_NULL : CELL_INTEGER, .integer = value};
}

static inline struct cell cell_of_text(const struct column *column, const char *text)
{
    if (!text)
        return (struct cell){column->optional ? CELL_NULL : CELL_TEXT, .data = ""};
    return (struct cell){CELL_TEXT, .data = text, .size = strlen(text)};
}

static inline struct cell cell_of_bytes(GBytes *bytes)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    return (struct cell){CELL_BYTES, .data = size ? data : "", .size = size};
}

/* One sum that has overflowed must not make the whole file unreadable. */
static inline struct cell cell_of_real(double value)
{
    return (struct cell){CELL_REAL, .real = isnan(value) ? 0 : CLAMP(value, -DBL_MAX, DBL_MAX)};
}

_Static_assert(offsetof(struct region, id) == 0 && offsetof(struct metric, id) == 0 &&
                   offsetof(struct site, id) == 0 && offsetof(struct path, id) == 0,
               "a pointer to a definition is a pointer to its id");

static inline struct cell cell_of_definition(const uint32_t *id)
{
    return (struct cell){id ? CELL_INTEGER : CELL_NULL, .integer = id ? *id : 0};
}

G_ALWAYS_INLINE static inline struct cell cell_of(const struct column *column, const void *record)
{
    const void *member = (const char *)record + column->offset;
    switch (column->type) {
    case COLUMN_BOOL:
        return cell_of_integer(column, *(const bool *)member);
    case COLUMN_INT32:
        return cell_of_integer(column, *(const int32_t *)member);
    case COLUMN_UINT32:
        return cell_of_integer(column, *(const uint32_t *)member);
    case COLUMN_INT64:
        return cell_of_integer(column, *(const int64_t *)member);
    case COLUMN_REAL:
        return cell_of_real(*(const double *)member);
    case COLUMN_TEXT:
        return cell_of_text(column, *(const char *const *)member);
    case COLUMN_BYTES:
        return cell_of_bytes(*(GBytes *const *)member);
    case COLUMN_ENUM:
        return cell_of_text(column, column->enum_name(*(const int *)member));
    default:
        return cell_of_definition(*(const void *const *)member);
    }
}

#endif
