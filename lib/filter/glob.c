#include "lib/filter/glob.h"

#include <string.h>

#define BYTES_PER_STEP 4

static const struct {
    const char *name;
    const char *ranges; /* first and last, in pairs */
} classes[] = {
    {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},
    {"[:blank:]", "  \t\t"},   {"[:cntrl:]", "\x01\x1f\x7f\x7f"},
    {"[:digit:]", "09"},       {"[:graph:]", "!~"},
    {"[:lower:]", "az"},       {"[:print:]", " ~"},
    {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "  \t\r"},
    {"[:upper:]", "AZ"},       {"[:xdigit:]", "09AFaf"},
};

/* Passes a class such as [:digit:], if one is at `*at`. */
static bool take_class(const char **at, uint32_t character, bool *has)
{
    for (size_t i = 0; **at == '[' && i < sizeof classes / sizeof *classes; i++) {
        const size_t length = strlen(classes[i].name);
        if (strncmp(*at, classes[i].name, length) != 0)
            continue;
        for (const char *range = classes[i].ranges; *range; range += 2)
            *has |= character >= (uint32_t)range[0] && character <= (uint32_t)range[1];
        *at += length;
        return true;
    }
    return false;
}

/* 0 for a backslash at the end, which fits nothing. */
static uint32_t take_character(const char **at)
{
    *at += **at == '\\';
    return **at ? utf8_next(at) : 0;
}

static bool take_range(const char **at, uint32_t character)
{
    const uint32_t first = take_character(at);
    if (**at != '-' || !(*at)[1] || (*at)[1] == ']')
        return character == first;
    ++*at;
    const uint32_t last = take_character(at);
    return character >= first && character <= last;
}

/* Passes the set that begins at `*set`. A bracket that is never closed stands for itself. */
static bool take_set(const char **set, uint32_t character, int64_t *bytes_read)
{
    const char *at = ++*set;
    const bool is_negated = *at == '!' || *at == '^';
    bool has = false;
    at += is_negated;
    for (const char *first = at; *at && (*at != ']' || at == first);)
        if (!take_class(&at, character, &has))
            has |= take_range(&at, character);
    *bytes_read += at - *set;
    if (!*at)
        return character == '[';
    *set = at + 1;
    return has != is_negated;
}

static bool take_part(const char **pattern, uint32_t character, int64_t *bytes_read)
{
    ++*bytes_read;
    if (**pattern == '[')
        return take_set(pattern, character, bytes_read);
    if (**pattern != '?')
        return take_character(pattern) == character;
    ++*pattern;
    return true;
}

/* Only the latest star is ever stretched: whatever an earlier one could take, it can take too. */
enum outcome glob_try(const char *pattern, struct span name, int64_t *steps)
{
    const char *at = name.start, *after_star = NULL, *star_end = NULL;
    int64_t bytes_read = 0;
    bool may_fit = true;
    while (may_fit && at < span_end(name) && bytes_read / BYTES_PER_STEP <= *steps) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = at;
            bytes_read++;
        } else if (!take_part(&pattern, utf8_next(&at), &bytes_read) &&
                   (may_fit = after_star != NULL)) {
            utf8_next(&star_end);
            pattern = after_star;
            at = star_end;
        }
    }
    *steps -= bytes_read / BYTES_PER_STEP;
    if (may_fit && at < span_end(name))
        return OUTCOME_UNKNOWN;
    return may_fit && !pattern[strspn(pattern, "*")] ? OUTCOME_FIT : OUTCOME_MISS;
}
