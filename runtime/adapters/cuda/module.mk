CUDA_OBJECTS := $(call objects,runtime/adapters/cuda)

ifdef HAVE_CUPTI
$(eval $(call adapter,cupti,$(CUDA_OBJECTS) $(LOOKUP)))
$(B)/lib/taut/libtaut-cupti.so: private ADAPTER_LIBS := $(CUPTI_LIBS)
$(CUDA_OBJECTS): MODULE_CFLAGS := $(CUPTI_CFLAGS)
LINT_FLAGS += $(CUPTI_CFLAGS)
else
LINT_SKIPS += $(wildcard runtime/adapters/cuda/*.c tests/programs/cuda/*.c)
endif
