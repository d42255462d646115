#include "cli/run/run_trace.h"

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/progress.h"
#include "cli/export/export.h"
#include "cli/run/run_apart.h"
#include "cli/source/job_spool.h"
#include "lib/base/folders.h"
#include "lib/spool/spool.h"
#include "lib/trace/anchor.h"

enum outcome {
    WRITTEN,
    FAILED,
    NO_EVENTS,
};

static bool fetch_spool(const struct run_job *job, const char *spool, struct error *err)
{
    struct progress *progress = progress_begin("copying the trace");
    const bool is_fetched = job_spool_fetch(job->connection, job->id, spool, progress, err);
    progress_end(progress);
    return is_fetched;
}

static int write_archive(const void *context)
{
    const struct run_job *job = context;
    struct error err;
    g_autofree char *spool = g_build_filename(job->directory, SPOOL_DIR, NULL);
    g_autofree char *anchor = g_build_filename(job->directory, OTF2_ANCHOR_FILE, NULL);
    if (!job->daemon_stores && !fetch_spool(job, spool, &err))
        folder_remove(spool); /* or it would be taken for the whole trace */
    else if (export_experiment_trace(spool, anchor, &err))
        return WRITTEN;
    if (err.code == ERROR_NOT_FOUND)
        return NO_EVENTS;
    say("%s", err.message);
    return FAILED;
}

bool run_trace_write(const struct run_job *job)
{
    g_autofree char *spool = g_build_filename(job->directory, SPOOL_DIR, NULL);
    if (!job->daemon_stores)
        folder_remove(spool); /* what a killed runner had begun to copy */
    return write_archive(job) != FAILED;
}

static struct word phrase_extent(const json_t *trace)
{
    if (text_is(trace, "mode", "last"))
        return format_word("the last %s", format_seconds(number_at(trace, "last_s")).text);
    return format_plural(number_at(trace, "events") - number_at(trace, "dropped_events"), "event");
}

void run_trace_finish(const struct run_job *job, const struct child *child, const json_t *summary,
                      const char *shown, bool is_quiet)
{
    const json_t *trace = json_object_get(summary, "trace");
    if (!json_is_object(trace) || child->signal_fd < 0)
        return;
    const int outcome = run_apart(child, write_archive, job);
    g_autofree char *word = phrase_operand(shown);
    if (outcome == NO_EVENTS)
        say("the trace has no events, so there is no " OTF2_ANCHOR_FILE);
    else if (outcome != WRITTEN && job->daemon_stores)
        say(OTF2_ANCHOR_FILE " was not written; the events are kept, so try again with: perfctl "
                             "export %s --format otf2",
            word);
    else if (outcome != WRITTEN)
        say(OTF2_ANCHOR_FILE " was not written; the daemon keeps the events, so try again with: "
                             "perfctl export %s --format otf2 -o DIR",
            job->id);
    else if (!is_quiet)
        say("trace of %s: %s/" OTF2_ANCHOR_FILE, phrase_extent(trace).text, shown);
}
