#include "client-lib/core/threads.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/core/background.h"
#include "client-lib/core/calls.h"
#include "client-lib/core/context.h"
#include "client-lib/core/frames.h"
#include "client-lib/core/skips.h"

/* Past this many trees, or a quarter of the memory, a new thread goes on in the tree of one that
 * has ended. A program that starts threads for ever then keeps exact totals in bounded memory. */
#define SEPARATE_TREES_MAX 4096

FAST_TLS struct thread *tree_in_waiting;
static FAST_TLS struct thread *tree_before_fork;
static FAST_TLS bool is_attaching;
static FAST_TLS unsigned char exit_rounds;

static pid_t thread_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

void threads_flag_open_regions(const char *when)
{
    const struct perfd_node *node = this_thread ? PEEK(this_thread->current) : NULL;
    /* A path that a forked child inherited has no calls, and is its parent's to end. */
    while (node && (node->region->kind != WIRE_REGION || !PEEK(node->calls)))
        node = node->parent;
    if (node)
        perfd_warn("open-at-exit", "region \"%.200s\" was still open %s, and was closed there",
                   node->region->text, when);
}

static void retire(struct thread *thread)
{
    threads_flag_open_regions("when its thread ended");
    drops_settle();
    drops_leave_lane();
    perfd_lane_.thread = NULL;
    uint64_t now_ticks = client_ticks();
    for (struct perfd_node *node; (node = PEEK(thread->current));) {
        skips_cut(thread, 0);
        calls_close_at(thread, node, now_ticks, 0);
    }
    stream_rest(&thread->stream);
    context_forget(thread);
    pthread_mutex_lock(&client.threads.lock);
    thread->next_idle = client.threads.idle;
    client.threads.idle = thread;
    pthread_mutex_unlock(&client.threads.lock);
}

static void on_thread_exit(void *value)
{
    /* Other destructors may still mark regions, so let them go first. */
    if (++exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(client.threads.exit_key, value);
        return;
    }
    if (tree_in_waiting)
        perfd_lane_.thread = tree_in_waiting;
    tree_in_waiting = NULL;
    counters_thread_ends();
    if (this_thread)
        retire(this_thread);
    if (thread_id() == getpid())
        keeper_start();
}

static void watch_for_exit(struct threads *threads)
{
    if (threads->has_exit_key)
        pthread_setspecific(threads->exit_key, threads);
}

void threads_watch_for_exit(void)
{
    watch_for_exit(&client.threads);
}

void threads_init(struct threads *threads)
{
    pthread_mutex_init(&threads->lock, NULL);
    threads->has_exit_key = pthread_key_create(&threads->exit_key, on_thread_exit) == 0;
}

void threads_after_fork(struct threads *threads)
{
    *threads =
        (struct threads){.exit_key = threads->exit_key, .has_exit_key = threads->has_exit_key};
    pthread_mutex_init(&threads->lock, NULL);
    if (this_thread || tree_in_waiting)
        tree_before_fork = this_thread ? this_thread : tree_in_waiting;
    perfd_lane_.thread = tree_in_waiting = NULL;
    if (!client.is_starter)
        watch_for_exit(threads);
}

static void add(struct threads *threads, struct thread *thread)
{
    thread->stream.index = (uint32_t)threads->count + 1;
    if (threads->last)
        PUBLISH(threads->last->next, thread);
    else
        PUBLISH(threads->first, thread);
    threads->last = thread;
    threads->count++;
}

bool threads_try_add(struct thread *thread)
{
    if (pthread_mutex_trylock(&client.threads.lock) != 0)
        return false;
    add(&client.threads, thread);
    pthread_mutex_unlock(&client.threads.lock);
    return true;
}

static struct thread *create_or_reuse(struct threads *threads)
{
    bool frugal = threads->count >= SEPARATE_TREES_MAX || PEEK(client.arena.only_reserve_left) ||
                  PEEK(client.arena.used) > client.arena.size / 4;
    struct thread *thread = frugal && threads->idle ? NULL : tree_create();
    if (thread) {
        add(threads, thread);
    } else if ((thread = threads->idle)) {
        threads->idle = thread->next_idle;
    }
    return thread;
}

