/* A kernel that can run at any address. It prints where it is, where its device tree is and what that has
 * chosen, and powers off. */
#include <stdint.h>

#ifdef __aarch64__
/* An Image header asks for TEXT_OFFSET. Without that, the file has none. */
asm(".section .text.head, \"ax\"; .global _start; _start: b 1f\n"
#ifdef TEXT_OFFSET
    ".long 0; .quad " TEXT_OFFSET ", " IMAGE_SIZE ", 0, 0, 0, 0; .ascii \"ARM\\x64\"; .long 0\n"
#endif
    "1: adr x4, _start; add sp, x4, #0x10000; bl boot; mov x0, #8; movk x0, #0x8400, lsl #16; hvc #0; .text");
#else
asm(".section .text.head, \"ax\"; .arch_extension virt; .global _start; _start: b 1f; .org 0x24; .long "
    "0x016f2818\n"
    "1: adr r3, _start; add sp, r3, #0x10000; bl boot; mov r0, #8; movt r0, #0x8400; hvc #0; .text");
#endif

unsigned lines_printed = 100;

static void put(char letter)
{
    *(volatile char *)0x09000000 = letter;
}

static void print(const char *text)
{
    while (*text)
        put(*text++);
}

__attribute__((noinline)) static void show(const char *name, uint32_t value)
{
    print(name);
    put(' ');
    for (int shift = 28; shift >= 0; shift -= 4)
        put("0123456789abcdef"[value >> shift & 15]);
    put('\n');
    lines_printed++;
}

static int is_same(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

/* The value of the first property of this name, or null. */
static const uint32_t *find(const uint32_t *tree, const char *name, unsigned *words)
{
    enum { BEGIN_NODE = 1, PROPERTY = 3, END = 9 };
    const char *names = (const char *)tree + __builtin_bswap32(tree[3]);
    for (const uint32_t *next = tree + __builtin_bswap32(tree[2]) / 4;;) {
        uint32_t token = __builtin_bswap32(*next++);
        if (token == END)
            return 0;
        while (token == BEGIN_NODE && *next++ >> 24) {
        }
        if (token == PROPERTY) {
            *words = (__builtin_bswap32(next[0]) + 3) / 4;
            if (is_same(names + __builtin_bswap32(next[1]), name))
                return next + 2;
            next += 2 + *words;
        }
    }
}

static uintptr_t show_address(const uint32_t *tree, const char *name)
{
    unsigned words;
    const uint32_t *value = find(tree, name, &words);
    uintptr_t address = value ? __builtin_bswap32(value[words - 1]) : 0;
    show(name, address);
    return address;
}

#ifdef __aarch64__
void boot(const uint32_t *tree, uintptr_t x1, uintptr_t x2, uintptr_t x3, uintptr_t start)
{
    show("others", x1 | x2 | x3);
#else
void boot(uintptr_t r0, uintptr_t r1, const uint32_t *tree, uintptr_t start)
{
    show("r0", r0);
    show("r1", r1);
#endif
    unsigned words;
    show("kernel", start);
    show("tree", (uintptr_t)tree);
    const char *initrd = (const char *)show_address(tree, "linux,initrd-start");
    show_address(tree, "linux,initrd-end");
    const char *arguments = (const char *)find(tree, "bootargs", &words);
    print(initrd ? initrd : "no initrd\n");
    print(arguments ? arguments : "no arguments");
    put('\n');
}
