/* What one collective demands of the hosts' shifts: a list of beginnings and ends, in which no end
 * comes earlier than a beginning that is listed before it. That takes room and time by the hosts,
 * not by their pairs. */
#ifndef PERFD_TRACE_CHAIN_H
#define PERFD_TRACE_CHAIN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct chain_mark {
    int64_t time_ns;
    uint32_t host;
    bool is_end;
};

/* To an array of struct chain_mark. Of neighbours of one host and kind, the stricter stays. */
void chain_append(GArray *chain, struct chain_mark mark);

/* By how much the worst end is early under these shifts; 0 if none is. */
int64_t chain_lack_ns(const GArray *chain, int64_t *shift_ns);

/* Delays the hosts of early ends or hastens those of late beginnings, once, leaving `margin_ns`
 * between the two. Returns whether any has moved. */
bool chain_relax(const GArray *chain, int64_t *shift_ns, int64_t margin_ns, bool delays);

#endif
