# A new version of the schema is one more file here, and one more row in lib/store/schema.c.
SCHEMA_SQL = schema/profile-1.sql

BUILT_SOURCES += $(SCHEMA_SQL:.sql=.generated.h)
CLEANFILES += $(SCHEMA_SQL:.sql=.generated.h)
EXTRA_DIST += $(SCHEMA_SQL) schema/control.h schema/trace.h schema/wire.h

schemadir = $(pkgdatadir)/schema
dist_schema_DATA = schema/json/commands.json schema/json/parts.json schema/json/requests.json

# Each line becomes a C string literal. An unescaped question mark could start a trigraph.
.sql.generated.h:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    $(SED) -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' $< > $@.tmp && mv $@.tmp $@

SUFFIXES = .sql .generated.h
