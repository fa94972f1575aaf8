# The stencils of docs/stitching.md. STITCH=no, given from the first build of a folder on, makes none: the build is
# quicker, and halfstep only interprets.

STITCH ?= $(HOST_PATHS)
READELF ?= readelf

# CFLAGS has no say, since instrumented or unoptimised code could not be stitched. The kernel code model makes the
# address of a hole a signed 32-bit number. gcc must keep each function whole, and clang must leave is_flat alone.
STENCIL_CFLAGS := -std=gnu11 $(WARNINGS) $(if $(WERROR),-Werror) -O2 -ffp-contract=off $(HOST_CFLAGS) -DHALFSTEP_STENCIL \
	-fno-pic -mcmodel=kernel -mno-vzeroupper -fno-jump-tables -fno-stack-protector -fcf-protection=none \
	-fno-asynchronous-unwind-tables -fomit-frame-pointer -U_FORTIFY_SOURCE \
	$(WITHOUT_NEEDLESS_PASSES) $(if $(IS_CLANG),-fno-integrated-as,-fno-ipa-icf -fno-reorder-blocks-and-partition)
STENCIL_ASSEMBLY := $(if $(filter yes,$(STITCH)), \
	$(patsubst %.c,$(BUILD)/generated/%.s,$(filter stencils_%,$(GENERATED))) $(BUILD)/sim/core/stitch/glue.s)

$(BUILD)/tests/unit/test_stitching.o tidy/tests/unit/test_stitching.c: ALL_CPPFLAGS += -DHAS_STENCILS=$(if $(filter yes,$(STITCH)),1,0)

$(BUILD)/generated/%.s: $(BUILD)/generated/%.c
	$(CC) $(ALL_CPPFLAGS) $(STENCIL_CFLAGS) -MMD -MP -S $< -o $@

$(BUILD)/%.s: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(STENCIL_CFLAGS) -MMD -MP -S $< -o $@

$(BUILD)/generated/stencil_tables.c: scripts/extract_stencils.py $(STENCIL_ASSEMBLY)
	$(PYTHON) $< --cc '$(CC)' --objcopy $(OBJCOPY) --readelf $(READELF) $(STENCIL_ASSEMBLY) >$@
