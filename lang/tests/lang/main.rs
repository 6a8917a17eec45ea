//! The language through its public interface.

mod harness;
mod mistakes;
mod types;
