#include "client-lib/core/reporter.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client-lib/common/nap.h"
#include "client-lib/core/background.h"
#include "client-lib/core/client.h"
#include "client-lib/core/float_traps.h"
#include "client-lib/core/futex.h"
#include "client-lib/core/kept_files.h"

/* How long an ending process waits for the daemon. Launchers follow SIGTERM with SIGKILL in 1 s. */
#define ACK_WAIT_NS DELIVERY_ACK_WAIT_NS
#define ACK_WAIT_ON_SIGNAL_NS (300 * NS_PER_MS)
#define ACK_WAIT_OF_HELPER_NS (50 * NS_PER_MS) /* a script may run thousands of those */
#define START_WAIT_NS (200 * NS_PER_MS)
#define START_NAP_NS 20000
#define ROUND_NS BUDGET_ROUND_NS
#define FILE_WAIT_NS (300 * NS_PER_MS)

static void wake_reporter(struct reporter *reporter)
{
    atomic_fetch_add(&reporter->wakeups, 1);
    futex_wake_all(&reporter->wakeups);
}

static void serve(struct reporter *reporter)
{
    uint32_t requested = atomic_load(&reporter->requested);
    if (requested == atomic_load(&reporter->served))
        return;
    delivery_send_last(&reporter->delivery, atomic_load(&reporter->deadline_ns));
    atomic_store(&reporter->served, requested);
    futex_wake_all(&reporter->served);
}

bool reporter_is_dormant(void)
{
    return atomic_load(&client.reporter.awaits_event) &&
           atomic_load(&client.sampling.sampled_ns) < SAMPLES_WORTH_NS;
}

void reporter_wake(void)
{
    int saved_errno = errno;
    wake_reporter(&client.reporter);
    errno = saved_errno;
}

static void disconnect(struct reporter *reporter)
{
    zmtp_close(&reporter->delivery.link);
    zmtp_close(&client.tracing.sender.link.zmtp);
}

void reporter_hurry(void)
{
    atomic_store(&client.reporter.is_urgent, true);
    wake_reporter(&client.reporter);
}

/* Samples, the budget and orders all want a round at least every ROUND_NS. */
static uint64_t next_round_ns(const struct reporter *reporter, uint64_t due_ns)
{
    const uint64_t now_ns = clock_monotonic_ns(), listen_ns = reporter->delivery.listen_ns;
    uint64_t next_ns = now_ns + ROUND_NS;
    if (due_ns < next_ns && !reporter_is_dormant())
        next_ns = due_ns;
    return listen_ns > now_ns && listen_ns < next_ns ? listen_ns : next_ns;
}

/* The program is gone, and ran no exit handler: end the process as it would have ended. */
static void leave_if_alone(struct reporter *reporter)
{
    int status;
    if (!background_is_alone(&status))
        return;
    const bool exited = WIFEXITED(status);
    const int number = exited ? WEXITSTATUS(status) : WTERMSIG(status);
    atomic_store(&reporter->ending,
                 ((struct ending){exited ? WIRE_EXITED : WIRE_SIGNALLED, number}));
    if (!reporter_is_dormant())
        delivery_send_last(&reporter->delivery,
                           clock_monotonic_ns() + ACK_WAIT_ON_SIGNAL_NS +
                               tracing_end_wait_ns(&client.tracing, WIRE_SIGNALLED));
    if (!exited)
        kill(getpid(), SIGKILL); /* only seccomp ends one thread by a signal, and by this one */
    syscall(SYS_exit_group, number);
}

enum wire_ending reporter_ending(void)
{
    const struct ending ending = atomic_load(&client.reporter.ending);
    return ending.how;
}

static bool is_reporting(void)
{
    return !reporter_is_dormant() && reporter_ending() == WIRE_RUNNING;
}

