/* Preloaded, it adds up the FLOPs of the level 2 and 3 calls that the reference LAPACK makes. */
#include <dlfcn.h>

double metered_flops;

#define PARAMETERS                                                                                 \
    void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j,      \
        void *k, void *l, void *m, void *n, void *o
#define SIZE(argument) ((double)*(int *)(argument))
#define METER(name, flops)                                                                         \
    void name(PARAMETERS)                                                                          \
    {                                                                                              \
        static void (*real)(PARAMETERS);                                                           \
        if (!real)                                                                                 \
            real = (void (*)(PARAMETERS))dlsym(dlopen("libblas.so.3", RTLD_LAZY), #name);          \
        metered_flops += (flops);                                                                  \
        real(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);                                         \
    }

METER(dgemv_, 2 * SIZE(b) * SIZE(c))
METER(dger_, 2 * SIZE(a) * SIZE(b))
METER(dsymv_, 2 * SIZE(b) * SIZE(b))
METER(dsyr2_, 2 * SIZE(b) * SIZE(b))
METER(dtrmv_, SIZE(d) * SIZE(d))
METER(dgemm_, 2 * SIZE(c) * SIZE(d) * SIZE(e))
METER(dsyr2k_, 2 * SIZE(c) * SIZE(c) * SIZE(d))
METER(dtrmm_, SIZE(e) * SIZE(f) * SIZE(*(char *)a == 'L' ? e : f))
