#include "lib/formats/json_stream.h"

#include <yajl/yajl_parse.h>

#include "lib/base/text.h"
#include "lib/formats/chunks.h"
#include "lib/formats/decimal.h"
#include "lib/formats/json_sieve.h"

#define PROBE_BYTES (UINT64_C(2) * CHUNKS_ITEM_MAX)

struct stream {
    item_taker *take;
    void *data;
    struct error *err;
    yajl_handle parser;
    struct sieve sieve;
    struct item item; /* the next, of which the place and the key are known */
    GString *key;     /* holds one that is not in the chunk */
    char *chunk;
    size_t chunk_size;
    int *places; /* by depth, of what lies around that */
    uint32_t depth;
    uint64_t offset;     /* of the chunk or, after a failure, of that */
    uint64_t offset_max; /* at which to give up */
    size_t idle_bytes;   /* since the last item */
    bool has_failed;
};

char *item_text(const struct item *item)
{
    return item->text ? text_valid(item->text, item->length) : NULL;
}

int item_refuse(struct error *err, const char *cause)
{
    error_set(err, ERROR_INVALID, "%s", cause);
    return PLACE_STOP;
}

static int tell(struct stream *stream, enum item_type type, const void *text, size_t length,
                double number)
{
    struct item *item = &stream->item;
    item->type = type;
    item->text = text;
    item->length = length;
    item->number = number;
    int place =
        item->within == PLACE_SKIP ? PLACE_SKIP : stream->take(stream->data, item, stream->err);
    item->key = "";
    item->key_length = 0;
    stream->idle_bytes = 0;
    return place;
}

static int on_null(void *stream)
{
    return tell(stream, ITEM_NULL, NULL, 0, NAN) != PLACE_STOP;
}

static int on_boolean(void *stream, int value)
{
    const char *text = value ? "true" : "false";
    return tell(stream, ITEM_BOOLEAN, text, strlen(text), value != 0) != PLACE_STOP;
}

static int on_number(void *data, const char *text, size_t length)
{
    struct stream *stream = data;
    double number;
    if (!decimal_read(text, length, &number) || isinf(number))
        return error_set(stream->err, ERROR_INVALID, "a number is too large");
    return tell(stream, ITEM_NUMBER, text, length, number) != PLACE_STOP;
}

static int on_string(void *stream, const unsigned char *text, size_t length)
{
    return tell(stream, ITEM_STRING, text, length, NAN) != PLACE_STOP;
}

static void copy_key(struct stream *stream)
{
    g_string_append_len(g_string_truncate(stream->key, 0), stream->item.key,
                        (gssize)stream->item.key_length);
    stream->item.key = stream->key->str;
}

/* Where the key is in the chunk, or past its end if it is elsewhere. */
static size_t key_offset(const struct stream *stream)
{
    return (uintptr_t)stream->item.key - (uintptr_t)stream->chunk;
}

/* Most keys can stay in the chunk, with a NUL for their closing quote. The others are in a buffer
 * that yajl may use again for the value. */
static int on_key(void *data, const unsigned char *text, size_t length)
{
    struct stream *stream = data;
    stream->item.key = (const char *)text;
    stream->item.key_length = length;
    if (key_offset(stream) < stream->chunk_size)
        stream->chunk[key_offset(stream) + length] = '\0';
    else
        copy_key(stream);
    return true;
}

static int begin(struct stream *stream, enum item_type type)
{
    if (stream->depth == JSON_STREAM_DEPTH_MAX)
        return error_set(stream->err, ERROR_LIMIT, "nested deeper than the limit of %d",
                         JSON_STREAM_DEPTH_MAX);
    int place = tell(stream, type, NULL, 0, NAN);
    stream->places[stream->depth++] = stream->item.within;
    stream->item.within = place;
    return place != PLACE_STOP;
}

static int on_object(void *stream)
{
    return begin(stream, ITEM_OBJECT);
}

static int on_array(void *stream)
{
    return begin(stream, ITEM_ARRAY);
}

static int on_end(void *data)
{
    struct stream *stream = data;
    int place = tell(stream, ITEM_END, NULL, 0, NAN);
    stream->item.within = stream->places[--stream->depth];
    return place != PLACE_STOP;
}

/* Returns false, having noted the place. */
static bool fail_at(struct stream *stream, size_t in_chunk)
{
    stream->offset += in_chunk;
    stream->has_failed = true;
    return false;
}

static bool feed(struct stream *stream, const char *bytes, size_t size, size_t in_chunk)
{
    yajl_status status = yajl_parse(stream->parser, (const unsigned char *)bytes, size);
    if (status == yajl_status_error) {
        unsigned char *message = yajl_get_error(stream->parser, false, NULL, 0);
        const char *cause = strstr(g_strchomp((char *)message), ": ");
        error_set(stream->err, ERROR_INVALID, "not valid JSON%s", cause ? cause : "");
        yajl_free_error(stream->parser, message);
    }
    return status == yajl_status_ok ||
           fail_at(stream, in_chunk + yajl_get_bytes_consumed(stream->parser));
}

