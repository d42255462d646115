/* The packed form of changes. A daemon packs each report and, in a long job, merges about one slice
 * for each. Most changes are the calls and time of the next node, so those go in runs of fields of
 * one width, which take a few instructions each. */
#include <endian.h>

#include "lib/model/change_key.h"
#include "lib/wire/codec.h"

/* What follows the first byte of a record. */
enum part {
    HAS_KEY = 1, /* without it, the key is that of the change before with the next index */
    HAS_COUNT = 2,
    HAS_TOTAL = 4,
    HAS_AMOUNT = 8,
    IS_RUN = 16,
};

#define RUN_MIN 3
#define RUN_MAX 255
#define WORD ((ptrdiff_t)sizeof(uint64_t))
#define ROOM_ON_STACK 8192

struct packer {
    struct wire_writer out;
    struct change_key next;
    unsigned length; /* of the run that is not written yet */
    uint64_t counts[RUN_MAX], totals[RUN_MAX];
    uint8_t room[ROOM_ON_STACK];
};

struct unpacker {
    struct wire_reader in;
    struct change change;
    unsigned left; /* of a run */
    unsigned count_bytes, total_bytes;
};

static bool grow(struct wire_writer *out, size_t needed)
{
    out->data = out->capacity > ROOM_ON_STACK ? g_realloc(out->data, 2 * needed)
                                              : memcpy(g_malloc(2 * needed), out->data, out->size);
    out->capacity = 2 * needed;
    return true;
}

static void put_single(struct wire_writer *out, const struct change *change, bool has_key)
{
    wire_put_uint(out, (has_key ? HAS_KEY : 0) | (change->count ? HAS_COUNT : 0) |
                           (change->total ? HAS_TOTAL : 0) |
                           (change->amount != 0 ? HAS_AMOUNT : 0));
    if (has_key) {
        wire_put_uint(out, change->type);
        wire_put_uint(out, change->thread);
        wire_put_uint(out, change->index);
        wire_put_uint(out, change->metric);
    }
    if (change->count)
        wire_put_int(out, change->count);
    if (change->total)
        wire_put_int(out, change->total);
    if (change->amount != 0)
        wire_put_number(out, CLAMP(change->amount, -G_MAXDOUBLE, G_MAXDOUBLE));
}

static unsigned bytes_for(const uint64_t *values, unsigned count)
{
    uint64_t bits = 1;
    for (unsigned i = 0; i < count; i++)
        bits |= values[i];
    return (unsigned)(63 - __builtin_clzll(bits)) / 8 + 1;
}

static void put_run(struct packer *packer)
{
    const unsigned length = packer->length, count_bytes = bytes_for(packer->counts, length),
                   total_bytes = bytes_for(packer->totals, length);
    uint8_t run[3 + 2 * WORD * RUN_MAX], *at = run;
    *at++ = IS_RUN;
    *at++ = (uint8_t)length;
    *at++ = (uint8_t)(count_bytes | total_bytes << 4);
    for (unsigned i = 0; i < length; i++, at += count_bytes + total_bytes) {
        memcpy(at, &(uint64_t){htole64(packer->counts[i])}, WORD);
        memcpy(at + count_bytes, &(uint64_t){htole64(packer->totals[i])}, WORD);
    }
    wire_put_bytes(&packer->out, run, (size_t)(at - run));
}

static void end_run(struct packer *packer)
{
    if (packer->length >= RUN_MIN)
        put_run(packer);
    for (unsigned i = 0; packer->length < RUN_MIN && i < packer->length; i++)
        put_single(&packer->out,
                   &(struct change){.count = (int64_t)packer->counts[i],
                                    .total = (int64_t)packer->totals[i]},
                   false);
    packer->length = 0;
}

static inline void put(struct packer *packer, const struct change *change)
{
    const struct change_key key = change_key_of(change);
    const bool has_key = key.high != packer->next.high || key.low != packer->next.low;
    packer->next = (struct change_key){key.high, key.low + CHANGE_KEY_INDEX};
    if (has_key || change->amount != 0 || packer->length == RUN_MAX) {
        end_run(packer);
        put_single(&packer->out, change, has_key);
        return;
    }
    packer->counts[packer->length] = (uint64_t)change->count;
    packer->totals[packer->length++] = (uint64_t)change->total;
}

static void begin_packing(struct packer *packer)
{
    packer->out = (struct wire_writer){packer->room, .capacity = ROOM_ON_STACK, .grow = grow};
    packer->next = (struct change_key){0, CHANGE_KEY_INDEX}; /* an unpacker starts from zeros */
    packer->length = 0;
}

static GBytes *finish_packing(struct packer *packer)
{
    end_run(packer);
    GBytes *packed = g_bytes_new(packer->out.data, packer->out.size);
    if (packer->out.data != packer->room)
        g_free(packer->out.data);
    return packed;
}

static struct unpacker unpacker_of(GBytes *packed)
{
    return (struct unpacker){
        .in = wire_reader_over(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed))};
}

