/* What the core offers to adapters. Not installed: an adapter ships with the core that it was built
 * for. Every function is thread-safe, keeps errno, and accepts NULL for a name or a node. */
#ifndef PERFD_CORE_ADAPTER_H
#define PERFD_CORE_ADAPTER_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "client-lib/common/fast_tls.h"
#include "perfd.h"
#include "schema/trace.h"
#include "schema/wire.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))

struct perfd_name; /* an interned string; lives as long as the process, across fork too */
struct perfd_node; /* a call path of the calling thread */

/* Costs a hash of the text, so keep the result. NULL once PERFD_MEMORY is used up. */
PERFD_API const struct perfd_name *perfd_intern(enum wire_kind kind, const char *text);

/* The same with the place where it is defined, which Score-P's file rules go by. The first holds.
 */
PERFD_API const struct perfd_name *perfd_intern_at(enum wire_kind kind, const char *text,
                                                   const char *file, uint32_t line);

/* Give a name that has no source one. `file` must last, and only one thread may do this at a time.
 */
PERFD_API void perfd_set_source(const struct perfd_name *name, const char *file, uint32_t line);

/* Of a name, or of the result of perfd_begin_handle; "" for NULL. */
PERFD_API const char *perfd_text(const struct perfd_name *name);

/* Calls of MPI and OpenMP, fences and copies may wait for others, so every one is timed. This says
 * that those of `region` never do. */
PERFD_API void perfd_never_waits(const struct perfd_name *region);

/* Enter `region`, called from the return address `site` (or NULL). A call that is not recorded gets
 * NULL, or a node outside the tree if the filter follows it. Leave each once, inner ones first. */
PERFD_API struct perfd_node *perfd_enter(const struct perfd_name *region, const void *site);

/* The same for an MPI call. The first from each site and depth of the stack is unwound, which may
 * call malloc, so this is not for a signal handler. */
PERFD_API struct perfd_node *perfd_enter_mpi(const struct perfd_name *region, const void *site);

/* A line of a script, to be given in place of a return address. Slow, so keep the result, which is
 * the same for the same arguments. NULL without memory. */
PERFD_API const void *perfd_source_site(const char *file, const char *function, uint32_t line);

/* Leave `node`, and whatever was left open inside it. */
PERFD_API void perfd_leave(struct perfd_node *node);

/* Go on, under the current node of this thread, with the call for which perfd_enter or this gave
 * `left`, and which has been left since. It gets time, but is no new call and is not judged again.
 */
PERFD_API struct perfd_node *perfd_resume(const struct perfd_name *region,
                                          const struct perfd_node *left);

/* What the filter says about one call. */
struct perfd_verdict {
    bool is_recorded;
    bool is_selected; /* for perfd, even if the program has switched recording off */
    bool wants_fence;
    uint32_t tools; /* bit N stands for perfd_tool_path(N) */
};

/* perfd_enter in two steps, for a caller with work to do between them. The first counts the call,
 * so the second must be this thread's next event. */
PERFD_API struct perfd_verdict perfd_judge(const struct perfd_name *region);
PERFD_API struct perfd_node *perfd_enter_judged(const struct perfd_name *region,
                                                struct perfd_verdict verdict);

/* The libraries that the start-up filter loads; NULL after the last. */
PERFD_API const char *perfd_tool_path(uint32_t index);

/* Whether the filter in force has rules about source files. */
PERFD_API bool perfd_filter_needs_files(void);

/* Whether the filter in force drops all calls of `region` and has no use for them. An adapter may
 * then stop reporting them, at the price of their hits, until its listener is called. Ask only
 * for a call that is about to be dropped: a yes marks the name as filtered, with no count. */
PERFD_API bool perfd_is_ignored(const struct perfd_name *region);

/* Called in the reporter thread after the filter or the line patterns have changed. It must not
 * wait, and has no access to the program's descriptors. There is one for a process. */
PERFD_API void perfd_set_listener(void (*listener)(void));

/* A compiler-instrumented function. The strings hold until its module is unloaded. */
struct perfd_function {
    const struct perfd_name *region; /* as reports show it; NULL without memory */
    const char *full_name;           /* with parameters; NULL if it has no symbol, as is the next */
    const char *mangled_name;
    const char *file; /* its source; NULL if unknown, or if no filter or trace has asked */
    size_t size;      /* of its code; 0 when unknown */
    bool is_hidden;   /* not to be recorded */
};