static bool sift(struct stream *stream, const char *bytes, size_t size)
{
    struct sieve *sieve = &stream->sieve;
    if (sieve->holds_minus && bytes[0] != 'I' && !feed(stream, "-", 1, 0))
        return false;
    for (size_t at = 0; at < size;) {
        if (*sieve->rest) {
            if (bytes[at++] != *sieve->rest++)
                return error_set(stream->err, ERROR_INVALID, "not valid JSON: unknown word") ||
                       fail_at(stream, at);
            continue;
        }
        size_t word = sieve_find_word(sieve, bytes, at, size);
        bool has_minus = word > at && bytes[word - 1] == '-' && bytes[word] != 'N';
        if (!feed(stream, bytes + at, word - at - has_minus, at) ||
            (word < size && !feed(stream, "null", 4, word)))
            return false;
        sieve->holds_minus = has_minus && word == size;
        sieve->rest = word == size ? "" : bytes[word] == 'N' ? "NaN" : "Infinity";
        at = word;
    }
    return true;
}

static bool take_chunk(void *data, char *bytes, size_t size)
{
    struct stream *stream = data;
    if (size == 0)
        return (stream->depth == 0 && yajl_complete_parse(stream->parser) == yajl_status_ok) ||
               error_set(stream->err, ERROR_INVALID, "the file is cut short") || fail_at(stream, 0);
    if (stream->idle_bytes > CHUNKS_ITEM_MAX)
        return error_set(stream->err, ERROR_LIMIT, "a value is longer than the limit of %d MiB",
                         CHUNKS_ITEM_MAX >> 20) ||
               fail_at(stream, 0);
    stream->idle_bytes += size;
    stream->chunk = bytes;
    stream->chunk_size = size;
    if (!sift(stream, bytes, size))
        return false;
    if (key_offset(stream) < size)
        copy_key(stream);
    stream->offset += size;
    return stream->offset < stream->offset_max;
}

static bool run(struct stream *stream, const char *path, struct progress *progress)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,      NULL,
                                             on_number, on_string,  on_object, on_key,
                                             on_end,    on_array,   on_end};
    g_autofree int *places = g_new(int, JSON_STREAM_DEPTH_MAX);
    g_autoptr(GString) key = g_string_new("");
    stream->item = (struct item){.within = PLACE_FILE, .key = ""};
    stream->places = places;
    stream->key = key;
    stream->sieve.rest = "";
    stream->parser = yajl_alloc(&callbacks, NULL, stream);
    yajl_config(stream->parser, yajl_dont_validate_strings, 1);
    bool ok = chunks_read(path, progress, take_chunk, stream, stream->err);
    yajl_free(stream->parser);
    return ok;
}

struct position {
    uint64_t bytes_left;
    uint64_t line;
    uint64_t column;
};

static bool advance(void *data, char *bytes, size_t size)
{
    struct position *position = data;
    for (size_t i = 0; i < size && position->bytes_left > 1; i++, position->bytes_left--) {
        position->line += bytes[i] == '\n';
        position->column = bytes[i] == '\n' ? 1 : position->column + 1;
    }
    return position->bytes_left > 1;
}

bool json_stream_read(const char *path, struct progress *progress, item_taker *take, void *data,
                      struct error *err)
{
    struct error cause;
    struct stream stream = {.take = take, .data = data, .err = &cause, .offset_max = UINT64_MAX};
    if (run(&stream, path, progress))
        return true;
    if (!stream.has_failed)
        return error_set(err, cause.code, "%s", cause.message);
    struct position position = {stream.offset, 1, 1};
    chunks_read(path, NULL, advance, &position, NULL);
    return error_set(err, cause.code, "%s:%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT ": %s", path,
                     position.line, position.column, cause.message);
}

struct probe {
    item_recogniser *recognise;
    bool is_ours;
};

static int take_in_probe(void *data, const struct item *item, struct error *err G_GNUC_UNUSED)
{
    struct probe *probe = data;
    return probe->recognise(item, &probe->is_ours);
}

bool json_stream_probe(const struct import_candidate *candidate, item_recogniser *recognise)
{
    const char *first = chunks_skip_lead(candidate->start);
    struct probe probe = {recognise, false};
    struct stream stream = {.take = take_in_probe, .data = &probe, .offset_max = PROBE_BYTES};
    if (*first == '{' || *first == '[')
        run(&stream, candidate->path, NULL);
    return probe.is_ours;
}