/* Takes and returns the time at which the next report is due. */
static uint64_t do_round(struct reporter *reporter, uint64_t due_ns)
{
    if (!atomic_load(&client.sampling.samples.cursor)) /* else the program has just run */
        leave_if_alone(reporter);
    sampling_collect();
    budget_review(&client.budget);
    policy_collect(&client.policies);
    if (clock_monotonic_ns() < due_ns)
        delivery_listen(&reporter->delivery);
    if (atomic_exchange(&reporter->is_urgent, false))
        due_ns = 0;
    if (clock_monotonic_ns() < due_ns || reporter_is_dormant())
        return due_ns;
    if (is_reporting()) {
        delivery_send_slice(&reporter->delivery);
        tracing_sample_usage(&client.tracing);
    }
    /* On one grid for all processes of the host. */
    return (clock_monotonic_ns() / client.slice_ns + 1) * client.slice_ns;
}

static void *run(void *data)
{
    struct reporter *reporter = data;
    reporter_mark(true);
    threads_work_for_perfd(true);
    prctl(PR_SET_NAME, "perfd-reporter");
    atomic_store(&reporter->tid, (pid_t)syscall(SYS_gettid));
    reporter->has_private_descriptors = background_isolate_descriptors();
    if (reporter->has_private_descriptors)
        kept_files_begin();
    background_hide_from_race_detector(true);
    for (uint64_t due_ns = 0, round_ns = 0;;) {
        uint32_t wakeups = atomic_load(&reporter->wakeups);
        counters_serve();
        serve(reporter);
        if (atomic_load(&reporter->state) == REPORTER_STOPPING)
            break;
        /* A trace wakes it a thousand times a second, for nothing else. */
        if (!PEEK(perfd_tracing) || atomic_load(&reporter->is_urgent) ||
            clock_monotonic_ns() >= round_ns) {
            due_ns = do_round(reporter, due_ns);
            round_ns = next_round_ns(reporter, due_ns);
        }
        const uint64_t trace_ns =
            is_reporting() ? tracing_work(&client.tracing, round_ns) : UINT64_MAX;
        futex_sleep_while_equal(&reporter->wakeups, wakeups,
                                trace_ns < round_ns ? trace_ns : round_ns);
    }
    tracing_pause(&client.tracing, clock_monotonic_ns() + ACK_WAIT_NS);
    disconnect(reporter);
    background_hide_from_race_detector(false);
    return NULL;
}

bool reporter_is_awaited(void)
{
    return atomic_load(&client.reporter.requested) != atomic_load(&client.reporter.served);
}

static bool change_state(enum reporter_state from, enum reporter_state to)
{
    return atomic_compare_exchange_strong(&client.reporter.state, &from, to);
}

static void launch(struct reporter *reporter)
{
    int error = background_start(&reporter->thread, run, reporter);
    if (error)
        perfd_warn("no-reporter", "the system refused perfd a thread, so this process could report "
                                  "only at its end; see `ulimit -u`");
    atomic_store(&reporter->state, error ? REPORTER_ABSENT : REPORTER_RUNNING);
}

static void start_once(void)
{
    if (!change_state(REPORTER_UNSTARTED, REPORTER_STARTING))
        return;
    usage_begin(&client.usage, client.identity.parent_id != 0);
    launch(&client.reporter);
    /* Loaded by another thread, the library will not hear of the first one's end. */
    if (!client.identity.parent_id && syscall(SYS_gettid) != client.identity.pid)
        keeper_start();
}

void reporter_start(void)
{
    if (atomic_exchange(&client.reporter.awaits_event, false))
        reporter_hurry();
    start_once();
}

void reporter_start_dormant(void)
{
    if (atomic_load(&client.reporter.state) == REPORTER_UNSTARTED)
        atomic_store(&client.reporter.awaits_event, true);
    start_once();
}

void reporter_before_fork(void)
{
    const uint64_t deadline_ns = clock_monotonic_ns() + START_WAIT_NS;
    while (atomic_load(&client.reporter.state) == REPORTER_RUNNING &&
           !atomic_load(&client.reporter.tid) && clock_monotonic_ns() < deadline_ns)
        nap(START_NAP_NS);
}

void reporter_after_fork(struct reporter *reporter)
{
    delivery_after_fork(&reporter->delivery, reporter->has_private_descriptors);
    reporter->has_private_descriptors = false;
    atomic_store(&reporter->ending, ((struct ending){WIRE_RUNNING, 0}));
    atomic_store(&reporter->served, atomic_load(&reporter->requested));
    atomic_store(&reporter->awaits_event, false);
    atomic_store(&reporter->tid, 0);
    reporter_mark(false);
    atomic_store(&reporter->state, REPORTER_UNSTARTED);
}

