/* A thread's variable that is read without a call. The loader keeps room for a few such bytes even
 * in libraries that are opened late. */
#ifndef PERFD_COMMON_FAST_TLS_H
#define PERFD_COMMON_FAST_TLS_H

#define FAST_TLS __attribute__((tls_model("initial-exec"))) _Thread_local

#endif
