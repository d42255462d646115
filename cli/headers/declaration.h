/* What a wrapper must know about one declared function. */
#ifndef PERFD_HEADERS_DECLARATION_H
#define PERFD_HEADERS_DECLARATION_H

#include <clang-c/Index.h>
#include <jansson.h>
#include <stdbool.h>

/* Takes `string`. Free the result with g_free. */
char *take_string(CXString string);

/* {"name", "signature", "symbols": [text], "stack_bytes", "obstacle": why it cannot be wrapped}.
 * A C++ constructor has several symbols, and a template has none. */
json_t *declaration_describe(CXCursor cursor);

#endif
