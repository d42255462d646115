#include "client-lib/core/warnings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "client-lib/core/client.h"

/* The slot that has this key, else the first free one, else NULL. */
static struct warning *slot_for(const char *key)
{
    for (size_t i = 0; i < WIRE_WARNINGS_MAX; i++) {
        const char *taken = atomic_load(&client.warnings.list[i].key);
        if (!taken || taken == key || strcmp(taken, key) == 0)
            return &client.warnings.list[i];
    }
    return NULL;
}

bool warnings_has(const char *key)
{
    const struct warning *warning = slot_for(key);
    return !warning || atomic_load(&warning->count);
}

void warnings_after_fork(struct warnings *warnings)
{
    for (size_t i = 0; i < WIRE_WARNINGS_MAX && PEEK(warnings->list[i].key); i++)
        memset(&warnings->list[i], 0, sizeof warnings->list[i]);
}

static struct warning *claim(const char *key)
{
    for (;;) {
        struct warning *warning = slot_for(key);
        const char *taken = NULL;
        if (!warning || atomic_compare_exchange_strong(&warning->key, &taken, key) ||
            strcmp(taken, key) == 0)
            return warning;
    }
}

void perfd_warn(const char *key, const char *format, ...)
{
    struct warning *warning = claim(key);
    if (!warning || atomic_fetch_add(&warning->count, 1) > 0)
        return;
    int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning->text, sizeof warning->text, format, arguments);
    va_end(arguments);
    PUBLISH(warning->has_text, true);
    errno = saved_errno;
}
