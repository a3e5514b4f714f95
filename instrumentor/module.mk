ifneq ($(HAVE_LIBCLANG),)
ALL += $(B)/lib/taut/taut-instrument
LINT_FLAGS += $(LIBCLANG_CFLAGS)
$(call objects,instrumentor): MODULE_CFLAGS = $(LIBCLANG_CFLAGS)
$(B)/lib/taut/taut-instrument: $(call objects,instrumentor) $(SELECT) $(BASE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBCLANG_LIBS) -o $@
endif