/* Calls that have no node stand on the copy of the node that they stood on. */
static void move_over(struct thread *thread, const struct perfd_node *old)
{
    for (uint32_t i = 0; i < thread->skip_count; i++)
        if (thread->skips[i].node == old)
            thread->skips[i].node = PEEK(thread->current);
    for (struct followed *at = thread->context.followed; at; at = at->outer)
        if (at->place == old)
            at->place = PEEK(thread->current);
}

/* A forked child is still inside the regions that were open at the fork. Their time from then on is
 * the child's, but the calls stay the parent's. */
static void inherit_path(struct thread *thread, const struct thread *parents)
{
    /* The parent's tree is a dead copy here, so its hash chains can hold the way down. */
    struct perfd_node *old = PEEK(parents->current), *below = NULL;
    for (; old; below = old, old = old->parent)
        old->chain = below;
    thread->root->skipped = parents->root->skipped;
    thread->has_stand_ins = true;
    thread->skips = parents->skips;
    thread->skip_count = parents->skip_count;
    thread->skip_capacity = parents->skip_capacity;
    thread->context.followed = parents->context.followed;
    thread->context.outermost = parents->context.outermost;
    move_over(thread, parents->root);
    for (old = parents->root->chain; old; old = old->chain) {
        struct perfd_node *node = tree_child(thread, old->region, old->site, NEED_ESSENTIAL);
        if (node) {
            calls_open_at(thread, node, client.identity.start.ticks, STEP_CONTINUED);
            POKE(node->calls, 0);
        }
        PEEK(thread->current)->skipped += old->skipped + (!node && !old->region->is_parameter);
        move_over(thread, old);
    }
}

static void move_in(struct thread *thread)
{
    char name[17] = "";
    pid_t tid = thread_id();
    prctl(PR_GET_NAME, name);
    POKE(thread->tid, tid);
    PUBLISH(thread->name, names_intern((struct name_key){.text = name}, NEED_ORDINARY));
    bool since_start = tid == client.identity.pid && !PEEK(thread->root->calls);
    calls_open_at(thread, thread->root, since_start ? client.identity.start.ticks : client_ticks(),
                  0);
    if (tree_before_fork)
        inherit_path(thread, tree_before_fork);
    frames_move_in(thread, tree_before_fork);
    tree_before_fork = NULL;
    watch_for_exit(&client.threads);
}

static struct thread *own_tree(void)
{
    pthread_mutex_lock(&client.threads.lock);
    struct thread *thread = create_or_reuse(&client.threads);
    pthread_mutex_unlock(&client.threads.lock);
    if (thread)
        move_in(thread);
    return thread;
}

void threads_prepare(void)
{
    if (this_thread || is_attaching)
        return;
    is_attaching = true;
    tree_in_waiting = own_tree();
    is_attaching = false;
}

struct thread *threads_attach(void)
{
    if (is_attaching)
        return NULL;
    int saved_errno = errno;
    is_attaching = true;
    client_init();

    struct thread *thread = tree_in_waiting ? tree_in_waiting : own_tree();
    tree_in_waiting = thread;
    reporter_start(); /* first, so that its calls of the program's malloc are not recorded */
    counters_thread_begins(thread);
    perfd_lane_.thread = thread;
    tree_in_waiting = NULL;

    is_attaching = false;
    errno = saved_errno;
    return thread;
}

void threads_work_for_perfd(bool is_so)
{
    is_attaching = is_so;
}

enum wire_kind perfd_open_kind(void)
{
    const struct perfd_node *node = this_thread ? PEEK(this_thread->current) : NULL;
    return node ? node->region->kind : WIRE_TEXT;
}

/* A handler runs with its signal blocked. */
static bool may_be_in_handler(void)
{
    int saved_errno = errno;
    bool found = false;
    sigset_t blocked;
    struct sigaction action;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; !found && number < NSIG; number++)
        found = sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
                action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    errno = saved_errno;
    return found;
}

bool perfd_may_attach(void)
{
    if (is_attaching || exit_rounds >= PTHREAD_DESTRUCTOR_ITERATIONS - 1 ||
        !ACQUIRE(client.is_initialised) || getpid() != client.identity.pid)
        return false;
    return atomic_load(&client.reporter.state) != REPORTER_UNSTARTED || !may_be_in_handler();
}
