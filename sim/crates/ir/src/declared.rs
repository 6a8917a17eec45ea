//! A signal's type as its source has it, for a bench that finds its way about a design by the VPI.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Form, Signal, Type};

/// It follows the signal's [`Type`], level by level, and changes no behaviour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Declared {
    /// Its fields mean what those of a [`Signal`] do.
    Vector {
        signed: bool,
        range: Option<(i32, i32)>,
        form: Option<Arc<Form>>,
    },
    /// `integer`, `int` and their like.
    Integer {
        signed: bool,
    },
    /// With the declared left and right bounds.
    Array(i32, i32, Arc<Declared>),
    List(Arc<Declared>),
    Struct(Vec<(String, Arc<Declared>)>),
    /// Its [`Type`] says all that there is to say.
    Other,
}

impl Signal {
    /// `ty` is that of its variable. Without a word from the front end, arrays ascend.
    pub fn declared_as(&self, ty: &Type) -> Arc<Declared> {
        fn plain(signal: &Signal, ty: &Type, depth: usize) -> Arc<Declared> {
            Arc::new(match ty {
                Type::Array(element, length) => {
                    let first = signal.first_indices.get(depth).copied().unwrap_or(0);
                    Declared::Array(first, first.saturating_add_unsigned(length - 1), plain(signal, element, depth + 1))
                }
                _ if let Some(width) = ty.width() => {
                    let range = signal.range.or((width > 1).then_some((width as i32 - 1, 0)));
                    Declared::Vector { signed: signal.signed, range, form: signal.form.clone() }
                }
                _ => Declared::Other,
            })
        }
        self.declared.clone().unwrap_or_else(|| plain(self, ty, 0))
    }
}
