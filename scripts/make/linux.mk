# Booting Debian's kernels. apt fetches them the first time, so this needs a Debian host and its package mirror.

LINUX := $(BUILD)/linux
KERNEL_PACKAGE_arm64 := linux-image-arm64
KERNEL_PACKAGE_armhf := linux-image-armmp

.PHONY: linux-kernels boot-linux

linux-kernels: $(LINUX)/arm64/vmlinuz $(LINUX)/armhf/vmlinuz ## fetch Debian's arm64 and armhf kernels into build/linux

boot-linux: all linux-kernels ## fetch Debian's kernels, then boot, debug and check them
	HALFSTEP_BUILD=$(BUILD) $(PYTEST) -c tests/pytest.ini -n auto $(PYTEST_FLAGS) tests/linux/boot_linux.py

$(LINUX)/%/vmlinuz:
	scripts/debian-sysroot $* $(@D)/root $(KERNEL_PACKAGE_$*) busybox-static
	find $(@D)/root -path '*/bin/busybox' -type f -exec cp {} $(@D)/busybox \;
	cp $(@D)/root/boot/vmlinuz-* $@
	rm -rf $(@D)/root
