/* A module that uses libshapes. */
#include "shapes.h"

#ifdef WEAKLY
#pragma weak add
#pragma weak count
#endif

int plugin_add(int a, int b);
int plugin_count(void);

/* With optimisation this is a jump, which hides the module from the return address. */
int plugin_add(int a, int b)
{
#ifdef WEAKLY
    if (!add)
        return -1;
#endif
    return add(a, b);
}

int plugin_count(void)
{
    return count();
}
