/* Prints the CPU seconds in which yajl passes a file to callbacks that do nothing. */
#include <yajl/yajl_parse.h>

#include "rounds.h"

static int on_number(void *data, const char *text, size_t length)
{
    (void)data, (void)text, (void)length;
    return 1;
}

static int on_text(void *data, const unsigned char *text, size_t length)
{
    return on_number(data, (const char *)text, length);
}

int main(int argc, char **argv)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_number, .yajl_string = on_text, .yajl_map_key = on_text};
    static unsigned char chunk[1 << 16];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 2;
    const double start_ns = cpu_ns();
    yajl_handle parser = yajl_alloc(&callbacks, NULL, NULL);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_status_ok;
    for (size_t size; status == yajl_status_ok && (size = fread(chunk, 1, sizeof chunk, file));)
        status = yajl_parse(parser, chunk, size);
    printf("%f\n", (cpu_ns() - start_ns) / 1e9);
    yajl_free(parser);
    return fclose(file) != 0 || status != yajl_status_ok;
}
