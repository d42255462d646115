noinst_LTLIBRARIES += lib/libwire.la
noinst_LIBRARIES += lib/libtool-common.a

# Also part of the client, so it needs nothing but libc.
lib_libwire_la_CFLAGS = $(CLIENT_CFLAGS)
lib_libwire_la_SOURCES = \
	schema/kind_names.h schema/wire.h \
	lib/wire/codec.c lib/wire/codec.h \
	lib/wire/counter_names.c lib/wire/counter_names.h \
	lib/wire/kernel_events.c lib/wire/kernel_events.h \
	lib/wire/launcher.c lib/wire/launcher.h \
	lib/wire/line_patterns.c lib/wire/line_patterns.h \
	lib/wire/pending_room.c lib/wire/pending_room.h \
	lib/wire/procfs.c lib/wire/procfs.h \
	lib/wire/runtime_dir.c lib/wire/runtime_dir.h \
	lib/wire/scheduler.c lib/wire/scheduler.h \
	lib/wire/settings.c lib/wire/settings.h \
	lib/wire/values.h \
	lib/wire/variables.c lib/wire/variables.h

# Shared by the daemon and perfctl. The other folders of lib/ add their files.
lib_libtool_common_a_CFLAGS = $(TOOL_CFLAGS)
lib_libtool_common_a_SOURCES = \
	schema/control.h \
	lib/base/compare.h \
	lib/base/cpu.c lib/base/cpu.h \
	lib/base/enum_names.h \
	lib/base/error.c lib/base/error.h \
	lib/base/fields.h \
	lib/base/folders.c lib/base/folders.h \
	lib/base/heap_writer.c lib/base/heap_writer.h \
	lib/base/hash.h \
	lib/base/help.c lib/base/help.h \
	lib/base/host.h \
	lib/base/relocation.c lib/base/relocation.h \
	lib/base/csv.c lib/base/csv.h \
	lib/base/text.c lib/base/text.h \
	lib/base/text_file.c lib/base/text_file.h \
	lib/model/anomalies.c lib/model/anomalies.h \
	lib/base/units.c lib/base/units.h \
	lib/model/change_key.h \
	lib/model/changes.c lib/model/changes.h \
	lib/model/changes_packed.c \
	lib/model/definitions.c lib/model/definitions.h \
	lib/model/path_index.c lib/model/path_index.h \
	lib/model/history.c lib/model/history.h \
	lib/model/hosts.c lib/model/hosts.h \
	lib/model/job.c lib/model/job.h \
	lib/model/job_filters.c lib/model/job_filters.h \
	lib/model/job_state.c \
	lib/model/polls.c lib/model/polls.h \
	lib/model/process.c lib/model/process.h \
	lib/model/process_words.c \
	lib/model/rank_set.c lib/model/rank_set.h \
	lib/model/scores.c lib/model/scores.h \
	lib/model/weight.c lib/model/weight.h \
	lib/model/window.c