/* A vfork child shares this memory, but is not the process that it describes. */
static bool is_reporting_process(void)
{
    return atomic_load(&client.reporter.state) != REPORTER_UNSTARTED &&
           getpid() == client.identity.pid;
}

/* Without `is_news` it only waits for the report that another thread has asked for. */
static void await_last_report(struct reporter *reporter, uint64_t deadline_ns, bool is_news)
{
    if (is_news)
        atomic_store(&reporter->deadline_ns, deadline_ns);
    uint32_t ticket = atomic_fetch_add(&reporter->requested, is_news) + is_news;
    if (change_state(REPORTER_ABSENT, REPORTER_STANDING_IN)) {
        const uint64_t float_modes = float_traps_hold();
        serve(reporter);
        float_traps_restore(float_modes);
        disconnect(reporter);
        atomic_store(&reporter->state, REPORTER_ABSENT);
        return;
    }
    wake_reporter(reporter);
    deadline_ns += FILE_WAIT_NS;
    for (uint32_t served; (int32_t)((served = atomic_load(&reporter->served)) - ticket) < 0 &&
                          clock_monotonic_ns() < deadline_ns;)
        futex_sleep_while_equal(&reporter->served, served, deadline_ns);
}

static uint64_t ack_wait_ns(enum wire_ending how)
{
    const struct thread *first = ACQUIRE(client.threads.first);
    bool is_brief = clock_monotonic_ns() - client.identity.start.monotonic_ns < ACK_WAIT_NS;
    if (is_brief && first && !ACQUIRE(first->next) && PEEK(first->first_block->count) == 1)
        return ACK_WAIT_OF_HELPER_NS;
    return how == WIRE_SIGNALLED ? ACK_WAIT_ON_SIGNAL_NS : ACK_WAIT_NS;
}

/* The first reason stands, unless an exit or an exec is overtaken by a signal. */
static bool set_ending(struct reporter *reporter, struct ending ending, struct ending *before)
{
    *before = atomic_load(&reporter->ending);
    bool may_yield = before->how == WIRE_EXITED || before->how == WIRE_EXECED;
    return (before->how == WIRE_RUNNING || (may_yield && ending.how == WIRE_SIGNALLED)) &&
           atomic_compare_exchange_strong(&reporter->ending, before, ending);
}

void perfd_ending(enum wire_ending how, int status)
{
    struct ending before;
    if (!is_reporting_process() || reporter_is_dormant())
        return;
    int saved_errno = errno;
    bool is_news = set_ending(&client.reporter, (struct ending){how, status}, &before);
    const uint64_t wait_ns = ack_wait_ns(how) + tracing_end_wait_ns(&client.tracing, how);
    await_last_report(&client.reporter, clock_monotonic_ns() + wait_ns, is_news);
    /* Another thread is handling a signal that, without perfd, would have ended this one too. */
    if (how != WIRE_SIGNALLED && before.how == WIRE_SIGNALLED)
        sleep(1);
    errno = saved_errno;
}

void perfd_continuing(void)
{
    struct ending execed = {WIRE_EXECED, 0};
    if (!is_reporting_process() ||
        !atomic_compare_exchange_strong(&client.reporter.ending, &execed,
                                        ((struct ending){WIRE_RUNNING, 0})))
        return;
    int saved_errno = errno;
    reporter_hurry();
    errno = saved_errno;
}

bool perfd_reporter_suspend(void)
{
    struct reporter *reporter = &client.reporter;
    if (!is_reporting_process() || !change_state(REPORTER_RUNNING, REPORTER_STOPPING))
        return false;
    int saved_errno = errno;
    wake_reporter(reporter);
    pthread_join(reporter->thread, NULL);
    background_await_release(atomic_exchange(&reporter->tid, 0));
    atomic_store(&reporter->state, REPORTER_ABSENT);
    errno = saved_errno;
    return true;
}

void perfd_reporter_resume(void)
{
    int saved_errno = errno;
    if (change_state(REPORTER_ABSENT, REPORTER_STARTING))
        launch(&client.reporter);
    errno = saved_errno;
}
