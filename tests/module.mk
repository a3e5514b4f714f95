UNIT_TESTS := $(patsubst tests/unit/%.c,$(B)/tests/%,$(wildcard tests/unit/*.c))

$(B)/tests/%: $(B)/obj/tests/unit/%.o $(PROFILE) $(SELECT) $(BASE)
	@mkdir -p $(@D)
	$(LINK) $^ $(PROFILE_LIBS) -lcmocka -o $@

check: all $(UNIT_TESTS)
	TAUT_BUILD=$(abspath $(B)) tests/run $(UNIT_TESTS) tests/commands/*.bats

.PHONY: check

# Each test makes a package from the sources, and installs it elsewhere.
check-packages: all
	TAUT_BUILD=$(abspath $(B)) tests/run tests/packages/*.bats

SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# The commands and the profile library under ASan and UBSan, in a copy of the plain tree. The runtime
# stays plain, since it goes into programs that have no sanitizer.
SANITIZED := $(B)/sanitized
SANITIZED_PROGRAMS := bin/taut $(UNIT_TESTS:$(B)/%=%)
SANITIZED_TESTS = $(shell grep -lE '\<(pprof|paraprof|taut (report|diff|export|select|trace))\>' \
	tests/commands/*.bats)
check-sanitized: all
	$(MAKE) B=$(SANITIZED) CFLAGS='-O1 -g $(SANITIZE)' $(SANITIZED_PROGRAMS:%=$(SANITIZED)/%)
	rm -rf $(SANITIZED)/tree && mkdir $(SANITIZED)/tree
	cp -a $(addprefix $(B)/,bin include lib share) $(SANITIZED)/tree
	cp $(SANITIZED)/bin/taut $(SANITIZED)/tree/bin
	ASAN_OPTIONS=exitcode=99:detect_leaks=0 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
		TAUT_BUILD=$(abspath $(SANITIZED))/tree \
		tests/run $(UNIT_TESTS:$(B)/%=$(SANITIZED)/%) $(SANITIZED_TESTS)

# A target's own corpus is kept from run to run. tests/data/ seeds it, and NAME.dict guides it.
FUZZERS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 5

$(B)/fuzzers/%: $(B)/obj/tests/fuzz/%.o $(PROFILE) $(SELECT) $(BASE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $^ $(PROFILE_LIBS) -o $@

fuzz $(FUZZERS:%=fuzz-%):
	$(MAKE) B=$(B)/fuzz CC=clang CFLAGS='-O1 -g $(SANITIZE) -fsanitize=fuzzer-no-link' \
		$(patsubst %,$(B)/fuzz/fuzzers/%,$(chosen_fuzzers))
	tests/fuzz/run $(FUZZ_SECONDS) $(patsubst %,$(B)/fuzz/fuzzers/%,$(chosen_fuzzers))
chosen_fuzzers = $(if $(filter fuzz,$@),$(FUZZERS),$(@:fuzz-%=%))

.PHONY: check-packages check-sanitized fuzz $(FUZZERS:%=fuzz-%)
