//! The comments in which our own simulator gives types and failed checks. Its `wave/notes.rs` writes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Note {
    Form(Form),
    Variable { path: String, form: usize },
    Signed(String),
    Failure(Failure),
    Failures(u64),
}

/// What `wave/parts.js` reads.
#[derive(Default, Serialize)]
pub(super) struct Types {
    /// By their numbers.
    forms: BTreeMap<usize, Form>,
    /// The path of each variable that has a form, and the number of that.
    variables: Vec<(String, usize)>,
    /// The paths of the parameters that are signed.
    signed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Form {
    number: usize,
    width: u32,
    signed: bool,
    range: Option<(i32, i32)>,
    elements: Option<(i32, i32, usize)>,
    members: Option<Vec<(String, u32, usize)>>,
    names: Option<BTreeMap<String, String>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Failure {
    pub time: u64,
    message: String,
}

#[derive(Default)]
pub(super) struct Notes {
    pub types: Types,
    pub failures: Vec<Failure>,
    pub failure_count: u64,
}

impl Notes {
    /// Any other comment is passed over.
    pub fn read(&mut self, comment: &str) {
        let Some(json) = comment.trim_start().strip_prefix("fud3 ") else { return };
        let Ok(note) = serde_json::from_str(json) else { return };
        match note {
            Note::Form(form) => drop(self.types.forms.insert(form.number, form)),
            Note::Variable { path, form } => self.types.variables.push((path, form)),
            Note::Signed(path) => self.types.signed.push(path),
            Note::Failure(failure) => self.failures.push(failure),
            Note::Failures(count) => self.failure_count = count,
        }
    }
}
