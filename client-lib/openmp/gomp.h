/* gcc's libgomp, which has no OMPT, and for which `perfctl run --openmp` preloads libomp. */
#ifndef PERFD_OPENMP_GOMP_H
#define PERFD_OPENMP_GOMP_H

/* Before libomp starts: undo what libgomp's constructor did, and warn of what libomp lacks. */
void gomp_hand_over(void);

/* At exit: suggest --openmp if libgomp seems to have run parallel regions. */
void gomp_hint(void);

#endif
