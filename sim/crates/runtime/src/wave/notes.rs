//! What neither format of waveform has a place for: the members of structs, the names of enums, and failed checks.
//!
//! Each note is a comment, which other viewers pass over: the word `fud3`, and then JSON. The waveform page reads
//! them, in `stdlib/src/pages/wave/notes.rs`.

use std::collections::BTreeMap;
use std::sync::Arc;

use fud3_sim_ir::{Bits, Form, Parts};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::outline::{Declared, Entry, Outline};

/// Readers of FST refuse a longer comment, or a longer table of an enum.
pub(super) const LONGEST: usize = 1 << 16;
const MAX_FAILURES: usize = 100;
/// In characters.
const LONGEST_MESSAGE: usize = 1000;

/// The first checks that failed, each with its time, and the number of all.
#[derive(Default)]
pub(super) struct Failures {
    first: Vec<(u64, String)>,
    count: u64,
}

impl Failures {
    pub fn add(&mut self, time: u64, message: &impl ToString) {
        self.count += 1;
        if self.first.len() < MAX_FAILURES {
            self.first.push((time, message.to_string().chars().take(LONGEST_MESSAGE).collect()));
        }
    }

    pub fn forget_before(&mut self, time: u64) {
        if self.first.first().is_some_and(|(earliest, _)| *earliest < time) {
            *self = Self::default();
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let each = self.first.iter().map(|(time, message)| json!({ "failure": { "time": time, "message": message } }));
        let count = (self.count > 0).then(|| json!({ "failures": self.count }));
        each.chain(count).map(|json| note(&json)).collect()
    }
}

/// The notes on the variables' types. A form is stated once, after those of its parts, and then goes by its number.
pub(super) fn of_types(outline: &Outline) -> Vec<String> {
    let mut types = Types::default();
    let mut scopes = Vec::new();
    for entry in &outline.entries {
        match entry {
            Entry::Open { name, .. } => scopes.push(name.replace(char::is_whitespace, "_")),
            Entry::Close => drop(scopes.pop()),
            Entry::Variable(variable) => {
                let path = || format!("{}.{}", scopes.join("."), variable.name);
                if let Some(form) = &variable.form {
                    let form = types.number(form);
                    types.add(&json!({ "variable": { "path": path(), "form": form } }));
                } else if variable.is_integer && matches!(variable.declared, Declared::Parameter) {
                    types.add(&json!({ "signed": path() }));
                }
            }
        }
    }
    types.notes
}

#[derive(Default)]
struct Types {
    notes: Vec<String>,
    numbers: FxHashMap<*const Form, usize>,
}

impl Types {
    fn add(&mut self, json: &Value) {
        let note = note(json);
        if note.len() < LONGEST {
            self.notes.push(note);
        }
    }

    fn number(&mut self, form: &Arc<Form>) -> usize {
        if let Some(&number) = self.numbers.get(&Arc::as_ptr(form)) {
            return number;
        }
        let mut json = json!({ "width": form.width, "signed": form.signed });
        match &form.parts {
            Parts::Bits(left, right) => json["range"] = json!([left, right]),
            Parts::Elements(left, right, element) => json["elements"] = json!([left, right, self.number(element)]),
            Parts::Members(members) => {
                json["members"] =
                    members.iter().map(|(name, low, form)| json!([name, low, self.number(form)])).collect();
            }
            Parts::Values(values) => {
                let names: BTreeMap<_, _> = values.iter().map(|(name, bits)| (binary(bits), name)).collect();
                json["names"] = json!(names);
            }
        }
        let number = self.numbers.len();
        self.numbers.insert(Arc::as_ptr(form), number);
        json["number"] = number.into();
        self.add(&json!({ "form": json }));
        number
    }
}

pub(super) fn binary(bits: &Bits) -> String {
    (0..bits.width()).rev().map(|at| if bits.bit(at) { '1' } else { '0' }).collect()
}

/// With no `$` in it, no text of the design's can end a comment of VCD.
fn note(json: &Value) -> String {
    format!("fud3 {json}").replace('$', "\\u0024")
}
