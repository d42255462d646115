/* Gives each thread a tree at its first event, and closes the tree when the thread ends. */
#ifndef PERFD_CORE_THREADS_H
#define PERFD_CORE_THREADS_H

#include <pthread.h>

#include "client-lib/core/tree.h"

/* The tree that threads_prepare made, until the thread's first event. */
extern __attribute__((visibility("hidden"))) FAST_TLS struct thread *tree_in_waiting;

struct threads {
    pthread_mutex_t lock;
    pthread_key_t exit_key;
    bool has_exit_key;
    struct thread *_Atomic first; /* in order of creation; the reporter walks it without the lock */
    struct thread *last;
    struct thread *idle; /* trees of ended threads */
    unsigned count;
};

void threads_init(struct threads *threads);

/* In a forked child: forget the parent's trees, except for the calling thread's open path. */
void threads_after_fork(struct threads *threads);

/* This thread's tree, made if need be; the first also starts the reporter. NULL without memory. */
struct thread *threads_attach(void);

/* In a forked child: make the tree now, for samples, but leave the first event to attach it. */
void threads_prepare(void);

/* Have the calling thread's end noticed, though it may have no tree. */
void threads_watch_for_exit(void);

/* List a tree that no thread writes. False if the list is busy. */
bool threads_try_add(struct thread *thread);

/* While it works for perfd, the calling thread gets no tree. */
void threads_work_for_perfd(bool is_so);

/* Warn if the calling thread is still inside a region; `when` ends the sentence. */
void threads_flag_open_regions(const char *when);

static inline struct thread *threads_self(void)
{
    return this_thread ? this_thread : threads_attach();
}

#endif
