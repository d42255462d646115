lib_libtool_common_a_SOURCES += \
    lib/clock/fit.c lib/clock/fit.h \
    lib/clock/now.c lib/clock/now.h \
    lib/clock/time_map.c lib/clock/time_map.h
