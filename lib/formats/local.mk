# Other tools' files. The daemon needs none of this.
noinst_LIBRARIES += lib/libformats.a
FORMATS_LIBS = lib/libformats.a $(OTF2_LIBS) $(EXPAT_LIBS) $(ZLIB_LIBS) $(YAJL_LIBS)
lib_libformats_a_CFLAGS = $(TOOL_CFLAGS) $(OTF2_CFLAGS) $(EXPAT_CFLAGS) $(ZLIB_CFLAGS) $(YAJL_CFLAGS)
lib_libformats_a_SOURCES = lib/base/progress.h

lib_libformats_a_SOURCES += \
	lib/formats/csv.h \
	lib/formats/csv_read.c \
	lib/formats/csv_sheet.c lib/formats/csv_sheet.h \
	lib/formats/csv_write.c \
	lib/formats/cubex.h \
	lib/formats/cubex/anchor.c \
	lib/formats/cubex/conventions.h \
	lib/formats/cubex/cube.h \
	lib/formats/cubex/inflater.c lib/formats/cubex/inflater.h \
	lib/formats/cubex/metrics.c \
	lib/formats/cubex/order.c lib/formats/cubex/order.h \
	lib/formats/cubex/plan.h \
	lib/formats/cubex/program.c \
	lib/formats/cubex/read.c \
	lib/formats/cubex/rows.c lib/formats/cubex/rows.h \
	lib/formats/cubex/system.c \
	lib/formats/cubex/tar.c lib/formats/cubex/tar.h \
	lib/formats/cubex/write.c \
	lib/formats/cubex/write_anchor.c \
	lib/formats/cubex/xml.c lib/formats/cubex/xml.h \
	lib/formats/flamegraph.c lib/formats/flamegraph.h \
	lib/formats/folded.c lib/formats/folded.h \
	lib/formats/records.c lib/formats/records.h \
	lib/formats/stad.h \
	lib/formats/stad/backtraces.c \
	lib/formats/stad/entries.c \
	lib/formats/stad/events.c \
	lib/formats/stad/features.c \
	lib/formats/stad/graph.c \
	lib/formats/stad/parts.h \
	lib/formats/stad/scores.c \
	lib/formats/stad/write.c \
	lib/formats/speedscope.h \
	lib/formats/speedscope_frames.c lib/formats/speedscope_frames.h \
	lib/formats/speedscope_read.c \
	lib/formats/speedscope_write.c \
	lib/formats/stacks.c lib/formats/stacks.h

lib_libformats_a_SOURCES += \
	lib/formats/caliper.h \
	lib/formats/caliper/cali_reader.c \
	lib/formats/caliper/context.c lib/formats/caliper/context.h \
	lib/formats/caliper/nodes.c lib/formats/caliper/nodes.h \
	lib/formats/caliper/records.c lib/formats/caliper/records.h \
	lib/formats/caliper/split_reader.c \
	lib/formats/caliper/split_writer.c \
	lib/formats/chunks.c lib/formats/chunks.h \
	lib/formats/columns/choice.c \
	lib/formats/columns/columns.h \
	lib/formats/columns/globals.c lib/formats/columns/globals.h \
	lib/formats/columns/layout.h \
	lib/formats/columns/meaning.c lib/formats/columns/meaning.h \
	lib/formats/columns/rows.c \
	lib/formats/columns/sheet.c lib/formats/columns/sheet.h \
	lib/formats/columns/table.c lib/formats/columns/table.h \
	lib/formats/decimal.c lib/formats/decimal.h \
	lib/formats/doubling.h \
	lib/formats/hatchet.h \
	lib/formats/hatchet/document.h \
	lib/formats/hatchet/parser.c \
	lib/formats/hatchet/reader.c \
	lib/formats/hatchet/words.c lib/formats/hatchet/words.h \
	lib/formats/hatchet/writer.c \
	lib/formats/json_sieve.c lib/formats/json_sieve.h \
	lib/formats/json_stream.c lib/formats/json_stream.h \
	lib/formats/misfit.c lib/formats/misfit.h \
	lib/formats/sink.c lib/formats/sink.h \
	lib/formats/time_unit.c lib/formats/time_unit.h

