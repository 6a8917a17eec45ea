//! An RTL simulator that compiles designs to machine code in-process.
