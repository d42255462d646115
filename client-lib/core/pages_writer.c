#include "client-lib/core/pages_writer.h"

#include "client-lib/core/arena.h"

#define FIRST_BUFFER_BYTES ((size_t)64 << 10)

static bool grow(struct wire_writer *writer, size_t needed)
{
    size_t capacity = FIRST_BUFFER_BYTES;
    while (capacity < needed)
        capacity *= 2;
    if (capacity > WIRE_MESSAGE_MAX)
        return false;
    void *data = pages_grow(writer->data, writer->capacity, capacity);
    if (!data)
        return false;
    writer->data = data;
    writer->capacity = capacity;
    return true;
}

void pages_writer_reset(struct wire_writer *writer, size_t headroom)
{
    writer->grow = grow;
    writer->failed = !writer->data && !grow(writer, headroom);
    writer->size = headroom;
}
