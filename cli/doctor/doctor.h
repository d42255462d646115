/* perfctl doctor: its checks, and the scratch place in which they try things. */
#ifndef PERFD_CLI_DOCTOR_DOCTOR_H
#define PERFD_CLI_DOCTOR_DOCTOR_H

#include <glib.h>
#include <jansson.h>

#include "lib/base/error.h"

enum verdict {
    VERDICT_OK,
    VERDICT_LIMITED,  /* works, but less well than it could */
    VERDICT_ABSENT,   /* optional, and not on this machine */
    VERDICT_UNTESTED, /* needs something that has failed */
    VERDICT_FAILED,
};

struct doctor {
    json_t *findings;
    json_t *daemon;      /* the status of the user's daemon; NULL unless one has answered */
    struct trial *trial; /* NULL unless the self-test has passed */
};

/* Add a row. `remedy` is NULL when there is nothing to mend. Returns the row, borrowed. */
json_t *doctor_find(struct doctor *doctor, const char *check, enum verdict verdict,
                    const char *remedy, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

#define REMEDY_REINSTALL "install perfd again with `make install`"

/* Each adds its rows under the name `check`. The self-test sets up doctor->trial. */
typedef void doctor_check(struct doctor *doctor, const char *check);
doctor_check check_self_test, check_settings, check_sampling, check_openmp, check_shipped_wrappers;
doctor_check check_daemon, check_runtime_dir, check_state_dir;
doctor_check check_clock, check_hardware_counters, check_software_counters, check_papi;
doctor_check check_mpi, check_mpirun;
doctor_check check_fortran, check_compiler_wrapper, check_new_wrappers;

#endif
