cli_perfctl_SOURCES += \
	cli/admin/job_options.c cli/admin/job_options.h \
	cli/admin/jobs.c \
	cli/admin/keygen.c \
	cli/admin/prune.c \
	cli/admin/prune_text.c cli/admin/prune_text.h \
	cli/admin/status.c \
	cli/admin/status_tree.c cli/admin/status_tree.h
