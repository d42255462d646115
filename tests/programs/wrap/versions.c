/* A library whose add changed between its two versions, and a program for each of them. */
#ifdef LIBRARY
int add_old(int a);
int add_new(int a, int b);

int add_old(int a)
{
    return a + 100;
}

int add_new(int a, int b)
{
    return a + b;
}

__asm__(".symver add_old, add@V1");
__asm__(".symver add_new, add@@V2");
#else
#include <stdio.h>

int add(int a, int b);
int first_add(int a);
__asm__(".symver first_add, add@V1");

int main(void)
{
    printf("%d %d %d\n", add(1, 2), first_add(1), add(3, 4));
    return 0;
}
#endif
