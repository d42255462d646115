#include "lib/filter/parser.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SHOWN_BYTES_MAX 60
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DOS_END_OF_FILE '\x1a'

static void locate(const struct parser *parser, const char *where, struct filter_error *error)
{
    error->line = error->column = where ? 1 : 0;
    for (const char *at = parser->text; where && at < where; at++) {
        error->line += *at == '\n';
        error->column = *at == '\n' ? 1 : error->column + !utf8_continues(*at);
    }
}

bool parser_fail(struct parser *parser, const char *where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->error->message, sizeof parser->error->message, format, arguments);
    va_end(arguments);
    locate(parser, where, parser->error);
    return false;
}

bool parser_fail_for_memory(struct parser *parser)
{
    return parser_fail(parser, parser->at,
                       "no memory for the filter, whose rules may take %zu MiB (use fewer or "
                       "simpler patterns)",
                       FILTER_MEMORY_MAX / 2 >> 20);
}

int parser_shown_length(struct span span)
{
    size_t length = span.length < SHOWN_BYTES_MAX ? span.length : SHOWN_BYTES_MAX;
    while (length < span.length && utf8_continues(span.start[length]))
        length++;
    return (int)length;
}

void *parser_take(struct parser *parser, size_t size)
{
    void *memory = pool_take(&parser->compiled->pool, size);
    if (!memory)
        parser_fail_for_memory(parser);
    return memory;
}

void *parser_keep(struct parser *parser, const void *bytes, size_t size)
{
    void *copy = parser_take(parser, size + 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

bool parser_next_line(struct parser *parser)
{
    parser->at += strcspn(parser->at, "\n");
    if (!*parser->at)
        return false;
    parser->at++;
    parser->line++;
    return true;
}

void parser_rewind(struct parser *parser)
{
    parser->at = parser->text;
    parser->line = 1;
}

static bool is_utf16(struct span bytes)
{
    return bytes.length >= 2 &&
           (memcmp(bytes.start, "\xff\xfe", 2) == 0 || memcmp(bytes.start, "\xfe\xff", 2) == 0);
}

static bool is_control(char c)
{
    return (unsigned char)c < ' ' && (c < '\t' || c > '\r');
}

/* In place. Byte order marks go wherever they are, since files get joined. */
static bool clean(struct parser *parser, char *text, const char *end)
{
    char *out = text;
    for (const char *in = text; in < end; in++) {
        if (strncmp(in, BYTE_ORDER_MARK, 3) == 0)
            in += 2;
        else if (*in == DOS_END_OF_FILE && in + 1 == end)
            break;
        else if (is_control(*in))
            return parser_fail(parser, out,
                               "the byte 0x%02x is not text (save the filter as plain UTF-8)", *in);
        else if (*in != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
    return true;
}

bool parser_load(struct parser *parser, struct span bytes, char *room)
{
    parser->text = room;
    parser_rewind(parser);
    if (is_utf16(bytes))
        return parser_fail(parser, room, "the file is in UTF-16 (save it as UTF-8)");
    return clean(parser, room, room + utf8_mend(bytes, room));
}
