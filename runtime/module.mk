HEADERS := $(patsubst runtime/%,$(B)/%,$(shell find runtime/include -name '*.h'))
ALL += $(HEADERS)
$(B)/include/%.h: runtime/include/%.h
	install -D -m 644 $< $@
