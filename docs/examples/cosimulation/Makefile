# Needs an installed halfstep and Verilator 5. `make` checks the unit; `make faulty` plants a fault and fails.

SEED ?= 1

.PHONY: test faulty
test: build/Vtest_bench
	$< +seed=$(SEED)

faulty: build/Vtest_bench
	$< +seed=$(SEED) +round_twice

build/Vtest_bench: test_bench.sv mac_unit.sv model.cpp
	verilator --binary --Mdir build --top-module test_bench $(VERILATOR_FLAGS) $(abspath $^) \
		$(addprefix -CFLAGS ,$(shell pkg-config --cflags halfstep)) -LDFLAGS "$$(pkg-config --libs halfstep)"
