/* Which functions have their lines measured: PERFD_LINES, and then the daemon's orders. */
#include <string.h>

#include "client-lib/core/background.h"
#include "client-lib/core/client.h"
#include "lib/wire/line_patterns.h"

/* Never freed, since any thread may be reading the patterns before. */
static const char *keep(const char *text, size_t length)
{
    char *copy = client_take(length + 1, 1, NEED_ESSENTIAL);
    return copy ? memcpy(copy, text, length) : NULL;
}

void lines_init(struct lines *lines)
{
    const char *text = client_setting("PERFD_LINES");
    if (text && line_patterns_are_valid(text))
        lines->first_patterns = keep(text, strlen(text));
    else if (text)
        client_refuse("PERFD_LINES", text, LINE_PATTERNS_RULE);
}

static const char *or_empty(const char *patterns)
{
    return patterns ? patterns : "";
}

bool perfd_lines_are_chosen(const struct perfd_name *function, bool is_marked)
{
    const char *first = or_empty(client.lines.first_patterns);
    const char *ordered = or_empty(atomic_load(&client.lines.ordered_patterns));
    return function && line_patterns_choose(ordered, function->text,
                                            line_patterns_choose(first, function->text, is_marked));
}

bool perfd_lines_have_patterns(void)
{
    return line_patterns_choose_any(or_empty(client.lines.first_patterns)) ||
           line_patterns_choose_any(or_empty(atomic_load(&client.lines.ordered_patterns)));
}

void perfd_lines_listen(void (*apply)(void), bool may_wait)
{
    client_init();
    client.lines.may_wait = may_wait;
    atomic_store(&client.lines.apply, apply);
}

static void apply_latest(struct lines *lines)
{
    const uint64_t version = atomic_load(&lines->ordered_version);
    void (*apply)(void) = atomic_load(&lines->apply);
    if (apply)
        apply();
    for (uint64_t applied = atomic_load(&lines->applied_version);
         applied < version &&
         !atomic_compare_exchange_weak(&lines->applied_version, &applied, version);)
        ;
}

static void *apply_aside(void *lines)
{
    threads_work_for_perfd(true);
    apply_latest(lines);
    reporter_hurry();
    return NULL;
}

void lines_set(struct wire_reader *fields)
{
    struct lines *lines = &client.lines;
    const uint64_t version = wire_get_uint(fields);
    const struct wire_string text = wire_get_string(fields);
    if (fields->failed || version == atomic_load(&lines->ordered_version))
        return;
    const char *patterns = keep(text.text, text.length);
    if (!patterns)
        return;
    atomic_store(&lines->ordered_patterns, patterns);
    atomic_store(&lines->ordered_version, version);
    pthread_t thread;
    if (!atomic_load(&lines->apply) || !lines->may_wait)
        apply_latest(lines);
    else if (background_start(&thread, apply_aside, lines) == 0)
        pthread_detach(thread);
}
