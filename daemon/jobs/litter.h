/* Keeps one user from crowding the others out of a system daemon's folder of last reports. */
#ifndef PERFD_DAEMON_JOBS_LITTER_H
#define PERFD_DAEMON_JOBS_LITTER_H

/* For one pass over the folder. NULL if that cannot be opened. */
struct litter *litter_create(const char *dir);
void litter_destroy(struct litter *litter);

/* Removes the entry if it is stale, or past its owner's share. A report must have been read. */
void litter_judge(struct litter *litter, const char *name);

#endif
