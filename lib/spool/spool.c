#include "lib/spool/spool.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/spool/files.h"
#include "lib/spool/frames.h"
#include "lib/spool/latest.h"
#include "lib/spool/packing.h"

#define POSITION_PART_SHIFT 44

struct part {
    struct spool_file file;
    int fd;    /* -1 when there are too many; each cursor then opens it */
    int error; /* why it cannot be read, or 0 */
};

struct written_process {
    GArray *parts; /* struct part: the definitions, and then the segments */
    struct latest latest;
    GBytes *latest_marks; /* or NULL */
    bool is_trimmed;
};

struct spool {
    char *dir;
    GArray *processes;
    int held_fd_max;
    bool is_newer;
    struct packer *packer;
    GByteArray *body;
};

struct spool_cursor {
    const struct spool *spool;
    const struct written_process *process;
    guint next_part;
    const struct part *part; /* being read, or NULL */
    struct frame_reader frames;
    bool owes_latest;
    GByteArray *records;
    GByteArray *words;
    uint64_t position;
    char *damage;
};

/* Half of all descriptors may hold files, which the flight recorder then cannot take away. */
static int raise_descriptor_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    if (setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    return (int)MIN(limit.rlim_cur / 2, INT32_MAX);
}

static void add_part(struct spool *spool, struct written_process *process, struct spool_file file)
{
    struct part part = {.file = file};
    part.fd = spool_file_open(spool->dir, &part.file);
    part.error = part.fd < 0 ? errno : 0;
    if (file.kind == SPOOL_RECENT && part.error == ENOENT) {
        process->is_trimmed = true;
        return;
    }
    spool->is_newer |= file.kind == SPOOL_DEFINITIONS && frame_file_is_newer(part.fd);
    if (part.fd >= spool->held_fd_max) {
        close(part.fd);
        part.fd = -1;
    }
    g_array_append_val(process->parts, part);
}

/* Each file is looked at before those that it builds on: the latest marks, the segments from the
 * newest back, and last the definitions. */
static void add_process(struct spool *spool, const struct spool_file *files, guint count)
{
    struct written_process process = {.parts = g_array_new(FALSE, FALSE, sizeof(struct part))};
    process.latest_marks = latest_read(spool->dir, files->process, &process.latest);
    for (guint i = count; i-- > 0;)
        if (spool_file_is_segment(&files[i]))
            add_part(spool, &process, files[i]);
    for (guint i = count; i-- > 0;) {
        process.is_trimmed |= files[i].kind == SPOOL_TRIMMED;
        if (files[i].kind == SPOOL_DEFINITIONS)
            add_part(spool, &process, files[i]);
    }
    struct part *parts = (struct part *)(void *)process.parts->data;
    for (guint i = 0, last = process.parts->len - 1; i < process.parts->len / 2; i++) {
        const struct part moved = parts[i];
        parts[i] = parts[last - i];
        parts[last - i] = moved;
    }
    g_array_append_val(spool->processes, process);
}

struct spool *spool_open(const char *dir, struct error *err)
{
    g_autoptr(GArray) files = spool_files_list(dir);
    if (!files && errno != ENOENT && errno != ENOTDIR) {
        error_set(err, ERROR_FAILED, "cannot read the trace in %s: %s", dir, g_strerror(errno));
        return NULL;
    }
    if (!files || !files->len) {
        error_set(err, ERROR_NOT_FOUND, "there is no trace in %s", dir);
        return NULL;
    }
    struct spool *spool = g_new0(struct spool, 1);
    spool->dir = g_strdup(dir);
    spool->held_fd_max = raise_descriptor_limit();
    spool->packer = packer_create();
    spool->body = g_byte_array_new();
    spool->processes = g_array_new(FALSE, FALSE, sizeof(struct written_process));
    for (guint first = 0, count; first < files->len; first += count) {
        count = spool_files_of_process(files, first);
        if (g_array_index(files, struct spool_file, first).kind != SPOOL_CLOCK)
            add_process(spool, &g_array_index(files, struct spool_file, first), count);
    }
    if (spool->is_newer) {
        error_set(err, ERROR_INVALID,
                  "the trace in %s has a later version than " SPOOL_VERSION
                  ", the last that this perfd knows; use a newer perfd",
                  dir);
        g_clear_pointer(&spool, spool_close);
    }
    return spool;
}

static const struct written_process *process_at(const struct spool *spool, uint32_t index)
{
    return &g_array_index(spool->processes, struct written_process, index);
}

void spool_close(struct spool *spool)
{
    if (!spool)
        return;
    for (guint i = 0; i < spool->processes->len; i++) {
        const struct written_process *process = process_at(spool, i);
        for (guint k = 0; k < process->parts->len; k++)
            if (g_array_index(process->parts, struct part, k).fd >= 0)
                close(g_array_index(process->parts, struct part, k).fd);
        g_array_unref(process->parts);
        g_bytes_unref(process->latest_marks);
    }
    g_array_unref(spool->processes);
    packer_destroy(spool->packer);
    g_byte_array_unref(spool->body);
    g_free(spool->dir);
    g_free(spool);
}

uint32_t spool_process_count(const struct spool *spool)
{
    return spool->processes->len;
}

bool spool_is_trimmed(const struct spool *spool, uint32_t process)
{
    return process_at(spool, process)->is_trimmed;
}

