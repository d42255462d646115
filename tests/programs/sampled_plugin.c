/* A library whose one busy function is named by -DWORK. */
#include "burn.h"

#ifndef WORK
#define WORK work
#endif

void run(double seconds);

static APART void WORK(double seconds)
{
    BURN(seconds);
}

void run(double seconds)
{
    WORK(seconds);
}
