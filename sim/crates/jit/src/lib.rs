//! Runs a design's kernels as machine code, through Cranelift.
