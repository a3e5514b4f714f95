UNIT_TESTS := $(patsubst tests/unit/%.c,$(B)/tests/%,$(wildcard tests/unit/*.c))

$(B)/tests/%: $(B)/obj/tests/unit/%.o $(PROFILE) $(SELECT) $(BASE)
	@mkdir -p $(@D)
	$(LINK) $^ $(PROFILE_LIBS) -lcmocka -o $@

check: all $(UNIT_TESTS)
	TAUT_BUILD=$(abspath $(B)) tests/run $(UNIT_TESTS) tests/commands/*.bats

.PHONY: check
