lib_libtool_common_a_SOURCES += \
	lib/anomaly/learned/fit.c lib/anomaly/learned/fit.h \
	lib/anomaly/learned/frame.c lib/anomaly/learned/frame.h \
	lib/anomaly/learned/learned.c lib/anomaly/learned/learned.h \
	lib/anomaly/learned/model.c lib/anomaly/learned/model.h \
	lib/anomaly/learned/model_file.c \
	lib/anomaly/learned/network.c lib/anomaly/learned/network.h \
	lib/anomaly/learned/verdict.c lib/anomaly/learned/verdict.h \
	lib/anomaly/learned/window.c lib/anomaly/learned/window.h

# Only perfctl trains.
cli_perfctl_SOURCES += \
	lib/anomaly/learned/census.c lib/anomaly/learned/census.h \
	lib/anomaly/learned/lessons.c lib/anomaly/learned/lessons.h \
	lib/anomaly/learned/margins.c lib/anomaly/learned/margins.h \
	lib/anomaly/learned/training.c lib/anomaly/learned/training.h
