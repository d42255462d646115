/* Varints, strings and typed, length-prefixed records. Uses no allocator of its own and only
 * async-signal-safe calls, since it also runs inside the user's process. */
#ifndef PERFD_WIRE_CODEC_H
#define PERFD_WIRE_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "schema/wire.h"

/* After a failure every call is a no-op, so check `failed` once at the end. */
struct wire_writer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    /* Makes `capacity` at least `needed`, keeping the content. NULL for a fixed buffer. */
    bool (*grow)(struct wire_writer *writer, size_t needed);
    bool failed;
};

#define WIRE_UINT_MAX_BYTES 10

static inline size_t wire_encode_uint(uint8_t *out, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        out[size++] = (uint8_t)(value | 0x80);
    out[size++] = (uint8_t)value;
    return size;
}

/* Only for the inline function after it, as are wire_get_long_uint and wire_next_long_record. */
void wire_grow_and_put_uint(struct wire_writer *writer, uint64_t value);

static inline void wire_put_uint(struct wire_writer *writer, uint64_t value)
{
    const size_t size = writer->size;
    if (!writer->failed && writer->capacity - size >= WIRE_UINT_MAX_BYTES)
        writer->size = size + wire_encode_uint(writer->data + size, value);
    else
        wire_grow_and_put_uint(writer, value);
}

void wire_put_bytes(struct wire_writer *writer, const void *bytes, size_t size);
void wire_put_int(struct wire_writer *writer, int64_t value);
void wire_put_number(struct wire_writer *writer, double value);
void wire_put_string(struct wire_writer *writer, const char *text);
void wire_put_preamble(struct wire_writer *writer, enum wire_message type);

/* Fields written between these two make one record. Records do not nest. */
size_t wire_record_begin(struct wire_writer *writer, unsigned type);
void wire_record_end(struct wire_writer *writer, size_t begun);

/* Reading past the end sets `failed` and gives zeros, so check it once after the last field. */
struct wire_reader {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

/* Points into the message, and is not terminated. */
struct wire_string {
    const char *text;
    size_t length;
};

struct wire_reader wire_reader_over(const void *data, size_t size);
uint64_t wire_get_long_uint(struct wire_reader *reader);

static inline uint64_t wire_get_uint(struct wire_reader *reader)
{
    if (!reader->failed && reader->at < reader->end && *reader->at < 0x80)
        return *reader->at++;
    return wire_get_long_uint(reader);
}

int64_t wire_get_int(struct wire_reader *reader);
double wire_get_number(struct wire_reader *reader); /* fails unless it is finite */
struct wire_string wire_get_string(struct wire_reader *reader);

/* False if the magic is wrong. The caller judges the version and the type. */
bool wire_get_preamble(struct wire_reader *reader, unsigned *version, unsigned *type);

bool wire_next_long_record(struct wire_reader *reader, uint64_t *type, struct wire_reader *fields);

/* False at the end of the message, or with `failed` set when a record is cut short. */
static inline bool wire_next_record(struct wire_reader *reader, uint64_t *type,
                                    struct wire_reader *fields)
{
    const uint8_t *at = reader->at;
    if (reader->failed || reader->end - at < 2 || (at[0] | at[1]) >= 0x80 ||
        at[1] > reader->end - at - 2)
        return wire_next_long_record(reader, type, fields);
    *type = at[0];
    reader->at = at + 2 + at[1];
    *fields = (struct wire_reader){.at = at + 2, .end = reader->at};
    return true;
}

#endif
