#include "cli/export/save_trace.h"

#include "cli/base/command.h"
#include "cli/base/progress.h"
#include "cli/export/export.h"
#include "lib/formats/export.h"
#include "lib/spool/copy.h"
#include "lib/spool/spool.h"
#include "lib/trace/anchor.h"

/* For an experiment whose spool was deleted. */
static bool copy_archive(struct source *source, const char *anchor, struct error *err)
{
    struct export_order order = {
        .exporter = exporter_named("otf2"), .trace = source_trace(source, err), .path = anchor};
    if (!order.trace)
        return false;
    order.progress = progress_begin("writing " OTF2_ANCHOR_FILE);
    const bool is_written = export_write(&order, err);
    progress_end(order.progress);
    trace_close(order.trace);
    return is_written;
}

bool save_trace(struct source *source, const char *dir, struct error *err)
{
    const char *spool = source_spool(source, err);
    g_autofree char *copy = g_build_filename(dir, SPOOL_DIR, NULL);
    g_autofree char *anchor = g_build_filename(dir, OTF2_ANCHOR_FILE, NULL);
    if (spool ? spool_copy(spool, copy, err) && export_experiment_trace(copy, anchor, err)
              : err->code == ERROR_NOT_FOUND && copy_archive(source, anchor, err))
        return true;
    if (err->code != ERROR_NOT_FOUND)
        return error_set(err, err->code, "the profile was saved, but not the trace: %s",
                         err->message);
    say("the copy has no trace, as none of the job's events are to be found");
    return true;
}
