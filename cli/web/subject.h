/* The SOURCE that a page shows. Each thread has its own. */
#ifndef PERFD_CLI_WEB_SUBJECT_H
#define PERFD_CLI_WEB_SUBJECT_H

#include "cli/source/source.h"

struct web_subject {
    char *name;    /* as for source_open */
    char *against; /* the run to compare with unless the page names one, or NULL */
    double time_unit_s;
    struct source *source;     /* or NULL, until it is needed */
    bool is_frozen;            /* it is to stay as it is */
    struct trace_index *index; /* or NULL, until it is needed */
    long long reading;         /* the page's number for that index */
    bool is_index_final;       /* the job had ended */
};

/* Opens the source. "The latest job" becomes the one that is the latest now. */
bool web_subject_open(struct web_subject *subject, const char *name, const char *against,
                      double time_unit_s, struct error *err);

/* One with the same names and nothing open. */
struct web_subject web_subject_copy(const struct web_subject *subject);

void web_subject_clear(struct web_subject *subject);

struct source *web_subject_source(struct web_subject *subject, struct error *err);

/* So that the next question finds a new daemon, or newer figures on disk. */
void web_subject_close_source(struct web_subject *subject);

#endif
