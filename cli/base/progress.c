#include "cli/base/progress.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/base/output.h"
#include "lib/base/units.h"

#define TERMINAL_FIRST_US (300 * G_TIME_SPAN_MILLISECOND)
#define TERMINAL_EVERY_US (100 * G_TIME_SPAN_MILLISECOND)
#define LINES_FIRST_US G_TIME_SPAN_SECOND
#define LINES_AT_LEAST_EVERY_US G_TIME_SPAN_MINUTE
#define CLEAR_LINE "\r\033[K"

struct meter {
    struct progress progress;
    char *doing;
    bool is_terminal;
    bool has_shown;
    int64_t start_us;
    int64_t due_us; /* since the start */
};

static char *describe(const struct meter *meter, uint64_t done, uint64_t total, int64_t elapsed_us)
{
    if (done == 0 || done >= total)
        return g_strdup_printf("perfctl: %s", meter->doing);
    double share = (double)done / (double)total;
    uint64_t left_s = (uint64_t)((double)elapsed_us / G_TIME_SPAN_SECOND * (1 - share) / share) + 1;
    struct word left = left_s < 100 ? format_word("%d s", (int)left_s)
                                    : format_word("%.0f min", (double)left_s / 60);
    return g_strdup_printf("perfctl: %s: %d %%, about %s left", meter->doing, (int)(100 * share),
                           left.text);
}

/* A line that wraps could not be cleared. */
static void draw(const char *line)
{
    struct winsize size;
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    long excess = g_utf8_strlen(line, -1) - (width - 1);
    fprintf(stderr, CLEAR_LINE "%s", excess > 0 ? g_utf8_offset_to_pointer(line, excess) : line);
}

static void show(struct progress *progress, uint64_t done, uint64_t total)
{
    struct meter *meter = (struct meter *)progress;
    int64_t elapsed_us = g_get_monotonic_time() - meter->start_us;
    if (elapsed_us < meter->due_us)
        return;
    g_autofree char *line = describe(meter, done, total, elapsed_us);
    if (meter->is_terminal)
        draw(line);
    else
        fprintf(stderr, "%s\n", line);
    meter->has_shown = true;
    meter->due_us = elapsed_us + (meter->is_terminal ? TERMINAL_EVERY_US
                                                     : MIN(elapsed_us, LINES_AT_LEAST_EVERY_US));
}

struct progress *progress_begin(const char *doing)
{
    struct meter *meter = g_new0(struct meter, 1);
    meter->progress.show = show;
    meter->doing = output_escape(doing);
    meter->is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    meter->start_us = g_get_monotonic_time();
    meter->due_us = meter->is_terminal ? TERMINAL_FIRST_US : LINES_FIRST_US;
    return &meter->progress;
}

void progress_end(struct progress *progress)
{
    struct meter *meter = (struct meter *)progress;
    if (!meter)
        return;
    if (meter->is_terminal && meter->has_shown)
        fputs(CLEAR_LINE, stderr);
    g_free(meter->doing);
    g_free(meter);
}
