/* Whatever a parser has let in must also survive what is done with it next. */
#ifndef PERFD_TESTS_FUZZ_AFTERMATH_H
#define PERFD_TESTS_FUZZ_AFTERMATH_H

#include "lib/model/job.h"

/* A few of the analyses, and now and then the store. All of them would take as long as many
 * readings, so `choice` picks, unless the run is thorough. */
void aftermath(const struct job *job, size_t choice);

#endif
