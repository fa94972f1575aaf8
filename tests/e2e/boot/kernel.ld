/* Code and data in segments of their own, from address 0, with the entry point first. */
PHDRS { text PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); }
SECTIONS {
    .text : { *(.text.head) *(.text*) *(.rodata*) } :text
    .data : ALIGN(16) { *(.data*) *(.got*) } :data
    /DISCARD/ : { *(.note*) *(.interp) *(.dynamic) }
}
