//! The SystemVerilog preprocessor and parser.
