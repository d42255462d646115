#include "daemon/link/tabs.h"

#define STATE "tabs"
#define NOTED_BYTES_MIN (64u << 10) /* the number of open requests bounds the smaller frames */

struct entry {
    uid_t uid;
    uint64_t bytes;
    uint64_t end; /* the peer's `sent_bytes` after it */
};

/* Those that the peer has not handled yet, oldest first. */
static GArray *entries_of(struct peer *peer)
{
    if (!peer_state(peer, STATE))
        peer_set_state(peer, STATE, g_array_new(FALSE, FALSE, sizeof(struct entry)),
                       (GDestroyNotify)g_array_unref);
    GArray *entries = peer_state(peer, STATE);
    guint handled = 0;
    while (handled < entries->len &&
           g_array_index(entries, struct entry, handled).end <= peer->taken_bytes)
        handled++;
    return handled ? g_array_remove_range(entries, 0, handled) : entries;
}

void tabs_send(struct peer *peer, uid_t uid, enum link_frame type, struct wire_writer *fields)
{
    const uint64_t bytes = fields->size;
    peer_send(peer, type, fields);
    if (bytes >= NOTED_BYTES_MIN)
        g_array_append_val(entries_of(peer), ((struct entry){uid, bytes, peer->sent_bytes}));
}

uint64_t tabs_backlog(struct peer *peer, uid_t uid)
{
    const GArray *entries = entries_of(peer);
    uint64_t bytes = 0;
    for (guint i = 0; i < entries->len; i++)
        if (g_array_index(entries, struct entry, i).uid == uid)
            bytes += g_array_index(entries, struct entry, i).bytes;
    return bytes;
}
