/* Books a call's FLOPs and bytes. The arguments are read once the library has accepted them. */
#include <string.h>

#include "client-lib/blas/blas.h"

struct reading {
    const struct call *call;
    const struct routine *routine;
    unsigned conventions;
};

static uint64_t argument(const struct reading *reading, unsigned position)
{
    return call_argument(reading->call, position + !!(reading->conventions & RESULT_IN_ARGUMENT));
}

static int64_t integer(const struct reading *reading, unsigned position)
{
    const uint64_t word = argument(reading, position);
    const void *place = reading->routine->is_cblas ? &word : (const void *)word;
    int64_t wide;
    int32_t narrow;
    if (reading->conventions & INTEGERS_64)
        return memcpy(&wide, place, sizeof wide), wide;
    return memcpy(&narrow, place, sizeof narrow), narrow;
}

/* CBLAS numbers its options from 111, 121, 131 and 141. */
static char option(const struct reading *reading, unsigned position)
{
    static const char letters[][5] = {"NTCN", "UL", "NU", "LR"};
    const uint64_t word = argument(reading, position);
    if (!reading->routine->is_cblas)
        return (char)(*(const char *)word & ~('a' ^ 'A'));
    const uint32_t number = (uint32_t)word - 111;
    return (char)(number / 10 < 4 && number % 10 < 4 ? letters[number / 10][number % 10] : 0);
}

/* By its bits, since a comparison could raise a floating-point exception in the program. */
static bool is_nonzero(const struct reading *reading, struct operand operand)
{
    const struct routine *routine = reading->routine;
    const unsigned parts = routine->is_complex && operand.type == OPERAND_SCALAR ? 2 : 1;
    const unsigned char *bytes = routine->is_cblas && parts == 1
                                     ? (const void *)reading->call->vectors[operand.position]
                                     : (const void *)argument(reading, operand.position);
    unsigned bits = 0;
    for (unsigned part = 0; part < parts; part++, bytes += routine->real_bytes) {
        for (unsigned i = 0; i + 1 < routine->real_bytes; i++)
            bits |= bytes[i];
        bits |= bytes[routine->real_bytes - 1] & 0x7f;
    }
    return bits;
}

/* False when the operand shows that the call did none of the work in the formula. */
static bool read_operand(const struct reading *reading, struct operand operand, double *value)
{
    if (operand.type == OPERAND_OPTION)
        return (*value = option(reading, operand.position)) != 0;
    if (operand.type == OPERAND_SCALAR || operand.type == OPERAND_REAL) {
        *value = is_nonzero(reading, operand);
        return true;
    }
    const int64_t number = integer(reading, operand.position);
    *value = (double)number;
    return operand.type == OPERAND_INFO     ? number == 0
           : operand.type == OPERAND_STRIDE ? number > 0
                                            : number >= 0;
}

static void add(const struct call *call, const struct perfd_name *_Atomic *metric, const char *name,
                double amount)
{
    if (amount <= 0)
        return;
    if (!*metric)
        *metric = perfd_intern(WIRE_TEXT, name);
    /* Thirds in a formula leave a rounding error. */
    perfd_add(call->frame.node, *metric,
              amount < 0x1p52 ? (double)(int64_t)(amount + 0.5) : amount);
}

static void account(const struct call *call)
{
    static const struct perfd_name *_Atomic flops, *_Atomic work_bytes;
    const struct routine *routine = routine_of(call);
    const struct reading reading = {call, routine, routine->count ? conventions_of(call) : 0};
    double values[OPERANDS_MAX];
    if (!reading.conventions)
        return;
    for (unsigned i = 0; i < OPERANDS_MAX && routine->operands[i].type != OPERAND_END; i++)
        if (!read_operand(&reading, routine->operands[i], &values[i]))
            return;
    const struct work work = routine->count(values);
    const double parts = routine->is_complex ? 2 : 1;
    add(call, &flops, WIRE_FLOPS,
        work.multiplications * routine->multiplication_flops + work.additions * parts);
    add(call, &work_bytes, WIRE_WORK_BYTES, work.elements * parts * routine->real_bytes);
}

const struct extension blas_extension = {account};
