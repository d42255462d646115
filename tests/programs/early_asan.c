/* Linked with -z initfirst. A preloaded libasan starts at the first allocation, and if that is
 * inside newlocale, as in libp11-kit's constructor, it breaks the C library's locale lock: exit
 * then hangs. */
#include <stdlib.h>

__attribute__((constructor)) static void allocate(void)
{
    void *volatile block = malloc(1);
    free(block);
}
