#include "lib/wire/codec.h"

#include <endian.h>
#include <math.h>
#include <string.h>

#define MAGIC_SIZE (sizeof WIRE_MAGIC - 1)

/* A number is a varint: twice its value if it is a small whole one, else this and a double. */
#define NUMBER_IS_DOUBLE 1
#define WHOLE_NUMBER_MAX 0x1p53

static inline bool reserve(struct wire_writer *writer, size_t size)
{
    if (!writer->failed && writer->capacity - writer->size < size)
        writer->failed = !writer->grow || !writer->grow(writer, writer->size + size);
    return !writer->failed;
}

void wire_put_bytes(struct wire_writer *writer, const void *bytes, size_t size)
{
    if (size == 0 || !reserve(writer, size))
        return;
    memcpy(writer->data + writer->size, bytes, size);
    writer->size += size;
}

void wire_grow_and_put_uint(struct wire_writer *writer, uint64_t value)
{
    if (reserve(writer, WIRE_UINT_MAX_BYTES))
        writer->size += wire_encode_uint(writer->data + writer->size, value);
}

void wire_put_int(struct wire_writer *writer, int64_t value)
{
    wire_put_uint(writer, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

void wire_put_number(struct wire_writer *writer, double value)
{
    if (value >= 0 && value <= WHOLE_NUMBER_MAX && (double)(uint64_t)value == value) {
        wire_put_uint(writer, (uint64_t)value << 1);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    wire_put_uint(writer, NUMBER_IS_DOUBLE);
    wire_put_bytes(writer, &bits, sizeof bits);
}

void wire_put_string(struct wire_writer *writer, const char *text)
{
    size_t length = strlen(text);
    wire_put_uint(writer, length);
    wire_put_bytes(writer, text, length);
}

void wire_put_preamble(struct wire_writer *writer, enum wire_message type)
{
    const uint8_t rest[] = {WIRE_VERSION, (uint8_t)type};
    wire_put_bytes(writer, WIRE_MAGIC, MAGIC_SIZE);
    wire_put_bytes(writer, rest, sizeof rest);
}

size_t wire_record_begin(struct wire_writer *writer, unsigned type)
{
    wire_put_uint(writer, type);
    wire_put_uint(writer, 0); /* room for the length of a short record */
    return writer->size;
}

void wire_record_end(struct wire_writer *writer, size_t begun)
{
    if (!reserve(writer, WIRE_UINT_MAX_BYTES))
        return;
    uint8_t prefix[WIRE_UINT_MAX_BYTES];
    size_t length = writer->size - begun;
    size_t extra = wire_encode_uint(prefix, length) - 1;
    if (extra)
        memmove(writer->data + begun + extra, writer->data + begun, length);
    memcpy(writer->data + begun - 1, prefix, extra + 1);
    writer->size += extra;
}

struct wire_reader wire_reader_over(const void *data, size_t size)
{
    const uint8_t *start = size ? data : (const void *)"";
    return (struct wire_reader){.at = start, .end = start + size};
}

static const uint8_t *take(struct wire_reader *reader, uint64_t size)
{
    if (reader->failed || size > (uint64_t)(reader->end - reader->at)) {
        reader->failed = true;
        return NULL;
    }
    const uint8_t *start = reader->at;
    reader->at += size;
    return start;
}

uint64_t wire_get_long_uint(struct wire_reader *reader)
{
    const uint8_t *at = reader->at, *end = reader->failed ? at : reader->end;
    uint64_t value = 0;
    for (unsigned shift = 0; at < end && (shift < 63 || *at <= 1); shift += 7) {
        value |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            reader->at = at;
            return value;
        }
    }
    reader->failed = true;
    return 0;
}

int64_t wire_get_int(struct wire_reader *reader)
{
    uint64_t value = wire_get_uint(reader);
    return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

double wire_get_number(struct wire_reader *reader)
{
    uint64_t bits = wire_get_uint(reader);
    if (bits % 2 == 0)
        return (double)(bits >> 1);
    const uint8_t *bytes = bits == NUMBER_IS_DOUBLE ? take(reader, sizeof bits) : NULL;
    if (bytes) {
        double value;
        memcpy(&bits, bytes, sizeof bits);
        bits = le64toh(bits);
        memcpy(&value, &bits, sizeof value);
        if (isfinite(value))
            return value;
    }
    reader->failed = true;
    return 0;
}

struct wire_string wire_get_string(struct wire_reader *reader)
{
    uint64_t length = wire_get_uint(reader);
    const uint8_t *text = take(reader, length);
    return text ? (struct wire_string){(const char *)text, length} : (struct wire_string){"", 0};
}

bool wire_get_preamble(struct wire_reader *reader, unsigned *version, unsigned *type)
{
    const uint8_t *bytes = take(reader, MAGIC_SIZE + 2);
    if (!bytes || memcmp(bytes, WIRE_MAGIC, MAGIC_SIZE) != 0)
        return false;
    *version = bytes[MAGIC_SIZE];
    *type = bytes[MAGIC_SIZE + 1];
    return true;
}

bool wire_next_long_record(struct wire_reader *reader, uint64_t *type, struct wire_reader *fields)
{
    if (reader->failed || reader->at == reader->end)
        return false;
    *type = wire_get_uint(reader);
    struct wire_string body = wire_get_string(reader);
    *fields = wire_reader_over(body.text, body.length);
    return !reader->failed;
}
