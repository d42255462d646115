daemon_perfd_SOURCES += \
	daemon/pruning/pruner.c daemon/pruning/pruner.h \
	daemon/pruning/retention.c daemon/pruning/retention.h
