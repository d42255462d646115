daemon_perfd_SOURCES += \
	daemon/jobs/alerts.c daemon/jobs/alerts.h \
	daemon/jobs/archiver.c daemon/jobs/archiver.h \
	daemon/jobs/batch.c daemon/jobs/batch.h \
	daemon/jobs/batch_apply.c daemon/jobs/batch_apply.h \
	daemon/jobs/checkpoint_pace.c daemon/jobs/checkpoint_pace.h \
	daemon/jobs/checkpoints.c daemon/jobs/checkpoints.h \
	daemon/jobs/ingest.c daemon/jobs/ingest.h \
	daemon/jobs/intake.c daemon/jobs/intake.h \
	daemon/jobs/jobs.c daemon/jobs/jobs.h \
	daemon/jobs/jobs_revive.c \
	daemon/jobs/jobs_start.c \
	daemon/jobs/jobs_state.h \
	daemon/jobs/litter.c daemon/jobs/litter.h \
	daemon/jobs/live_job.c daemon/jobs/live_job.h \
	daemon/jobs/order_counters.c \
	daemon/jobs/order_filter.c \
	daemon/jobs/order_lines.c \
	daemon/jobs/order_trace.c \
	daemon/jobs/orders.c daemon/jobs/orders.h \
	daemon/jobs/pending.c daemon/jobs/pending.h \
	daemon/jobs/quota_disk.c daemon/jobs/quota_disk.h \
	daemon/jobs/quota_memory.c daemon/jobs/quota_memory.h \
	daemon/jobs/quotas.c daemon/jobs/quotas.h \
	daemon/jobs/relay_hooks.h \
	daemon/jobs/runners.c daemon/jobs/runners.h \
	daemon/jobs/scoring.c daemon/jobs/scoring.h \
	daemon/jobs/scoring_desk.c daemon/jobs/scoring_desk.h \
	daemon/jobs/sources.c daemon/jobs/sources.h \
	daemon/jobs/trace_ingest.c daemon/jobs/trace_ingest.h \
	daemon/jobs/watch.c daemon/jobs/watch.h
