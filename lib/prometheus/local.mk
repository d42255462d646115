lib_libtool_common_a_SOURCES += \
	lib/prometheus/exposition.c lib/prometheus/exposition.h \
	lib/prometheus/families.c lib/prometheus/families.h \
	lib/prometheus/job_series.c lib/prometheus/job_series.h
