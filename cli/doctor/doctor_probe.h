/* What the probe does, so that doctor knows what must be recorded. */
#ifndef PERFD_CLI_DOCTOR_DOCTOR_PROBE_H
#define PERFD_CLI_DOCTOR_DOCTOR_PROBE_H

#define PROBE_REGION "probe"
#define PROBE_CALLS 1000
#define PROBE_THREADS 2
#define PROBE_SPINNER "probe_spin"
#define PROBE_SPIN_S 0.1

#endif
