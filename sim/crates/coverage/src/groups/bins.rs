//! What the bins of cover points and of crosses have in common.

use super::Place;

#[derive(Clone)]
pub(super) struct Bin {
    pub name: String,
    pub place: Place,
    pub role: Role,
    /// The number of its `iff` among those of its item.
    pub guard: Option<usize>,
    pub is_transition: bool,
    /// It is a default, or all its values are ignored, so it is left out of the percentage and of crosses.
    pub is_left_out: bool,
    pub count: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Counted,
    Ignored,
    Illegal,
}

/// How a declaration makes bins of its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    One,
    Each,
    Shared(usize),
    Default,
    DefaultSequence,
}

impl Bin {
    pub fn new(name: String, place: Place) -> Self {
        Self { name, place, role: Role::Counted, guard: None, is_transition: false, is_left_out: false, count: 0 }
    }

    /// An element of the array that this declares.
    pub fn element(&self, index: &str) -> Self {
        Self { name: format!("{}[{index}]", self.name), ..self.clone() }
    }

    /// Whether it is the bin of this name, or an element of that.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
    }

    pub fn is_counted(&self) -> bool {
        self.role == Role::Counted && !self.is_left_out
    }
}
