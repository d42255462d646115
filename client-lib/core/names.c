#include "client-lib/core/names.h"

#include <stdalign.h>
#include <string.h>

#include "client-lib/core/client.h"

/* The table cannot grow, so it is sized for a full arena. Untouched buckets cost no memory. */
#define ARENA_BYTES_PER_BUCKET 1024
/* MPI's few hundred names all come as a rank starts, and would each touch another page. */
#define MPI_BUCKETS 512

void names_init(struct names *names, struct arena *arena)
{
    size_t count = 1;
    while (2 * count <= arena->size / ARENA_BYTES_PER_BUCKET)
        count *= 2;
    names->buckets = arena_take(arena, count * sizeof(void *), alignof(void *), NEED_ESSENTIAL);
    names->mask = (uint32_t)count - 1;
}

static uint32_t hash_of(const char *text, size_t length)
{
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; length -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = (hash ^ word) * HASH_MULTIPLIER;
        hash ^= hash >> 32;
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*text++;
    hash = (hash ^ word) * HASH_MULTIPLIER;
    return (uint32_t)((hash ^ hash >> 32) * HASH_MULTIPLIER >> 32);
}

static struct perfd_name *_Atomic *bucket_of(struct name_key key, uint32_t hash)
{
    const uint32_t index = hash & client.names.mask;
    return &client.names.buckets[key.kind == WIRE_MPI ? index % MPI_BUCKETS : index];
}

static struct perfd_name *search(struct perfd_name *name, struct name_key key, uint32_t hash)
{
    while (name && (name->hash != hash || name->kind != key.kind ||
                    name->is_parameter != key.is_parameter || strcmp(name->text, key.text) != 0))
        name = name->next;
    return name;
}

struct perfd_name *names_find(struct name_key key)
{
    if (!client.names.buckets)
        return NULL;
    uint32_t hash = hash_of(key.text, strlen(key.text));
    return search(atomic_load(bucket_of(key, hash)), key, hash);
}

struct source {
    const char *file;
    uint32_t line;
};

static bool may_wait(enum wire_kind kind)
{
    return kind == WIRE_MPI || kind == WIRE_OPENMP || kind == WIRE_FENCE || kind == WIRE_DEEP_COPY;
}

static struct perfd_name *create(struct name_key key, size_t length, uint32_t hash, enum need need,
                                 const struct source *source)
{
    struct perfd_name *name =
        client_take(sizeof *name + length + 1, alignof(struct perfd_name), need);
    if (name) {
        /* Not memcpy, which ThreadSanitizer would report as racing with another thread's strcmp. */
        volatile char *text = (char *)(name + 1);
        for (size_t i = 0; i < length; i++)
            text[i] = key.text[i];
        name->text = (const char *)text;
        name->hash = hash;
        name->kind = (uint8_t)key.kind;
        name->is_parameter = key.is_parameter;
        POKE(name->file, source->file);
        name->line = source->line;
        name->is_judged = !key.is_parameter && key.kind > WIRE_ROOT;
        POKE(name->may_be_untimed, name->is_judged && !may_wait(key.kind));
    }
    return name;
}

static struct perfd_name *intern(struct name_key key, enum need need, const struct source *source)
{
    client_init();
    if (!client.names.buckets)
        return NULL;
    size_t length = strlen(key.text);
    uint32_t hash = hash_of(key.text, length);
    struct perfd_name *_Atomic *bucket = bucket_of(key, hash);
    struct perfd_name *head = atomic_load(bucket), *created = NULL;
    do {
        struct perfd_name *found = search(head, key, hash);
        if (found)
            return found;
        if (!created && !(created = create(key, length, hash, need, source)))
            return NULL;
        created->next = head;
    } while (!atomic_compare_exchange_weak(bucket, &head, created));
    return created;
}

struct perfd_name *names_intern(struct name_key key, enum need need)
{
    static const struct source unknown;
    return intern(key, need, &unknown);
}

const struct perfd_name *perfd_intern(enum wire_kind kind, const char *text)
{
    bool essential = kind == WIRE_MPI || kind == WIRE_TEXT;
    if (!text)
        return NULL;
    return names_intern((struct name_key){.text = text, .kind = kind},
                        essential ? NEED_ESSENTIAL : NEED_ORDINARY);
}

const struct perfd_name *perfd_intern_at(enum wire_kind kind, const char *text, const char *file,
                                         uint32_t line)
{
    const struct perfd_name *path =
        file ? names_intern((struct name_key){.text = file}, NEED_ORDINARY) : NULL;
    const struct source source = {path ? path->text : NULL, line};
    return text ? intern((struct name_key){text, kind, false}, NEED_ORDINARY, &source) : NULL;
}

void perfd_set_source(const struct perfd_name *name, const char *file, uint32_t line)
{
    struct perfd_name *own = (struct perfd_name *)name;
    if (!own || own->file)
        return;
    own->line = line;
    own->file = file;
    if (own->trace_id)
        atomic_store(&client.tracing.has_changed_names, true);
}

const char *perfd_text(const struct perfd_name *name)
{
    return name ? name->text : "";
}

void perfd_never_waits(const struct perfd_name *region)
{
    if (region)
        POKE(((struct perfd_name *)region)->may_be_untimed, true);
}
