#include "daemon/base/shares.h"

#include <glib.h>

struct share {
    uid_t uid;
    GQueue items;
    int64_t used_us;
    unsigned holds;
};

struct shares {
    GHashTable *by_uid;
    GPtrArray *waiting; /* those that have items */
    int64_t least_us;   /* that a waiting user had used at the latest turn; others catch up to it */
    unsigned holds_max;
};

static void destroy_share(void *share)
{
    g_queue_clear(&((struct share *)share)->items);
    g_free(share);
}

struct shares *shares_create(unsigned holds_max)
{
    struct shares *shares = g_new(struct shares, 1);
    *shares = (struct shares){.by_uid = g_hash_table_new_full(NULL, NULL, NULL, destroy_share),
                              .waiting = g_ptr_array_new(),
                              .holds_max = holds_max};
    return shares;
}

void shares_destroy(struct shares *shares)
{
    g_ptr_array_unref(shares->waiting);
    g_hash_table_unref(shares->by_uid);
    g_free(shares);
}

static struct share *share_of(struct shares *shares, uid_t uid)
{
    struct share *share = g_hash_table_lookup(shares->by_uid, GUINT_TO_POINTER(uid));
    if (!share) {
        share = g_new0(struct share, 1);
        share->uid = uid;
        g_hash_table_insert(shares->by_uid, GUINT_TO_POINTER(uid), share);
    }
    return share;
}

void shares_push(struct shares *shares, uid_t uid, void *item)
{
    struct share *share = share_of(shares, uid);
    if (share->items.length == 0) {
        share->used_us = MAX(share->used_us, shares->least_us);
        g_ptr_array_add(shares->waiting, share);
    }
    g_queue_push_tail(&share->items, item);
}

void shares_remove(struct shares *shares, uid_t uid, void *item)
{
    struct share *share = share_of(shares, uid);
    if (g_queue_remove(&share->items, item) && share->items.length == 0)
        g_ptr_array_remove(shares->waiting, share);
}

void *shares_pop(struct shares *shares, uid_t *uid)
{
    struct share *next = NULL;
    int64_t least_us = INT64_MAX;
    for (guint i = 0; i < shares->waiting->len; i++) {
        struct share *share = shares->waiting->pdata[i];
        least_us = MIN(least_us, share->used_us);
        if (share->holds < shares->holds_max && (!next || share->used_us < next->used_us))
            next = share;
    }
    if (!next)
        return NULL;
    shares->least_us = least_us;
    *uid = next->uid;
    if (next->items.length == 1)
        g_ptr_array_remove(shares->waiting, next);
    return g_queue_pop_head(&next->items);
}

/* A turn too short for the clock is not free. */
void shares_charge(struct shares *shares, uid_t uid, int64_t used_us)
{
    share_of(shares, uid)->used_us += MAX(used_us, 1);
}

void shares_hold(struct shares *shares, uid_t uid, int change)
{
    share_of(shares, uid)->holds += (unsigned)change;
}
