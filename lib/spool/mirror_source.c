#include <unistd.h>

#include "lib/base/heap_writer.h"
#include "lib/spool/files.h"
#include "lib/spool/latest.h"
#include "lib/spool/mirror.h"

/* A file's progress is its size, but a `latest` has its serial, and a `trimmed` the number below
 * which no `recent` is left. */
struct item {
    struct spool_file file; /* its size is the progress that this round is to reach */
    uint64_t copied;
    GBytes *latest;
    unsigned round; /* the last that has seen it */
};

struct mirror_source {
    char *dir;
    GHashTable *items;
    GPtrArray *due; /* struct item, each after those that it builds on */
    guint next;     /* the first of them that is not settled */
    unsigned round;
    bool was_refused;
    uint64_t refused_process;
    GArray *expected; /* uint64_t: the progress of each item in the batch, if the copy takes it */
};

static guint hash_item(const void *key)
{
    const struct spool_file *file = key;
    return (guint)(file->process ^ file->process >> 32) + file->number * 8 + file->kind;
}

static gboolean is_same_item(const void *one, const void *other)
{
    const struct spool_file *a = one, *b = other;
    return a->process == b->process && a->number == b->number && a->kind == b->kind;
}

static void destroy_item(void *item)
{
    g_bytes_unref(((struct item *)item)->latest);
    g_free(item);
}

struct mirror_source *mirror_source_create(const char *dir)
{
    struct mirror_source *source = g_new(struct mirror_source, 1);
    *source = (struct mirror_source){
        .dir = g_strdup(dir),
        .items = g_hash_table_new_full(hash_item, is_same_item, destroy_item, NULL),
        .due = g_ptr_array_new(),
        .expected = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
    };
    return source;
}

void mirror_source_destroy(struct mirror_source *source)
{
    g_array_unref(source->expected);
    g_ptr_array_unref(source->due);
    g_hash_table_unref(source->items);
    g_free(source->dir);
    g_free(source);
}

static uint64_t read_latest(const char *dir, struct item *item)
{
    struct latest latest;
    g_autoptr(GBytes) marks = latest_read(dir, item->file.process, &latest);
    g_clear_pointer(&item->latest, g_bytes_unref);
    if (!marks || latest.serial == item->copied)
        return latest.serial;
    struct wire_writer records = heap_writer();
    latest_put(&records, &latest);
    wire_put_bytes(&records, g_bytes_get_data(marks, NULL), g_bytes_get_size(marks));
    item->latest = heap_writer_finish(&records);
    return latest.serial;
}

static uint64_t first_kept(const struct spool_file *files, guint count)
{
    for (guint i = 0; i < count; i++)
        if (files[i].kind == SPOOL_RECENT)
            return files[i].number;
    return (uint64_t)files[count - 1].number + 1;
}

static void survey_file(struct mirror_source *source, const struct spool_file *file,
                        uint64_t kept_from)
{
    struct item *item = g_hash_table_lookup(source->items, file);
    if (!item) {
        item = g_memdup2(&(struct item){.file = *file}, sizeof *item);
        g_hash_table_add(source->items, item);
    }
    item->round = source->round;
    item->file.size = file->kind == SPOOL_LATEST    ? read_latest(source->dir, item)
                      : file->kind == SPOOL_TRIMMED ? kept_from
                                                    : spool_file_size(source->dir, file);
    if (item->copied < item->file.size)
        g_ptr_array_add(source->due, item);
}

static int stage_of(const struct spool_file *file)
{
    return file->kind == SPOOL_LATEST ? 2 : spool_file_is_segment(file);
}

static gboolean is_gone(void *item, void *same G_GNUC_UNUSED, void *source)
{
    return ((const struct item *)item)->round != ((const struct mirror_source *)source)->round;
}

void mirror_source_survey(struct mirror_source *source)
{
    g_autoptr(GArray) files = spool_files_list(source->dir);
    g_ptr_array_set_size(source->due, 0);
    source->next = 0;
    source->was_refused = false;
    source->round++;
    for (guint first = 0, count; files && first < files->len; first += count) {
        const struct spool_file *own = &g_array_index(files, struct spool_file, first);
        count = spool_files_of_process(files, first);
        const uint64_t kept_from = first_kept(own, count);
        for (int stage = 0; stage <= 2; stage++)
            for (guint i = 0; i < count; i++)
                if (stage_of(&own[i]) == stage)
                    survey_file(source, &own[i], kept_from);
    }
    g_hash_table_foreach_remove(source->items, is_gone, source);
}

/* Empty if the flight recorder has removed the file meanwhile. */
static GBytes *read_part(const char *dir, const struct item *item, size_t room)
{
    struct spool_file file = item->file;
    const size_t wanted = (size_t)MIN(file.size - item->copied, room);
    const int fd = spool_file_open(dir, &file);
    char *bytes = g_malloc(wanted);
    const ssize_t size = fd < 0 ? -1 : pread(fd, bytes, wanted, (off_t)item->copied);
    if (fd >= 0)
        close(fd);
    return g_bytes_new_take(bytes, (size_t)MAX(size, 0));
}

/* Returns the progress that the copy will have made. */
static uint64_t put_item(const char *dir, struct item *item, struct wire_writer *batch, size_t room)
{
    const bool grows = item->file.kind != SPOOL_LATEST && item->file.kind != SPOOL_TRIMMED;
    g_autoptr(GBytes) bytes = grows          ? read_part(dir, item, room)
                              : item->latest ? g_bytes_ref(item->latest)
                                             : g_bytes_new("", 0);
    const size_t size = g_bytes_get_size(bytes);
    if (grows && !size)
        item->file.size = item->copied;
    wire_put_uint(batch, item->file.process);
    wire_put_uint(batch, item->file.number);
    wire_put_uint(batch, item->file.kind);
    wire_put_uint(batch, grows ? item->copied : item->file.size);
    wire_put_uint(batch, size);
    wire_put_bytes(batch, size ? g_bytes_get_data(bytes, NULL) : "", size);
    return grows ? item->copied + size : item->file.size;
}

static bool is_settled(const struct mirror_source *source, const struct item *item)
{
    return item->copied >= item->file.size ||
           (source->was_refused && item->file.process == source->refused_process);
}

bool mirror_source_put(struct mirror_source *source, struct wire_writer *batch)
{
    const GPtrArray *due = source->due;
    const size_t full = batch->size + MIRROR_BATCH_BYTES;
    while (source->next < due->len && is_settled(source, due->pdata[source->next]))
        source->next++;
    g_array_set_size(source->expected, 0);
    for (guint i = source->next; i < due->len && batch->size < full; i++) {
        struct item *item = due->pdata[i];
        if (is_settled(source, item))
            break;
        const uint64_t progress = put_item(source->dir, item, batch, full - batch->size);
        g_array_append_val(source->expected, progress);
        if (progress < item->file.size)
            break;
    }
    return source->expected->len > 0;
}

void mirror_source_take_receipt(struct mirror_source *source, struct wire_reader *receipt)
{
    for (guint i = 0; i < source->expected->len; i++) {
        struct item *item = source->due->pdata[source->next + i];
        item->copied = wire_get_uint(receipt);
        if (item->copied >= g_array_index(source->expected, uint64_t, i))
            continue;
        source->was_refused = true;
        source->refused_process = item->file.process;
        source->next += i;
        break;
    }
    g_array_set_size(source->expected, 0);
}

bool mirror_source_was_refused(const struct mirror_source *source)
{
    return source->was_refused;
}
