#include "lib/spool/message.h"

#include <glib.h>

#include "lib/spool/packing.h"
#include "lib/wire/values.h"

/* Leaves room to add, and to turn into a signed number. */
#define AMOUNT_MAX (UINT64_C(1) << 62)
#define INDEX_MAX (UINT64_C(1) << 32)
#define HEADER_SIZE_MAX 1024
#define PROCESS_TEXTS 4
#define PROCESS_NUMBERS 5 /* before the count of events */

static struct wire_string between(const uint8_t *from, const uint8_t *to)
{
    return (struct wire_string){(const char *)from, (size_t)(to - from)};
}

static void read_header(struct wire_reader *fields, struct spool_message *message)
{
    message->process_id = wire_get_uint(fields);
    message->sequence = wire_get_uint(fields);
    message->flags = wire_get_uint(fields);
    message->ticks = wire_get_below(fields, AMOUNT_MAX);
    message->monotonic_ns = (int64_t)wire_get_below(fields, AMOUNT_MAX);
    wire_get_below(fields, AMOUNT_MAX); /* the wall clock */
    const int64_t rank = wire_get_int(fields);
    wire_get_below(fields, INT32_MAX); /* the size */
    message->keep_ns = (int64_t)wire_get_below(fields, AMOUNT_MAX);
    fields->failed |= message->sequence == 0 || rank < -1 || rank > INT32_MAX;
}

static void read_piece_fields(struct wire_reader *fields, struct spool_piece *piece)
{
    const uint8_t *start = fields->at;
    piece->stream = (uint32_t)wire_get_below(fields, SPOOL_STREAMS_MAX);
    piece->before = wire_get_below(fields, AMOUNT_MAX);
    piece->events = wire_get_below(fields, TRACE_PIECE_WORDS_MAX + 1);
    wire_get_below(fields, 2); /* whether it has a REWIND */
    piece->ticks = wire_get_below(fields, AMOUNT_MAX);
    piece->place = wire_get_below(fields, INDEX_MAX);
    piece->fields = between(start, fields->at);
}

static void read_piece(struct wire_reader *fields, struct spool_piece *piece)
{
    read_piece_fields(fields, piece);
    piece->words = wire_get_string(fields);
    fields->failed |= piece->words.length % sizeof(uint32_t) ||
                      piece->words.length > PIECE_SIZE_MAX ||
                      piece->events > piece->words.length / sizeof(uint32_t);
}

static void read_mark(struct wire_reader *fields, struct spool_mark *mark)
{
    mark->stream = (uint32_t)wire_get_below(fields, SPOOL_STREAMS_MAX);
    mark->kind = (enum trace_mark)wire_get_below(fields, MARK_CLOSES + 1);
    mark->before = wire_get_below(fields, AMOUNT_MAX);
    mark->ticks = wire_get_below(fields, AMOUNT_MAX);
    mark->place = wire_get_below(fields, INDEX_MAX);
}

/* 0 if the record ends before it. */
static uint64_t read_sent_events(struct wire_reader fields)
{
    for (int i = 0; i < PROCESS_TEXTS; i++)
        wire_get_string(&fields);
    for (int i = 0; i < PROCESS_NUMBERS; i++)
        wire_get_uint(&fields);
    return wire_get_below(&fields, AMOUNT_MAX);
}

static bool bad_fields(const char *name, struct error *err)
{
    return error_set(err, ERROR_INVALID, "a %s record is cut short, or has a value out of range",
                     name);
}

/* A record of an unknown type is kept as a definition is, unless it travels with events. */
static enum spool_content content_of(uint64_t type)
{
    if (type == WIRE_PIECE)
        return CONTENT_PIECE;
    if (type == WIRE_MARK)
        return CONTENT_MARKS;
    return type >= WIRE_TRACE_PROCESS && type <= WIRE_TRACE_NODE ? CONTENT_DEFINITIONS
                                                                 : CONTENT_NOTHING;
}

static bool check_record(struct spool_message *message, uint64_t type, struct wire_reader *fields,
                         struct error *err)
{
    struct spool_mark mark;
    const enum spool_content content = content_of(type);
    if (content == CONTENT_NOTHING)
        return true;
    if (message->content && (message->content != content || content == CONTENT_PIECE))
        return error_set(err, ERROR_INVALID,
                         "a message holds definitions, or marks, or one piece, and not a mixture");
    message->content = content;
    message->has_process |= type == WIRE_TRACE_PROCESS;
    if (type == WIRE_TRACE_PROCESS)
        message->sent_events = read_sent_events(*fields);
    if (content == CONTENT_PIECE)
        read_piece(fields, &message->piece);
    if (content == CONTENT_MARKS)
        read_mark(fields, &mark);
    return !fields->failed || bad_fields(content == CONTENT_PIECE ? "PIECE" : "MARK", err);
}

static bool check_rest(struct spool_message *message, struct error *err)
{
    struct wire_reader rest = message->rest, fields;
    for (uint64_t type; wire_next_record(&rest, &type, &fields);)
        if (!check_record(message, type, &fields, err))
            return false;
    if (!message->content && message->rest.at != message->rest.end)
        message->content = CONTENT_DEFINITIONS;
    return !rest.failed || error_set(err, ERROR_INVALID, "the last record is cut short");
}

bool spool_message_open(struct spool_message *message, const void *data, size_t size,
                        struct error *err)
{
    struct wire_reader fields;
    unsigned version, message_type;
    uint64_t type;
    *message = (struct spool_message){.rest = wire_reader_over(data, size)};
    if (!wire_get_preamble(&message->rest, &version, &message_type) || version != WIRE_VERSION ||
        message_type != WIRE_TRACE)
        return error_set(err, ERROR_INVALID, "it is not a trace message of wire format %d",
                         WIRE_VERSION);
    const uint8_t *start = message->rest.at;
    if (!wire_next_record(&message->rest, &type, &fields) || type != WIRE_TRACE_HEADER)
        return error_set(err, ERROR_INVALID, "it must begin with a whole TRACE_HEADER record");
    message->header = between(start, message->rest.at);
    read_header(&fields, message);
    if (fields.failed || message->header.length > HEADER_SIZE_MAX)
        return bad_fields("TRACE_HEADER", err);
    return check_rest(message, err);
}

static bool find_record(struct wire_reader *records, uint64_t wanted, struct wire_reader *fields)
{
    for (uint64_t type; wire_next_record(records, &type, fields);)
        if (type == wanted)
            return true;
    return false;
}

bool spool_mark_next(struct wire_reader *rest, struct spool_mark *mark)
{
    struct wire_reader fields;
    if (!find_record(rest, WIRE_MARK, &fields))
        return false;
    read_mark(&fields, mark);
    return true;
}

void spool_mark_put(struct wire_writer *writer, const struct spool_mark *mark)
{
    const uint64_t fields[] = {mark->stream, mark->kind, mark->before, mark->ticks, mark->place};
    size_t record = wire_record_begin(writer, WIRE_MARK);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        wire_put_uint(writer, fields[i]);
    wire_record_end(writer, record);
}

uint64_t spool_stored_events(struct wire_reader records)
{
    struct wire_reader fields;
    struct spool_piece piece = {0};
    if (find_record(&records, WIRE_PIECE, &fields))
        read_piece_fields(&fields, &piece);
    return piece.events;
}
