#include "lib/spool/writer.h"

#include "lib/spool/packing.h"
#include "lib/spool/process_writer.h"

#define PROCESSES_MAX 500000

struct spool_writer {
    struct folder folder;
    struct spool_allowance unlimited;
    GHashTable *processes; /* by id */
    GHashTable *unflushed; /* a set of them */
};

struct spool_disk *spool_disk_create(const struct spool_limits *limits)
{
    struct spool_disk *disk = g_new0(struct spool_disk, 1);
    disk->limits = *limits;
    disk->outputs.open_max = MAX(limits->open_files, 1);
    disk->packer = packer_create();
    return disk;
}

void spool_disk_destroy(struct spool_disk *disk)
{
    packer_destroy(disk->packer);
    g_free(disk);
}

bool spool_disk_rest(struct spool_disk *disk)
{
    output_pool_rest(&disk->outputs);
    return disk->outputs.open.length > 0;
}

static void destroy_process(void *process)
{
    process_writer_destroy(process);
}

static struct process_writer *process_for(struct spool_writer *writer, uint64_t id)
{
    struct process_writer *process = g_hash_table_lookup(writer->processes, &id);
    if (!process) {
        process = process_writer_create(&writer->folder, id);
        g_hash_table_insert(writer->processes, g_memdup2(&id, sizeof id), process);
    }
    return process;
}

struct spool_writer *spool_writer_create(struct spool_disk *disk, const char *dir)
{
    struct spool_writer *writer = g_new(struct spool_writer, 1);
    *writer = (struct spool_writer){
        .folder = {.disk = disk, .dir = g_strdup(dir)},
        .processes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, destroy_process),
        .unflushed = g_hash_table_new(NULL, NULL),
    };
    writer->unlimited = (struct spool_allowance){.events_end = INT64_MAX, .end = INT64_MAX};
    writer->folder.allowance = &writer->unlimited;
    g_autoptr(GArray) files = spool_files_list(dir);
    for (guint first = 0, count; files && first < files->len; first += count) {
        struct spool_file *found = &g_array_index(files, struct spool_file, first);
        count = spool_files_of_process(files, first);
        process_writer_resume(process_for(writer, found->process), found, count);
    }
    return writer;
}

void spool_writer_destroy(struct spool_writer *writer)
{
    g_hash_table_unref(writer->unflushed);
    g_hash_table_unref(writer->processes);
    folder_clear(&writer->folder);
    g_free(writer);
}

void spool_writer_limit(struct spool_writer *writer, struct spool_allowance *allowance)
{
    writer->folder.allowance = allowance;
}

void spool_writer_add(struct spool_writer *writer, const struct spool_message *message)
{
    struct process_writer *process = process_for(writer, message->process_id);
    process_writer_add(process, message);
    g_hash_table_add(writer->unflushed, process);
}

static gboolean flush_process(void *process, void *same G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return process_writer_flush(process);
}

bool spool_writer_flush(struct spool_writer *writer, uint64_t process_id)
{
    if (process_id)
        return process_writer_flush(process_for(writer, process_id));
    g_hash_table_foreach_remove(writer->unflushed, flush_process, NULL);
    return g_hash_table_size(writer->unflushed) == 0;
}

const struct spool_state *spool_writer_state(const struct spool_writer *writer)
{
    return &writer->folder.state;
}

bool spool_writer_add_clock(struct spool_writer *writer, uint64_t id, GBytes *records)
{
    struct output output = {.file = {id, 1, SPOOL_CLOCK, 0}};
    struct frame frame = {0};
    frame.records = g_bytes_get_data(records, &frame.records_size);
    output.file.size = spool_file_size(writer->folder.dir, &output.file);
    const bool is_written = folder_write(&writer->folder, &output, 0, &frame);
    output_close(&writer->folder.disk->outputs, &output);
    return is_written;
}

struct process_writer *spool_writer_copied(struct spool_writer *writer, uint64_t process_id)
{
    if (g_hash_table_size(writer->processes) >= PROCESSES_MAX &&
        !g_hash_table_contains(writer->processes, &process_id))
        return NULL;
    struct process_writer *process = process_for(writer, process_id);
    return process_writer_is_local(process) ? NULL : process;
}

const char *spool_writer_dir(const struct spool_writer *writer)
{
    return writer->folder.dir;
}
