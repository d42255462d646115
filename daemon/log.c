#include "daemon/log.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/text.h"

#define LINES_PER_PERIOD 20
#define PERIOD_US (INT64_C(10) * G_USEC_PER_SEC)

/* There is one stderr, so there is one of these. */
static struct {
    bool with_time;
    int64_t period_end_us;
    uint64_t lines;
} state;

static void write_line(const char *text)
{
    g_autoptr(GDateTime) now = state.with_time ? g_date_time_new_now_local() : NULL;
    g_autofree char *time = now ? g_date_time_format(now, "%F %T ") : NULL;
    g_autofree char *printable = text_printable(text);
    fprintf(stderr, "%sperfd: %s\n", time ? time : "", printable);
}

static bool may_write(void)
{
    int64_t now_us = g_get_monotonic_time();
    if (now_us >= state.period_end_us) {
        state.period_end_us = now_us + PERIOD_US;
        state.lines = 0;
    }
    if (++state.lines == LINES_PER_PERIOD + 1)
        write_line("too many messages; leaving the rest out for some seconds");
    return state.lines <= LINES_PER_PERIOD;
}

void log_line(const char *format, ...)
{
    if (!may_write())
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_line(text);
}

void log_with_time(void)
{
    state.with_time = true;
}
