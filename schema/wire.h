/* The numbers of the wire format; docs/wire-protocol.md gives each record's fields.
 * Numbers are never reused, and new fields are only appended to a record. */
#ifndef PERFD_SCHEMA_WIRE_H
#define PERFD_SCHEMA_WIRE_H

#define WIRE_MAGIC "PFD"
#define WIRE_VERSION 1
#define WIRE_MESSAGE_MAX (256u << 20)

/* Limits for one process. */
#define WIRE_ANNOTATIONS_MAX 1024 /* the program's counters and keys of metadata */
#define WIRE_WARNINGS_MAX 32      /* kinds of warning */
#define WIRE_LINE_MAX (1u << 24)  /* a function's first line and its length are below it */

/* Names in the runtime directory. */
#define WIRE_INGEST_SOCKET "ingest.sock"
#define WIRE_PENDING_DIR "pending"
#define WIRE_PENDING_SUFFIX ".report"
#define WIRE_DEFAULT_FILTER "default.filter"

enum wire_message {
    WIRE_REPORT = 1, /* client to daemon */
    WIRE_ACK = 2,    /* the rest: daemon to client */
    WIRE_RESEND = 3,
    WIRE_ERROR = 4,
    WIRE_ORDERS = 5,
    WIRE_TRACE = 6, /* client to daemon; see docs/trace-format.md */
};

enum wire_record {
    WIRE_HEADER = 1,
    WIRE_PROCESS = 2,
    WIRE_NAME = 3,
    WIRE_THREAD = 4,
    WIRE_NODE = 5,
    WIRE_TOTALS = 6,
    WIRE_METRIC = 7,
    WIRE_FRAME = 8,
    WIRE_WAIT = 9,
    WIRE_PAIR = 10,
    WIRE_COUNTER = 11,
    WIRE_METADATA = 12,
    WIRE_WARNING = 13,
    WIRE_REPLY = 14,
    WIRE_SPOT = 15,
    WIRE_SAMPLES = 16,
    WIRE_FILTER = 17,
    WIRE_FIRST_FILTER = 18,
    WIRE_HITS = 19,
    WIRE_FILTERED = 20,
    WIRE_SET_FILTER = 21,
    WIRE_LINE = 22,
    WIRE_SET_LINES = 23,
    WIRE_LINES_STATE = 24,
    WIRE_LISTING = 25,
    WIRE_TRACE_HEADER = 26,
    WIRE_TRACE_PROCESS = 27,
    WIRE_TRACE_NAME = 28,
    WIRE_TRACE_STREAM = 29,
    WIRE_TRACE_NODE = 30,
    WIRE_PIECE = 31,
    WIRE_MARK = 32,
    WIRE_SET_TRACE = 33,
    WIRE_TRACE_STATE = 34,
    WIRE_LAST_WAIT = 38,
    WIRE_SET_COUNTERS = 40,
    WIRE_COUNTERS_STATE = 41,
    WIRE_COUNTED = 42,
    WIRE_SURROUNDING = 43,
    WIRE_PROGRESS = 44,
};

enum wire_report_flag {
    WIRE_FULL = 1,            /* stands alone: every definition and total is in it */
    WIRE_WANT_ACK = 2,        /* answer once it is on disk */
    WIRE_USES_MPI = 4,        /* rank and size come from MPI, not from the launcher's variables */
    WIRE_THREAD_MULTIPLE = 8, /* several threads may be in MPI at once */
    WIRE_BYSTANDERS = 16,     /* the program has started a thread that has not called MPI yet */
    WIRE_PARKED = 32,         /* no thread outside MPI can wake before one in MPI has returned */
};

/* What a name stands for. All but WIRE_TEXT are kinds of region. */
enum wire_kind {
    WIRE_TEXT = 0,
    WIRE_ROOT = 1,
    WIRE_REGION = 2,
    WIRE_MPI = 3,
    WIRE_FUNCTION = 4,
    WIRE_PYTHON = 5,
    WIRE_LIBRARY = 6,
    WIRE_OPENMP = 7,
    WIRE_PARALLEL_FOR = 8,
    WIRE_PARALLEL_REDUCE = 9,
    WIRE_PARALLEL_SCAN = 10,
    WIRE_DEEP_COPY = 11,
    WIRE_FENCE = 12,
    WIRE_KIND_COUNT
};

