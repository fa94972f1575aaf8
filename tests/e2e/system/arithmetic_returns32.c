/* In A32, every data-processing instruction that writes both the flags and the PC is an exception return:
 * ALUExceptionReturn() in the Arm manual. QEMU 7.2 knows that only of SUBS and MOVS, so the expected output
 * is in a file. Each snippet starts in IRQ mode, and must arrive in System mode with N set, which is
 * 800001df. */
#include "attempt.h"

#define SET_SPSR "ldr r2, =0x800001df; msr spsr_fsxc, r2; "
#define CLEAR_CARRY "cmn r0, #0; "
#define SET_CARRY "cmp r0, r0; "

/* Returns by `text`, once `setup` has made that instruction's operands from the address in r1. */
#define RETURN_BY(setup, text) \
    show(text, 0, CODE(SET_SPSR "adr r1, 1f; " setup "; " text "; udf #0; 1:"), IRQ)
/* The second operand is 8: an immediate, and then a shifted register. */
#define RETURN_BY_BOTH(setup, start) \
    RETURN_BY(setup, start " #8");   \
    RETURN_BY(setup "; mov r3, #2", start " r3, lsl #2")

static void returns_to_a_label(void)
{
    RETURN_BY_BOTH("eor lr, r1, #8", "eors pc, lr,");
    RETURN_BY_BOTH("sub lr, r1, #8", "adds pc, lr,");
    RETURN_BY_BOTH("add lr, r1, #8", "subs pc, lr,");
    RETURN_BY_BOTH("rsb lr, r1, #8", "rsbs pc, lr,");
    RETURN_BY_BOTH(SET_CARRY "sub lr, r1, #9", "adcs pc, lr,");
    RETURN_BY_BOTH(CLEAR_CARRY "add lr, r1, #9", "sbcs pc, lr,");
    RETURN_BY_BOTH(CLEAR_CARRY "rsb lr, r1, #7", "rscs pc, lr,");
    RETURN_BY("orr lr, r1, #1 << 31", "bics pc, lr, #1 << 31");
    RETURN_BY("orr lr, r1, #1 << 31; mov r3, #1", "bics pc, lr, r3, lsl #31");
    RETURN_BY("bic lr, r1, #1 << 30", "orrs pc, lr, #1 << 30");
    RETURN_BY("bic lr, r1, #1 << 30; mov r3, #1", "orrs pc, lr, r3, lsl #30");
    RETURN_BY("mvn lr, #0", "ands pc, lr, r1");
    RETURN_BY("lsr lr, r1, #2", "movs pc, lr, lsl #2");
    RETURN_BY("mvn lr, r1", "mvns pc, lr");
}

/* An immediate cannot give the address of a label, so these go where there is no memory, and the abort tells
 * where they arrived. */
static void show_abort(const char *name, uintptr_t code)
{
    attempt(0, code, IRQ);
    printf("%s: aborts at %lx in %lx\n", name, (long)outcome.address, (long)outcome.saved);
}

#define RETURN_TO_NOWHERE(text) show_abort(text, CODE(SET_SPSR "mvn lr, #1 << 28; " text))

int main(void)
{
    install_vectors();
    returns_to_a_label();
    RETURN_TO_NOWHERE("movs pc, #0x0b000000");
    RETURN_TO_NOWHERE("ands pc, lr, #0x1b000000");
    RETURN_TO_NOWHERE("mvns pc, #0xf0000003");
    return 0;
}
