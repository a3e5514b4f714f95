VERSION := $(shell sed -n 's/.*TAUT_VERSION "\(.*\)"/\1/p' base/home.h)

# What configure found, for `taut info`.
ALL += $(B)/share/taut/features
$(B)/share/taut/features: config.mk
	@mkdir -p $(@D)
	sed -n 's/^#:/ /p' $< >$@

install: all
	@packaging/install.sh install $(B) "$(DESTDIR)$(PREFIX)" "$(ARCH)"

uninstall:
	@packaging/install.sh uninstall "$(DESTDIR)$(PREFIX)"

demo: all
	@PATH="$(abspath $(B))/bin:$$PATH" $(MAKE) --no-print-directory -C examples/mpi-ring

.PHONY: install uninstall demo
