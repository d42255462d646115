/* Writing and reading the fields of the relay's records. */
#ifndef PERFD_DAEMON_RELAY_FIELDS_H
#define PERFD_DAEMON_RELAY_FIELDS_H

#include "lib/base/heap_writer.h"
#include "lib/model/job.h"
#include "lib/wire/values.h"

/* Leaves room to add two. */
#define FIELD_AMOUNT_MAX (UINT64_C(1) << 62)

static inline void put_uints(struct wire_writer *out, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wire_put_uint(out, values[i]);
}

#define UINTS(...)                                                                                 \
    (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

/* A whole record of uints: put_record(out, type, UINTS(a, b)). */
static inline void put_record(struct wire_writer *out, unsigned type, const uint64_t *values,
                              size_t count)
{
    const size_t record = wire_record_begin(out, type);
    put_uints(out, values, count);
    wire_record_end(out, record);
}

static inline void put_optional(struct wire_writer *out, const char *text)
{
    wire_put_string(out, text ? text : "");
}

static inline void put_blob(struct wire_writer *out, GBytes *bytes)
{
    wire_put_uint(out, g_bytes_get_size(bytes));
    wire_put_bytes(out, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline void put_strings(struct wire_writer *out, unsigned type, const char *key,
                               const char *text)
{
    const size_t record = wire_record_begin(out, type);
    put_optional(out, key);
    put_optional(out, text);
    wire_record_end(out, record);
}

static inline int64_t get_time(struct wire_reader *fields)
{
    return (int64_t)wire_get_below(fields, FIELD_AMOUNT_MAX);
}

static inline const char *get_text(struct wire_reader *fields, struct job *job)
{
    const struct wire_string string = wire_get_string(fields);
    return definitions_text(job->definitions, string.text, string.length);
}

/* NULL for an empty one. */
static inline const char *get_optional(struct wire_reader *fields, struct job *job)
{
    const char *text = get_text(fields, job);
    return text[0] ? text : NULL;
}

#endif