lib_libformats_a_SOURCES += \
	lib/formats/builder.h \
	lib/formats/builder/builder.c \
	lib/formats/builder/finish.c \
	lib/formats/builder/kinds.c \
	lib/formats/builder/notes.c \
	lib/formats/builder/state.h \
	lib/formats/builder/threads.c \
	lib/formats/merge.c lib/formats/merge.h \
	lib/formats/merge_rows.c lib/formats/merge_rows.h \
	lib/formats/tau.h \
	lib/formats/tau/chains.c lib/formats/tau/chains.h \
	lib/formats/tau/file.c lib/formats/tau/file.h \
	lib/formats/tau/folder.c lib/formats/tau/folder.h \
	lib/formats/tau/names.c lib/formats/tau/names.h \
	lib/formats/tau/notes.c lib/formats/tau/notes.h \
	lib/formats/tau/tree.c lib/formats/tau/tree.h \
	lib/formats/tau/metadata.c \
	lib/formats/tau/read.c \
	lib/formats/tau/words.h \
	lib/formats/tau/write.c lib/formats/tau/writer.h \
	lib/formats/tau/write_timers.c \
	lib/formats/walk.c lib/formats/walk.h \
	lib/formats/export.c lib/formats/export.h \
	lib/formats/export_spool.c lib/formats/export_spool.h \
	lib/formats/exporter.c lib/formats/exporter.h \
	lib/formats/otf2_conventions.h \
	lib/formats/otf2_write.h \
	lib/formats/otf2_writer/archive.c \
	lib/formats/otf2_writer/comms.c \
	lib/formats/otf2_writer/events.c \
	lib/formats/otf2_writer/layout.c lib/formats/otf2_writer/layout.h \
	lib/formats/otf2_writer/metrics.c \
	lib/formats/otf2_writer/mpi.c \
	lib/formats/otf2_writer/out.h \
	lib/formats/otf2_writer/regions.c \
	lib/formats/otf2_writer/rma.c \
	lib/formats/otf2_writer/roles.c lib/formats/otf2_writer/roles.h \
	lib/formats/otf2_writer/strings.c \
	lib/formats/otf2_writer/system.c \
	lib/formats/perfetto.c lib/formats/perfetto.h \
	lib/formats/perfetto_fields.h \
	lib/formats/perfetto_tracks.c lib/formats/perfetto_tracks.h \
	lib/formats/protobuf.h \
	lib/formats/staging.c lib/formats/staging.h \
	lib/formats/importer.c lib/formats/importer.h \
	lib/formats/otf2_reader.h \
	lib/formats/otf2_reader/archive.c lib/formats/otf2_reader/archive.h \
	lib/formats/otf2_reader/calls.c \
	lib/formats/otf2_reader/comms.c \
	lib/formats/otf2_reader/cursor.c lib/formats/otf2_reader/cursor.h \
	lib/formats/otf2_reader/definitions.c \
	lib/formats/otf2_reader/files.c \
	lib/formats/otf2_reader/layout.c \
	lib/formats/otf2_reader/library.c lib/formats/otf2_reader/library.h \
	lib/formats/otf2_reader/library_definitions.c \
	lib/formats/otf2_reader/library_events.c \
	lib/formats/otf2_reader/messages.c \
	lib/formats/otf2_reader/metrics.c \
	lib/formats/otf2_reader/records.h \
	lib/formats/otf2_reader/regions.c \
	lib/formats/otf2_reader/values.c \
	lib/formats/otf2_reader/worker.c lib/formats/otf2_reader/worker.h \
	lib/trace/profile.c lib/trace/profile.h \
	lib/anomaly/walk.c lib/anomaly/walk.h \
	lib/trace/profile_in_step.c \
	lib/trace/profile_run.c lib/trace/profile_run.h \
	lib/trace/profile_thread.c lib/trace/profile_thread.h \
	lib/trace/profile_tree.c lib/trace/profile_tree.h
