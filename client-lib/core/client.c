/* The life of the client: settings, start, fork and exit. */
#include "client-lib/core/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client-lib/core/fork_gate.h"
#include "client-lib/core/forks.h"
#include "lib/wire/settings.h"

struct client client;

void *client_take(size_t size, size_t alignment, enum need need)
{
    void *memory = arena_take(&client.arena, size, alignment, need);
    if (memory)
        return memory;
    arena_note_refusal(&client.arena, size);
    perfd_warn("memory",
               "the client's %zu KiB were used up, so new call paths are booked on the "
               "row " WIRE_OVERFLOW_NAME "; raise PERFD_MEMORY",
               client.arena.size >> 10);
    return NULL;
}

void *perfd_allocate(size_t bytes)
{
    client_init();
    return client_take(bytes, _Alignof(max_align_t), NEED_ESSENTIAL);
}

void *perfd_allocate_if_spare(size_t bytes)
{
    client_init();
    return client_take(bytes, _Alignof(max_align_t), NEED_ORDINARY);
}

const char *client_setting(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && value[0] ? value : NULL;
}

void client_refuse(const char *variable, const char *value, const char *rule)
{
    perfd_warn(variable, "%s=%.100s was ignored: it must be %s", variable, value, rule);
}

static uint64_t quantity(const char *variable, bool (*parse)(const char *, uint64_t *),
                         uint64_t value, const char *rule)
{
    const char *text = client_setting(variable);
    if (text && !parse(text, &value))
        client_refuse(variable, text, rule);
    return value;
}

static bool choose_tsc(void)
{
    bool may_use_tsc = true;
    const char *text = client_setting("PERFD_CLOCK");
    if (text && !setting_clock(text, &may_use_tsc))
        client_refuse("PERFD_CLOCK", text, SETTING_CLOCK_RULE);
    return may_use_tsc && clock_tsc_is_trustworthy();
}

/* Only libperfd-library defines it. */
__attribute__((weak, visibility("default"))) unsigned perfd_library_unloads(void);

static void check_wrappers(void)
{
    const char *names = client_setting("PERFD_WRAP");
    if (names && !perfd_library_unloads)
        perfd_warn("PERFD_WRAP",
                   "PERFD_WRAP=%.100s was ignored: wrappers must be preloaded, as by perfctl run",
                   names);
}

static void before_fork(void)
{
    forks_prepare();
    reporter_before_fork();
    fork_gate_close();
}

static void after_fork(void)
{
    int saved_errno = errno;
    fork_gate_after_fork();
    identity_after_fork(&client.identity, client.use_tsc);
    threads_after_fork(&client.threads);
    drops_after_fork(&client.drops);
    policy_after_fork(&client.policies);
    budget_after_fork(&client.budget);
    lines_after_fork(&client.lines);
    annotations_after_fork(&client.annotations);
    warnings_after_fork(&client.warnings);
    tracing_after_fork(&client.tracing);
    reporter_after_fork(&client.reporter);
    sampling_after_fork(&client.sampling);
    counters_after_fork(&client.counters);
    atomic_store(&client.dropped_events, 0);
    errno = saved_errno;
}

/* Registered before the program starts, so it runs after the program's handlers and destructors. */
static void at_exit(int status, void *unused)
{
    (void)unused;
    threads_flag_open_regions("when the program exited");
    perfd_ending(WIRE_EXITED, status & 0xff);
}

static void initialise(void)
{
    client.root = (struct perfd_name){.text = WIRE_ROOT_NAME, .kind = WIRE_ROOT};
    client.overflow = (struct perfd_name){.text = WIRE_OVERFLOW_NAME, .kind = WIRE_REGION};
    client.function_overflow =
        (struct perfd_name){.text = WIRE_OVERFLOW_NAME, .kind = WIRE_FUNCTION};
    client.bytes_sent.text = WIRE_BYTES_SENT;
    client.flops.text = WIRE_FLOPS;
    client.work_bytes.text = WIRE_WORK_BYTES;
    client.is_starter = perfd_is_starter();
    client.use_tsc = choose_tsc();
    POKE(client.observers, client.use_tsc ? 0 : OBSERVE_CLOCK);
    client.slice_ns =
        quantity("PERFD_SLICE", setting_slice, SETTING_SLICE_DEFAULT_NS, SETTING_SLICE_RULE);
    arena_init(&client.arena, quantity("PERFD_MEMORY", setting_memory, SETTING_MEMORY_DEFAULT,
                                       SETTING_MEMORY_RULE));
    names_init(&client.names, &client.arena);
    identity_init(&client.identity, client.use_tsc);
    surroundings_init(&client.surroundings);
    threads_init(&client.threads);
    runtime_dirs_find(&client.reporter.delivery.dirs);
    budget_init(&client.budget);
    client_next_epoch();
    policy_read_first(&client.policies);
    lines_init(&client.lines);
    tracing_init(&client.tracing);
    check_wrappers();
    pthread_atfork(before_fork, fork_gate_open, after_fork);
    on_exit(at_exit, NULL);
    PUBLISH(client.is_initialised, true);
}

void client_init_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static FAST_TLS volatile bool is_inside; /* the program's own malloc may have hooks */
    if (is_inside)
        return;
    int saved_errno = errno;
    is_inside = true;
    pthread_once(&once, initialise);
    is_inside = false;
    errno = saved_errno;
}

/* A script's interpreter counts, not the script; and a login shell is called "-sh". */
bool perfd_is_starter(void)
{
    const char *name = program_invocation_short_name;
    return name && launch_is_starter(name + (name[0] == '-'));
}

__attribute__((constructor)) static void start(void)
{
    if (!perfd_is_starter())
        threads_self();
    sampling_start();
    counters_start();
}
