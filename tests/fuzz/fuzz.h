/* What the fuzz targets share. Each folder is one program, with its targets in the table of its
 * targets.c. FUZZ_TARGET chooses one; libFuzzer, or else replay.c, gives it the inputs. */
#ifndef PERFD_TESTS_FUZZ_H
#define PERFD_TESTS_FUZZ_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"

/* Between the messages of one input. */
#define FUZZ_SEPARATOR "\n--next\n"

struct input {
    const char *bytes;
    size_t size;
};

/* Returns whether the parser took the input, as it must take every seed. */
typedef bool fuzz_function(struct input input);

struct fuzz_target {
    const char *name;
    fuzz_function *take;
};

extern const struct fuzz_target fuzz_targets[]; /* ends with a row that has no name */

/* The one that FUZZ_TARGET names. Without that, prints their names and exits. */
const struct fuzz_target *fuzz_begin(void);

/* FUZZ_THOROUGH is set: the inputs are few, so each gets every analysis and all the time it takes.
 */
bool fuzz_is_thorough(void);

/* Aborts unless `holds`. `err` may be NULL. */
void fuzz_require(bool holds, const char *what, const struct error *err);

/* The next message, in a block of its own so that a read past it is seen; NULL at the end. */
GBytes *fuzz_next(struct input *input);

/* The input up to its first NUL. Free it with g_free. */
char *fuzz_text(struct input input);

/* A path in a folder that is removed at exit, and the same for a new file. Free it with g_free. */
char *fuzz_path(const char *name);
char *fuzz_file(const char *name, struct input content);

#endif
