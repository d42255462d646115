#include "lib/spool/clocks.h"

#include <unistd.h>

#include "lib/base/compare.h"
#include "lib/spool/files.h"
#include "lib/spool/frames.h"

struct read_hop {
    struct clock_hop hop;
    GArray *probes;
};

void clocks_put(struct wire_writer *records, const char *host, const char *parent, int64_t epoch_ns,
                const struct clock_probe *probes, size_t count)
{
    wire_put_string(records, host);
    wire_put_string(records, parent);
    wire_put_int(records, epoch_ns);
    for (const struct clock_probe *probe = probes; probe < probes + count; probe++) {
        wire_put_uint(records, (uint64_t)probe->at_ns);
        wire_put_uint(records, (uint64_t)(probe->at_ns + probe->low_ns));
        wire_put_uint(records, (uint64_t)(probe->high_ns - probe->low_ns));
    }
}

static void destroy_hop(void *data)
{
    struct read_hop *read = data;
    time_map_destroy(read->hop.map);
    g_array_unref(read->probes);
    g_free(read);
}

static const char *get_name(struct wire_reader *records, struct trace *trace)
{
    const struct wire_string name = wire_get_string(records);
    return trace_text(trace, name.length ? name.text : "", name.length);
}

static int64_t get_ns(struct wire_reader *records)
{
    const uint64_t ns = wire_get_uint(records);
    records->failed |= ns >= CLOCK_NS_MAX;
    return records->failed ? 0 : (int64_t)ns;
}

static bool get_probe(struct wire_reader *records, struct clock_probe *probe)
{
    probe->at_ns = get_ns(records);
    probe->low_ns = get_ns(records) - probe->at_ns;
    probe->high_ns = probe->low_ns + get_ns(records);
    return !records->failed;
}

/* A host that has had several parents goes by one of them. */
static void take_frame(GHashTable *hops, struct wire_reader records, struct trace *trace)
{
    const char *host = get_name(&records, trace), *parent = get_name(&records, trace);
    const int64_t epoch_ns = wire_get_int(&records);
    records.failed |= !clock_is_epoch(epoch_ns);
    struct read_hop *read = g_hash_table_lookup(hops, host);
    for (struct clock_probe probe; host != parent && get_probe(&records, &probe);) {
        if (!read) {
            read = g_new(struct read_hop, 1);
            *read = (struct read_hop){{.parent = parent, .epoch_ns = epoch_ns},
                                      g_array_new(FALSE, FALSE, sizeof probe)};
            g_hash_table_insert(hops, (void *)host, read);
        }
        if (read->hop.parent == parent)
            g_array_append_val(read->probes, probe);
    }
}

static void read_file(GHashTable *hops, const char *dir, struct spool_file file,
                      struct trace *trace)
{
    const int fd = spool_file_open(dir, &file);
    if (fd < 0)
        return;
    g_autoptr(GByteArray) records = g_byte_array_new();
    struct frame_reader reader = frame_reader_over(fd, file.size, records);
    while (frame_next(&reader))
        take_frame(hops, frame_records(&reader), trace);
    close(fd);
}

/* By the parent's clock, since the child may have been restarted. */
static int compare_probes(const void *left, const void *right)
{
    const struct clock_probe *a = left, *b = right;
    const int64_t a_ns = a->at_ns + a->low_ns, b_ns = b->at_ns + b->low_ns;
    return COMPARE(a_ns, b_ns);
}

static void finish_hop(void *host G_GNUC_UNUSED, void *data, void *hops)
{
    struct read_hop *read = data;
    g_array_sort(read->probes, compare_probes);
    read->hop.map = time_map_of_probes(read->probes);
    const struct clock_hop *next = g_hash_table_lookup(hops, read->hop.parent), *at = next;
    while (at && at != &read->hop)
        at = at->next;
    read->hop.next = at ? NULL : next;
}

GHashTable *clocks_read(const char *spool_dir, struct trace *trace)
{
    GHashTable *hops = g_hash_table_new_full(NULL, NULL, NULL, destroy_hop);
    g_autoptr(GArray) files = spool_files_list(spool_dir);
    for (guint i = 0; files && i < files->len; i++)
        if (g_array_index(files, struct spool_file, i).kind == SPOOL_CLOCK)
            read_file(hops, spool_dir, g_array_index(files, struct spool_file, i), trace);
    g_hash_table_foreach(hops, finish_hop, hops);
    return hops;
}
