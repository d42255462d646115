#include "lib/spool/process_writer.h"

#include <errno.h>
#include <unistd.h>

#include "lib/base/heap_writer.h"
#include "lib/spool/latest.h"
#include "lib/spool/marks.h"
#include "lib/spool/packing.h"
#include "lib/spool/recorder.h"

#define BACKLOG_MAX (64u << 20)               /* of the definitions under one allowance */
#define DUE_MARKS_MAX (1u << 20)              /* of a process */
#define COPIED_EVENTS_MAX (UINT64_C(1) << 44) /* so that a job's sums cannot overflow */

struct process_writer {
    struct folder *folder;
    uint32_t last_number;
    struct output definitions;
    struct output segment; /* number 0 until one is needed */
    struct output latest_file;
    struct latest latest;
    struct wire_writer header; /* the latest */
    int64_t keep_ns;           /* in it */
    GQueue backlog;            /* GBytes: definitions that wait for room */
    struct marks marks;
    struct recorder recorder;
    bool segment_has_piece;
    bool is_losing;     /* its last piece was given up */
    bool skips_samples; /* see recorder_is_still */
};

struct process_writer *process_writer_create(struct folder *folder, uint64_t id)
{
    struct process_writer *process = g_new(struct process_writer, 1);
    *process = (struct process_writer){
        .folder = folder,
        .definitions.file = {.process = id, .kind = SPOOL_DEFINITIONS},
        .segment.file = {.process = id},
        .latest_file.file = {.process = id, .kind = SPOOL_LATEST},
        .header = heap_writer(),
    };
    marks_init(&process->marks);
    return process;
}

void process_writer_destroy(struct process_writer *process)
{
    struct output_pool *pool = &process->folder->disk->outputs;
    output_close(pool, &process->definitions);
    output_close(pool, &process->segment);
    output_close(pool, &process->latest_file);
    for (const GList *link = process->backlog.head; link; link = link->next)
        process->folder->allowance->backlog_size -= g_bytes_get_size(link->data);
    g_queue_clear_full(&process->backlog, (GDestroyNotify)g_bytes_unref);
    marks_clear(&process->marks);
    recorder_clear(&process->recorder);
    g_free(process->header.data);
    g_free(process);
}

/* The counts in `latest` lack what was appended after they were written. */
static void count_later_events(struct latest *latest, int fd, const struct spool_file *file)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    struct frame_reader reader = frame_reader_over(fd, file->size, records);
    if (file->number == latest->segment)
        reader.at = MAX(reader.at, latest->offset);
    while (frame_next(&reader))
        latest->events += spool_stored_events(frame_records(&reader));
    latest->segment = file->number;
    latest->offset = file->size;
}

void process_writer_resume(struct process_writer *process, struct spool_file *files, guint count)
{
    struct spool_counts *counts = &process->folder->state.counts;
    g_autoptr(GBytes) marks = latest_read(process->folder->dir, files->process, &process->latest);
    for (struct spool_file *file = files; file < files + count; file++) {
        int fd = spool_file_open(process->folder->dir, file);
        process->last_number = file->number;
        if (fd < 0)
            continue;
        if (spool_file_is_segment(file) && file->number >= process->latest.segment)
            count_later_events(&process->latest, fd, file);
        if (file->kind == SPOOL_RECENT)
            recorder_add(&process->recorder, file);
        if (file->kind == SPOOL_LATEST && marks)
            process->latest_file.file = *file;
        if (file->kind != SPOOL_LATEST || marks)
            counts->bytes += file->size;
        close(fd);
    }
    counts->events += process->latest.events;
    counts->given_up += process->latest.given_up;
}

static bool append(struct process_writer *process, struct output *output, const struct frame *frame)
{
    if (!output->file.number)
        output->file.number = ++process->last_number;
    while (!folder_write(process->folder, output, 0, frame))
        if (!process->keep_ns || !recorder_make_room(&process->recorder, process->folder))
            return false;
    if (output == &process->segment) {
        process->latest.segment = output->file.number;
        process->latest.offset = output->file.size;
    }
    return true;
}

static bool write_backlog(struct process_writer *process)
{
    for (GBytes *next; (next = g_queue_peek_head(&process->backlog));) {
        struct frame frame = {0};
        frame.records = g_bytes_get_data(next, &frame.records_size);
        if (!append(process, &process->definitions, &frame))
            return false;
        process->folder->allowance->backlog_size -= frame.records_size;
        g_bytes_unref(g_queue_pop_head(&process->backlog));
    }
    return true;
}

