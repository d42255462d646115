/* The codec and the parsers of settings. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/base/heap_writer.h"
#include "lib/wire/settings.h"

#define RECORDS 2000

struct fields {
    uint64_t whole;
    int64_t with_sign;
    double number;
    char *text;
};

static struct fields random_fields(GRand *random)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    uint64_t whole = bits >> g_rand_int_range(random, 0, 64);
    const double numbers[] = {(double)whole, -(double)whole, (double)whole / 3, 0x1p53 + 2};
    return (struct fields){whole, (int64_t)(bits & 1 ? ~whole : whole), numbers[bits % 4],
                           g_strnfill((size_t)1 << g_rand_int_range(random, 0, 16), 'x')};
}

static void records_of_any_size_read_back(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct wire_writer writer = heap_writer();
    for (unsigned type = 0; type < RECORDS; type++) {
        struct fields put = random_fields(random);
        size_t record = wire_record_begin(&writer, type);
        wire_put_uint(&writer, put.whole);
        wire_put_int(&writer, put.with_sign);
        wire_put_number(&writer, put.number);
        wire_put_string(&writer, put.text);
        wire_record_end(&writer, record);
        g_free(put.text);
    }

    g_rand_set_seed(random, 1);
    struct wire_reader reader = wire_reader_over(writer.data, writer.size), fields;
    uint64_t count = 0;
    for (uint64_t type; wire_next_record(&reader, &type, &fields); count++) {
        struct fields put = random_fields(random);
        assert_int_equal(type, count);
        assert_int_equal(wire_get_uint(&fields), put.whole);
        assert_int_equal(wire_get_int(&fields), put.with_sign);
        assert_true(wire_get_number(&fields) == put.number);
        assert_int_equal(wire_get_string(&fields).length, strlen(put.text));
        assert_true(!fields.failed && fields.at == fields.end);
        g_free(put.text);
    }
    assert_int_equal(count, RECORDS);
    g_free(writer.data);
}

static void a_varint_past_64_bits_fails(void **state)
{
    (void)state;
    struct wire_reader largest = wire_reader_over("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 10);
    struct wire_reader larger = wire_reader_over("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", 10);
    assert_int_equal(wire_get_uint(&largest), UINT64_MAX);
    wire_get_uint(&larger);
    assert_true(!largest.failed && larger.failed);
}

static void a_fixed_buffer_is_never_overrun(void **state)
{
    (void)state;
    uint8_t buffer[16];
    struct wire_writer writer = {.data = buffer, .capacity = sizeof buffer};
    size_t record = wire_record_begin(&writer, 1);
    wire_put_string(&writer, "longer than the buffer");
    wire_record_end(&writer, record);
    assert_true(writer.failed && writer.size <= sizeof buffer);
}

static void quantities_read_as_people_type_them(void **state)
{
    (void)state;
    static const char *const one_and_a_half_mib[] = {"1572864", "1536k", " 1.5 MiB\r", "1.5mb"};
    static const char *const ninety_seconds[] = {"90", "90 S", "1.5m", "90000ms", ".025h"};
    static const char *const wrong[] = {"", ".", "-1", "1,5M", "1e3", "1 2", "5x", "M", "1.2.3"};
    uint64_t value;
    for (size_t i = 0; i < G_N_ELEMENTS(one_and_a_half_mib); i++)
        assert_true(parse_size(one_and_a_half_mib[i], &value) && value == 3 << 19);
    for (size_t i = 0; i < G_N_ELEMENTS(ninety_seconds); i++)
        assert_true(parse_duration(ninety_seconds[i], &value) && value == 90000000000);
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(parse_size(wrong[i], &value) || parse_duration(wrong[i], &value));
    assert_false(parse_size("99999999999999999999G", &value));
    assert_false(setting_memory("63K", &value) || setting_memory("257M", &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_of_any_size_read_back),
        cmocka_unit_test(a_varint_past_64_bits_fails),
        cmocka_unit_test(a_fixed_buffer_is_never_overrun),
        cmocka_unit_test(quantities_read_as_people_type_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
