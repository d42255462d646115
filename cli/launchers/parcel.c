#include "cli/launchers/parcel.h"

#include <zstd.h>

#include "cli/launchers/launcher.h"

#define LAYOUT "(ayayaayay)"
#define STAMP "1."
/* The kernel allows 128 KiB for a variable, and 2 MiB for all by default. */
#define PIECE_BYTES 60000
#define PIECES_MAX 16
#define UNPACKED_BYTES_MAX (8 << 20)

static const struct launcher *const carriers[] = {&launcher_openmpi, &launcher_hydra,
                                                  &launcher_srun};

static char *pack(const struct parcel *parcel)
{
    GVariant *filter = g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, parcel->filter, TRUE);
    g_autoptr(GVariant) value = g_variant_ref_sink(
        g_variant_new("(^ay^ay^aay@ay)", parcel->host, parcel->ticket, parcel->variables, filter));
    const size_t size = g_variant_get_size(value), room = ZSTD_compressBound(size);
    g_autofree guchar *packed = g_malloc(room);
    const size_t used =
        ZSTD_compress(packed, room, g_variant_get_data(value), size, ZSTD_CLEVEL_DEFAULT);
    g_autofree char *text = g_base64_encode(packed, ZSTD_isError(used) ? 0 : used);
    return g_strconcat(STAMP, text, NULL);
}

/* Hydra's -genvlist overlooks the last variable of the environment. */
static char **put_first(char **environment, const char *name, const char *value)
{
    environment = g_environ_setenv(g_environ_unsetenv(environment, name), name, value, TRUE);
    const guint last = g_strv_length(environment) - 1;
    char *added = environment[last];
    memmove(environment + 1, environment, last * sizeof *environment);
    environment[0] = added;
    return environment;
}

char **parcel_send(const struct parcel *parcel, const char *variable, char ***environment,
                   struct error *err)
{
    g_autofree char *text = pack(parcel);
    const size_t size = strlen(text);
    if (size > (size_t)PIECE_BYTES * PIECES_MAX) {
        error_set(err, ERROR_LIMIT, "the filter is too large for the environment of a launch");
        return NULL;
    }
    char **names = g_new0(char *, PIECES_MAX + 1);
    for (size_t i = 0; i * PIECE_BYTES < size; i++) {
        g_autofree char *piece = g_strndup(text + i * PIECE_BYTES, PIECE_BYTES);
        names[i] = g_strdup_printf("%s_%zu", variable, i);
        *environment = put_first(*environment, names[i], piece);
    }
    return names;
}

static void take_pieces(const char *variable, GString *text)
{
    for (unsigned i = 0; i < PIECES_MAX; i++) {
        g_autofree char *name = g_strdup_printf("%s_%u", variable, i);
        if (g_getenv(name))
            g_string_append(text, g_getenv(name));
        g_unsetenv(name);
    }
}

static GBytes *unpack(const char *text)
{
    gsize size;
    g_autofree guchar *packed = g_base64_decode(text, &size);
    const unsigned long long room = ZSTD_getFrameContentSize(packed, size);
    if (room > UNPACKED_BYTES_MAX)
        return NULL;
    g_autofree void *data = g_malloc(room);
    return ZSTD_decompress(data, room, packed, size) == room
               ? g_bytes_new_take(g_steal_pointer(&data), room)
               : NULL;
}

bool parcel_receive(struct parcel *parcel)
{
    *parcel = (struct parcel){0};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(carriers) && !text->len; i++)
        take_pieces(carriers[i]->parcel, text);
    g_autoptr(GBytes) bytes =
        g_str_has_prefix(text->str, STAMP) ? unpack(text->str + strlen(STAMP)) : NULL;
    if (!bytes)
        return false;
    g_autoptr(GVariant) value =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(LAYOUT), bytes, FALSE));
    g_autoptr(GVariant) filter = NULL;
    g_variant_get(value, "(^ay^ay^aay@ay)", &parcel->host, &parcel->ticket, &parcel->variables,
                  &filter);
    parcel->filter = g_variant_get_data_as_bytes(filter);
    return true;
}

bool parcel_has_come(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(carriers); i++) {
        g_autofree char *name = g_strconcat(carriers[i]->parcel, "_0", NULL);
        if (g_getenv(name))
            return true;
    }
    return false;
}

void parcel_clear(struct parcel *parcel)
{
    g_free(parcel->host);
    g_free(parcel->ticket);
    g_strfreev(parcel->variables);
    g_bytes_unref(parcel->filter);
}
