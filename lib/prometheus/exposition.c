#include "lib/prometheus/exposition.h"

#include <math.h>

#include "lib/base/text.h"

#define VALUE_BYTES_MAX 128
#define DIGEST_DIGITS 16

struct exposition {
    GString *series[FAMILY_COUNT];
};

struct exposition *exposition_create(void)
{
    struct exposition *page = g_new(struct exposition, 1);
    for (int family = 0; family < FAMILY_COUNT; family++)
        page->series[family] = g_string_new(NULL);
    return page;
}

GBytes *exposition_finish(struct exposition *page)
{
    GString *text = g_string_new(NULL);
    for (int family = 0; family < FAMILY_COUNT; family++) {
        g_autoptr(GString) series = page->series[family];
        const char *name = families[family].name;
        if (series->len)
            g_string_append_printf(
                text, "# HELP %s %s\n# TYPE %s %s\n%s", name, families[family].help, name,
                g_str_has_suffix(name, "_total") ? "counter" : "gauge", series->str);
    }
    g_free(page);
    return g_string_free_to_bytes(text);
}

void exposition_add(struct exposition *page, enum family family, const char *labels, double value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isfinite(value))
        return;
    g_ascii_formatd(number, sizeof number, value == floor(value) ? "%.17g" : "%.15g", value);
    if (labels)
        g_string_append_printf(page->series[family], "%s{%s} %s\n", families[family].name, labels,
                               number);
    else
        g_string_append_printf(page->series[family], "%s %s\n", families[family].name, number);
}

static char *shortened(const char *value)
{
    g_autofree char *valid = text_valid(value, strlen(value));
    if (strlen(valid) <= VALUE_BYTES_MAX)
        return g_steal_pointer(&valid);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, value, -1);
    const char *end = g_utf8_prev_char(valid + VALUE_BYTES_MAX - DIGEST_DIGITS);
    return g_strdup_printf("%.*s~%.*s", (int)(end - valid), valid, DIGEST_DIGITS, digest);
}

char *exposition_label(const char *labels, const char *name, const char *value)
{
    g_autofree char *text = shortened(value);
    GString *all = g_string_new(labels);
    g_string_append_printf(all, "%s%s=\"", labels ? "," : "", name);
    for (const char *at = text; *at; at++) {
        if (strchr("\\\"\n", *at))
            g_string_append_c(all, '\\');
        g_string_append_c(all, *at == '\n' ? 'n' : *at);
    }
    return g_string_free(g_string_append_c(all, '"'), FALSE);
}
