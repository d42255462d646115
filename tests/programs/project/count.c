#include "count.h"

static __attribute__((noinline)) int next(int number)
{
    volatile int result = number + 1;
    return result;
}

int count_to(int limit)
{
    int number = 0;
    while (number < limit)
        number = next(number);
    return number;
}
