# These go into the tarball whole. EXTRA_DIST would also take what the build has left in them.
whole_folders = bench debian docs examples packaging schema scripts tests
leftovers = '*.[ao]' '*.l[ao]' '*.generated.*' '*.trs' 'test_*.log' '*~' .deps .dirstamp .libs \
	__pycache__ .hypothesis

dist-hook:
	chmod -R u+w "$(distdir)"
	printf '%s\n' $(leftovers) $(check_PROGRAMS) $(EXTRA_PROGRAMS) | \
	    tar -C "$(srcdir)" -cf "$(distdir)/whole.tar" --exclude-from=- --mode=u+w $(whole_folders)
	cd "$(distdir)" && tar -xf whole.tar --no-same-owner && rm whole.tar
EXTRA_DIST += .clang-format .clang-tidy .ci/run

cmakedir = $(libdir)/cmake/$(PACKAGE)
modulefiledir = $(datadir)/modulefiles/$(PACKAGE)

# Filled in here, since `make install prefix=...` may differ from the build.
fill_in_places = $(SED) -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]prefix@|$(prefix)|' \
	-e 's|[@]bindir@|$(bindir)|' -e 's|[@]libdir@|$(libdir)|' -e 's|[@]mandir@|$(mandir)|' \
	-e 's|[@]includedir@|$(includedir)|' -e 's|[@]pkgconfigdir@|$(pkgconfigdir)|'
finders = "$(DESTDIR)$(cmakedir)/perfdConfig.cmake" \
	"$(DESTDIR)$(cmakedir)/perfdConfigVersion.cmake" "$(DESTDIR)$(modulefiledir)/$(VERSION)"

install-data-local: install-finders
install-finders:
	$(MKDIR_P) "$(DESTDIR)$(cmakedir)" "$(DESTDIR)$(modulefiledir)"
	for name in perfdConfig.cmake perfdConfigVersion.cmake; do \
	    $(fill_in_places) "$(srcdir)/packaging/cmake/$$name.in" > "$(DESTDIR)$(cmakedir)/$$name" || exit; \
	done
	$(fill_in_places) "$(srcdir)/packaging/modulefile.in" > "$(DESTDIR)$(modulefiledir)/$(VERSION)"
	chmod 644 $(finders)

uninstall-local: uninstall-finders
uninstall-finders:
	rm -f $(finders)

.PHONY: install-finders uninstall-finders
