//! How the source's type divides a vector, or names its values. It serves people, and changes no behaviour.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Bits;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub width: u32,
    pub signed: bool,
    pub parts: Parts,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Parts {
    /// With the declared left and right bounds.
    Bits(i32, i32),
    /// The same, for elements that are wider.
    Elements(i32, i32, Arc<Form>),
    /// Those of a struct or a union, each with its name and its lowest bit.
    Members(Vec<(String, u32, Arc<Form>)>),
    /// The values of an enum.
    Values(Vec<(String, Bits)>),
}

impl Form {
    /// The value that an enum gives this name.
    pub fn value(&self, name: &str) -> Option<&Bits> {
        let Parts::Values(values) = &self.parts else { return None };
        values.iter().find(|value| value.0 == name).map(|value| &value.1)
    }

    /// The name that an enum gives this value.
    pub fn name(&self, bits: &Bits) -> Option<&str> {
        let Parts::Values(values) = &self.parts else { return None };
        values.iter().find(|value| value.1 == *bits).map(|value| &*value.0)
    }

    /// Whether an enum anywhere in it has this name.
    pub fn has_value(&self, name: &str) -> bool {
        match &self.parts {
            Parts::Elements(.., element) => element.has_value(name),
            Parts::Members(members) => members.iter().any(|member| member.2.has_value(name)),
            _ => self.value(name).is_some(),
        }
    }
}
