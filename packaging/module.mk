# Read last: the man pages need every command.
VERSION := $(shell sed -n 's/.*TAUT_VERSION "\(.*\)"/\1/p' base/home.h)

# Usage: $(call ship,SOURCE,PLACE IN THE TREE)
define ship
ALL += $(B)/$(2)
$(B)/$(2): $(1) base/home.h
	@mkdir -p $$(@D)
	sed 's/@VERSION@/$(VERSION)/' $$< >$$@
endef
$(eval $(call ship,share/taut.pc.in,lib/pkgconfig/taut.pc))
$(eval $(call ship,share/modulefile.in,share/modulefiles/taut/$(VERSION)))
$(foreach file,TautConfig.cmake TautConfigVersion.cmake,\
	$(eval $(call ship,share/cmake/$(file).in,lib/cmake/Taut/$(file))))
$(foreach command,taut pprof paraprof tau_exec,\
	$(eval $(call ship,share/completion.bash,share/bash-completion/completions/$(command))))

# What configure found, for `taut info`.
ALL += $(B)/share/taut/features
$(B)/share/taut/features: config.mk
	@mkdir -p $(@D)
	sed -n 's/^#:/ /p' $< >$@

$(B)/obj/man-pages: $(filter $(B)/bin/%,$(ALL)) packaging/man-pages.sh packaging/man-page.awk
	packaging/man-pages.sh $(B) $(VERSION)
	@touch $@
ALL += $(B)/obj/man-pages

install: all
	@packaging/install.sh install $(B) "$(DESTDIR)$(PREFIX)" "$(ARCH)"

uninstall:
	@packaging/install.sh uninstall "$(DESTDIR)$(PREFIX)"

demo: all
	$(if $(HAVE_MPI),,$(error The demo needs MPI; `make setup demo` installs it))
	@rm -rf $(B)/demo && cp -R examples/mpi-ring $(B)/demo
	@PATH="$(abspath $(B))/bin:$$PATH" MAKEFLAGS= $(MAKE) --no-print-directory -C $(B)/demo

PACKAGES ?= $(B)
dist:
	@mkdir -p $(B) "$(PACKAGES)"
	git ls-files -z >$(B)/dist-files
	tar --null -T $(B)/dist-files --owner=0 --group=0 --transform 's|^|taut-$(VERSION)/|S' \
		-czf "$(PACKAGES)/taut-$(VERSION).tar.gz"

deb: all
	packaging/deb.sh $(B) $(VERSION) "$(ARCH)" "$(PACKAGES)"

# Rewrites the table in docs/settings.md, which is last on that page.
settings-page: $(B)/bin/taut
	sed -i '/^| Setting |/,$$d' docs/settings.md
	$< info settings --markdown >>docs/settings.md

.PHONY: install uninstall demo dist deb settings-page
