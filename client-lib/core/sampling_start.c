/* Which threads are sampled, and from when. */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/core/background.h"
#include "client-lib/core/client.h"
#include "client-lib/core/plugins.h"
#include "lib/wire/settings.h"

static enum sample_mode chosen_mode(void)
{
    enum sample_mode mode = SAMPLE_OFF;
    const char *text = client_setting("PERFD_SAMPLE"), *veto = client_setting("PERFD_NO_SAMPLE");
    if (text && !setting_sample(text, &mode))
        client_refuse("PERFD_SAMPLE", text, SETTING_SAMPLE_RULE);
    return veto && !setting_is_off(veto) ? SAMPLE_OFF : mode;
}

static uint64_t chosen_period_ns(void)
{
    uint64_t rate = SETTING_SAMPLE_RATE_DEFAULT;
    const char *text = client_setting("PERFD_SAMPLE_RATE");
    if (text && !setting_sample_rate(text, &rate))
        client_refuse("PERFD_SAMPLE_RATE", text, SETTING_SAMPLE_RATE_RULE);
    return NS_PER_S / rate;
}

static const struct sampler *load_sampler(void)
{
    const struct sampler *sampler = plugin_load(PACKAGE "/sampler.so", SAMPLER_SYMBOL);
    if (!sampler)
        perfd_warn("no-sampler", "nothing was sampled: %s; install perfd again", dlerror());
    return sampler;
}

/* The reporter takes the loader's lock to collect samples, and a child must not inherit it held. */
static FAST_TLS bool holds_lock_for_fork;

static void before_fork(void)
{
    holds_lock_for_fork = sampling_lock();
}

static void after_fork_in_parent(void)
{
    if (holds_lock_for_fork)
        sampling_unlock();
}

static bool install(struct sampling *sampling, const struct sampler *sampler, bool wants_stacks)
{
    if (wants_stacks && !sampler->can_unwind()) {
        perfd_warn("no-stacks", "samples have no callers: that needs x86-64 and glibc 2.35");
        wants_stacks = false;
    }
    if (inbox_init(&sampling->samples, SAMPLING_SLOTS, wants_stacks ? SAMPLER_FRAMES_MAX : 1) &&
        inbox_init(&sampling->backtraces, BACKTRACE_SLOTS, SAMPLER_FRAMES_MAX) &&
        sample_totals_init(&sampling->totals) &&
        sampler->install(sampling_take, chosen_period_ns(), wants_stacks))
        return pthread_atfork(before_fork, after_fork_in_parent, NULL) == 0;
    perfd_warn("no-sampler", "nothing was sampled: the system refused memory, a thread or the "
                             "signal; see `ulimit -a`, or use --no-sample");
    return false;
}

void sampling_start(void)
{
    struct sampling *sampling = &client.sampling;
    if (atomic_exchange(&sampling->was_started, true) || perfd_is_starter())
        return;
    int saved_errno = errno;
    threads_self(); /* starts the reporter, and with it the C library's use of the signal */
    enum sample_mode mode = chosen_mode();
    const struct sampler *sampler = mode == SAMPLE_OFF ? NULL : load_sampler();
    if (sampler && install(sampling, sampler, mode == SAMPLE_STACKS)) {
        PUBLISH(sampling->sampler, sampler);
        perfd_sample_thread();
    }
    errno = saved_errno;
}

bool perfd_is_sampling(void)
{
    if (background_is_starting())
        return false;
    sampling_start(); /* another library's constructor may start threads before ours has run */
    return ACQUIRE(client.sampling.sampler) || PEEK(client.counters.plan);
}

void perfd_sample_thread(void)
{
    int saved_errno = errno;
    const struct sampler *sampler = ACQUIRE(client.sampling.sampler);
    if (sampler && !sampler->begin_thread())
        perfd_warn("no-timer", "a thread was not sampled: the system refused it a timer; see "
                               "`ulimit -i`, or use --no-sample");
    counters_thread_begins(tree_in_waiting);
    errno = saved_errno;
}

/* ThreadSanitizer ends a child that starts a thread, if its parent had more than one. */
extern void thread_sanitizer_init(void) __asm__("__tsan_init") __attribute__((weak));

void perfd_sample_child(void)
{
    if (!ACQUIRE(client.sampling.sampler) || thread_sanitizer_init)
        return;
    int saved_errno = errno;
    threads_prepare();
    reporter_start_dormant();
    perfd_sample_thread();
    errno = saved_errno;
}

void perfd_hold_samples(sigset_t *mask, bool is_held)
{
    /* sigaddset refuses this signal. */
    const unsigned long bit = 1UL << (SAMPLER_SIGNAL - 1);
    if (ACQUIRE(client.sampling.sampler))
        mask->__val[0] = is_held ? mask->__val[0] | bit : mask->__val[0] & ~bit;
}
