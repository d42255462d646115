/* A BLAS with a vendor's habits: renamed symbols, 64-bit integers, and complex results that go to
 * a hidden first argument. With PROGRAM, its caller. */
#include <stdint.h>
#include <stdio.h>

int64_t scipy_idamax_64_(const int64_t *n, const double *x, const int64_t *stride);
void scipy_zdotu_64_(double *result, const int64_t *n, const double *x, const int64_t *x_stride,
                     const double *y, const int64_t *y_stride);
void scipy_dtrsm_64_(const char *side, const char *uplo, const char *trans, const char *diag,
                     const int64_t *m, const int64_t *n, const double *alpha, const double *a,
                     const int64_t *lda, double *b, const int64_t *ldb, size_t first, size_t second,
                     size_t third, size_t fourth);

#ifdef PROGRAM
int main(void)
{
    const int64_t n = 3, large = (INT64_C(1) << 32) + 2, one = 1;
    double x[6] = {1, 2, 3, 4, 5, 6}, result[2] = {1e9, 1e9};
    scipy_zdotu_64_(result, &n, x, &one, x, &one);
    printf("%g\n", result[0]);
    scipy_dtrsm_64_("right", "u", "no", "unit", &large, &one, x, x, &one, x, &one, 5, 1, 2, 4);
    return 0;
}
#else
#ifndef WITHOUT_IDAMAX
int64_t scipy_idamax_64_(const int64_t *n, const double *x, const int64_t *stride)
{
    int64_t best = 0;
    for (int64_t i = 0; i < *n; i++)
        if (!best || x[i * *stride] > x[(best - 1) * *stride])
            best = i + 1;
    return best;
}
#endif

void scipy_zdotu_64_(double *result, const int64_t *n, const double *x, const int64_t *x_stride,
                     const double *y, const int64_t *y_stride)
{
    result[0] = result[1] = 0;
    for (int64_t i = 0; i < *n; i++)
        result[0] += x[2 * i * *x_stride] * y[2 * i * *y_stride];
}

void scipy_dtrsm_64_(const char *side, const char *uplo, const char *trans, const char *diag,
                     const int64_t *m, const int64_t *n, const double *alpha, const double *a,
                     const int64_t *lda, double *b, const int64_t *ldb, size_t first, size_t second,
                     size_t third, size_t fourth)
{
    printf("%.*s %.*s %.*s %.*s ", (int)first, side, (int)second, uplo, (int)third, trans,
           (int)fourth, diag);
    printf("%ld %g\n", *m + *n + *lda + *ldb, *alpha + *a + *b);
}
#endif
