/* clang cannot leave out the functions of system headers. In a module that has this symbol, which
 * the compiler wrappers link in, the adapter passes over those of the C++ library instead. */
#ifndef PERFD_COMPILER_LINK_MARKER_H
#define PERFD_COMPILER_LINK_MARKER_H

#define MARKER_NAME "perfd_hides_system_functions"

#endif
