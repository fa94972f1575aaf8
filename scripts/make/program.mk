# build/halfstep: the front ends, linked with the library.

PROGRAM_OBJECTS := $(call objects_of,$(call sources_in,sim/cli sim/suite sim/trace sim/debugger sim/gdb) $(wildcard sim/viewer/*.c))
PROGRAM_LIBS := -lz -lreadline -ljansson -lm

all: $(BUILD)/halfstep

$(BUILD)/halfstep: $(PROGRAM_OBJECTS) $(BUILD)/libhalfstep.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(LIBRARY_LIBS) $(PROGRAM_LIBS) -o $@
