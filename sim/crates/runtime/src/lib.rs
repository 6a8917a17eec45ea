//! Time, processes, system tasks and the reference interpreter.