/* Called off the hot path with signals blocked, but perhaps inside a handler or the program's
 * malloc. `epoch` changes whenever a library may have been unloaded. */
typedef struct perfd_function perfd_function_namer(const void *function, const void *hook_site,
                                                   uint32_t epoch);

/* A compiler's hooks: their two arguments, then their own return address and the stack pointer of
 * their caller. Exits may be missing. Both are async-signal-safe. */
PERFD_API void perfd_function_enter(const void *function, const void *call_site,
                                    const void *hook_site, uintptr_t sp,
                                    perfd_function_namer *name);
PERFD_API void perfd_function_exit(const void *function, const void *call_site,
                                   const void *hook_site, uintptr_t sp);

enum perfd_landing {
    PERFD_AT_SETJMP,
    PERFD_AT_CATCH,
};

/* The thread goes on with the stack pointer `sp`, so the functions below it end now. Without this
 * they end at the thread's next event. */
PERFD_API void perfd_functions_landing(uintptr_t sp, enum perfd_landing how);

/* Add to a metric column (a WIRE_TEXT name) of a node, before or after leaving it. */
PERFD_API void perfd_add(struct perfd_node *node, const struct perfd_name *metric, double amount);

/* perfd_counter for a level, which must stay right while recording is off. */
PERFD_API void perfd_level(const char *name, double value);

/* Count one point-to-point message: its bytes go to the node's WIRE_BYTES_SENT and, if `peer` is a
 * rank of this process's MPI_COMM_WORLD, to that pair; that also if a rule drops the call. */
PERFD_API void perfd_sent(struct perfd_node *node, int peer, uint64_t bytes);

struct perfd_wait {
    enum wire_operation operation;
    int32_t peer;        /* world rank, WIRE_ANY or WIRE_NONE */
    int32_t tag;         /* or WIRE_ANY or WIRE_NONE */
    uint32_t count;      /* the argument of a broadcast or a reduction; else 0 */
    uint64_t comm_id;    /* the same on every member; 0 when unknown */
    uint64_t collective; /* counts the communicator's collectives from 1; 0 when it is none */
    const struct perfd_name *comm_name;    /* "WORLD", the user's name for it, or NULL */
    const struct perfd_name *comm_members; /* world ranks in order: "0-3,8,10-20:2", or NULL */
    const struct perfd_name *posted_by;    /* the function that began a non-blocking collective */
};

#define PERFD_WAITS_MAX 32

/* Say what the open call `node` waits for: the first `count` of `total` things, of which at most
 * PERFD_WAITS_MAX are kept. Copies them; holds until the call is left or this is called again. */
PERFD_API void perfd_waiting(struct perfd_node *node, const struct perfd_wait *waits, size_t count,
                             size_t total);

/* Nonzero while this process is tracing; see docs/trace-format.md. */
extern __attribute__((visibility("default"))) _Atomic uint32_t perfd_tracing;

/* Add a record of `size` bytes to this thread's trace, if `node` is a recorded call. */
PERFD_API void perfd_trace(const struct perfd_node *node, enum trace_record_type type,
                           const void *fields, size_t size);

/* The number by which a record gives a name; 0 for NULL. */
PERFD_API uint32_t perfd_trace_name(const struct perfd_name *name);

/* A place is a node of any thread, seen as a call path; NULL is the root. Other threads may use a
 * place once it has been handed to them. The last two do not accept NULL. */
PERFD_API const struct perfd_node *perfd_here(void);
PERFD_API const struct perfd_node *perfd_parent(const struct perfd_node *place);
PERFD_API const struct perfd_name *perfd_region(const struct perfd_node *place);

/* Make `place` this thread's open path. What is opened for that gets time but no calls. */
PERFD_API void perfd_move(const struct perfd_node *place);

/* The same for a thread that will move back. It stays where it is if it would otherwise forget
 * regions that were begun but not recorded. */
PERFD_API void perfd_move_aside(const struct perfd_node *place);

/* A place with the calls around it that are not recorded, which a filter's `region` sees too. It
 * holds for as long as its thread stays inside them. */
