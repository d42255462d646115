/* A C library with every shape of call, and with functions that cannot be wrapped. */
#ifndef SHAPES_H
#define SHAPES_H

#include <stdarg.h>
#include <stddef.h>

struct pair {
    double x;
    long n;
};

struct big {
    long cells[40];
};

typedef float wide __attribute__((vector_size(32)));

int add(int a, int b);
double many(int a, double b, long c, float d, char e, double f, int g, double h, int i, double j,
            int k, double l, int m, double n, double o, double p, double q, long r);
long double extended(long double a, int b, long double c);
double _Complex turn(double _Complex z);
struct pair swap(struct pair a, struct pair b);
struct big grow(int by, struct big from, int last);
int errno_through(int value);
int apply(int (*callback)(int), int value);
int add_by_jump(int a, int b);
int descend(int depth);
int count(void);
int sum_list(int n, va_list terms);
#ifdef WITH_EXTRA
int extra(void);
#endif

int sum(int n, ...);
int absent(void);
int checkpoint(void *state) __attribute__((returns_twice));
wide widen(wide v);
static inline int twice(int a)
{
    return 2 * a;
}

#endif
