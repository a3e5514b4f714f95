ALL += $(B)/bin/tau_exec
$(B)/bin/tau_exec: $(call objects,wrappers/exec) $(BASE)
	@mkdir -p $(@D)
	$(LINK) $^ -o $@
