#include "client-lib/kokkos/table.h"

#include "client-lib/common/hash.h"
#include "client-lib/core/adapter.h"

static struct entry *search(struct entry *entry, uint64_t hash, const char *prefix,
                            const char *text)
{
    const size_t length = strlen(prefix);
    while (entry && (entry->hash != hash || strncmp(entry->text, prefix, length) != 0 ||
                     strcmp(entry->text + length, text) != 0))
        entry = entry->next;
    return entry;
}

/* By words, since the name of a functor can have hundreds of bytes. */
static uint64_t hash_more(uint64_t hash, const char *text)
{
    size_t length = strlen(text);
    for (uint64_t word; length >= sizeof word; length -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = hash_word(hash ^ hash >> 32, word);
    }
    return hash_bytes(hash, text, length);
}

static struct entry *create(uint64_t hash, const char *prefix, const char *text)
{
    struct entry *entry =
        perfd_allocate_if_spare(sizeof *entry + strlen(prefix) + strlen(text) + 1);
    if (entry) {
        entry->hash = hash;
        stpcpy(stpcpy(entry->text, prefix), text);
    }
    return entry;
}

struct entry *table_get(struct table *table, const char *prefix, const char *text, unsigned limit)
{
    const uint64_t hash = hash_word(hash_more(hash_more(HASH_START, prefix), text), 0);
    struct entry *_Atomic *bucket = &table->buckets[(hash >> 32) % TABLE_BUCKETS];
    struct entry *head = atomic_load(bucket), *created = NULL;
    do {
        struct entry *found = search(head, hash, prefix, text);
        if (found)
            return found;
        if (!created &&
            (atomic_load(&table->count) >= limit || !(created = create(hash, prefix, text))))
            return NULL;
        created->next = head;
    } while (!atomic_compare_exchange_weak(bucket, &head, created));
    atomic_fetch_add(&table->count, 1);
    return created;
}
