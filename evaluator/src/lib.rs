//! Evaluates .fud declarations and plans builds, incrementally.
