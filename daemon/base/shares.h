/* A queue that gives users equal shares of time: next comes the one who has had least. A user earns
 * nothing while idle, and owes nothing for time that nobody else wanted. It has no lock. */
#ifndef PERFD_DAEMON_BASE_SHARES_H
#define PERFD_DAEMON_BASE_SHARES_H

#include <stdint.h>
#include <sys/types.h>

/* A user who has `holds_max` things under way is passed over. */
struct shares *shares_create(unsigned holds_max);
void shares_destroy(struct shares *shares);

void shares_push(struct shares *shares, uid_t uid, void *item);
void shares_remove(struct shares *shares, uid_t uid, void *item);

/* NULL if nobody may have a turn. One user's items come in their order. */
void *shares_pop(struct shares *shares, uid_t *uid);

void shares_charge(struct shares *shares, uid_t uid, int64_t used_us);

/* A thing of the user's has begun (1) or ended (-1). */
void shares_hold(struct shares *shares, uid_t uid, int change);

#endif
