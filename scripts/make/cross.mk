# The unit tests on an AArch64 host: cross-compiled, and run under qemu-user. There are no host paths there.

AARCH64_SYSROOT ?= $(BUILD)/aarch64-sysroot
AARCH64_CFLAGS ?= -O0
AARCH64_CC = aarch64-linux-gnu-gcc --sysroot=$(abspath $(AARCH64_SYSROOT))
EMULATED_TESTS := $(patsubst tests/unit/%.c,emulated/%,$(filter tests/unit/test_%,$(call sources_in,tests/unit)))

.PHONY: test-aarch64 emulated-tests $(EMULATED_TESTS)

test-aarch64: ## run the unit tests on an emulated AArch64 host; `scripts/bootstrap test-aarch64` fetches what it needs
	@test -d $(AARCH64_SYSROOT) || { echo "$(AARCH64_SYSROOT) is missing: run scripts/bootstrap $@" >&2; exit 1; }
	$(MAKE) BUILD=$(BUILD)/aarch64 CC='$(AARCH64_CC)' AR=aarch64-linux-gnu-ar CFLAGS='$(AARCH64_CFLAGS)' \
		EMULATOR='qemu-aarch64 -cpu cortex-a76 -L $(AARCH64_SYSROOT)' emulated-tests

emulated-tests: $(EMULATED_TESTS)
	@echo "$(words $^) passed, 0 failed"

# The two longest random tests take a tenth of their rounds.
$(EMULATED_TESTS): emulated/%: $(BUILD)/tests/unit/%
	HALFSTEP_EMULATED=1 FUZZ_ROUNDS=250 $(EMULATOR) $< >$<.log 2>&1 || { cat $<.log; exit 1; }
