# What a site installs or adapts goes under PREFIX/share/perfd.
dist_pkgdata_DATA = etc/perfd.conf

# A site's own perfd.conf survives an upgrade.
install-data-local: install-site-config
install-site-config:
	$(MKDIR_P) "$(DESTDIR)$(sysconfdir)"
	test -e "$(DESTDIR)$(sysconfdir)/perfd.conf" || \
	    $(INSTALL_DATA) $(srcdir)/etc/perfd.conf "$(DESTDIR)$(sysconfdir)"

uninstall-local: uninstall-site-config
uninstall-site-config:
	! cmp -s $(srcdir)/etc/perfd.conf "$(DESTDIR)$(sysconfdir)/perfd.conf" || \
	    rm -f "$(DESTDIR)$(sysconfdir)/perfd.conf"

.PHONY: install-site-config uninstall-site-config

prometheusdir = $(pkgdatadir)/prometheus
dist_prometheus_DATA = \
	etc/prometheus/perfd-alerts.yml \
	etc/prometheus/perfd-alerts-test.yml \
	etc/prometheus/perfd-dashboard.json

slurmdir = $(pkgdatadir)/slurm
dist_slurm_SCRIPTS = etc/slurm/prolog etc/slurm/task-prolog etc/slurm/epilog etc/slurm/hooks
slurm_DATA = etc/slurm/settings
EXTRA_DIST += etc/slurm/settings.in
CLEANFILES += etc/slurm/settings
etc/slurm/settings: etc/slurm/settings.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed 's|@bindir[@]|$(bindir)|' $(srcdir)/$@.in >$@
