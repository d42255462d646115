#include "cli/base/installation.h"

#include "lib/base/relocation.h"

char *installation_program(const char *name, struct error *err)
{
    return relocation_find(BINDIR, BINDIR, name, err);
}

char *installation_library(const char *name, struct error *err)
{
    return relocation_find(BINDIR, LIBDIR, name, err);
}

char *installation_header(const char *name, struct error *err)
{
    return relocation_find(BINDIR, INCLUDEDIR, name, err);
}
