#include "shapes.h"

#include <complex.h>
#include <errno.h>

#ifndef BIAS
#define BIAS 0
#endif

int add(int a, int b)
{
    return a + b + BIAS;
}

double many(int a, double b, long c, float d, char e, double f, int g, double h, int i, double j,
            int k, double l, int m, double n, double o, double p, double q, long r)
{
    const double all[] = {a, b, (double)c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, (double)r};
    double result = 0;
    for (size_t at = 0; at < sizeof all / sizeof *all; at++)
        result = 3 * result + all[at];
    return result;
}

long double extended(long double a, int b, long double c)
{
    return a / b + c;
}

double _Complex turn(double _Complex z)
{
    return z * I;
}

struct pair swap(struct pair a, struct pair b)
{
    return (struct pair){b.x, a.n};
}

struct big grow(int by, struct big from, int last)
{
    for (int i = 0; i < 40; i++)
        from.cells[i] += by * last;
    return from;
}

int errno_through(int value)
{
    const int before = errno;
    errno = value;
    return before;
}

int apply(int (*callback)(int), int value)
{
    return callback(value) + 1;
}

int add_by_jump(int a, int b)
{
    return add(b, a);
}

int descend(int depth)
{
    return depth ? apply(descend, depth - 1) : 0;
}

int count(void)
{
    static int calls;
    return ++calls;
}

int extra(void)
{
    return 7;
}

int sum_list(int n, va_list terms)
{
    int result = 0;
    while (n--)
        result += va_arg(terms, int);
    return result;
}

int sum(int n, ...)
{
    va_list terms;
    va_start(terms, n);
    const int result = sum_list(n, terms);
    va_end(terms);
    return result;
}

int checkpoint(void *state)
{
    return state != NULL;
}
