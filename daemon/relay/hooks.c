#include "daemon/relay/hooks.h"

#include "daemon/relay/job_port.h"
#include "daemon/relay/outflow.h"
#include "daemon/relay/replica.h"
#include "daemon/relay/spool_down.h"
#include "daemon/relay/upward.h"

static bool is_streaming(const struct live_job *live)
{
    return outflow_stream(live) != 0;
}

/* A new stream to the parent begins with totals, which must not be taken half-way. */
static void before_batch(struct live_job *live)
{
    if (!is_streaming(live))
        outflow_flush(live);
}

static void drop_children(struct live_job *live)
{
    job_port_close(live);
    replica_close(live);
}

static bool is_busy(const struct live_job *live)
{
    return live->port || upward_is_busy(live);
}

const struct relay_hooks relay_hooks = {
    .open = outflow_open,
    .close = outflow_close,
    .note_change = outflow_touch,
    .before_batch = before_batch,
    .take_reading = outflow_take_reading,
    .is_streaming = is_streaming,
    .adopt = replica_adopt,
    .drop_children = drop_children,
    .stamp_clocks = replica_stamp_clocks,
    .send_orders = replica_send_orders,
    .flush_spools = spool_down_flush,
    .holds = replica_holds,
    .is_busy = is_busy,
};
