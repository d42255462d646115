daemon_perfd_SOURCES += \
	daemon/metrics/metrics_endpoint.c daemon/metrics/metrics_endpoint.h \
	daemon/metrics/metrics_page.c daemon/metrics/metrics_page.h
