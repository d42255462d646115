/* Explicit tasks, and the switches between them and the implicit ones. */
#ifndef PERFD_OPENMP_TASKS_H
#define PERFD_OPENMP_TASKS_H

#include <omp-tools.h>

#include "client-lib/openmp/constructs.h"

void tasks_on_create(ompt_data_t *creator, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                     int has_dependences, const void *address);
void tasks_on_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next);

void tasks_begin_implicit(ompt_data_t *task);

/* `task` is running. The runtime does not say so to a thread that ends an untied task while another
 * is still returning from an earlier piece of it. */
void tasks_confirm(ompt_data_t *task);

/* A wait of the running task, during which its thread may run others. */
void tasks_begin_wait(enum construct construct, const void *site);
void tasks_end_wait(void);
void tasks_forget_wait(void);

#endif
