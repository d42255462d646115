#include "lib/formats/decimal.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>

#define DIGITS_MAX 19 /* that cannot overflow 64 bits */
#define EXACT_MAX (UINT64_C(1) << 53)

G_GNUC_NO_INLINE static bool read_any(const char *text, size_t length, double *number)
{
    g_autofree char *copy = g_strndup(text, length);
    char *end;
    *number = g_ascii_strtod(copy, &end);
    return length > 0 && end == copy + length;
}

/* Returns where they end. */
static const char *add_digits(const char *at, const char *end, uint64_t *digits)
{
    for (; at < end && (unsigned char)(*at - '0') <= 9; at++)
        *digits = *digits * 10 + (unsigned char)(*at - '0');
    return at;
}

/* The digits and the power of ten are both exact doubles, so their quotient is rounded once. */
bool decimal_read(const char *text, size_t length, double *number)
{
    static const double powers[DIGITS_MAX] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                              1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                              1e14, 1e15, 1e16, 1e17, 1e18};
    if (length == 0 || length > DIGITS_MAX)
        return read_any(text, length, number);
    uint64_t digits = 0;
    const char *end = text + length, *point = add_digits(text, end, &digits);
    const bool has_point = point > text && point < end && *point == '.';
    if ((has_point ? add_digits(point + 1, end, &digits) : point) != end || digits > EXACT_MAX)
        return read_any(text, length, number);
    const double whole = (double)(int64_t)digits;
    *number = has_point ? whole / powers[end - point - 1] : whole;
    return true;
}

void decimal_write_json(FILE *out, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE] = "null";
    if (isfinite(number) &&
        g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL) != number)
        g_ascii_dtostr(text, sizeof text, number);
    fputs(text, out);
}
