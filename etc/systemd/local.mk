EXTRA_DIST += \
	etc/systemd/system/perfd.service.in \
	etc/systemd/system/perfd.socket \
	etc/systemd/system/run-perfd-pending.mount \
	etc/systemd/sysusers.conf \
	etc/systemd/tmpfiles.conf \
	etc/systemd/user/perfd.service.in \
	etc/systemd/user/perfd.socket

if HAVE_SYSTEMD
INSTALL_UNITS = install-units
UNINSTALL_UNITS = uninstall-units
endif
install-data-local: $(INSTALL_UNITS)
uninstall-local: $(UNINSTALL_UNITS)

# Filled in here, since `make install prefix=...` may differ from the build.
install-units:
	for kind in system user; do \
	    from="$(srcdir)/etc/systemd/$$kind" to="$(DESTDIR)$(systemdlibdir)/systemd/$$kind" && \
	    $(MKDIR_P) "$$to" && $(INSTALL_DATA) "$$from/perfd.socket" "$$to" && \
	    $(SED) 's|[@]bindir@|$(bindir)|' "$$from/perfd.service.in" > "$$to/perfd.service" && \
	    chmod 644 "$$to/perfd.service" || exit; \
	done
	$(INSTALL_DATA) "$(srcdir)/etc/systemd/system/run-perfd-pending.mount" \
	    "$(DESTDIR)$(systemdlibdir)/systemd/system"
	for kind in sysusers tmpfiles; do \
	    to="$(DESTDIR)$(systemdlibdir)/$$kind.d" && $(MKDIR_P) "$$to" && \
	    $(INSTALL_DATA) "$(srcdir)/etc/systemd/$$kind.conf" "$$to/perfd.conf" || exit; \
	done

uninstall-units:
	for file in systemd/system/perfd.service systemd/system/perfd.socket \
	    systemd/system/run-perfd-pending.mount \
	    systemd/user/perfd.service systemd/user/perfd.socket \
	    sysusers.d/perfd.conf tmpfiles.d/perfd.conf; do \
	    rm -f "$(DESTDIR)$(systemdlibdir)/$$file"; \
	done

.PHONY: install-units uninstall-units
