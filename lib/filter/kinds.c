#include "lib/filter/filter.h"
#include "lib/filter/words.h"

static const struct {
    const char *name;
    enum wire_kind kind;
} types[] = {
    {"function", WIRE_FUNCTION},
    {"python", WIRE_PYTHON},
    {"library", WIRE_LIBRARY},
    {"parallel_for", WIRE_PARALLEL_FOR},
    {"parallel_reduce", WIRE_PARALLEL_REDUCE},
    {"parallel_scan", WIRE_PARALLEL_SCAN},
    {"deep_copy", WIRE_DEEP_COPY},
    {"fence", WIRE_FENCE},
    {"region", WIRE_REGION},
    {"mpi", WIRE_MPI},
    {"openmp", WIRE_OPENMP},
};

enum wire_kind filter_kind_named(const char *word, size_t length)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (word_is((struct span){word, length}, types[i].name))
            return types[i].kind;
    return WIRE_TEXT;
}

const char *filter_kind_name(enum wire_kind kind)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].kind == kind)
            return types[i].name;
    return NULL;
}
