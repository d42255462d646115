/* The daemon's log, on stderr: one printable line for each call. For the event loop's thread. */
#ifndef PERFD_DAEMON_BASE_LOG_H
#define PERFD_DAEMON_BASE_LOG_H

#include <sys/types.h>

/* Call first. When stderr is the journal, lines begin with their priority and not with a name. */
void log_start(void);

/* The daemon's own life, and what its administrator must mend. No peer may cause these. */
void log_info(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A warning. Past 20 lines in 10 s the rest are left out, so that no peer can fill a disk. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for what a user has caused. Each has an allowance, so that none can silence another. */
void log_about(uid_t uid, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* From now on, begin each line with the time, as a file needs. */
void log_with_time(void);

#endif
