ALL += $(B)/bin/taut $(B)/bin/pprof $(B)/bin/paraprof
$(B)/bin/taut: $(call objects,analysis analysis/*) $(PROFILE) $(SELECT) $(BASE)
	@mkdir -p $(@D)
	$(LINK) $^ $(PROFILE_LIBS) -o $@

$(B)/bin/pprof $(B)/bin/paraprof: | $(B)/bin/taut
	ln -sf taut $@
