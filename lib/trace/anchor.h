/* What a job's OTF2 archive is called. */
#ifndef PERFD_TRACE_ANCHOR_H
#define PERFD_TRACE_ANCHOR_H

#define OTF2_SUFFIX ".otf2"
#define OTF2_ANCHOR_FILE "traces" OTF2_SUFFIX /* in the experiment directory */

/* The exit status of write-otf2, which the daemon runs, for a spool with no events. */
#define WRITE_OTF2_NO_EVENTS 3

#endif
