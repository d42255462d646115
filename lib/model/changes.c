#include "lib/model/changes.h"

#include "lib/base/heap_writer.h"

GArray *changes_create(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct change));
}

static int compare_keys(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    if (a->type != b->type)
        return a->type < b->type ? -1 : 1;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    return (a->metric > b->metric) - (a->metric < b->metric);
}

static int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

void changes_combine(GArray *changes)
{
    g_array_sort(changes, compare_keys);
    struct change *list = (struct change *)changes->data;
    guint kept = 0;
    for (guint i = 0; i < changes->len; i++) {
        if (kept == 0 || compare_keys(&list[kept - 1], &list[i]) != 0) {
            list[kept++] = list[i];
            continue;
        }
        struct change *sum = &list[kept - 1];
        sum->count = wrapping_sum(sum->count, list[i].count);
        sum->total = wrapping_sum(sum->total, list[i].total);
        sum->amount += list[i].amount;
    }
    g_array_set_size(changes, kept);
}

GBytes *changes_pack(GArray *changes)
{
    struct wire_writer writer = heap_writer();
    changes_combine(changes);
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        wire_put_uint(&writer, change->type);
        wire_put_uint(&writer, change->thread);
        wire_put_uint(&writer, change->index);
        wire_put_uint(&writer, change->metric);
        wire_put_int(&writer, change->count);
        wire_put_int(&writer, change->total);
        wire_put_number(&writer, CLAMP(change->amount, -G_MAXDOUBLE, G_MAXDOUBLE));
    }
    return heap_writer_finish(&writer);
}

void changes_unpack(GBytes *packed, GArray *changes)
{
    struct wire_reader reader =
        wire_reader_over(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    while (reader.at < reader.end) {
        struct change change;
        change.type = (uint32_t)wire_get_uint(&reader);
        change.thread = (uint32_t)wire_get_uint(&reader);
        change.index = (uint32_t)wire_get_uint(&reader);
        change.metric = (uint32_t)wire_get_uint(&reader);
        change.count = wire_get_int(&reader);
        change.total = wire_get_int(&reader);
        change.amount = wire_get_number(&reader);
        if (reader.failed)
            return;
        g_array_append_val(changes, change);
    }
}
