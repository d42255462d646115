/* Who sent a report. */
#ifndef PERFD_DAEMON_SOCKETS_SENDER_H
#define PERFD_DAEMON_SOCKETS_SENDER_H

#include <stdbool.h>
#include <sys/types.h>

/* As the kernel tells it. `pid` is 0 for a file, whose writer is not known. */
struct sender {
    uid_t uid;
    pid_t pid;
    bool is_file;
};

#endif
