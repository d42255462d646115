/* Storing a job that is in memory, for the commands that make an experiment directory of one. */
#ifndef PERFD_CLI_EXPORT_SAVE_H
#define PERFD_CLI_EXPORT_SAVE_H

#include "cli/base/output.h"
#include "lib/base/error.h"
#include "lib/model/job.h"

/* `dir` must be new or empty, and becomes the job's directory. */
bool save_job(struct job *job, const char *dir, struct error *err);

/* The job's id, state and directory, as JSON or CSV. */
void save_print_table(const struct job *job, enum output_format format);

#endif
