cli_perfctl_SOURCES += \
	cli/doctor/doctor.c cli/doctor/doctor.h \
	cli/doctor/doctor_building.c \
	cli/doctor/doctor_counters.c \
	cli/doctor/doctor_daemon.c \
	cli/doctor/doctor_machine.c \
	cli/doctor/doctor_mpi.c \
	cli/doctor/doctor_recording.c \
	cli/doctor/doctor_trial.c cli/doctor/doctor_trial.h

doctor_probedir = $(pkglibdir)
doctor_probe_PROGRAMS = cli/probe
cli_probe_SOURCES = cli/doctor/doctor_probe.c cli/doctor/doctor_probe.h
# The run path serves an installation that was moved.
cli_probe_LDFLAGS = $(AM_LDFLAGS) -export-dynamic -Wl,-rpath,'$$ORIGIN/..'
cli_probe_LDADD = client-lib/libperfd.la -ldl
