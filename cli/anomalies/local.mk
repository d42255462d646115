cli_perfctl_SOURCES += \
	cli/anomalies/anomalies.c \
	cli/anomalies/anomalies_frames.c cli/anomalies/anomalies_frames.h \
	cli/anomalies/anomalies_map.c cli/anomalies/anomalies_map.h \
	cli/anomalies/anomalies_model.c cli/anomalies/anomalies_model.h \
	cli/anomalies/anomalies_text.c cli/anomalies/anomalies_text.h \
	cli/anomalies/anomalies_train.c \
	cli/anomalies/anomalies_tree.c cli/anomalies/anomalies_tree.h \
	cli/anomalies/anomalies_tree_text.c \
	cli/anomalies/anomalies_views.c cli/anomalies/anomalies_views.h
