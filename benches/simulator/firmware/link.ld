/* The bench puts a seed in the first word, and every core starts at 0x80. */
SECTIONS {
  .text 0 : { LONG(0) . = 0x80; *(.start) *(.text*) }
  .data : { *(.rodata*) *(.srodata*) *(.data*) *(.sdata*) *(.sbss*) *(.bss*) }
  seed = 0;
  stack_top = 0x4000;
}
