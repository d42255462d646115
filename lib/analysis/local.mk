lib_libtool_common_a_SOURCES += \
	lib/analysis/analysis.c lib/analysis/analysis.h \
	lib/analysis/cell_table.c lib/analysis/cell_table.h \
	lib/analysis/comm.c \
	lib/analysis/curves.c \
	lib/analysis/digest.c \
	lib/analysis/figure_cells.c lib/analysis/figure_cells.h \
	lib/analysis/filter.c \
	lib/analysis/frame.c lib/analysis/frame.h \
	lib/analysis/lines.c \
	lib/analysis/ranks.c \
	lib/analysis/report.c \
	lib/analysis/roofline.c \
	lib/analysis/series.c lib/analysis/series.h \
	lib/analysis/spots.c \
	lib/analysis/spread.c \
	lib/analysis/spread_cells.c lib/analysis/spread_cells.h \
	lib/analysis/stacks.c \
	lib/analysis/summary.c \
	lib/analysis/tail.c lib/analysis/tail.h \
	lib/analysis/trace.c
