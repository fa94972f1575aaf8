# The half-precision proofs of docs/floating-point.md. Each part is a target, such as exhaustive-fused.

SAMPLE ?= 1

EXHAUSTIVE_UNARY := $(addprefix exhaustive-,integers formats unary)
EXHAUSTIVE_BINARY := $(addprefix exhaustive-,add sub mul div min max minnm maxnm compare)
EXHAUSTIVE_MUL_ADD := $(addprefix exhaustive-,chained fused)
EXHAUSTIVE_PARTS := $(EXHAUSTIVE_MUL_ADD) $(EXHAUSTIVE_BINARY) $(EXHAUSTIVE_UNARY)
EXHAUSTIVE_PROGRAMS := $(patsubst %,$(BUILD)/tests/exhaustive/%_avx2,unary binary mul_add)

.PHONY: exhaustive $(EXHAUSTIVE_PARTS)

exhaustive: $(EXHAUSTIVE_PARTS) ## check half precision on every input (x86-64); SAMPLE=101 takes one in 101

$(EXHAUSTIVE_UNARY): $(BUILD)/tests/exhaustive/unary_avx2
$(EXHAUSTIVE_BINARY): $(BUILD)/tests/exhaustive/binary_avx2
$(EXHAUSTIVE_MUL_ADD): $(BUILD)/tests/exhaustive/mul_add_avx2

$(EXHAUSTIVE_PARTS):
	$< $(@:exhaustive-%=%) $(SAMPLE)

$(EXHAUSTIVE_PROGRAMS): %: %.o $(call objects_of,$(wildcard fp/*.c fp/host/*.c tests/unit/support/fp_*.c))
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -lmpfr -lgmp -lm -o $@
