lib_libtool_common_a_SOURCES += \
	lib/keys/key_maker.c \
	lib/keys/key_maker.h \
	lib/keys/keys.c \
	lib/keys/keys.h
