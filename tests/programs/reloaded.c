/* Loads libraries one after another, each where the one before was, and has each call MPI.
 * With -DCALLER=name it is such a library. */
#include <dlfcn.h>
#include <mpi.h>

#include "scenario.h"

#ifdef CALLER
int CALLER(void)
{
    return MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS;
}
#else
int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    for (int i = 1; i + 1 < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_NOW);
        CHECK(library);
        int (*caller)(void) = (int (*)(void))dlsym(library, argv[i + 1]);
        CHECK(caller && caller());
        printf("%p\n", (void *)caller);
        CHECK(dlclose(library) == 0);
    }
    MPI_Finalize();
    return 0;
}
#endif
