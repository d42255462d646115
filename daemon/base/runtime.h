/* The daemon's hold on its runtime directory: the lock, the sockets and the link to the state. */
#ifndef PERFD_DAEMON_BASE_RUNTIME_H
#define PERFD_DAEMON_BASE_RUNTIME_H

#include "lib/base/error.h"

/* Make the directory if need be, and lock it. `is_shared` lets other users reach a new one.
 * ERROR_LIMIT means that another daemon has it. */
struct runtime *runtime_claim(const char *path, bool is_shared, bool is_private, struct error *err);

/* Removes the sockets that it made, which tells clients that no daemon has died here. */
void runtime_release(struct runtime *runtime);

/* False once it has been removed or unmounted, after which no client can connect. */
bool runtime_is_intact(const struct runtime *runtime);

const char *runtime_path(const struct runtime *runtime);

/* Leave a link by which perfctl, and the next daemon, find the state directory. */
bool runtime_link_state(struct runtime *runtime, const char *state_dir, struct error *err);

/* A non-blocking socket that listens as `name`, a literal, or -1. It is systemd's if that has one.
 */
int runtime_listen(struct runtime *runtime, const char *name, struct error *err);

#endif
