/* Clients' trace messages: written to a spool, which is decoded into a profile or into waits. */
#include "lib/base/folders.h"
#include "lib/spool/decoder/spool_trace.h"
#include "lib/spool/writer.h"
#include "lib/trace/profile.h"
#include "lib/waits/waits.h"
#include "tests/fuzz/aftermath.h"
#include "tests/fuzz/daemon/targets.h"

static bool write_spool(const char *dir, struct input input)
{
    static struct spool_disk *disk;
    if (!disk)
        disk = spool_disk_create(&(struct spool_limits){1 << 20, .open_files = 16});
    struct spool_writer *writer = spool_writer_create(disk, dir);
    bool are_taken = true;
    for (GBytes *bytes; (bytes = fuzz_next(&input)); g_bytes_unref(bytes)) {
        struct spool_message message;
        struct error err;
        if (spool_message_open(&message, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                               &err))
            spool_writer_add(writer, &message);
        else
            are_taken = false;
    }
    spool_writer_flush(writer, 0);
    spool_writer_destroy(writer);
    return are_taken;
}

static bool decode(struct trace *trace, size_t choice)
{
    struct error err;
    json_auto_t *result = json_object();
    struct job *job = trace_profile(trace, NULL, &err);
    if (!job)
        return false;
    waits_analyse(trace, NULL, NULL, result, &err);
    aftermath(job, choice);
    job_destroy(job);
    return !trace->is_damaged;
}

bool fuzz_trace(struct input input)
{
    struct error err;
    g_autofree char *dir = fuzz_path("spool");
    folder_remove(dir);
    const bool is_written = write_spool(dir, input);
    struct trace *trace = spool_trace_open(dir, &err);
    const bool is_decoded = trace && decode(trace, input.size);
    trace_close(trace);
    return is_written && is_decoded;
}
