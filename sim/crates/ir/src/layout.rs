//! Where each variable lives in the words of a simulation's state.

/// Holds the variables that are bits, or arrays of any depth of them. Each vector starts a word of its own, least
/// significant word first, with zeros above its width, and the elements of an array follow one another.
pub struct Layout {}