struct spool_cursor *spool_cursor_open(struct spool *spool, uint32_t process)
{
    struct spool_cursor *cursor = g_new0(struct spool_cursor, 1);
    cursor->spool = spool;
    cursor->process = process_at(spool, process);
    cursor->owes_latest = cursor->process->latest_marks != NULL;
    cursor->records = g_byte_array_new();
    cursor->words = g_byte_array_new();
    return cursor;
}

static void note_damage(struct spool_cursor *cursor)
{
    if (cursor->damage || !cursor->frames.fault)
        return;
    g_autofree char *path = spool_file_path(cursor->spool->dir, &cursor->part->file);
    cursor->damage = g_strdup_printf("%s is damaged at byte %" PRIu64 ": %s", path,
                                     cursor->frames.fault_at, cursor->frames.fault);
}

static void leave_part(struct spool_cursor *cursor)
{
    if (cursor->part && cursor->frames.fd != cursor->part->fd)
        close(cursor->frames.fd);
    cursor->part = NULL;
}

void spool_cursor_close(struct spool_cursor *cursor)
{
    if (!cursor)
        return;
    leave_part(cursor);
    g_byte_array_unref(cursor->records);
    g_byte_array_unref(cursor->words);
    g_free(cursor->damage);
    g_free(cursor);
}

static bool enter_part(struct spool_cursor *cursor)
{
    if (cursor->next_part >= cursor->process->parts->len)
        return false;
    const struct part *part = cursor->part =
        &g_array_index(cursor->process->parts, struct part, cursor->next_part++);
    struct spool_file now = part->file;
    int fd = part->fd >= 0 || part->error ? part->fd : spool_file_open(cursor->spool->dir, &now);
    int error = fd >= 0 || part->error ? part->error : errno;
    cursor->frames = frame_reader_over(fd, error ? 0 : part->file.size, cursor->records);
    if (error && !cursor->damage) {
        g_autofree char *path = spool_file_path(cursor->spool->dir, &part->file);
        cursor->damage = g_strdup_printf("cannot read %s: %s", path, g_strerror(error));
    }
    return true;
}

/* The latest marks take the place among the events that they had when they were written. */
static bool has_reached_latest(const struct spool_cursor *cursor)
{
    const struct spool_file *file = &cursor->part->file;
    const struct latest *latest = &cursor->process->latest;
    return spool_file_is_segment(file) &&
           (file->number > latest->segment ||
            (file->number == latest->segment && cursor->frames.at >= latest->offset));
}

/* A position is the cursor's state before a message: the part, the offset, and `owes_latest`. */
static uint64_t position_of(const struct spool_cursor *cursor)
{
    const uint64_t part = cursor->next_part - (cursor->part != NULL);
    const uint64_t offset = cursor->part ? cursor->frames.at : 0;
    return part << POSITION_PART_SHIFT | offset << 1 | !cursor->owes_latest;
}

uint64_t spool_tell(const struct spool_cursor *cursor)
{
    return cursor->position;
}

void spool_seek(struct spool_cursor *cursor, uint64_t position)
{
    const guint part = (guint)(position >> POSITION_PART_SHIFT);
    if (!cursor->part || cursor->next_part != part + 1) {
        leave_part(cursor);
        cursor->next_part = part;
        enter_part(cursor);
    }
    cursor->frames.at =
        MAX((position & ((UINT64_C(1) << POSITION_PART_SHIFT) - 1)) >> 1, SPOOL_SIGNATURE_SIZE);
    cursor->owes_latest = !(position & 1) && cursor->process->latest_marks;
}

static bool give_latest(struct spool_cursor *cursor, struct wire_reader *records)
{
    size_t size;
    const void *data = g_bytes_get_data(cursor->process->latest_marks, &size);
    *records = wire_reader_over(data, size);
    cursor->position = position_of(cursor);
    cursor->frames.body_size = 0;
    cursor->owes_latest = false;
    return true;
}

bool spool_next(struct spool_cursor *cursor, struct wire_reader *records)
{
    while (cursor->part || enter_part(cursor)) {
        if (cursor->owes_latest && has_reached_latest(cursor))
            return give_latest(cursor, records);
        cursor->position = position_of(cursor);
        bool is_read = frame_next(&cursor->frames);
        note_damage(cursor);
        if (is_read) {
            *records = frame_records(&cursor->frames);
            return true;
        }
        leave_part(cursor);
    }
    return cursor->owes_latest && give_latest(cursor, records);
}

const uint32_t *spool_words(struct spool_cursor *cursor, size_t *count)
{
    struct frame_reader *frames = &cursor->frames;
    *count = 0;
    if (!cursor->part || !frames->body_size)
        return NULL;
    GByteArray *body = cursor->spool->body;
    const uint32_t *words = frame_read_body(frames, body)
                                ? packer_unpack(cursor->spool->packer, body->data, body->len, count)
                                : NULL;
    if (!words) {
        frame_note_fault(frames, "events cannot be unpacked", frames->at - frames->body_size);
        note_damage(cursor);
        return NULL;
    }
    g_byte_array_set_size(cursor->words, (guint)(MAX(*count, 1) * sizeof *words));
    return memcpy(cursor->words->data, words, *count * sizeof *words);
}

const char *spool_damage(const struct spool_cursor *cursor)
{
    return cursor->damage;
}
