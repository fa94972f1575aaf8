# Needs an installed halfstep and aarch64-linux-gnu-gcc.

.PHONY: test
test: build/test_dot build/dot.elf
	build/test_dot build/dot.elf

build/test_dot: test_dot.c | build
	$(CC) $(CFLAGS) $< $$(pkg-config --cflags --libs halfstep) -o $@

# The function needs no start-up code and no C library.
build/dot.elf: dot.c | build
	aarch64-linux-gnu-gcc -O2 -g -march=armv8.2-a+fp16 -ffreestanding -nostdlib -static -Wl,-e,dot $< -o $@

build:
	mkdir -p $@
