cli_perfctl_SOURCES += \
	cli/symbols/module.c cli/symbols/module.h \
	cli/symbols/naming.c cli/symbols/naming.h \
	cli/symbols/python_code.c cli/symbols/python_code.h \
	cli/symbols/sites.c cli/symbols/sites.h \
	cli/symbols/source_text.c cli/symbols/source_text.h \
	cli/symbols/symbols.c cli/symbols/symbols.h
