#include "lib/filter/literals.h"

#include <string.h>

#include "lib/filter/words.h"

/* Takes a pattern's parts from left to right. A run is plain text between two other parts. */
struct collector {
    struct literals found;
    char *run;
    char *end;
    unsigned runs;
    bool is_only_text_and_stars;
};

static struct collector collector_in(char *room)
{
    return (struct collector){{SHAPE_OTHER, {room, 0}, {room, 0}}, room, room, 0, true};
}

static const char *add_character(struct collector *collector, const char *at)
{
    do
        *collector->end++ = *at++;
    while (utf8_continues(*at));
    return at;
}

static void end_run(struct collector *collector)
{
    const struct span run = span_between(collector->run, collector->end);
    if (collector->runs++ == 0)
        collector->found.prefix = run;
    else if (run.length > collector->found.infix.length)
        collector->found.infix = run;
    collector->run = collector->end;
}

static void add_other(struct collector *collector)
{
    collector->is_only_text_and_stars = false;
    end_run(collector);
}

static struct literals finish(struct collector *collector)
{
    const bool ends_in_star = collector->run == collector->end;
    end_run(collector);
    if (collector->is_only_text_and_stars && collector->runs == 1)
        collector->found.shape = SHAPE_EXACT;
    else if (collector->is_only_text_and_stars && ends_in_star && collector->runs <= 3)
        collector->found.shape = collector->runs == 2 ? SHAPE_PREFIX : SHAPE_CONTAINS;
    return collector->found;
}

struct literals literals_of_glob(const char *at, char *room)
{
    struct collector collector = collector_in(room);
    while (*at) {
        if (*at == '*') {
            end_run(&collector);
            at += strspn(at, "*");
        } else if (*at == '?') {
            add_other(&collector);
            at++;
        } else if (*at == '[' || (*at == '\\' && !at[1])) {
            add_other(&collector);
            break;
        } else {
            at = add_character(&collector, at + (*at == '\\'));
        }
    }
    return finish(&collector);
}

/* Whether options, quoting or verbs may change what the other characters mean. */
static bool changes_syntax(const char *pattern)
{
    for (const char *group = pattern; (group = strstr(group, "(?")); group++)
        if (group[2] != ':')
            return true;
    return strstr(pattern, "\\Q") || strstr(pattern, "\\E") || strstr(pattern, "\\c") ||
           strstr(pattern, "(*") || strstr(pattern, "[:");
}

/* Past one character, escape or class. */
static const char *past_item(const char *at)
{
    if (*at != '[')
        return at + (*at == '\\' && at[1] ? 2 : 1);
    at += at[1] == '^' ? 2 : 1;
    for (at += *at == ']'; *at && *at != ']'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == ']');
}

/* The first `stop` outside groups and classes, or the end. */
static const char *find_outermost(const char *at, char stop)
{
    for (int depth = 0; *at && (*at != stop || depth > 0); at = past_item(at))
        depth += (*at == '(') - (*at == ')');
    return at;
}

static bool is_quantifier(char c)
{
    return c && strchr("*+?{", c);
}

static const char *add_plain(struct collector *collector, const char *at)
{
    char *before = collector->end;
    at = add_character(collector, at);
    if (is_quantifier(*at))
        collector->end = before;
    return at;
}

/* Returns the next part, or NULL where it cannot tell where that begins. */
static const char *add_regex_part(struct collector *collector, const char *at)
{
    if (at[0] == '.' && at[1] == '*' && !is_quantifier(at[2])) {
        end_run(collector);
        return at + 2;
    }
    if (!strchr("\\.[()^$*+?{", *at))
        return add_plain(collector, at);
    if (*at == '\\' && at[1] && !ascii_is_alnum(at[1]))
        return add_plain(collector, at + 1);
    add_other(collector);
    if (*at == '{' || (*at == '\\' && !strchr("dDwWsSb", at[1])))
        return NULL;
    return *at == '(' ? find_outermost(at + 1, ')') : past_item(at);
}

struct literals literals_of_regex(const char *at, char *room)
{
    struct collector collector = collector_in(room);
    if (changes_syntax(at) || *find_outermost(at, '|'))
        return collector.found;
    for (at += *at == '^'; at && *at;)
        at = add_regex_part(&collector, at);
    return finish(&collector);
}
