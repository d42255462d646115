lib_libtool_common_a_SOURCES += \
	lib/analysis/anomalies/anomalies.c \
	lib/analysis/anomalies/anomaly_backtraces.c lib/analysis/anomalies/anomaly_backtraces.h \
	lib/analysis/anomalies/anomaly_callers.c \
	lib/analysis/anomalies/anomaly_cells.h \
	lib/analysis/anomalies/anomaly_map.c \
	lib/analysis/anomalies/anomaly_neighbours.c
