lib_libtool_common_a_SOURCES += \
	lib/anomaly/blame.c lib/anomaly/blame.h \
	lib/anomaly/blend.c lib/anomaly/blend.h \
	lib/anomaly/call_list.h \
	lib/anomaly/call_sums.c lib/anomaly/call_sums.h \
	lib/anomaly/cause.c lib/anomaly/cause.h \
	lib/anomaly/circles.c lib/anomaly/circles.h \
	lib/anomaly/company.c lib/anomaly/company.h \
	lib/anomaly/comparer.c \
	lib/anomaly/cpu_use.c lib/anomaly/cpu_use.h \
	lib/anomaly/detector.c lib/anomaly/detector.h \
	lib/anomaly/episode.c lib/anomaly/episode.h \
	lib/anomaly/events.c lib/anomaly/events.h \
	lib/anomaly/excuses.c lib/anomaly/excuses.h \
	lib/anomaly/graph.c lib/anomaly/graph.h \
	lib/anomaly/grid.c lib/anomaly/grid.h \
	lib/anomaly/groups.c lib/anomaly/groups.h \
	lib/anomaly/hindsight.h \
	lib/anomaly/laps.c lib/anomaly/laps.h \
	lib/anomaly/links.c lib/anomaly/links.h \
	lib/anomaly/measures.c lib/anomaly/measures.h \
	lib/anomaly/mix.c lib/anomaly/mix.h \
	lib/anomaly/pace.c lib/anomaly/pace.h \
	lib/anomaly/periodic.c lib/anomaly/periodic.h \
	lib/anomaly/pollers.c lib/anomaly/pollers.h \
	lib/anomaly/pruning.c lib/anomaly/pruning.h \
	lib/anomaly/outline.c lib/anomaly/outline.h \
	lib/anomaly/reading.c lib/anomaly/reading.h \
	lib/anomaly/scorer.c lib/anomaly/scorer.h \
	lib/anomaly/seats.c lib/anomaly/seats.h \
	lib/anomaly/series.c lib/anomaly/series.h \
	lib/anomaly/sheet.c lib/anomaly/sheet.h \
	lib/anomaly/slots.c lib/anomaly/slots.h \
	lib/anomaly/subject.c lib/anomaly/subject.h \
	lib/anomaly/track.c lib/anomaly/track.h \
	lib/anomaly/usage.c lib/anomaly/usage.h \
	lib/anomaly/usual.c lib/anomaly/usual.h
