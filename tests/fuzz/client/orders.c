/* The bytes that a daemon sends to a client: ZMTP, replies and orders. This thread stands in for
 * the reporter, and then makes calls under whatever was ordered. */
#include <sys/socket.h>
#include <unistd.h>

#include "client-lib/core/client.h"
#include "perfd.h"
#include "tests/fuzz/client/targets.h"

static void call_and_report(struct delivery *delivery)
{
    perfd_begin("outer");
    perfd_begin("inner");
    perfd_end("inner");
    perfd_end("outer");
    policy_collect(&client.policies);
    report_build(&delivery->report, WIRE_FULL, ZMTP_HEADROOM);
}

bool fuzz_orders(struct input input)
{
    struct delivery *delivery = &client.reporter.delivery;
    int ends[2];
    call_and_report(delivery);
    perfd_reporter_suspend();
    atomic_store(&client.reporter.tid, gettid());
    reporter_mark(true);
    client.policies.version = 0;
    fuzz_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "connecting",
                 NULL);
    zmtp_open(&delivery->link, ends[1]);
    send(ends[0], input.bytes, input.size, 0);
    delivery_listen(delivery);
    const bool is_open = delivery->link.state == ZMTP_OPEN;
    zmtp_close(&delivery->link);
    close(ends[0]);
    return is_open && client.policies.version;
}
