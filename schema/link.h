/* The numbers of the link between daemons; docs/link-protocol.md gives each frame's fields.
 * Numbers are never reused, and new fields are only appended. */
#ifndef PERFD_SCHEMA_LINK_H
#define PERFD_SCHEMA_LINK_H

#define LINK_VERSION 1
#define LINK_PART_MAX (1u << 20) /* a longer frame travels in parts */
#define LINK_FRAME_MAX (1u << 30)
#define LINK_HOST_MAX 255
#define LINK_STREAMS_MAX 16384  /* open on one connection */
#define LINK_JOB_STREAMS_MAX 16 /* of those, for one job */
#define LINK_BEAT_MS 500
#define LINK_SILENCE_MS 4000 /* of the other host, by TCP's acknowledgements */
#define LINK_STALL_MS                                                                              \
    20000 /* of its daemon. To start afresh would add to the load of one that is starved. */

#define LINK_TICKET_VARIABLE "PERFD_TICKET"

enum link_frame {
    LINK_PART = 1, /* the beginning of the next frame of another type */
    LINK_HELLO = 2,
    LINK_WELCOME = 3,
    LINK_BYE = 4,
    LINK_BEAT = 5,
    LINK_UPDATE = 6,
    LINK_STORED = 7,
    LINK_REFUSED = 8,
    LINK_ORDERS = 9,
    LINK_PULL = 10,
    LINK_REQUEST = 11,
    LINK_REPLY = 12,
    LINK_PROBE = 20,
    LINK_ECHO = 21,
    LINK_SPOOL = 22,
    LINK_SPOOL_RECEIPT = 23,
    LINK_SPOOL_FLUSH = 24,
    LINK_SPOOL_FLUSHED = 25,
};

/* The records of an UPDATE. */
enum update_record {
    UPDATE_JOB = 1,
    UPDATE_SETTING = 2,
    UPDATE_WARNING = 3,
    UPDATE_NAME = 4,
    UPDATE_ORIGIN = 5,
    UPDATE_SITE = 6,
    UPDATE_PATH = 7,
    UPDATE_HOST = 8,
    UPDATE_PROCESS = 9,
    UPDATE_REPORT = 10,
    UPDATE_READING = 11,
    UPDATE_CONFIRM = 12,
    UPDATE_CLOSE = 13,
    UPDATE_MODEL = 19,
};

/* The records of ORDERS. */
enum orders_record {
    ORDERS_FILTER = 1,
    ORDERS_LINES = 2,
    ORDERS_TRACE = 3,
    ORDERS_COUNTERS = 4,
};

#endif
