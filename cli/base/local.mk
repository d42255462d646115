cli_perfctl_SOURCES += \
	cli/base/arguments.c cli/base/arguments.h \
	cli/base/command.c cli/base/command.h \
	cli/base/fields.h \
	cli/base/filter_file.c cli/base/filter_file.h \
	cli/base/filter_phrases.c cli/base/filter_phrases.h \
	cli/base/heat_scale.h \
	cli/base/installation.c cli/base/installation.h \
	cli/base/output.c cli/base/output.h \
	cli/base/phrases.c cli/base/phrases.h \
	cli/base/plot.c cli/base/plot.h \
	cli/base/progress.c cli/base/progress.h \
	cli/base/subcommands.c cli/base/subcommands.h \
	cli/base/suggest.c cli/base/suggest.h \
	cli/base/table.c cli/base/table.h \
	cli/base/users.c cli/base/users.h
