lib_libtool_common_a_SOURCES += \
    lib/store/age.c lib/store/age.h \
    lib/store/anomalies.c lib/store/anomalies.h \
    lib/store/catalog.c lib/store/catalog.h \
    lib/store/catalog_index.c lib/store/catalog_index.h \
    lib/store/catalog_records.c \
    lib/store/catalog_state_dir.c \
    lib/store/catalog_summaries.c \
    lib/store/cells.h \
    lib/store/cursor.c lib/store/cursor.h \
    lib/store/database.c lib/store/database.h \
    lib/store/experiment.c lib/store/experiment.h \
    lib/store/files.c lib/store/files.h \
    lib/store/image.c \
    lib/store/index_line.c lib/store/index_line.h \
    lib/store/job_choice.c lib/store/job_choice.h \
    lib/store/journal.c lib/store/journal.h \
    lib/store/lineage.c lib/store/lineage.h \
    lib/store/packed_rows.c lib/store/packed_rows.h \
    lib/store/pruning.c lib/store/pruning.h \
    lib/store/read.c \
    lib/store/rows.c lib/store/rows.h \
    lib/store/schema.c lib/store/schema.h \
    lib/store/screening.c lib/store/screening.h \
    lib/store/shelf.c lib/store/shelf.h \
    lib/store/sites.c \
    lib/store/store.c lib/store/store.h \
    lib/store/tables.c lib/store/tables.h \
    lib/store/writer.c lib/store/writer.h
