//! The SystemVerilog preprocessor and parser: source files in, a syntax tree out.

pub mod ast;
mod names;

pub use names::{Names, Symbol};
