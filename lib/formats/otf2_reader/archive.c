#include "lib/formats/otf2_reader/archive.h"

#include "lib/base/hash.h"
#include "lib/formats/otf2_reader.h"
#include "lib/trace/anchor.h"

#define FIRST_EVENTS 8
#define COMMAND_MAX 4096

bool otf2_probe(const struct import_candidate *candidate)
{
    const char *start = candidate->start;
    return candidate->size >= 7 && start[0] == 3 && memcmp(start + 2, "OTF2", 5) == 0;
}

static void destroy(struct trace *trace)
{
    struct archive *archive = (struct archive *)trace;
    worker_stop(archive->worker);
    definitions_free(archive);
    g_array_unref(archive->event_files);
    g_hash_table_unref(archive->processes);
    g_hash_table_unref(archive->regions);
    g_hash_table_unref(archive->rows);
    g_hash_table_unref(archive->comms);
    g_hash_table_unref(archive->rank_lists);
    g_free(archive->stem);
    g_free(archive);
}

static struct archive *archive_create(const char *anchor)
{
    struct archive *archive = g_new(struct archive, 1);
    *archive = (struct archive){
        .trace = {.open = cursor_open, .destroy = destroy},
        .stem = g_strndup(anchor, strlen(anchor) - strlen(OTF2_SUFFIX)),
        .event_files = g_array_new(FALSE, FALSE, sizeof(struct event_file)),
        .processes = g_hash_table_new(NULL, NULL),
        .regions = g_hash_table_new(NULL, NULL),
        .rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .comms = g_hash_table_new_full(hash_wide, g_int64_equal, NULL, g_free),
        .rank_lists = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    trace_init(&archive->trace);
    return archive;
}

static const char *command_of(struct archive *archive, const struct record *program)
{
    g_autoptr(GString) command = g_string_new(defined_text(archive, program->event.what));
    for (size_t i = 0; i < RECORD_TAIL_WORDS(program, event) && command->len < COMMAND_MAX; i++) {
        const char *argument = defined_text(archive, RECORD_TAIL(program, event)[i]);
        g_string_append_printf(command, " %s", argument ? argument : "");
    }
    return trace_text(&archive->trace, command->str, command->len);
}

static void learn_from(struct archive *archive, uint32_t location, const struct record *record)
{
    struct trace *trace = &archive->trace;
    struct trace_process *process = TRACE_PROCESS(trace, TRACE_LOCATION(trace, location)->process);
    archive->origin_ticks = MIN(archive->origin_ticks, record->time);
    if (record->type == EVENT_PROGRAM)
        process->command = command_of(archive, record);
    if (record->type == EVENT_ATTRIBUTE &&
        g_strcmp0(defined_name(archive, DEF_ATTRIBUTE, record->typed.id), "ProcessId") == 0)
        process->pid = (int32_t)(record->typed.value & INT32_MAX);
}

/* Other writers tell the command in an event, and not all say rightly when their trace begins. */
static bool read_first_events(struct archive *archive, uint32_t location, struct error *err)
{
    const struct event_file *file = event_file_at(archive, location);
    const struct errand errand = {ERRAND_EVENTS, file->location, .count = FIRST_EVENTS};
    g_autoptr(GByteArray) records = g_byte_array_new();
    if (file->bytes && !worker_run(archive->worker, &errand, records, &(uint64_t){0}, err)) {
        g_autofree char *path = files_path(archive, file->location, ".evt");
        return files_damaged(err, path, "%s", err->message);
    }
    for (size_t at = 0; at < records->len;) {
        const struct record *record = (const void *)(records->data + at);
        learn_from(archive, location, record);
        at += RECORD_BYTES(record);
    }
    return true;
}

static bool set_clock(struct archive *archive, struct error *err)
{
    const struct record *clock = defined(archive, DEF_CLOCK, 0);
    archive->ticks_per_s = clock->clock.ticks_per_s;
    archive->ns_per_tick = 1e9 / (double)archive->ticks_per_s;
    archive->origin_ticks = archive->is_own ? 0 : UINT64_MAX;
    for (guint i = 0; !archive->is_own && i < archive->event_files->len; i++)
        if (!read_first_events(archive, i, err))
            return false;
    if (archive->origin_ticks == UINT64_MAX)
        archive->origin_ticks = clock->clock.offset;
    long double shift_s = ((long double)archive->origin_ticks - (long double)clock->clock.offset) /
                          (long double)archive->ticks_per_s;
    long double start_ns = (long double)clock->clock.wall_ns + shift_s * 1e9L;
    bool is_dated = clock->clock.wall_ns && start_ns > 0 && start_ns < INT64_MAX / 2;
    archive->trace.start_ns = is_dated ? (int64_t)start_ns : 0;
    return true;
}

static void repeat_warnings(struct archive *archive)
{
    const struct record *conventions = defined(archive, DEF_CONVENTIONS, 0);
    g_auto(GStrv) lines =
        g_strsplit(conventions ? (const char *)RECORD_TAIL(conventions, id) : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            trace_warn(&archive->trace, "%s", *line);
}

struct trace *otf2_trace_open(const char *anchor, struct error *err)
{
    if (!g_str_has_suffix(anchor, OTF2_SUFFIX)) {
        error_set(err, ERROR_INVALID,
                  "%s is the anchor of an OTF2 archive, but to find the other files it must be "
                  "called NAME" OTF2_SUFFIX ", beside NAME.def and the folder NAME",
                  anchor);
        return NULL;
    }
    struct archive *archive = archive_create(anchor);
    archive->worker = worker_start(anchor, err);
    if (!archive->worker || !definitions_read(archive, err) || !layout_build(archive, err) ||
        !files_open_locations(archive, err) || !set_clock(archive, err)) {
        trace_close(&archive->trace);
        return NULL;
    }
    repeat_warnings(archive);
    return &archive->trace;
}