/* A build id of this and a function's name: the module is a script, and the offset a line. */
#define WIRE_SOURCE_SITE "source:"

#define WIRE_ROOT_NAME "(root)"
#define WIRE_OVERFLOW_NAME "(overflow)"

/* How a process ended, and what the status beside it means. */
enum wire_ending {
    WIRE_RUNNING = 0,
    WIRE_EXITED = 1,    /* exit status */
    WIRE_SIGNALLED = 2, /* signal number */
    WIRE_ABORTED = 3,   /* MPI_Abort's error code */
    WIRE_EXECED = 4,
    WIRE_VANISHED = 5, /* gone with no last report; only the daemon says so */
    WIRE_ENDING_COUNT
};

enum wire_operation {
    WIRE_SEND = 0,
    WIRE_RECEIVE = 1,
    WIRE_COLLECTIVE = 2, /* the peer is the root, if there is one */
    WIRE_ONE_SIDED = 3,  /* the communicator is the window's, the peer its target */
    WIRE_FILE = 4,       /* the communicator is the file's */
    WIRE_OPERATION_COUNT
};

/* In place of a peer or a tag. */
#define WIRE_ANY (-1)
#define WIRE_NONE (-2)

enum wire_counter_kind {
    WIRE_CUMULATIVE = 0, /* grows from the start of the process */
    WIRE_GAUGE = 1,      /* a level */
    WIRE_SAMPLED = 2,    /* the program's own, from perfd_counter */
    WIRE_CHOSEN = 3,     /* by the user, from PAPI or the kernel; it comes in COUNTED records */
    WIRE_COUNTER_KIND_COUNT
};

/* Whose events a chosen counter counts. */
enum wire_scope {
    WIRE_OF_THREAD = 0,
    WIRE_OF_PROCESS = 1,
    WIRE_OF_HOST = 2,
    WIRE_SCOPE_COUNT
};

/* Keys of a SURROUNDING. */
#define WIRE_BINDING "binding"
#define WIRE_SCHEDULER_IDS "scheduler-ids"
#define WIRE_MODULES "modules"
#define WIRE_ENVIRONMENT "environment"

/* Metric columns of a call path. */
#define WIRE_BYTES_SENT "bytes_sent"             /* point-to-point payload */
#define WIRE_BYTES_RECEIVED "bytes_received"     /* the same, at the call that completes it */
#define WIRE_COLLECTIVE_BYTES "collective_bytes" /* what this rank contributes */
#define WIRE_ONE_SIDED_BYTES "one_sided_bytes"
#define WIRE_BYTES_READ "bytes_read"
#define WIRE_BYTES_WRITTEN "bytes_written"
#define WIRE_FLOPS "flops"
#define WIRE_WORK_BYTES "work_bytes"

/* Counters of a process. The reporter thread's own use is in none but the last. */
#define WIRE_CPU_S "cpu_s"
#define WIRE_RUN_QUEUE_S "run_queue_s"
#define WIRE_RSS_BYTES "rss_bytes" /* this and the next are gauges */
#define WIRE_PEAK_RSS_BYTES "peak_rss_bytes"
#define WIRE_MINOR_FAULTS "minor_faults"
#define WIRE_MAJOR_FAULTS "major_faults"
#define WIRE_VOLUNTARY_SWITCHES "voluntary_switches"
#define WIRE_INVOLUNTARY_SWITCHES "involuntary_switches"
#define WIRE_IO_READ_BYTES "io_read_bytes"
#define WIRE_IO_WRITTEN_BYTES "io_written_bytes"
#define WIRE_REPORTER_CPU_S "reporter_cpu_s"

/* A gauge: what its host and its control groups have left. Read only while the process grows. */
#define WIRE_MEMORY_LEFT_BYTES "memory_left_bytes"

#endif
