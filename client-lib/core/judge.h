/* Decides whether a call is recorded. This is off the hot path, which goes by what the answers
 * leave behind: a node that is admitted for an epoch, or the gate of a name (drops.h). */
#ifndef PERFD_CORE_JUDGE_H
#define PERFD_CORE_JUDGE_H

#include "client-lib/core/tree.h"

/* Counts the call as a hit or a drop. `function` may be NULL, and so may `region`. */
struct judgement judge_call(struct thread *thread, const struct perfd_name *region,
                            const struct perfd_function *function);

/* Before `node` is opened for the call. */
void judge_admit(struct perfd_node *node, const struct judgement *judgement);

/* Before a call is moved to `node` from `old`, so that it stays a hit. */
void judge_admit_like(struct perfd_node *node, const struct perfd_node *old);

/* For a call that is not recorded: what to hand to judge_leave_token, or NULL. */
struct perfd_node *judge_follow(struct thread *thread, const struct perfd_name *region,
                                const struct judgement *judgement);

/* Before a call ends, for global_stop. Each may be called for any call. */
void judge_leave(struct thread *thread, const struct perfd_name *region, const uint64_t *instance);
void judge_leave_node(struct thread *thread, struct perfd_node *node);
void judge_leave_token(struct thread *thread, const struct perfd_node *token);

#endif
