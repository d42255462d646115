daemon_perfd_SOURCES += \
	daemon/relay/asking.c daemon/relay/asking.h \
	daemon/relay/brief.c daemon/relay/brief.h \
	daemon/relay/clocks.c daemon/relay/clocks.h \
	daemon/relay/encode.h \
	daemon/relay/encode_states.c \
	daemon/relay/encode_threads.c \
	daemon/relay/fields.h \
	daemon/relay/glossary.c daemon/relay/glossary.h \
	daemon/relay/hooks.c daemon/relay/hooks.h \
	daemon/relay/host_clocks.c daemon/relay/host_clocks.h \
	daemon/relay/inflow.c daemon/relay/inflow.h \
	daemon/relay/inflow_glossary.c \
	daemon/relay/inflow_process.c \
	daemon/relay/job_port.c daemon/relay/job_port.h \
	daemon/relay/orders_down.c daemon/relay/orders_down.h \
	daemon/relay/outflow.c daemon/relay/outflow.h \
	daemon/relay/outflow_process.c \
	daemon/relay/pace.c daemon/relay/pace.h \
	daemon/relay/readings.c daemon/relay/readings.h \
	daemon/relay/replica.c daemon/relay/replica.h \
	daemon/relay/spool_down.c daemon/relay/spool_down.h \
	daemon/relay/spool_up.c daemon/relay/spool_up.h \
	daemon/relay/stragglers.c daemon/relay/stragglers.h \
	daemon/relay/times.c daemon/relay/times.h \
	daemon/relay/unsent.c daemon/relay/unsent.h \
	daemon/relay/upward.c daemon/relay/upward.h
