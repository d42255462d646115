/* libperfd-process stands in front of the C library's calls that end a process without exit
 * handlers, or that perfd's thread or variables would upset. Each goes on to the definition that it
 * hides.
 */
#ifndef PERFD_PROCESS_NEXT_H
#define PERFD_PROCESS_NEXT_H

#include <pthread.h>
#include <signal.h>
#include <threads.h>

#define INTERPOSED __attribute__((visibility("default")))

struct next_functions {
    int (*execve)(const char *, char *const[], char *const[]);
    int (*execvpe)(const char *, char *const[], char *const[]);
    int (*fexecve)(int, char *const[], char *const[]);
    int (*execveat)(int, const char *, char *const[], char *const[], int);
    void (*exit_now)(int);
    void (*quick_exit)(int);
    int (*daemon)(int, int);
    int (*sigaction)(int, const struct sigaction *, struct sigaction *);
    int (*sigaltstack)(const stack_t *, stack_t *);
    sighandler_t (*signal)(int, sighandler_t);
    sighandler_t (*sysv_signal)(int, sighandler_t);
    int (*pthread_create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    int (*thrd_create)(thrd_t *, thrd_start_t, void *);
    pid_t (*fork)(void);
    int (*dlclose)(void *);
    int (*unshare)(int);
    int (*setns)(int, int);
    int (*setenv)(const char *, const char *, int);
    int (*putenv)(char *);
};

/* They are looked up when the library is loaded, so this is safe in a signal handler or a vfork
 * child. */
const struct next_functions *next(void);

#endif
