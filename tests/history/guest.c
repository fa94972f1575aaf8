/* Does everything that makes going back hard, for some ten million steps: timer interrupts, WFI, remapped
 * pages, rewritten code, files, the console by semihosting and by UART, and a device of the host's. */
#include <fcntl.h>
#include <semihost.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "guest_layout.h"

#define WORD(address) (*(volatile uint32_t *)(uintptr_t)(address))

enum { GICD = 0x08000000, GICC = 0x08010000, UART = 0x09000000, VIRTUAL_TIMER = 27, ROUNDS = 40 };
#define WINDOW 0x80000000u

#ifdef __aarch64__

#define SET(name, value) \
    __asm__ volatile("dsb sy; msr " name ", %0; isb" : : "r"((uint64_t)(value)) : "memory")
#define TIMER_VALUE "cntv_tval_el0"
#define TIMER_CONTROL "cntv_ctl_el0"
#define RETURN_NUMBER(n) {0x52800000 | (n) << 5, 0xd65f03c0}

__asm__(".pushsection .text; .balign 2048; vectors: .skip 0x280\n"
        "sub sp, sp, #256\n"
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,30; str x\\n, [sp, #8 * \\n]; .endr\n"
        "bl on_interrupt\n"
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,30; ldr x\\n, [sp, #8 * \\n]; .endr\n"
        "add sp, sp, #256; eret; .popsection");
extern char vectors[];

static _Alignas(4096) uint64_t level1[512], level2[512];

static void map_window(uint32_t physical)
{
    level2[0] = physical | 0x701;
    __asm__ volatile("dsb sy; tlbi vmalle1; dsb sy; isb" : : : "memory");
}

static void start_system(void)
{
    level1[0] = 0x405;
    level1[1] = 0x40000701;
    level1[2] = (uintptr_t)level2 | 3;
    SET("vbar_el1", vectors);
    SET("mair_el1", 0xff);
    SET("tcr_el1", 0x80993519);
    SET("ttbr0_el1", level1);
    SET("sctlr_el1", 0x30d01805);
    __asm__ volatile("msr daifclr, #2");
}

#else

#define SET(name, value) __asm__ volatile("dsb; mcr p15, 0, %0, " name "; isb" : : "r"(value) : "memory")
#define TIMER_VALUE "c14, c3, 0"
#define TIMER_CONTROL "c14, c3, 1"
#define RETURN_NUMBER(n) {0xe3a00000 | (n), 0xe12fff1e}

uint64_t interrupt_stack[64];
__asm__(".pushsection .text.vectors, \"ax\"; .arm; .balign 32; vectors: .rept 6; b .; .endr\n"
        "ldr sp, =interrupt_stack + 512; push {r0-r3, r12, lr}; bl on_interrupt\n"
        "pop {r0-r3, r12, lr}; subs pc, lr, #4; .ltorg; .popsection");
extern char vectors[];

static _Alignas(16384) uint32_t sections[4096];

static void map_window(uint32_t physical)
{
    sections[WINDOW >> 20] = physical | 0xc0e;
    SET("c8, c7, 0", 0);
}

static void start_system(void)
{
    for (uint32_t i = 0; i < 2048; i++)
        sections[i] = i << 20 | (i < 1024 ? 0xc06 : 0xc0e);
    SET("c12, c0, 0", vectors);
    SET("c3, c0, 0", 1);
    SET("c2, c0, 0", sections);
    SET("c1, c0, 0", 0x00c5187d);
    __asm__ volatile("cpsie i");
}

#endif

static volatile uint32_t interrupts;
static volatile float total;

__attribute__((used, target("general-regs-only"))) void on_interrupt(void)
{
    uint32_t id = WORD(GICC + 0x0c);
    SET(TIMER_VALUE, 500 + (WORD(SEED) + ++interrupts * 977) % 4096);
    WORD(GICC + 0x10) = id;
}

static void start_timer(void)
{
    WORD(GICD + 0x100) = 1 << VIRTUAL_TIMER;
    WORD(GICD) = WORD(GICC) = 1;
    WORD(GICC + 4) = 0xf0;
    SET(TIMER_VALUE, 1000);
    SET(TIMER_CONTROL, 1);
}

static uint32_t run_new_code(uint32_t number)
{
    const uint32_t code[] = RETURN_NUMBER(number & 0xff);
    WORD(SEED + 8) = code[0];
    WORD(SEED + 12) = code[1];
    __asm__ volatile("dsb sy; isb" : : : "memory");
    return ((uint32_t (*)(void))(SEED + 8))();
}

static uint32_t compute(uint32_t state)
{
    for (unsigned i = 0; i < 16000; i++) {
        state = state * 1664525 + 1013904223 + interrupts;
        WORD(WINDOW + (state >> 8) % (BANK_BYTES / 4) * 4) += state;
        total += 1.0f / 3;
    }
    return state;
}

/* The file is closed and opened again whenever it ends. */
static uint32_t read_file(void)
{
    static int file = -1;
    uint32_t words[25] = {0};
    if (file < 0)
        file = open("numbers", O_RDONLY);
    if (read(file, words, sizeof words) < (int)sizeof words) {
        close(file);
        file = -1;
    }
    return words[0] + words[24];
}

static uint32_t talk_to_host(uint32_t state)
{
    uint32_t heard = read_file() + sys_semihost_getc(NULL) + WORD(HOST_DEVICE);
    if (!(WORD(UART + 0x18) & 0x10))
        heard += WORD(UART);
    WORD(HOST_DEVICE) = state;
    WORD(UART) = 'a' + state % 26;
    printf("%08x\n", (unsigned)state);
    return heard + WORD(UART);
}

int main(void)
{
    start_system();
    start_timer();
    uint32_t state = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        map_window(state & 0x100 ? BANK_A : BANK_B);
        state = compute(state + WORD(SEED));
        state += run_new_code(state >> 4);
        state += talk_to_host(state);
        __asm__ volatile("wfi");
    }
    return interrupts > ROUNDS ? GOOD_STATUS : 1;
}
