/* What a compiler's arguments ask for, response files included. */
#ifndef PERFD_COMPILERS_COMMAND_LINE_H
#define PERFD_COMPILERS_COMMAND_LINE_H

#include <glib.h>
#include <stdbool.h>

enum command_trait {
    COMMAND_PROBES = 1 << 0,      /* asks a question, or only preprocesses */
    COMMAND_STOPS_EARLY = 1 << 1, /* before the final link */
    COMMAND_IS_FOREIGN = 1 << 2,  /* builds what cannot load perfd: 32-bit or freestanding code */
    COMMAND_IS_STATIC = 1 << 3,
    COMMAND_IS_SHARED = 1 << 4,
    COMMAND_OMITS_LIBC = 1 << 5,
    COMMAND_OMITS_LIBCXX = 1 << 6,
    COMMAND_CHOOSES_HOOKS = 1 << 7, /* says itself whether and how to instrument */
    COMMAND_HAS_C = 1 << 8,         /* or C++, as a source or a header to precompile */
    COMMAND_HAS_FORTRAN = 1 << 9,
    COMMAND_HAS_LINK_INPUT = 1 << 10,
    COMMAND_MAKES_OBJECTS = 1 << 11,
    COMMAND_MAKES_ASSEMBLY = 1 << 12,
};

struct command_line {
    unsigned traits;
    char *output; /* of -o, or NULL */
    GPtrArray *inputs;
    GPtrArray *sources;
    GPtrArray *languages;     /* of the sources, as -x has them */
    GPtrArray *settings;      /* the options, less those that say what to write and where */
    GPtrArray *system_dirs;   /* of -isystem */
    GPtrArray *mpi_libraries; /* as they were written */
};

/* Never fails: what is wrong with the arguments is the compiler's to say. */
struct command_line *command_line_create(char *const *arguments);
void command_line_destroy(struct command_line *line);

/* The objects, or the program or library, that it writes. Free the list with g_strfreev. */
char **command_line_products(const struct command_line *line);

#endif
