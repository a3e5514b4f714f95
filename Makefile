# Builds everything into build/, which has the shape of an installed tree. Each folder's module.mk
# adds its own products to ALL.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

-include config.mk

B ?= build
CFLAGS ?= -O2 -g
TAUT_CPPFLAGS = -I. -I$(B)/generated -D_GNU_SOURCE
TAUT_CFLAGS = -std=gnu11 -Wall -Wextra $(WERROR) -fPIC -fvisibility=hidden \
	-ffunction-sections -fdata-sections
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,--gc-sections

# The objects of all C files in the folders $(1).
objects = $(patsubst %.c,$(B)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))

ALL :=
# What clang-tidy needs to parse every source; modules add their libraries' include paths.
LINT_FLAGS := $(TAUT_CPPFLAGS) -Iruntime/include
include base/module.mk select-files/module.mk profile/module.mk
include $(filter-out $(MAKEFILE_LIST),$(wildcard */module.mk runtime/adapters/*/module.mk))

all: $(ALL)

# A module sets MODULE_CFLAGS on the objects that need a library's headers.
$(B)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TAUT_CPPFLAGS) $(CPPFLAGS) $(TAUT_CFLAGS) $(CFLAGS) $(MODULE_CFLAGS) -MMD -MP -c $< -o $@

$(B)/obj/%.a:
	@rm -f $@
	$(AR) rcsT $@ $^

print-lint-flags:
	@echo $(LINT_FLAGS)

clean:
	rm -rf $(B)

.PHONY: all clean print-lint-flags
-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)
