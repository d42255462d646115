/* Why a file is of no format that perfd reads. */
#ifndef PERFD_FORMATS_MISFIT_H
#define PERFD_FORMATS_MISFIT_H

#include "lib/formats/importer.h"

/* Of a file that no probe took. Sets `err`, with ERROR_NOT_FOUND and the next step, which is
 * `formats` unless the file is a near relative of a format or the stump of one. */
void misfit_explain(const struct import_candidate *file, const char *formats, struct error *err);

#endif
