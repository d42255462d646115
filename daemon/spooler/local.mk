daemon_perfd_SOURCES += \
	daemon/spooler/notes.c daemon/spooler/notes.h \
	daemon/spooler/spooled_jobs.c daemon/spooler/spooled_jobs.h \
	daemon/spooler/spooler.c daemon/spooler/spooler.h
