/* A forked process that cannot report at all has its first ancestor say so, through a shared page.
 */
#ifndef PERFD_CORE_FORKS_H
#define PERFD_CORE_FORKS_H

void forks_prepare(void);

/* When this process's last report is lost. */
void forks_note_unheard(void);

/* Before each report. */
void forks_warn_of_unheard(void);

#endif
