//! Finds signals by their hierarchical names.

use fud3_sim_ir::{Design, ScopeId, Signal, Type, VarId};
use rustc_hash::FxHashMap;

use crate::{Error, Result};

pub(crate) struct Signals(FxHashMap<String, Signal>);

/// A vector: a whole variable, or an element of an array.
pub(crate) struct Vector {
    pub var: VarId,
    pub index: Vec<usize>,
    pub width: u32,
}

impl Signals {
    pub fn of(design: &Design) -> Self {
        let mut signals = FxHashMap::default();
        for (id, scope) in (0..).zip(&design.scopes) {
            let path = design.scope_path(ScopeId(id));
            signals.extend(scope.signals.iter().map(|signal| (format!("{path}.{}", signal.name), signal.clone())));
        }
        Self(signals)
    }

    pub fn get(&self, path: &str) -> Option<&Signal> {
        self.0.get(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The vector that a name such as `top.core.regs[3]` stands for.
    pub fn vector(&self, design: &Design, path: &str) -> Result<Vector> {
        let (signal, indices) = self.split(path).ok_or_else(|| self.unknown(path))?;
        let mut ty = &design.vars[signal.var.index()].ty;
        let mut index = Vec::new();
        for (dimension, declared) in indices.into_iter().rev().enumerate() {
            let first = signal.first_indices.get(dimension).copied().unwrap_or(0);
            match (ty, u32::try_from(i64::from(declared) - i64::from(first))) {
                (Type::Array(element, length), Ok(offset)) if offset < *length => {
                    ty = element;
                    index.push(offset as usize);
                }
                _ => return Err(Error::new(format!("`{path}` is not an element of an array"))),
            }
        }
        match ty {
            Type::Bits(width) | Type::Logic(width) => Ok(Vector { var: signal.var, index, width: *width }),
            Type::Array(..) => Err(Error::new(format!("`{path}` is an array; name one of its elements"))),
            _ => Err(Error::new(format!("`{path}` is not a vector of bits"))),
        }
    }

    /// The signal, and the indices after its name, last first.
    fn split(&self, mut path: &str) -> Option<(&Signal, Vec<i32>)> {
        let mut indices = Vec::new();
        loop {
            if let Some(signal) = self.0.get(path) {
                return Some((signal, indices));
            }
            let (array, index) = path.strip_suffix(']')?.rsplit_once('[')?;
            indices.push(index.trim().parse().ok()?);
            path = array;
        }
    }

    fn unknown(&self, path: &str) -> Error {
        match fud3_source::nearest(path, self.0.keys()) {
            Some(nearest) => Error::new(format!("there is no signal `{path}`; did you mean `{nearest}`?")),
            None => Error::new(format!("there is no signal `{path}`")),
        }
    }
}
