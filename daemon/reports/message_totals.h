/* Most of a report is PROGRESS and TOTALS records, so message.c has a quick way through those. */
#ifndef PERFD_DAEMON_REPORTS_MESSAGE_TOTALS_H
#define PERFD_DAEMON_REPORTS_MESSAGE_TOTALS_H

#include <endian.h>

#include "daemon/reports/message.h"

/* Lengths vary too much for a branch to be foreseen, so eight bytes are taken at once. A value that
 * has more gives UINT64_MAX. */
static inline uint64_t get_short(const uint8_t **at)
{
    uint64_t word;
    memcpy(&word, *at, sizeof word);
    word = le64toh(word);
    const uint64_t ends = ~word & UINT64_C(0x8080808080808080);
    if (__builtin_expect(!ends, 0)) {
        *at += sizeof word;
        return UINT64_MAX;
    }
    *at += (unsigned)__builtin_ctzll(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & 0x0fffffff) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
}

/* Each of these is false if a field is out of range, or was too long for get_short. */

static inline bool take_progress(const uint8_t **at, struct record *record)
{
    const uint64_t node = **at < 0x80 ? *(*at)++ : get_short(at);
    record->totals.node = (uint32_t)node;
    record->totals.calls = get_short(at);
    record->totals.closed_ticks = get_short(at);
    return node < MESSAGE_INDEX_MAX &&
           (record->totals.calls | record->totals.closed_ticks) != UINT64_MAX;
}

static inline bool take_totals(const uint8_t **at, struct record *record)
{
    const uint64_t node = get_short(at);
    record->totals.node = (uint32_t)node;
    record->totals.calls = get_short(at);
    record->totals.timed_calls = get_short(at);
    record->totals.closed_ticks = get_short(at);
    record->totals.min_ticks = get_short(at);
    record->totals.max_ticks = get_short(at);
    return node < MESSAGE_INDEX_MAX && record->totals.timed_calls <= record->totals.calls &&
           (record->totals.calls | record->totals.closed_ticks | record->totals.min_ticks |
            record->totals.max_ticks) != UINT64_MAX;
}

/* False leaves the record to message_next. */
static inline bool take_quickly(struct wire_reader *body, struct record *record)
{
    const uint8_t *head = body->at, *at = head + 2;
    if (body->end - head < 2 + 6 * (ptrdiff_t)sizeof(uint64_t))
        return false;
    const bool is_taken = head[0] == WIRE_PROGRESS
                              ? take_progress(&at, record)
                              : head[0] == WIRE_TOTALS && take_totals(&at, record);
    if (!is_taken || at != head + 2 + head[1])
        return false;
    record->type = head[0];
    body->at = head + 2 + head[1];
    return true;
}

#endif
