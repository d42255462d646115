/* What the loader has bound, read from the tables of loaded images. Unlike dlsym this takes no lock
 * (from glibc 2.35 on), calls no allocator, leaves dlerror alone and sees every scope. */
#ifndef PERFD_COMPILER_BINDINGS_H
#define PERFD_COMPILER_BINDINGS_H

#include "client-lib/compiler/image.h"

/* The function that `image` itself exports by this name, in its default version; or NULL. */
void *bindings_export(const struct image *image, const char *name);

/* The image in which `importer`'s calls of `name` end. False if it has not been bound yet. */
bool bindings_provider(const struct image *importer, const char *name, struct image *provider);

#endif