static bool get_single(struct wire_reader *in, unsigned parts, struct change *change)
{
    if (parts & HAS_KEY) {
        change->type = (uint32_t)wire_get_uint(in);
        change->thread = (uint32_t)wire_get_uint(in);
        change->index = (uint32_t)wire_get_uint(in);
        change->metric = (uint32_t)wire_get_uint(in);
    }
    change->count = parts & HAS_COUNT ? wire_get_int(in) : 0;
    change->total = parts & HAS_TOTAL ? wire_get_int(in) : 0;
    change->amount = parts & HAS_AMOUNT ? wire_get_number(in) : 0;
    return !in->failed && parts < IS_RUN;
}

static bool begin_run(struct unpacker *from)
{
    if (from->in.end - from->in.at < 2)
        return false;
    from->left = *from->in.at++;
    from->count_bytes = *from->in.at & 15;
    from->total_bytes = *from->in.at++ >> 4;
    return from->left && from->count_bytes - 1 < WORD && from->total_bytes - 1 < WORD &&
           from->left * (from->count_bytes + from->total_bytes) <= from->in.end - from->in.at;
}

static uint64_t mask_of(unsigned bytes)
{
    return UINT64_MAX >> 8 * (WORD - bytes);
}

/* Adds the next changes of a run to the two lists. */
static void add_from_run(struct unpacker *from, unsigned length, uint64_t *counts, uint64_t *totals)
{
    const unsigned count_bytes = from->count_bytes, total_bytes = from->total_bytes;
    const uint64_t count_mask = mask_of(count_bytes), total_mask = mask_of(total_bytes);
    const uint8_t *at = from->in.at, *end = from->in.end;
    for (unsigned i = 0; i < length; i++, at += count_bytes + total_bytes) {
        uint8_t padded[2 * WORD];
        const uint8_t *fields = at;
        if (G_UNLIKELY(end - at < 2 * WORD))
            fields = memcpy(memset(padded, 0, sizeof padded), at, count_bytes + total_bytes);
        uint64_t count, total;
        memcpy(&count, fields, WORD);
        memcpy(&total, fields + count_bytes, WORD);
        counts[i] += le64toh(count) & count_mask;
        totals[i] += le64toh(total) & total_mask;
    }
    from->in.at = at;
    from->left -= length;
    from->change.index += length;
}

/* False at the end, or at damaged bytes. */
static bool advance(struct unpacker *from)
{
    struct change *change = &from->change;
    if (!from->left) {
        if (from->in.at == from->in.end)
            return false;
        const unsigned parts = *from->in.at++;
        if (parts != IS_RUN) {
            change->index++;
            return get_single(&from->in, parts, change);
        }
        if (!begin_run(from))
            return false;
    }
    change->count = change->total = 0;
    change->amount = 0;
    add_from_run(from, 1, (uint64_t *)&change->count, (uint64_t *)&change->total);
    return true;
}

GBytes *changes_pack(GArray *changes)
{
    struct packer packer;
    begin_packing(&packer);
    changes_combine(changes);
    const struct change *list = (const struct change *)changes->data;
    for (guint i = 0, count = changes->len; i < count; i++)
        put(&packer, &list[i]);
    return finish_packing(&packer);
}

void changes_unpack(GBytes *packed, GArray *changes)
{
    guint count = changes->len;
    for (struct unpacker from = unpacker_of(packed); advance(&from);) {
        if (count == changes->len)
            g_array_set_size(changes, count + 64);
        g_array_index(changes, struct change, count++) = from.change;
    }
    g_array_set_size(changes, count);
}

/* After a change that both lists have, two runs go on with equal keys. */
static void merge_runs(struct packer *packer, struct unpacker *left, struct unpacker *right)
{
    const unsigned length = MIN(MIN(left->left, right->left), RUN_MAX - packer->length);
    if (length == 0)
        return;
    uint64_t *counts = memset(packer->counts + packer->length, 0, length * sizeof *counts);
    uint64_t *totals = memset(packer->totals + packer->length, 0, length * sizeof *totals);
    add_from_run(left, length, counts, totals);
    add_from_run(right, length, counts, totals);
    packer->length += length;
    packer->next.low += length * CHANGE_KEY_INDEX;
}

GBytes *changes_merge(GBytes *one, GBytes *other)
{
    struct packer packer;
    begin_packing(&packer);
    struct unpacker left = unpacker_of(one), right = unpacker_of(other);
    for (bool has_left = advance(&left), has_right = advance(&right); has_left || has_right;) {
        const int order = !has_right  ? -1
                          : !has_left ? 1
                                      : change_key_compare(change_key_of(&left.change),
                                                           change_key_of(&right.change));
        if (order == 0)
            change_add(&left.change, &right.change);
        put(&packer, order <= 0 ? &left.change : &right.change);
        if (order == 0)
            merge_runs(&packer, &left, &right);
        has_left = order > 0 ? has_left : advance(&left);
        has_right = order < 0 ? has_right : advance(&right);
    }
    return finish_packing(&packer);
}
