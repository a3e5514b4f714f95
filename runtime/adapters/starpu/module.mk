# StarPU 1.4 and later call a tool; for 1.3 the adapter stands in front of its internals. It is not
# linked with StarPU, which the program brings.
STARPU_UNUSED := runtime/adapters/starpu/$(if $(filter -lstarpu-1.3,$(STARPU_LIBS)),tool,internals).c
STARPU_OBJECTS := $(filter-out $(B)/obj/$(STARPU_UNUSED:.c=.o),$(call objects,runtime/adapters/starpu))

ifdef HAVE_STARPU
$(eval $(call adapter,starpu,$(STARPU_OBJECTS) $(LOOKUP)))
$(STARPU_OBJECTS): MODULE_CFLAGS := $(STARPU_CFLAGS)
LINT_FLAGS += $(STARPU_CFLAGS)
LINT_SKIPS += $(STARPU_UNUSED)
else
LINT_SKIPS += $(wildcard runtime/adapters/starpu/*.c examples/starpu/*.c */programs/starpu*.c)
endif
