bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions

# Each shell finds them by these names.
bashcompletion_DATA = etc/completion/perfctl etc/completion/perfd
zshcompletion_DATA = etc/completion/_perfctl
EXTRA_DIST += etc/completion/perfctl.bash etc/completion/perfctl.zsh
CLEANFILES += $(bashcompletion_DATA) $(zshcompletion_DATA)

$(bashcompletion_DATA): etc/completion/perfctl.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $(srcdir)/etc/completion/perfctl.bash >$@
$(zshcompletion_DATA): etc/completion/perfctl.zsh
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $(srcdir)/etc/completion/perfctl.zsh >$@
