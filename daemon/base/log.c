#include "daemon/base/log.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "lib/base/text.h"

#define LINES_PER_PERIOD 20
#define PERIOD_US (INT64_C(10) * G_USEC_PER_SEC)
#define NO_USER ((uid_t)-1)

/* There is one stderr, so there is one of these. */
static struct {
    bool with_time;
    bool is_journal;
    int64_t period_end_us;
    GHashTable *lines; /* of this period, by uid */
} state;

void log_start(void)
{
    struct stat status = {0};
    fstat(STDERR_FILENO, &status);
    g_autofree char *own =
        g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    state.is_journal = g_strcmp0(g_getenv("JOURNAL_STREAM"), own) == 0;
}

static void write_line(int priority, const char *text)
{
    g_autoptr(GDateTime) now = state.with_time ? g_date_time_new_now_local() : NULL;
    g_autofree char *time = now ? g_date_time_format(now, "%F %T ") : NULL;
    g_autofree char *printable = text_printable(text);
    if (state.is_journal)
        fprintf(stderr, "<%d>%s\n", priority, printable);
    else
        fprintf(stderr, "%sperfd: %s\n", time ? time : "", printable);
}

static bool may_write(uid_t uid)
{
    const int64_t now_us = g_get_monotonic_time();
    if (now_us >= state.period_end_us) {
        state.period_end_us = now_us + PERIOD_US;
        g_clear_pointer(&state.lines, g_hash_table_unref);
        state.lines = g_hash_table_new(NULL, NULL);
    }
    const guint lines = GPOINTER_TO_UINT(g_hash_table_lookup(state.lines, GUINT_TO_POINTER(uid)));
    if (lines > LINES_PER_PERIOD)
        return false;
    g_hash_table_insert(state.lines, GUINT_TO_POINTER(uid), GUINT_TO_POINTER(lines + 1));
    if (lines < LINES_PER_PERIOD)
        return true;
    g_autofree char *whose = uid == NO_USER ? g_strdup("") : g_strdup_printf(" about uid %u", uid);
    g_autofree char *text =
        g_strdup_printf("too many messages%s; leaving the rest out for some seconds", whose);
    write_line(LOG_WARNING, text);
    return false;
}

#define WRITE_FORMATTED(priority, format)                                                          \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        g_autofree char *text = g_strdup_vprintf(format, arguments);                               \
        va_end(arguments);                                                                         \
        write_line(priority, text);                                                                \
    } while (0)

void log_info(const char *format, ...)
{
    WRITE_FORMATTED(LOG_INFO, format);
}

void log_error(const char *format, ...)
{
    WRITE_FORMATTED(LOG_ERR, format);
}

void log_line(const char *format, ...)
{
    if (may_write(NO_USER))
        WRITE_FORMATTED(LOG_WARNING, format);
}

void log_about(uid_t uid, const char *format, ...)
{
    if (may_write(uid))
        WRITE_FORMATTED(LOG_WARNING, format);
}

void log_with_time(void)
{
    state.with_time = true;
    state.is_journal = false;
}
