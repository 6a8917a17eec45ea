//! Elaborates SystemVerilog into a design.
