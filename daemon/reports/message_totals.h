/* Most of a report is records of a few kinds with totals, so message.c has a quick way through
 * those. */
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

/* For a field that mostly has one byte. */
static inline uint64_t get_small(const uint8_t **at)
{
    return **at < 0x80 ? *(*at)++ : get_short(at);
}

/* Each of these is false if a field is out of range, or was too long for get_short. */

static inline bool take_progress(const uint8_t **at, struct record *record)
{
    const uint64_t node = get_small(at);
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

static inline bool take_samples(const uint8_t **at, struct record *record)
{
    const uint64_t spot = get_small(at);
    record->samples.spot = (uint32_t)spot;
    record->samples.count = get_short(at);
    record->samples.cpu_ns = get_short(at);
    return spot < MESSAGE_INDEX_MAX &&
           (record->samples.count | record->samples.cpu_ns) != UINT64_MAX;
}

static inline bool take_pair(const uint8_t **at, struct record *record)
{
    const uint64_t peer = get_small(at);
    record->pair.peer = (int32_t)(peer % MESSAGE_INDEX_MAX);
    record->pair.messages = get_short(at);
    record->pair.bytes = get_short(at);
    return peer < MESSAGE_INDEX_MAX && (record->pair.messages | record->pair.bytes) != UINT64_MAX;
}

/* Only a whole amount, which is no counter's. */
static inline bool take_metric(const uint8_t **at, struct record *record)
{
    const uint64_t node = get_small(at), name = get_short(at), twice = get_short(at);
    record->metric = (__typeof__(record->metric)){(uint32_t)node, (uint32_t)name,
                                                  .amount = (double)(int64_t)(twice / 2)};
    return (node | name) < MESSAGE_INDEX_MAX && twice % 2 == 0;
}

static inline bool take_fields(unsigned type, const uint8_t **at, struct record *record)
{
    if (type == WIRE_PROGRESS)
        return take_progress(at, record);
    return type == WIRE_METRIC    ? take_metric(at, record)
           : type == WIRE_TOTALS  ? take_totals(at, record)
           : type == WIRE_SAMPLES ? take_samples(at, record)
                                  : type == WIRE_PAIR && take_pair(at, record);
}

/* False leaves the record to message_next. */
static inline bool take_quickly(struct wire_reader *body, struct record *record)
{
    const uint8_t *head = body->at, *at = head + 2;
    if (body->end - head < 2 + 6 * (ptrdiff_t)sizeof(uint64_t))
        return false;
    const bool is_taken = take_fields(head[0], &at, record);
    if (!is_taken || at != head + 2 + head[1])
        return false;
    record->type = head[0];
    body->at = head + 2 + head[1];
    return true;
}

#endif
