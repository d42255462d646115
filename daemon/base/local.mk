daemon_perfd_SOURCES += \
	daemon/base/accounts.c daemon/base/accounts.h \
	daemon/base/log.c daemon/base/log.h \
	daemon/base/runtime.c daemon/base/runtime.h \
	daemon/base/shares.c daemon/base/shares.h \
	daemon/base/state.h \
	daemon/base/supervisor.c daemon/base/supervisor.h \
	daemon/base/workers.c daemon/base/workers.h \
	daemon/base/zmq_parts.h
