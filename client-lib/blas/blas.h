/* How the work of a BLAS or LAPACK call follows from its arguments. routines.py has the table. */
#ifndef PERFD_BLAS_BLAS_H
#define PERFD_BLAS_BLAS_H

#include "client-lib/library/call.h"

#define OPERANDS_MAX 9

/* An argument that matters for the count. The notes say when a call does no countable work. */
enum operand_type {
    OPERAND_END,
    OPERAND_SIZE,      /* negative */
    OPERAND_STRIDE,    /* not positive */
    OPERAND_WORKSPACE, /* a query */
    OPERAND_INFO,      /* a failure */
    OPERAND_OPTION,    /* its value is a capital letter */
    OPERAND_SCALAR,    /* its value is 0 for zero, and else 1 */
    OPERAND_REAL,      /* the same, and real even in a complex routine */
};

struct operand {
    uint8_t type;
    uint8_t position; /* among the integer arguments, or for CBLAS's reals among the others */
};

/* Operations on the routine's own type, and elements read plus elements written. */
struct work {
    double multiplications;
    double additions;
    double elements;
};

struct routine {
    struct work (*count)(const double *operands); /* NULL where there is no formula */
    uint8_t real_bytes;
    bool is_complex;
    bool is_cblas;
    bool returns_complex;
    uint8_t multiplication_flops;
    struct operand operands[OPERANDS_MAX];
};

/* What vendors make of the names: dgemm_ may be scipy_dgemm_64_. */
struct spelling {
    const char *prefix;
    const char *suffix;
};

/* A function's `detail` is its routine times SPELLINGS_MAX, plus its spelling. */
#define SPELLINGS_MAX 16

#pragma GCC visibility push(hidden)
extern const struct routine routines[];
extern const struct spelling spellings[];
extern const struct extension blas_extension;
#pragma GCC visibility pop

/* What differs between builds of the same routines. */
enum {
    INTEGERS_32 = 1,
    INTEGERS_64 = 2,
    RESULT_IN_ARGUMENT = 4, /* a complex result goes to a hidden first argument */
};

/* Those of the library that served `call`; 0 when it does not tell. */
unsigned conventions_of(const struct call *call);

static inline const struct routine *routine_of(const struct call *call)
{
    return &routines[function_facts(call_function(call))->detail / SPELLINGS_MAX];
}

static inline double least(double a, double b)
{
    return a < b ? a : b;
}

static inline double triangle(double n)
{
    return n * (n + 1) / 2;
}

/* The elements within `width` diagonals below the main one, in a matrix of m rows and n columns. */
static inline double below(double m, double n, double width)
{
    const double diagonals = m > 0 ? least(width, m - 1) : 0;
    const double full = m > n ? least(diagonals, m - n) : 0;
    return full * n + (diagonals - full) * m - triangle(diagonals) + triangle(full);
}

#endif
