lib_libtool_common_a_SOURCES += \
    lib/spool/clocks.c lib/spool/clocks.h \
    lib/spool/copy.c lib/spool/copy.h \
    lib/spool/files.c lib/spool/files.h \
    lib/spool/folder.c lib/spool/folder.h \
    lib/spool/frames.c lib/spool/frames.h \
    lib/spool/latest.c lib/spool/latest.h \
    lib/spool/marks.c lib/spool/marks.h \
    lib/spool/message.c lib/spool/message.h \
    lib/spool/mirror.h lib/spool/mirror_copy.c lib/spool/mirror_source.c \
    lib/spool/output.c lib/spool/output.h \
    lib/spool/packing.c lib/spool/packing.h \
    lib/spool/process_writer.c lib/spool/process_writer.h \
    lib/spool/recorder.c lib/spool/recorder.h \
    lib/spool/writer.c lib/spool/writer.h \
    lib/spool/spool.c \
    lib/spool/spool.h

# The decoder.
lib_libtool_common_a_SOURCES += \
    lib/spool/decoder/catalog.c lib/spool/decoder/catalog.h \
    lib/spool/decoder/cursors.h \
    lib/spool/decoder/message.c lib/spool/decoder/message.h \
    lib/spool/decoder/parts.c lib/spool/decoder/parts.h \
    lib/spool/decoder/records.c lib/spool/decoder/records.h \
    lib/spool/decoder/rewinds.c lib/spool/decoder/rewinds.h \
    lib/spool/decoder/scale.c lib/spool/decoder/scale.h \
    lib/spool/decoder/stack.c lib/spool/decoder/stack.h \
    lib/spool/decoder/survey.c lib/spool/decoder/survey.h \
    lib/spool/decoder/thread.c lib/spool/decoder/thread.h \
    lib/spool/decoder/thread_cursor.c \
    lib/spool/decoder/value_cursor.c \
    lib/spool/decoder/words.c lib/spool/decoder/words.h \
    lib/spool/decoder/spool_trace.c lib/spool/decoder/spool_trace.h
