ANALYSIS_LIBS := $(shell $(PKG_CONFIG) --libs jansson)

ALL += $(B)/bin/taut
$(B)/bin/taut: $(call objects,analysis analysis/*) $(PROFILE) $(SELECT) $(BASE)
	@mkdir -p $(@D)
	$(LINK) $^ $(ANALYSIS_LIBS) $(PROFILE_LIBS) -o $@
