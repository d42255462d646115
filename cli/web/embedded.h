/* The answers that a one-file report holds: those that its views open with, and within bounds those
 * that a click asks for. */
#ifndef PERFD_CLI_WEB_EMBEDDED_H
#define PERFD_CLI_WEB_EMBEDDED_H

#include "cli/web/subject.h"

/* [{"question", "options", "reply"}], all of one instant. NULL if the job cannot be read, or the
 * run that the subject is to be compared with. */
json_t *embedded_answers(struct web_subject *subject, struct error *err);

#endif
