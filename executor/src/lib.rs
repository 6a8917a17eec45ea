//! Runs a graph of actions in parallel, sandboxed and cached by content.
