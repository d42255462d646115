/* Call sites to functions and source lines, from the modules' files and their debug files. */
#ifndef PERFD_CLI_SYMBOLS_SYMBOLS_H
#define PERFD_CLI_SYMBOLS_SYMBOLS_H

#include <stdbool.h>

#include "lib/store/store.h"

struct symbols;

struct symbols *symbols_create(void);
void symbols_destroy(struct symbols *symbols);

/* A site_resolver whose context is a struct symbols. False when nothing is known, or when the file
 * at the module's path is no longer the one that ran. */
bool symbols_resolve(struct site *site, void *symbols);

/* As store_image_open, with every site resolved that can be. NULL for a NULL `image`. */
sqlite3 *symbols_open_image(GBytes *image, struct error *err);

/* The same as symbols_resolve without the source line, which can take much longer. */
bool symbols_resolve_function(struct site *site, struct symbols *symbols);

#endif
