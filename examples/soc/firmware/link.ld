PHDRS { code PT_LOAD; data PT_LOAD; }
SECTIONS {
  .text 0 : { *(.start) *(.text*) *(.rodata*) } :code
  .data : { *(.data*) *(.sdata*) *(.sbss*) *(.bss*) } :data
  stack_top = 4096;
}
