cli_perfctl_SOURCES += \
	cli/adapters/counter_catalog.c cli/adapters/counter_catalog.h \
	cli/adapters/kokkos.c cli/adapters/kokkos.h \
	cli/adapters/libomp.c cli/adapters/libomp.h \
	cli/adapters/python.c cli/adapters/python.h \
	cli/adapters/wrap_store.c cli/adapters/wrap_store.h
