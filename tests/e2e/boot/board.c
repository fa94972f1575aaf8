/* Prints what the devices of the virt board answer, for comparison with QEMU. Boot it with --kernel. */
#include <stdint.h>
#include <stdio.h>

#define BYTE(address) (*(volatile uint8_t *)(uintptr_t)(address))
#define HALFWORD(address) (*(volatile uint16_t *)(uintptr_t)(address))
#define WORD(address) (*(volatile uint32_t *)(uintptr_t)(address))
#define BOTH_CHIPS(value) ((value) * 0x10001u)

enum { FLASH = 0x04000000, BLOCK = FLASH + 0x40000, CODE = BLOCK + 0x1000 };
enum { RTC = 0x09010000, FW_CFG = 0x09020000, GPIO = 0x09030000, VIRTIO = 0x0a000000 };

static void show(const char *name, uintptr_t address, unsigned count)
{
    printf("%s:", name);
    for (unsigned i = 0; i < count; i++)
        printf(" %x", (unsigned)WORD(address + 4 * i));
    printf("\n");
}

static void command(uintptr_t address, unsigned code)
{
    WORD(address) = BOTH_CHIPS(code);
}

static void finish(const char *name, uintptr_t address)
{
    printf("status %x, ", (unsigned)WORD(address));
    command(address, 0xff);
    show(name, address - 4, 4);
}

static void program(uintptr_t address, uint32_t value)
{
    command(address, 0x40);
    WORD(address) = value;
    finish("programmed", address);
}

static void run_from_flash(unsigned number)
{
#ifdef __aarch64__
    const uint32_t code[] = {0x52800000 | number << 5, 0xd65f03c0}; /* mov w0, #number; ret */
#else
    const uint32_t code[] = {0xe3a00000 | number, 0xe12fff1e}; /* mov r0, #number; bx lr */
#endif
    command(CODE, 0xe8);
    command(CODE, 1);
    WORD(CODE) = code[0];
    WORD(CODE + 4) = code[1];
    command(CODE, 0xd0);
    finish("buffered", CODE);
    printf("the code gives %u\n", ((unsigned (*)(void))CODE)());
}

static void flash(void)
{
    show("untouched", BLOCK, 2);
    WORD(BLOCK) = 0x12345678;
    show("after a plain store", BLOCK, 2);
    command(FLASH, 0x98);
    show("query", FLASH + 4 * 0x10, 0x32);
    command(FLASH, 0xff);
    command(FLASH, 0x90);
    show("identifier", FLASH, 3);
    show("lock", BLOCK + 8, 1);
    command(FLASH, 0xff);
    command(BLOCK, 0x60);
    command(BLOCK, 0xd0);
    finish("unlocked", BLOCK);
    command(BLOCK + 0x100, 0x20);
    command(BLOCK + 0x100, 0xd0);
    finish("erased", BLOCK);
    show("end of the block", BLOCK + 0x3fffc, 2);
    program(BLOCK + 4, 0xcafe0123);
    run_from_flash(7);
    run_from_flash(9);
}

static void clock(void)
{
    show("RTC", RTC + 0xfe0, 8);
    WORD(RTC + 8) = 1000000;
    printf("loaded %u\n", (unsigned)WORD(RTC) / 100);
    WORD(RTC + 4) = 2000000;
    show("before the alarm", RTC + 4, 6);
    WORD(RTC + 8) = 2000000;
    show("masked", RTC + 0x10, 3);
    WORD(RTC + 0x10) = 1;
    show("unmasked", RTC + 0x10, 3);
    printf("pending %x\n", (unsigned)WORD(0x08000204) & 4);
    WORD(RTC + 0x1c) = 1;
    show("cleared", RTC + 0x10, 3);
}

static void gpio(void)
{
    show("GPIO", GPIO + 0xfe0, 8);
    WORD(GPIO + 0x400) = 0x0f;
    WORD(GPIO + 4 * 0x16) = 0xff;
    printf("pins %x, two of them %x\n", (unsigned)WORD(GPIO + 4 * 0xff), (unsigned)WORD(GPIO + 4 * 0x03));
    WORD(GPIO + 0x404) = WORD(GPIO + 0x410) = 0x80;
    WORD(GPIO + 0x3fc) = 0;
    show("a low level", GPIO + 0x400, 7);
}

static void fw_cfg(void)
{
    static volatile struct {
        uint32_t control, length;
        uint64_t address;
    } request;
    static volatile char text[8] = "xxxxxxx";
    for (unsigned item = 0; item < 6; item += item == 1 ? 4 : 1) {
        HALFWORD(FW_CFG + 8) = __builtin_bswap16(item);
        unsigned first = BYTE(FW_CFG);
        printf("item %u: %x %x\n", item, first, (unsigned)WORD(FW_CFG));
    }
    show("DMA", FW_CFG + 16, 2);
    for (unsigned control = 0x0a; control <= 0x18;
         control += 0x0e) { /* select and read, then select and write */
        request.control = __builtin_bswap32(control);
        request.length = __builtin_bswap32(6);
        request.address = __builtin_bswap64((uintptr_t)text);
        WORD(FW_CFG + 16) = 0;
        WORD(FW_CFG + 20) = __builtin_bswap32((uintptr_t)&request);
        printf("control %x gives %x: %s %s\n", control, (unsigned)request.control, (char *)text,
               (char *)text + 6);
    }
}

int main(void)
{
    uintptr_t tree = 0;
    asm("" : "+r"(tree)); /* or the compiler would take it for a null pointer */
    show("device tree", tree, 1);
    flash();
    clock();
    gpio();
    fw_cfg();
    show("first transport", VIRTIO, 5);
    show("last transport", VIRTIO + 31 * 0x200, 5);
    show("PCIe memory", 0x10000000, 1);
    show("PCIe I/O", 0x3eff0000, 1);
#ifdef __aarch64__
    show("PCIe slot", 0x4010008000, 2);
    show("PCIe high memory", 0x8000000000, 1);
#else
    show("PCIe slot", 0x3f008000, 2);
#endif
    return 0;
}
