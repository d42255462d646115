/* The MPI calls that return at once, whether or not anything has happened. The longer a rank waits,
 * the more of them it makes. */
#ifndef PERFD_MODEL_POLLS_H
#define PERFD_MODEL_POLLS_H

enum poll_kind {
    POLL_NONE,
    POLL_PLAIN,
    POLL_SHORT, /* the adapter has a short way through it: a Poll in client-lib/mpi/table.py */
};

/* Other tools' spellings count too, such as "MPI_Test()". */
enum poll_kind poll_kind_of(const char *name);

#endif