static void add_definitions(struct process_writer *process, const struct spool_message *message)
{
    struct folder *folder = process->folder;
    const size_t size = (size_t)((const char *)message->rest.end - message->header.text);
    g_queue_push_tail(&process->backlog, g_bytes_new(message->header.text, size));
    folder->allowance->backlog_size += size;
    if (write_backlog(process) || folder->allowance->backlog_size <= BACKLOG_MAX)
        return;
    g_bytes_unref(g_queue_pop_tail(&process->backlog));
    folder->allowance->backlog_size -= size;
    folder->state.has_lost_others = true;
}

/* A recorder's segment may become the first, so it begins with the idle threads' marks. */
static void choose_segment(struct process_writer *process, const struct spool_message *message)
{
    struct spool_file *file = &process->segment.file;
    const enum spool_kind kind = message->keep_ns ? SPOOL_RECENT : SPOOL_EVENTS;
    if (file->kind == kind &&
        (kind == SPOOL_EVENTS || !process->segment_has_piece ||
         !recorder_wants_segment(&process->recorder, process->folder, file->size, message)))
        return;
    output_close(&process->folder->disk->outputs, &process->segment);
    if (file->kind == SPOOL_RECENT && file->size)
        recorder_add(&process->recorder, file);
    *file = (struct spool_file){.process = file->process, .kind = kind};
    process->segment_has_piece = false;
    process->recorder.segment_ns = message->monotonic_ns;
    if (kind == SPOOL_RECENT)
        marks_put_held(&process->marks, &process->marks.due);
}

static struct wire_writer begin_message(const struct process_writer *process)
{
    struct wire_writer writer = heap_writer();
    wire_put_bytes(&writer, process->header.data, process->header.size);
    return writer;
}

static bool write_due_marks(struct process_writer *process)
{
    struct wire_writer *due = &process->marks.due;
    if (!due->size)
        return true;
    struct wire_writer writer = begin_message(process);
    wire_put_bytes(&writer, due->data, due->size);
    g_autofree uint8_t *records = writer.data;
    const struct frame frame = {.records = records, .records_size = writer.size};
    const bool is_written = append(process, &process->segment, &frame);
    process->folder->state.has_lost_others |= !is_written && due->size > DUE_MARKS_MAX;
    if (is_written || due->size > DUE_MARKS_MAX)
        due->size = 0;
    return is_written;
}

/* A CLOSES belongs with the events before it, whatever its header says by now. */
static void add_marks(struct process_writer *process, const struct spool_message *message)
{
    struct wire_reader rest = message->rest;
    bool has_chosen = false;
    for (struct spool_mark mark; spool_mark_next(&rest, &mark);) {
        if (!spool_file_is_segment(&process->segment.file) ||
            (mark.kind == MARK_OPENS && !has_chosen)) {
            write_due_marks(process);
            choose_segment(process, message);
            has_chosen = true;
        }
        process->skips_samples &= mark.stream != 0 || mark.kind != MARK_OPENS;
        if (mark.stream != 0 || !process->skips_samples)
            marks_add(&process->marks, &mark, process->is_losing);
    }
    write_due_marks(process);
}

static bool write_piece(struct process_writer *process, const struct spool_piece *piece)
{
    struct frame frame = {0};
    frame.body = packer_pack(process->folder->disk->packer, piece->words.text,
                             piece->words.length / sizeof(uint32_t), &frame.body_size);
    if (!frame.body) {
        process->folder->state.error = ENOMEM;
        return false;
    }
    struct wire_writer writer = begin_message(process);
    size_t record = wire_record_begin(&writer, WIRE_PIECE);
    wire_put_bytes(&writer, piece->fields.text, piece->fields.length);
    wire_record_end(&writer, record);
    g_autofree uint8_t *records = writer.data;
    frame.records = records;
    frame.records_size = writer.size;
    return append(process, &process->segment, &frame);
}

/* The samples that are left out lie between a CLOSES and an OPENS, so they do not count as lost. */
static bool skips(struct process_writer *process, const struct spool_message *message)
{
    const struct spool_piece *piece = &message->piece;
    const bool is_still = recorder_is_still(&process->recorder, message);
    if (piece->stream != 0 || is_still == process->skips_samples)
        return piece->stream == 0 && is_still;
    const struct spool_mark edge = {0, is_still ? MARK_CLOSES : MARK_OPENS, piece->before,
                                    piece->ticks, piece->place};
    if (!spool_file_is_segment(&process->segment.file))
        choose_segment(process, message);
    marks_add(&process->marks, &edge, false);
    return process->skips_samples = is_still;
}

