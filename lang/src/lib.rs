//! The .fud language: syntax, types and formatting.
