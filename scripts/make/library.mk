# libhalfstep: everything below the front ends.

LIBRARY_OBJECTS := $(call objects_of,$(call sources_in,fp decoder isa sim/core sim/devices))
LIBRARY_LIBS := -ldw -lelf

all: $(BUILD)/libhalfstep.a

$(BUILD)/libhalfstep.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	$(AR) rcs $@ $^
