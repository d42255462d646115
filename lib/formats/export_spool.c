#include "lib/formats/export_spool.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/formats/export.h"
#include "lib/spool/decoder/spool_trace.h"

static char **copy_warnings(const struct trace *trace)
{
    char **warnings = g_new0(char *, trace->warnings->len + 1);
    for (guint i = 0; i < trace->warnings->len; i++)
        warnings[i] = g_strdup(trace->warnings->pdata[i]);
    return warnings;
}

bool export_spool(const char *spool_dir, const char *anchor, struct progress *progress,
                  char ***warnings, struct error *err)
{
    int turn = open(spool_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (turn >= 0)
        flock(turn, LOCK_EX); /* without it the archive is still whole */
    const struct export_order order = {.exporter = exporter_named("otf2"),
                                       .trace = spool_trace_open(spool_dir, err),
                                       .path = anchor,
                                       .may_replace = true,
                                       .must_be_whole = access(anchor, F_OK) == 0,
                                       .spares_disk = true,
                                       .progress = progress};
    bool is_written = order.trace && export_write(&order, err);
    if (is_written)
        *warnings = copy_warnings(order.trace);
    trace_close(order.trace);
    if (turn >= 0)
        close(turn);
    return is_written;
}
