#include "client-lib/mpi/backend/library.h"

#include <dlfcn.h>

struct library mpi;

static void *find_query(void *handle, const char *name, bool *complete)
{
    void *found = dlsym(handle, name);
    *complete = *complete && found;
    return found;
}

/* The program may hold a copy of an object, which the library then uses in place of its own. */
__attribute__((unused)) static void *find_object(void *handle, const char *name, bool *complete)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    return found ? found : find_query(handle, name, complete);
}

#define BIND_QUERY(name) mpi.name = find_query(handle, "PMPI_" #name, &complete);
#define BIND_OBJECT(name) mpi.name = find_object(handle, #name, &complete);

bool library_bind(void *handle)
{
    bool complete = true;
    LIBRARY_QUERIES(BIND_QUERY)
    LIBRARY_OBJECTS(BIND_OBJECT)
    return complete;
}
