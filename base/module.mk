BASE := $(B)/obj/libbase.a
$(BASE): $(call objects,base)
