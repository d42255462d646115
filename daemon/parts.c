#include "daemon/parts.h"

#include "daemon/link/link.h"
#include "daemon/relay/asking.h"
#include "daemon/relay/clocks.h"
#include "daemon/relay/inflow.h"
#include "daemon/relay/orders_down.h"
#include "daemon/relay/spool_down.h"
#include "daemon/relay/spool_up.h"
#include "daemon/relay/upward.h"
#include "daemon/requests/answering.h"

enum side {
    CHILD = 1,
    PARENT = 2,
};

/* `from` says which peers may send it. */
static const struct {
    enum link_frame type;
    unsigned from;
    void (*handle)(struct peer *peer, struct wire_reader *fields);
} frames[] = {
    {LINK_UPDATE, CHILD, inflow_take_update},
    {LINK_STORED, PARENT, upward_take_stored},
    {LINK_REFUSED, PARENT, upward_take_refused},
    {LINK_ORDERS, PARENT, orders_take_from_parent},
    {LINK_PULL, PARENT, upward_take_pull},
    {LINK_REQUEST, CHILD, answering_take_request},
    {LINK_REPLY, PARENT, asking_take_reply},
    {LINK_PROBE, PARENT, clocks_take_probe},
    {LINK_ECHO, CHILD, clocks_take_echo},
    {LINK_SPOOL, CHILD, spool_down_take_batch},
    {LINK_SPOOL_RECEIPT, PARENT, spool_up_take_receipt},
    {LINK_SPOOL_FLUSH, PARENT, spool_up_take_flush},
    {LINK_SPOOL_FLUSHED, CHILD, spool_down_take_flushed},
};

/* In the order in which they are told. */
static const struct {
    enum peer_event event;
    unsigned of;
    void (*hear)(struct peer *peer);
} hearers[] = {
    {PEER_UP, CHILD | PARENT, link_note_up},   {PEER_DOWN, CHILD | PARENT, link_note_down},
    {PEER_UP, PARENT, upward_hear_beat},       {PEER_BEAT, PARENT, upward_hear_beat},
    {PEER_HAS_ROOM, PARENT, upward_hear_room}, {PEER_DOWN, PARENT, upward_hear_down},
    {PEER_DOWN, PARENT, asking_hear_down},     {PEER_DOWN, CHILD, inflow_hear_down},
    {PEER_DOWN, CHILD, answering_hear_down},   {PEER_UP, CHILD, clocks_hear_up},
    {PEER_BEAT, PARENT, spool_up_hear_beat},
};

static unsigned side_of(const struct peer *peer)
{
    return peer->is_parent ? PARENT : CHILD;
}

static void tell(struct peer *peer, enum peer_event event)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hearers); i++)
        if (hearers[i].event == event && hearers[i].of & side_of(peer))
            hearers[i].hear(peer);
}

static void handle(struct peer *peer, unsigned type, struct wire_reader *fields)
{
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
        if (frames[i].type == type && frames[i].from & side_of(peer))
            frames[i].handle(peer, fields);
}

const struct link_parts link_parts = {tell, handle};
