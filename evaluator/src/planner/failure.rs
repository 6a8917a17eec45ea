//! Why a request has no plan.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure<E> {
    /// A declaration that the plan needs could not be evaluated.
    Rules(E),
    NoPlan(NoPlan),
}

/// An explanation that lacks only the names of the request's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NoPlan {
    /// The input at fault, whose name opens the message.
    pub(super) input: Option<usize>,
    pub(super) message: String,
    pub(super) notes: Vec<String>,
}

impl NoPlan {
    pub(super) fn new(message: String) -> Self {
        Self { input: None, message, notes: Vec::new() }
    }

    /// One line that says what is wrong. `name` gives the name of the n-th input.
    pub fn message(&self, name: impl Fn(usize) -> String) -> String {
        match self.input {
            Some(input) => format!("`{}` {}", name(input), self.message),
            None => self.message.clone(),
        }
    }

    /// Further lines: what comes nearest, and what to try.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
