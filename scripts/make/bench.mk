# Speed and memory beside QEMU. `scripts/bench.py --help` lists what BENCH_FLAGS can hold.

BENCH = $(PYTHON) scripts/bench.py --halfstep $(BUILD)/halfstep --folder $(BUILD)/bench --linux $(LINUX) $(BENCH_FLAGS)

.PHONY: bench bench-kernels

bench: all ## measure speed beside QEMU; BENCH_FLAGS='-n 1 vector' picks the runs and kernels
	$(BENCH) --json $(BUILD)/bench.json

bench-kernels: ## build the benchmark kernels into build/bench, for profiling
	$(BENCH) --build-only

$(BUILD)/bench.svg: $(BUILD)/bench.json scripts/plot_bench.py
	$(PYTHON) scripts/plot_bench.py $< >$@