struct perfd_surroundings {
    struct thread *thread;
    struct perfd_node *place;
    struct followed *followed;
    uint32_t skip_count;
};
PERFD_API struct perfd_surroundings perfd_surroundings(void);

/* perfd_move for a worker, into the surroundings of the thread that it works for. */
PERFD_API void perfd_join(const struct perfd_surroundings *surroundings);

/* For a worker that falls asleep before it learns that its work is over. It enlists, and another
 * thread dismisses it once it is sure to have no more events. From `ticks` on it is then in the
 * region `rest` and no other. It calls perfd_wake, which says whether it was dismissed, or
 * perfd_enlist before its next event. */
struct perfd_dismissal;
PERFD_API struct perfd_dismissal *perfd_enlist(const struct perfd_name *rest);
PERFD_API uint64_t perfd_ticks(void);
PERFD_API void perfd_dismiss(struct perfd_dismissal *worker, uint64_t ticks);
PERFD_API bool perfd_wake(void);

/* This process's place in MPI_COMM_WORLD. Call it before perfd_sent. */
PERFD_API void perfd_set_rank(int rank, int size);

/* MPI lets several threads call it at once. */
PERFD_API void perfd_set_thread_multiple(void);

/* Attach a warning to the job. `key`, a literal, names the kind of trouble: the first text of each
 * kind is kept, and later ones are only counted. Works when memory is used up. */
PERFD_API void perfd_warn(const char *key, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Take `bytes` out of PERFD_MEMORY, zeroed and never freed. NULL (and a warning) when it is full.
 */
PERFD_API void *perfd_allocate(size_t bytes);

/* The same for what an adapter can do without, which leaves the reserve for threads and MPI. */
PERFD_API void *perfd_allocate_if_spare(size_t bytes);

/* Whether this is a launcher or a shell, which is left alone unless it has events. */
PERFD_API bool perfd_is_starter(void);

/* The kind of this thread's innermost open call; WIRE_TEXT before its first event. */
PERFD_API enum wire_kind perfd_open_kind(void);

/* For adapters of functions that anything may call: whether this thread's first event may come now.
 * Not so in perfd's own threads and start-up, in a vfork child, or in a signal handler that would
 * have to start the reporter. Async-signal-safe. */
PERFD_API bool perfd_may_attach(void);

/* The process is about to end: send the last report, and wait a bounded time for its receipt.
 * The first reason stands, or a signal after it. Async-signal-safe; does nothing in a vfork child.
 */
PERFD_API void perfd_ending(enum wire_ending how, int status);

/* Takes back perfd_ending(WIRE_EXECED) after an exec that failed. */
PERFD_API void perfd_continuing(void);

/* A library may have been unloaded, so an address may now mean other code. */
PERFD_API void perfd_modules_changed(void);

/* Around dlclose, so that samples are tied to the library that they were taken in. */
PERFD_API void perfd_unloading(void);
PERFD_API void perfd_unloaded(void);

/* Whether a thread that the caller is about to start should call perfd_sample_thread first. */
PERFD_API bool perfd_is_sampling(void);
PERFD_API void perfd_sample_thread(void);

enum perfd_thread_owner {
    PERFD_OWNED_BY_OTHERS, /* perfd, or a library's pool of workers */
    PERFD_OWNED_BY_MPI,
    PERFD_OWNED_BY_PROGRAM,
};

/* Whose thread the caller is about to start at the address `start`. The new thread passes the
 * answer to the second before all else, and need not for PERFD_OWNED_BY_OTHERS. */
PERFD_API enum perfd_thread_owner perfd_thread_owner(uintptr_t start);
PERFD_API void perfd_thread_begins(enum perfd_thread_owner owner);

/* In a child, once fork has returned. */
PERFD_API void perfd_sample_child(void);

/* Add the sampler's signal to a handler's mask, or take it out. Async-signal-safe. */
PERFD_API void perfd_hold_samples(sigset_t *mask, bool is_held);

/* For system calls that need a process with one thread. If the first returns true, the reporter
 * thread has ended, and the second starts it again. */
PERFD_API bool perfd_reporter_suspend(void);
PERFD_API void perfd_reporter_resume(void);

#endif
