# The man pages are made from the programs' own --help and from docs/. Which pages there are is
# known only then, so they have rules of their own.
MAN_GENERATOR = man/make_pages.py man/help_text.py man/markdown.py man/scd.py man/settings.py
EXTRA_DIST += $(MAN_GENERATOR)

if HAVE_SCDOC
noinst_DATA = man/pages/made
man/pages/made: $(MAN_GENERATOR) $(srcdir)/docs/*.md etc/perfd.conf client-lib/include/perfd.h \
		cli/perfctl$(EXEEXT) cli/compilers/perfd-instrument$(EXEEXT) daemon/perfd$(EXEEXT)
	$(AM_V_GEN)rm -rf $(@D) && $(PYTHON) -B $(srcdir)/man/make_pages.py --scdoc "$(SCDOC)" \
	    --version $(VERSION) --docdir "$(docdir)/docs" $(@D) && touch $@

install-man-pages: man/pages/made
	for folder in man1 man3 man5 man8; do \
	    $(MKDIR_P) "$(DESTDIR)$(mandir)/$$folder" && \
	    $(INSTALL_DATA) man/pages/$$folder/* "$(DESTDIR)$(mandir)/$$folder" || exit; \
	done

uninstall-man-pages: man/pages/made
	for page in man/pages/man?/*; do rm -f "$(DESTDIR)$(mandir)/$${page#man/pages/}"; done
else
install-man-pages uninstall-man-pages:
endif

# The manual itself, and the programs that its guides use.
MANUAL_FOLDERS = docs docs/guides docs/pictures examples examples/kokkos

install-manual:
	for folder in $(MANUAL_FOLDERS); do \
	    $(MKDIR_P) "$(DESTDIR)$(docdir)/$$folder" && \
	    $(INSTALL_DATA) $(srcdir)/$$folder/*.* "$(DESTDIR)$(docdir)/$$folder" || exit; \
	done

uninstall-manual:
	for folder in $(MANUAL_FOLDERS); do \
	    for file in $(srcdir)/$$folder/*.*; do \
	        rm -f "$(DESTDIR)$(docdir)/$$folder/$${file##*/}"; \
	    done; \
	done

clean-man-pages:
	rm -rf man/pages

install-data-local: install-man-pages install-manual
uninstall-local: uninstall-man-pages uninstall-manual
clean-local: clean-man-pages
.PHONY: install-man-pages uninstall-man-pages clean-man-pages install-manual uninstall-manual
