#include "cli/web/page.h"

#include "web/page.generated.h"

static char *hash_of(const unsigned char *text)
{
    guint8 digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, text, -1);
    g_checksum_get_digest(sum, digest, &size);
    return g_base64_encode(digest, size);
}

char *page_policy(bool is_served)
{
    g_autofree char *script = hash_of(page_script), *style = hash_of(page_style);
    return g_strdup_printf("default-src 'none'; script-src 'sha256-%s'; style-src 'sha256-%s'; "
                           "img-src data:; base-uri 'none'; form-action 'none'; "
                           "require-trusted-types-for 'script'%s",
                           script, style,
                           is_served ? "; connect-src 'self'; frame-ancestors 'none'" : "");
}

static int append_escaped(const char *text, size_t size, void *out)
{
    for (const char *sign; (sign = memchr(text, '<', size)); text = sign + 1) {
        g_string_append(g_string_append_len(out, text, sign - text), "\\u003c");
        size -= (size_t)(sign - text) + 1;
    }
    g_string_append_len(out, text, (gssize)size);
    return 0;
}

GString *page_json(const json_t *value)
{
    GString *out = g_string_new(NULL);
    json_dump_callback(value, append_escaped, out,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return out;
}

static void append_answers(GString *out, const json_t *answers)
{
    g_autofree char *policy = page_policy(false);
    g_autoptr(GString) data = page_json(answers);
    g_string_append_printf(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n",
                           policy);
    g_string_append(out, "<script type=\"application/json\" id=\"answers\">");
    g_string_append(g_string_append(out, data->str), "</script>\n");
}

GBytes *page_document(const json_t *answers)
{
    GString *out =
        g_string_new("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<title>perfd</title>\n<link rel=\"icon\" href=\"data:,\">\n");
    if (answers)
        append_answers(out, answers);
    g_string_append_printf(out,
                           "<style>%s</style>\n<body>\n<noscript>This page needs JavaScript. If a "
                           "mail program or a ticket shows it, save it and open the file in a "
                           "browser.</noscript>\n<script>%s</script>\n</html>\n",
                           (const char *)page_style, (const char *)page_script);
    return g_string_free_to_bytes(out);
}
