/* A scratch directory with a daemon of its own, in which commands run under a time limit and
 * without the user's settings. Free all texts with g_free. */
#ifndef PERFD_CLI_DOCTOR_DOCTOR_TRIAL_H
#define PERFD_CLI_DOCTOR_DOCTOR_TRIAL_H

#include <jansson.h>

#include "lib/base/error.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct trial;

/* Until it is destroyed, a signal that would end perfctl makes commands fail instead. */
struct trial *trial_create(struct error *err);

/* Stops the daemon, removes the directory, and then obeys such a signal. Accepts NULL. */
void trial_destroy(struct trial *trial);

/* The installed programs: perfctl, and the small one that does what its arguments say. */
const char *trial_perfctl(const struct trial *trial);
const char *trial_probe(const struct trial *trial);

bool trial_write(struct trial *trial, const char *name, const char *text, struct error *err);

/* The command's standard output; NULL unless it exits with 0. It may begin with `env`. */
char *trial_run(struct trial *trial, const char *const *command, struct error *err);

/* The same for a command that prints JSON. */
json_t *trial_json(struct trial *trial, const char *const *command, struct error *err);

/* `perfctl run WORDS`, and then its flat report, with what the program printed as "output" and
 * the experiment as "directory". A job that gets a warning has failed. */
json_t *trial_record(struct trial *trial, const char *const *words, struct error *err);

/* A region of such a report, borrowed; NULL unless it has exactly `calls`. */
const json_t *trial_expect(const json_t *report, const char *name, long long calls,
                           struct error *err);

#endif
