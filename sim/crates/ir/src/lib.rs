//! A hardware design, independent of any source language.
