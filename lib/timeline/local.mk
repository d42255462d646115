cli_perfctl_SOURCES += \
	lib/timeline/arrows.c lib/timeline/arrows.h \
	lib/timeline/gatherings.c lib/timeline/gatherings.h \
	lib/timeline/grid.h \
	lib/timeline/index.c lib/timeline/index.h \
	lib/timeline/indexing.c lib/timeline/indexing.h \
	lib/timeline/lines.c lib/timeline/lines.h \
	lib/timeline/marks.c lib/timeline/marks.h \
	lib/timeline/moment.c lib/timeline/moment.h \
	lib/timeline/picture.c lib/timeline/picture.h \
	lib/timeline/row.c lib/timeline/row.h \
	lib/timeline/sketch.c lib/timeline/sketch.h \
	lib/timeline/span.c lib/timeline/span.h
