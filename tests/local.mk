# Unit tests, which `make check` runs. The end-to-end tests need no rows: pytest finds them.
UNIT_CFLAGS = $(TOOL_CFLAGS) $(CMOCKA_CFLAGS)
UNIT_LIBS = $(TOOL_LIBS) $(CMOCKA_LIBS)

# tests/unit/test_NAME.c takes three rows inside the condition:
#   unit_tests += tests/unit/test_NAME
#   tests_unit_test_NAME_CFLAGS = $(UNIT_CFLAGS)
#   tests_unit_test_NAME_LDADD = $(UNIT_LIBS)
unit_tests =
if HAVE_CMOCKA
unit_tests += tests/unit/test_analysis
tests_unit_test_analysis_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_analysis_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_catalog
tests_unit_test_catalog_SOURCES = tests/unit/test_catalog.c tests/unit/scratch.h
tests_unit_test_catalog_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_catalog_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_causality
tests_unit_test_causality_SOURCES = tests/unit/test_causality.c tests/unit/listed_events.h
tests_unit_test_causality_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_causality_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_clocks
tests_unit_test_clocks_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_clocks_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_estimates
tests_unit_test_estimates_SOURCES = tests/unit/test_estimates.c client-lib/core/estimates.c
tests_unit_test_estimates_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_estimates_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_filter_language
tests_unit_test_filter_language_SOURCES = tests/unit/test_filter_language.c tests/unit/filters.h
tests_unit_test_filter_language_CFLAGS = $(UNIT_CFLAGS) $(PCRE2_CFLAGS)
tests_unit_test_filter_language_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_filter_limits
tests_unit_test_filter_limits_SOURCES = tests/unit/test_filter_limits.c tests/unit/filters.h
tests_unit_test_filter_limits_CFLAGS = $(UNIT_CFLAGS) $(PCRE2_CFLAGS)
tests_unit_test_filter_limits_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_filter_patterns
tests_unit_test_filter_patterns_SOURCES = tests/unit/test_filter_patterns.c tests/unit/filters.h
tests_unit_test_filter_patterns_CFLAGS = $(UNIT_CFLAGS) $(PCRE2_CFLAGS)
tests_unit_test_filter_patterns_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_kernels
tests_unit_test_kernels_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_kernels_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_network
tests_unit_test_network_SOURCES = tests/unit/test_network.c lib/anomaly/learned/network.c
tests_unit_test_network_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_network_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_scores
tests_unit_test_scores_SOURCES = tests/unit/test_scores.c tests/unit/scratch.h
tests_unit_test_scores_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_scores_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_shares
tests_unit_test_shares_SOURCES = tests/unit/test_shares.c daemon/base/shares.c daemon/base/workers.c
tests_unit_test_shares_CFLAGS = $(UNIT_CFLAGS) $(EVENT_CFLAGS)
tests_unit_test_shares_LDADD = $(UNIT_LIBS) $(EVENT_LIBS)
unit_tests += tests/unit/test_spool
tests_unit_test_spool_SOURCES = tests/unit/test_spool.c tests/unit/scratch.h
tests_unit_test_spool_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_spool_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_store
tests_unit_test_store_SOURCES = tests/unit/test_store.c tests/unit/scratch.h \
	tests/unit/job_dump.c tests/unit/random_job.c tests/unit/random_job.h
tests_unit_test_store_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_store_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_strays
tests_unit_test_strays_SOURCES = tests/unit/test_strays.c tests/unit/scratch.h \
	tests/unit/listed_events.h
tests_unit_test_strays_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_strays_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_model
tests_unit_test_model_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_model_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_waits
tests_unit_test_waits_SOURCES = tests/unit/test_waits.c tests/unit/script.c tests/unit/script.h
tests_unit_test_waits_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_waits_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_waits_model
tests_unit_test_waits_model_SOURCES = tests/unit/test_waits_model.c tests/unit/script.c tests/unit/script.h
tests_unit_test_waits_model_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_waits_model_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_why
tests_unit_test_why_SOURCES = tests/unit/test_why.c tests/unit/running_job.h
tests_unit_test_why_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_why_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_why_model
tests_unit_test_why_model_SOURCES = tests/unit/test_why_model.c tests/unit/running_job.h
tests_unit_test_why_model_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_why_model_LDADD = $(UNIT_LIBS)
unit_tests += tests/unit/test_wire
tests_unit_test_wire_CFLAGS = $(UNIT_CFLAGS)
tests_unit_test_wire_LDADD = $(UNIT_LIBS)
endif

check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)

# A linker takes the first definition that it meets, and says nothing of another in an archive.
check-local: $(noinst_LIBRARIES) $(cli_perfctl_OBJECTS) $(daemon_perfd_OBJECTS)
	@for objects in "$(cli_perfctl_OBJECTS)" "$(daemon_perfd_OBJECTS)"; do \
		twice=$$(nm -g --defined-only $(noinst_LIBRARIES) $$objects | \
			$(AWK) '$$2 ~ /^[BDRT]$$/ && seen[$$3]++ { print $$3 }'); \
		test -z "$$twice" || { echo "error: defined twice:" $$twice >&2; exit 1; }; \
	done

include tests/fuzz/local.mk
