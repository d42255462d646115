/* Symbols by which the compiler wrappers tell the adapter what to pass over. */
#ifndef PERFD_COMPILER_LINK_MARKER_H
#define PERFD_COMPILER_LINK_MARKER_H

/* clang cannot leave out the functions of system headers. In a module that has this symbol, those
 * of the C++ library are not recorded. */
#define MARKER_NAME "perfd_hides_system_functions"

/* A local symbol at the start of each function that has hooks but that the build's filter drops. */
#define FILTERED_NAME "perfd_filtered"

/* Before the symbol of one that is defined elsewhere, and has hooks here if it was inlined. */
#define FILTERED_IMPORT FILTERED_NAME "."

#endif
