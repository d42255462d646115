/* How trying one pattern on one name ends. Each way of trying takes `steps`, the work that it may
 * still do, and counts it down. A step is some tens of nanoseconds. */
#ifndef PERFD_FILTER_OUTCOME_H
#define PERFD_FILTER_OUTCOME_H

enum outcome {
    OUTCOME_MISS,
    OUTCOME_FIT,
    OUTCOME_UNKNOWN, /* the steps or the memory ran out */
};

#endif
