lib_libtool_common_a_SOURCES += \
	lib/diagnosis/activity.c lib/diagnosis/activity.h \
	lib/diagnosis/awaited.c lib/diagnosis/awaited.h \
	lib/diagnosis/call_text.c lib/diagnosis/call_text.h \
	lib/diagnosis/calls.c lib/diagnosis/calls.h \
	lib/diagnosis/contention.c \
	lib/diagnosis/deadlock.c \
	lib/diagnosis/diagnosis.c lib/diagnosis/diagnosis.h \
	lib/diagnosis/ending.c \
	lib/diagnosis/excess.c lib/diagnosis/excess.h \
	lib/diagnosis/finding.c lib/diagnosis/finding.h \
	lib/diagnosis/and_or.c lib/diagnosis/and_or.h \
	lib/diagnosis/halt.c \
	lib/diagnosis/hotspot.c lib/diagnosis/hotspot.h \
	lib/diagnosis/hung.c \
	lib/diagnosis/imbalance.c \
	lib/diagnosis/knot.c lib/diagnosis/knot.h \
	lib/diagnosis/loads.c lib/diagnosis/loads.h \
	lib/diagnosis/lost_host.c \
	lib/diagnosis/meetings.c lib/diagnosis/meetings.h \
	lib/diagnosis/memory.c \
	lib/diagnosis/places.c lib/diagnosis/places.h \
	lib/diagnosis/stall.c \
	lib/diagnosis/standstill.c \
	lib/diagnosis/survey.c lib/diagnosis/survey.h \
	lib/diagnosis/subject_of.c \
	lib/diagnosis/transit.c lib/diagnosis/transit.h \
	lib/diagnosis/wait_graph.c lib/diagnosis/wait_graph.h
