/* What the parts of apply.h share while one report is applied. */
#ifndef PERFD_DAEMON_REPORTS_APPLIER_H
#define PERFD_DAEMON_REPORTS_APPLIER_H

#include "daemon/reports/message.h"
#include "daemon/reports/node_gains.h"
#include "lib/model/job.h"

/* The kinds of change do not come in order of key, but each comes in rising or falling order. So
 * they have lots of their own, and little is left to sort. */
#define NOTE_LOTS 4

struct applier {
    struct job *job;
    struct definitions *definitions;
    struct process *process;
    GArray *names;
    GArray *node_changes; /* of the threads before this one */
    GArray *changes;      /* all others that have left `notes`, or NULL */
    guint note_counts[NOTE_LOTS];
    struct thread *thread;
    uint32_t thread_index;
    const struct listing *listing; /* of the last LISTING record */
    /* Only what comes before `gains.first` starts as zeros. */
    struct node_gains gains;
    struct change notes[NOTE_LOTS][CHANGES_FEW];
};

const char *applier_text(const struct applier *applier, struct wire_string string);

/* That of the name with this id; NULL for 0. */
const char *applier_optional_text(const struct applier *applier, uint32_t id);

/* The region that the name with this id stands for. */
const struct region *applier_region(const struct applier *applier, uint32_t id);

/* The first two are names, or 0. */
const struct site *applier_site(const struct applier *applier, uint32_t module, uint32_t build_id,
                                uint64_t offset);

/* The process's counter with the name of this id, added if need be; NULL past the limit. */
struct counter *applier_counter(struct applier *applier, uint32_t id, enum wire_counter_kind kind);

/* Adds to the report's slice. */
void applier_note(struct applier *applier, struct change change);

void apply_name(struct applier *applier, const struct record *record);
void apply_filter(struct applier *applier, const struct record *record);
void apply_first_filter(struct applier *applier, const struct record *record);
void apply_hits(struct applier *applier, const struct record *record);
void apply_filtered(struct applier *applier, const struct record *record);
void apply_counted(struct applier *applier, const struct record *record);
void apply_counters_state(struct applier *applier, const struct record *record);
void apply_listing(struct applier *applier, const struct record *record);
void apply_line(struct applier *applier, const struct record *record);
void apply_lines_state(struct applier *applier, const struct record *record);

#endif
