//! Turns the synchronous part of a design into optimized, statically scheduled kernels.
