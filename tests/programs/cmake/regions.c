/* Ends in a way that only libperfd-process notices. */
#include <perfd.h>
#include <unistd.h>

int main(void)
{
    PERFD_BEGIN("step");
    PERFD_END("step");
    _exit(0);
}
