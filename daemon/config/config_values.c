/* The life of a configuration's values: defaults, changes and the end. */
#include "daemon/config/config_keys.h"

static char **text_of(struct config *config, const struct config_key *key)
{
    return G_STRUCT_MEMBER_P(config, key->offset);
}

static uint64_t *number_of(struct config *config, const struct config_key *key)
{
    return G_STRUCT_MEMBER_P(config, key->offset);
}

bool config_set(struct config *config, const struct config_key *key, const char *value,
                const char *dir)
{
    const bool is_none = (key->flags & CONFIG_OPTIONAL) && g_ascii_strcasecmp(value, "none") == 0;
    if (key->type->parse_number) {
        uint64_t number = 0;
        if (!is_none && !key->type->parse_number(value, &number))
            return false;
        *number_of(config, key) = number;
        return true;
    }
    char *text = is_none ? NULL : key->type->parse_text(value, dir);
    if (!is_none && !text)
        return false;
    g_free(*text_of(config, key));
    *text_of(config, key) = text;
    return true;
}

void config_init(struct config *config)
{
    *config = (struct config){.faults = g_ptr_array_new_with_free_func(g_free)};
    for (const struct config_key *key = config_keys; key->name; key++)
        if (key->default_value)
            config_set(config, key, key->default_value, "/");
}

void config_clear(struct config *config)
{
    for (const struct config_key *key = config_keys; key->name; key++)
        if (key->type->parse_text)
            g_clear_pointer(text_of(config, key), g_free);
    g_clear_pointer(&config->faults, g_ptr_array_unref);
}

static bool differ(struct config *a, struct config *b, const struct config_key *key)
{
    return key->type->parse_text ? g_strcmp0(*text_of(a, key), *text_of(b, key)) != 0
                                 : *number_of(a, key) != *number_of(b, key);
}

static void move(struct config *to, struct config *from, const struct config_key *key)
{
    if (key->type->parse_number) {
        *number_of(to, key) = *number_of(from, key);
        return;
    }
    g_free(*text_of(to, key));
    *text_of(to, key) = g_steal_pointer(text_of(from, key));
}

char *config_update(struct config *config, struct config *fresh)
{
    GString *fixed = g_string_new(NULL);
    for (const struct config_key *key = config_keys; key->name; key++) {
        if (!differ(config, fresh, key))
            continue;
        if (key->flags & CONFIG_RELOADS)
            move(config, fresh, key);
        else
            g_string_append_printf(fixed, "%s%s", fixed->len ? ", " : "", key->name);
    }
    return g_string_free(fixed, fixed->len == 0);
}
