/* The codec's floats, and its numbers with a bound. */
#ifndef PERFD_WIRE_VALUES_H
#define PERFD_WIRE_VALUES_H

#include <endian.h>
#include <string.h>

#include "lib/wire/codec.h"

/* One that is not below `limit` fails the reader, and gives 0. */
static inline uint64_t wire_get_below(struct wire_reader *reader, uint64_t limit)
{
    const uint64_t value = wire_get_uint(reader);
    reader->failed |= value >= limit;
    return reader->failed ? 0 : value;
}

/* Four bytes, little-endian. */
static inline void wire_put_float(struct wire_writer *writer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole32(bits);
    if (writer->failed || writer->capacity - writer->size < sizeof bits) {
        wire_put_bytes(writer, &bits, sizeof bits);
        return;
    }
    memcpy(writer->data + writer->size, &bits, sizeof bits); /* unlike that, it is no call */
    writer->size += sizeof bits;
}

/* It need not be finite. */
static inline float wire_get_float(struct wire_reader *reader)
{
    uint32_t bits;
    float value;
    reader->failed |= reader->end - reader->at < (ptrdiff_t)sizeof bits;
    if (reader->failed)
        return 0;
    memcpy(&bits, reader->at, sizeof bits);
    reader->at += sizeof bits;
    bits = le32toh(bits);
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
