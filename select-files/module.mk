SELECT := $(B)/obj/libselect.a
$(SELECT): $(call objects,select-files)
