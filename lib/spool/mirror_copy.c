#include "lib/spool/mirror.h"
#include "lib/spool/process_writer.h"

struct entry {
    struct spool_file file;
    uint64_t place; /* an offset, or the progress of a file that does not grow */
    struct wire_string bytes;
};

static bool get_entry(struct wire_reader *batch, struct entry *entry)
{
    const uint64_t process = wire_get_uint(batch), number = wire_get_uint(batch);
    const uint64_t kind = wire_get_uint(batch);
    entry->place = wire_get_uint(batch);
    entry->bytes = wire_get_string(batch);
    batch->failed |= number > UINT32_MAX || kind >= SPOOL_KIND_COUNT ||
                     (number == 0) != (kind == SPOOL_LATEST || kind == SPOOL_TRIMMED);
    entry->file = (struct spool_file){process, (uint32_t)number, (enum spool_kind)kind, 0};
    return !batch->failed;
}

static uint64_t append(struct process_writer *process, const char *dir, const struct entry *entry)
{
    struct spool_file file = entry->file;
    file.size = spool_file_size(dir, &file);
    const uint64_t held = file.size - entry->place;
    if (file.size < entry->place || held >= entry->bytes.length)
        return file.size;
    return process_writer_copy(process, file, entry->bytes.text + held, entry->bytes.length - held);
}

/* Returns the file's progress. */
static uint64_t take(struct spool_writer *writer, const struct entry *entry)
{
    struct process_writer *process = spool_writer_copied(writer, entry->file.process);
    if (!process)
        return 0;
    if (entry->file.kind == SPOOL_LATEST)
        return process_writer_copy_latest(process, entry->bytes) ? entry->place : 0;
    if (entry->file.kind == SPOOL_TRIMMED)
        return process_writer_copy_trim(process, entry->place) ? entry->place : 0;
    return append(process, spool_writer_dir(writer), entry);
}

/* Nothing is taken after a refusal, as it may build on what was refused. */
void mirror_take(struct spool_writer *writer, struct wire_reader *batch,
                 struct wire_writer *receipt)
{
    for (struct entry entry; batch->at < batch->end && get_entry(batch, &entry);) {
        const uint64_t progress = take(writer, &entry);
        wire_put_uint(receipt, progress);
        if (progress < entry.place + (entry.file.number ? entry.bytes.length : 0))
            return;
    }
}
