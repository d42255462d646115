/* Traps floating-point exceptions, as with gfortran's -ffpe-trap, and prints a child's wait status.
 * The child grows, so that its reporter looks for limits on memory. */
#include <fenv.h>
#include <sys/mman.h>

#include "scenario.h"

int main(void)
{
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    fenv_t before, after;
    fegetenv(&before);
    const pid_t child = fork();
    if (child == 0) {
        visit("work", 1);
        CHECK(mmap(NULL, 8 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) !=
              MAP_FAILED);
        sleep_s(0.5);
        fegetenv(&after);
#ifdef __x86_64__
        CHECK(((before.__mxcsr ^ after.__mxcsr) & ~0x3fu) == 0); /* all but the flags */
#endif
        return 0;
    }
    printf("%d\n", wait_status(child));
}
