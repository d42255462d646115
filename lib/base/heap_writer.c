#include "lib/base/heap_writer.h"

static bool grow(struct wire_writer *writer, size_t needed)
{
    writer->capacity = MAX(2 * needed, 256);
    writer->data = g_realloc(writer->data, writer->capacity);
    return true;
}

struct wire_writer heap_writer(void)
{
    return (struct wire_writer){.grow = grow};
}

GBytes *heap_writer_finish(struct wire_writer *writer)
{
    return g_bytes_new_take(g_realloc(writer->data, writer->size), writer->size);
}
