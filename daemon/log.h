/* The daemon's log, on stderr. */
#ifndef PERFD_DAEMON_LOG_H
#define PERFD_DAEMON_LOG_H

/* One line, made printable. Past 20 lines in 10 s the rest are only counted, so that no peer can
 * fill a disk. For the event loop's thread. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* From now on, begin each line with the time, as a file needs. */
void log_with_time(void);

#endif
