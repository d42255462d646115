daemon_perfd_SOURCES += \
	daemon/config/config.c daemon/config/config.h \
	daemon/config/config_keys.c daemon/config/config_keys.h \
	daemon/config/config_types.c \
	daemon/config/config_values.c \
	daemon/config/options.c daemon/config/options.h \
	daemon/config/site_filter.c daemon/config/site_filter.h
