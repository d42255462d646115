/* Reading and cutting the rows of results. */
#ifndef PERFD_CLI_BASE_FIELDS_H
#define PERFD_CLI_BASE_FIELDS_H

#include "lib/base/fields.h"

/* Whether any object of the array has a number under `key`, and whether any has one above 0. */
static inline bool any_known(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!isnan(number_at(json_array_get(rows, i), key)))
            return true;
    return false;
}

static inline bool any_flag(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (flag_at(json_array_get(rows, i), key))
            return true;
    return false;
}

static inline bool any_positive(const json_t *rows, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (number_at(json_array_get(rows, i), key) > 0)
            return true;
    return false;
}

/* Drops all but the first `top`; 0 keeps all. */
static inline void rows_keep(json_t *rows, size_t top)
{
    while (top && json_array_size(rows) > top)
        json_array_remove(rows, json_array_size(rows) - 1);
}

/* Whether the result is of an imported profile without "history", "time", "paths" or "ranks". */
static inline bool job_lacks(const json_t *result, const char *what)
{
    const json_t *lacks = json_object_get(json_object_get(result, "job"), "lacks");
    for (size_t i = 0; i < json_array_size(lacks); i++)
        if (strcmp(json_string_value(json_array_get(lacks, i)), what) == 0)
            return true;
    return false;
}

#endif
