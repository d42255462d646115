/* Steps on the event loop that users take in turn, a few milliseconds of them at a time. */
#ifndef PERFD_DAEMON_CONTROL_TURNS_H
#define PERFD_DAEMON_CONTROL_TURNS_H

#include <event2/event.h>
#include <sys/types.h>

/* The calls are those of shares.h. */
struct turns *turns_create(struct event_base *base, unsigned holds_max, void (*step)(void *item));
void turns_destroy(struct turns *turns);

void turns_push(struct turns *turns, uid_t uid, void *item);
void turns_remove(struct turns *turns, uid_t uid, void *item);
void turns_hold(struct turns *turns, uid_t uid, int change);

#endif
