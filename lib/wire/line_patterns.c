#include "lib/wire/line_patterns.h"

#include <fnmatch.h>
#include <string.h>

#define BLANKS " \t\r\n"

bool line_patterns_next(const char **list, char pattern[LINE_PATTERN_BYTES_MAX + 1], bool *is_off)
{
    const char *start = *list + strspn(*list, BLANKS ",");
    if (!start[0])
        return false;
    *is_off = start[0] == '!';
    start += *is_off;
    size_t length = strcspn(start, ",");
    *list = start + length;
    while (length && strchr(BLANKS, start[length - 1]))
        length--;
    if (length > LINE_PATTERN_BYTES_MAX)
        length = 0;
    memcpy(pattern, start, length);
    pattern[length] = '\0';
    return true;
}

bool line_patterns_are_valid(const char *list)
{
    char pattern[LINE_PATTERN_BYTES_MAX + 1] = "";
    for (bool is_off; line_patterns_next(&list, pattern, &is_off);)
        if (!pattern[0])
            return false;
    return pattern[0];
}

/* Without a module, a pattern may leave out the classes and functions around the name too. */
static bool matches(const char *pattern, const char *name)
{
    const char *at = strchr(name, ':');
    if (strchr(pattern, ':') || !at)
        return fnmatch(pattern, name, 0) == 0;
    for (; at; at = strchr(at + 1, '.'))
        if (fnmatch(pattern, at + 1, 0) == 0)
            return true;
    return false;
}

bool line_patterns_choose(const char *list, const char *name, bool otherwise)
{
    char pattern[LINE_PATTERN_BYTES_MAX + 1];
    bool is_chosen = otherwise;
    for (bool is_off; line_patterns_next(&list, pattern, &is_off);)
        if (is_off == is_chosen && matches(pattern, name))
            is_chosen = !is_off;
    return is_chosen;
}

bool line_patterns_choose_any(const char *list)
{
    char pattern[LINE_PATTERN_BYTES_MAX + 1];
    for (bool is_off; line_patterns_next(&list, pattern, &is_off);)
        if (!is_off)
            return true;
    return false;
}
