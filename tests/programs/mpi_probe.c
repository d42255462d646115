/* Uses MPI only if it is there. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));
int MPI_Finalize(void) __attribute__((weak));

int main(int argc, char **argv)
{
    printf("error=%d ", dlerror() != NULL);
    printf("weak=%d dlsym=%d\n", MPI_Init != NULL, dlsym(RTLD_DEFAULT, "MPI_Init") != NULL);
    return MPI_Init ? MPI_Init(&argc, &argv) || MPI_Finalize() : 0;
}
