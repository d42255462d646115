/* Making an experiment directory. */
#ifndef PERFD_STORE_EXPERIMENT_H
#define PERFD_STORE_EXPERIMENT_H

#include <sqlite3.h>

#include "lib/base/error.h"
#include "lib/model/job.h"

#define EXPERIMENT_SETTINGS_FILE "settings.txt"

/* "perfd-YYYYMMDD_HHMM_<id>", in local time. Free it with g_free. */
char *experiment_default_name(const char *id, int64_t start_ns);

/* Make `dir` with its parents, or take it if it is empty and writable. Refuses any other. */
bool experiment_claim(const char *dir, struct error *err);

/* Write the job's command and settings as text, for people. */
bool experiment_write_settings(const char *dir, const struct job *job, struct error *err);

/* Add a file, which appears whole or not at all. */
bool experiment_write_file(const char *dir, const char *name, GBytes *content, struct error *err);

/* Fill a claimed directory from a database: profile.db appears whole or not at all. */
bool experiment_save(const char *dir, sqlite3 *db, struct error *err);

#endif
