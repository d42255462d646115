/* One process after the other, and in each, slice by slice, all its locations. */
#include "lib/trace/profile.h"

#include "lib/model/history.h"
#include "lib/trace/profile_run.h"

/* A stretch without events is crossed in steps of an eighth of what is left of it, so that it costs
 * little however long it is, and a window can still begin near its end. */
static int64_t slice_end_ns(int64_t start_ns, int64_t next_event_ns)
{
    return ((start_ns + (next_event_ns - start_ns) / 8) / PROFILE_SLICE_NS + 1) * PROFILE_SLICE_NS;
}

static bool read_slices(struct run *run, struct summed_process *summed, struct error *err)
{
    int64_t end_ns = summed->latest_ns;
    for (int64_t next_ns; (next_ns = run_next_event_ns(summed)) != NEVER;) {
        end_ns = slice_end_ns(end_ns, next_ns);
        if (!run_read_slice(run, summed, end_ns, err))
            return false;
        history_append(run->profiler.job, summed->process, run->profiler.changes);
    }
    return true;
}

struct job *trace_profile(struct trace *trace, struct progress *progress, struct error *err)
{
    struct run run;
    run_begin(&run, trace, progress);
    g_autoptr(GArray) order = run_order(&run);
    bool is_read = true;
    for (guint at = 0; is_read && at < order->len; at++) {
        struct summed_process summed;
        is_read = run_open(&run, g_array_index(order, uint32_t, at), &summed, err) &&
                  read_slices(&run, &summed, err);
        run_close(&summed);
    }
    return run_end(&run, is_read);
}
