#include "lib/filter/tokens.h"

#include <string.h>

#include "lib/filter/words.h"

#define NO_BREAK_SPACE "\xc2\xa0"

size_t token_blank_length(const char *at)
{
    if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v')
        return 1;
    return strncmp(at, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

bool token_is_comment(const char *at)
{
    return at[0] == '#' || (at[0] == '/' && at[1] == '/');
}

const char *token_next(const char *start)
{
    const char *at = start;
    for (size_t length; (length = token_blank_length(at));)
        at += length;
    return at > start && token_is_comment(at) ? at + strcspn(at, "\n") : at;
}

/* Editors and slides turn straight quotes into these: U+201C to U+201E. */
static size_t curly_quote_length(const char *at)
{
    return strncmp(at, "\xe2\x80", 2) == 0 && at[2] && strchr("\x9c\x9d\x9e", at[2]) ? 3 : 0;
}

static size_t quote_length(const char *at)
{
    return *at == '"' ? 1 : curly_quote_length(at);
}

bool token_is_quoted(const char *at)
{
    return quote_length(at) > 0;
}

static const char *past_byte_or_escape(const char *at)
{
    return at + (*at == '\\' && !token_is_line_end(at + 1) ? 2 : 1);
}

struct span token_at(const char *start, bool is_in_clause)
{
    const char *at = start, *members = NULL; /* of the character class that is open */
    bool is_in_named_class = false;
    for (; !token_is_line_end(at) && !token_blank_length(at); at = past_byte_or_escape(at)) {
        if (*at == '[' && !members)
            members = at + 1 + (at[1] == '^');
        else if (*at == '[' && at[1] == ':')
            is_in_named_class = true;
        else if (*at == ']' && is_in_named_class)
            is_in_named_class = false;
        else if (*at == ']' && !members && is_in_clause)
            break;
        else if (*at == ']' && at != members)
            members = NULL;
    }
    return span_between(start, at);
}

static const char *past_digits(const char *at)
{
    while (ascii_is_digit(*at))
        at++;
    return at;
}

const char *token_past_count(const char *at)
{
    const char *colon = token_next(at);
    if (*colon != ':' || !ascii_is_digit(*token_next(colon + 1)))
        return at;
    for (; *colon == ':'; colon = token_next(at)) {
        const char *number = token_next(colon + 1);
        if (!ascii_is_digit(*number))
            return colon + 1;
        at = past_digits(number);
    }
    return at;
}

struct span token_without_count(struct span token)
{
    const char *colon = NULL;
    for (const char *at = span_end(token); at-- > token.start + 1;) {
        if (*at == ':' && at[-1] != ':' && at[-1] != '\\')
            colon = at;
        else if (!ascii_is_digit(*at))
            break;
    }
    return colon && token_past_count(colon) > colon ? span_between(token.start, colon) : token;
}

static bool read_quoted(struct parser *parser, struct span *text)
{
    const char *opening = parser->at, *start = opening + quote_length(opening), *at = start;
    while (!token_is_line_end(at) && *at != '"' && (*opening == '"' || !curly_quote_length(at)))
        at = past_byte_or_escape(at);
    if (token_is_line_end(at))
        return parser_fail(parser, opening, "this quote is never closed (add \" on the same line)");
    if (at == start)
        return parser_fail(parser, opening, "nothing is between the quotes (.* fits any name)");
    *text = span_between(start, at);
    parser->at = at + quote_length(at);
    return true;
}

bool token_read_text(struct parser *parser, bool is_in_clause, struct span *text)
{
    parser->at = token_next(parser->at);
    if (token_is_quoted(parser->at))
        return read_quoted(parser, text);
    *text = token_at(parser->at, is_in_clause);
    parser->at = span_end(*text);
    return true;
}

bool token_read_pattern(struct parser *parser, bool is_in_clause, struct span *pattern)
{
    if (!token_read_text(parser, is_in_clause, pattern))
        return false;
    if (parser->at == span_end(*pattern)) {
        *pattern = token_without_count(*pattern);
        parser->at = span_end(*pattern);
    }
    return true;
}

static bool read_number(struct parser *parser, uint64_t *number)
{
    const char *start = token_next(parser->at);
    *number = 0;
    for (parser->at = start; ascii_is_digit(*parser->at); parser->at++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, *parser->at - '0', number))
            return parser_fail(parser, start, "this number is too large (:N: has no upper end)");
    if (parser->at == start)
        return parser_fail(parser, start, "a number must follow the colon (write :N, :A:B or :A:)");
    return *number || parser_fail(parser, start, "counts begin at 1 (the first call is :1)");
}

static bool take_colon(struct parser *parser)
{
    const char *next = token_next(parser->at);
    if (*next == ':')
        parser->at = next + 1;
    return *next == ':';
}

static bool read_last(struct parser *parser, struct filter_range *range)
{
    const char *last = token_next(parser->at);
    range->last = UINT64_MAX;
    if (ascii_is_digit(*last) && !read_number(parser, &range->last))
        return false;
    if (range->last < range->first)
        return parser_fail(parser, last,
                           "the range ends before it begins (did you mean :%llu:%llu?)",
                           (unsigned long long)range->last, (unsigned long long)range->first);
    return !take_colon(parser) ||
           parser_fail(parser, parser->at - 1,
                       "a count has at most two numbers (quote a name that ends like a count)");
}

bool token_read_count(struct parser *parser, struct filter_range *range)
{
    if (!take_colon(parser))
        return true;
    if (!read_number(parser, &range->first))
        return false;
    range->last = range->first;
    return !take_colon(parser) || read_last(parser, range);
}
