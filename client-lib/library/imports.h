/* The loader binds a reference to the wrapper, where it would have bound it to a library or to
 * nothing. These functions make up for that where a program could tell the difference. */
#ifndef PERFD_LIBRARY_IMPORTS_H
#define PERFD_LIBRARY_IMPORTS_H

#include <stdbool.h>

/* Set weak references to NULL where no library has the function. */
void imports_mend_startup(void);

/* The same for objects opened since the last call. And where several libraries define a function,
 * bind each object to its own: a return address does not tell who made a tail call. */
void imports_mend_new(void);

/* Keep loaded the global libraries that others use without depending on them. */
void imports_keep_libraries(void);

bool imports_has_weak(const char *symbol);

#endif