static void add_piece(struct process_writer *process, const struct spool_message *message)
{
    const struct spool_piece *piece = &message->piece;
    struct spool_counts *counts = &process->folder->state.counts;
    if (skips(process, message)) {
        process->latest.events += piece->events; /* as if the recorder had removed them */
        counts->events += piece->events;
        return;
    }
    choose_segment(process, message);
    if (!process->is_losing)
        marks_before_piece(&process->marks, piece);
    process->is_losing =
        !write_backlog(process) || !write_due_marks(process) || !write_piece(process, piece);
    if (process->is_losing) {
        process->latest.given_up += piece->events;
        counts->given_up += piece->events;
        return;
    }
    process->segment_has_piece = true;
    marks_after_piece(&process->marks, piece);
    process->latest.events += piece->events;
    counts->events += piece->events;
}

/* What the process has sent and the spool lacks was on its way to a daemon that died. */
static void count_undelivered(struct process_writer *process, uint64_t sent_events)
{
    const uint64_t known = process->latest.events + process->latest.given_up;
    const uint64_t lost = sent_events - MIN(known, sent_events);
    process->latest.given_up += lost;
    process->folder->state.counts.given_up += lost;
}

void process_writer_add(struct process_writer *process, const struct spool_message *message)
{
    if (!process->header.size)
        count_undelivered(process, message->sent_events);
    process->header.size = 0;
    wire_put_bytes(&process->header, message->header.text, message->header.length);
    process->keep_ns = message->keep_ns;
    if (message->content == CONTENT_DEFINITIONS)
        add_definitions(process, message);
    else if (message->content == CONTENT_MARKS)
        add_marks(process, message);
    else if (message->content == CONTENT_PIECE)
        add_piece(process, message);
    recorder_follow(&process->recorder, message);
    if (message->content == CONTENT_PIECE && message->keep_ns && !process->is_losing)
        recorder_trim(&process->recorder, process->folder, process->segment.file.size,
                      message->keep_ns);
}

static bool write_latest(struct process_writer *process, struct latest latest, const void *message,
                         size_t size)
{
    struct wire_writer writer = heap_writer();
    latest.serial = process->latest.serial + 1;
    latest_put(&writer, &latest);
    wire_put_bytes(&writer, message, size);
    wire_put_bytes(&writer, process->marks.due.data, process->marks.due.size);
    marks_put_held(&process->marks, &writer);
    g_autofree uint8_t *records = writer.data;
    const struct frame frame = {.records = records, .records_size = writer.size};
    if (!folder_write(process->folder, &process->latest_file, latest_slot(&latest, writer.size),
                      &frame))
        return false;
    process->latest = latest;
    return true;
}

bool process_writer_flush(struct process_writer *process)
{
    const bool has_caught_up = write_backlog(process) && write_due_marks(process);
    return process->backlog.length == 0 &&
           write_latest(process, process->latest, process->header.data, process->header.size) &&
           has_caught_up;
}

bool process_writer_is_local(const struct process_writer *process)
{
    return process->header.size > 0;
}

uint64_t process_writer_copy(struct process_writer *process, struct spool_file file,
                             const void *bytes, size_t size)
{
    struct output output = {.file = file};
    const struct frame frame = spool_file_is_segment(&file)
                                   ? (struct frame){.body = bytes, size, .is_copied = true}
                                   : (struct frame){.records = bytes, size, .is_copied = true};
    if (folder_write(process->folder, &output, 0, &frame) && file.kind == SPOOL_RECENT &&
        !file.size)
        recorder_add(&process->recorder, &file);
    output_close(&process->folder->disk->outputs, &output);
    return output.file.size;
}

bool process_writer_copy_latest(struct process_writer *process, struct wire_string bytes)
{
    struct wire_reader records = wire_reader_over(bytes.text, bytes.length);
    const struct latest before = process->latest, latest = latest_get(&records);
    struct spool_counts *counts = &process->folder->state.counts;
    const bool is_written =
        !records.failed && latest.events < COPIED_EVENTS_MAX &&
        latest.given_up < COPIED_EVENTS_MAX &&
        write_latest(process, latest, records.at, (size_t)(records.end - records.at));
    output_close(&process->folder->disk->outputs, &process->latest_file);
    counts->events += process->latest.events - before.events;
    counts->given_up += process->latest.given_up - before.given_up;
    return is_written;
}

bool process_writer_copy_trim(struct process_writer *process, uint64_t number)
{
    return folder_mark_trimmed(process->folder, process->segment.file.process) &&
           recorder_trim_below(&process->recorder, process->folder, number);
}
