SELECT := $(B)/obj/libselect.a
$(SELECT): $(call objects,select-files)

ALL += $(patsubst select-files/ready-made/%,$(B)/share/taut/select/%,$(wildcard select-files/ready-made/*))
$(B)/share/taut/select/%: select-files/ready-made/%
	install -D -m 644 $< $@
