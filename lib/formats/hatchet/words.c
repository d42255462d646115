#include "lib/formats/hatchet/words.h"

#include "lib/base/hash.h"

#define RECENT_MAX 16384

struct words {
    GHashTable *by_text;
    struct word *recent[RECENT_MAX]; /* by hash: most are found here, with no copy made */
};

struct words *words_create(void)
{
    struct words *words = g_new0(struct words, 1);
    words->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return words;
}

void words_destroy(struct words *words)
{
    g_hash_table_unref(words->by_text);
    g_free(words);
}

/* Names mostly differ at one end or the other. */
static unsigned hash_ends(const char *text, size_t length)
{
    uint64_t first = 0, last = 0;
    if (length >= sizeof first) {
        memcpy(&first, text, sizeof first);
        memcpy(&last, text + length - sizeof last, sizeof last);
    } else {
        for (size_t i = 0; i < length; i++)
            first = first << 8 | (unsigned char)text[i];
    }
    return hash_triple(first, GUINT64_FROM_BE(last), length);
}

static struct word *find_or_add(struct words *words, const struct item *item)
{
    g_autofree char *text = item_text(item);
    struct word *word = g_hash_table_lookup(words->by_text, text);
    if (word)
        return word;
    const size_t length = strlen(text);
    word = g_malloc0(sizeof *word + length + 1);
    word->length = length;
    g_hash_table_insert(words->by_text, memcpy(word->text, text, length + 1), word);
    return word;
}

struct word *words_add(struct words *words, const struct item *item)
{
    struct word **recent = &words->recent[hash_ends(item->text, item->length) % RECENT_MAX];
    if (!*recent || (*recent)->length != item->length ||
        memcmp((*recent)->text, item->text, item->length) != 0)
        *recent = find_or_add(words, item);
    return *recent;
}
