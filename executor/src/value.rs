//! The argument of a native call.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// The error's text is shown to the user as it is, so it should name the file and line.
pub type NativeResult<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A value of the description language, with its files made into [`File`]s.
///
/// The accessors fail with a message that names the type that was wanted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(String),
    File(File),
    List(Vec<Value>),
    Record(BTreeMap<String, Value>),
}

impl Value {
    /// A record's field, if it is there.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.record().ok()?.get(name)
    }

    pub fn field(&self, name: &str) -> NativeResult<&Value> {
        Ok(self.get(name).ok_or_else(|| format!("the field `{name}` is missing"))?)
    }

    pub fn bool(&self) -> NativeResult<bool> {
        match self {
            Self::Bool(value) => Ok(*value),
            _ => self.is_not("a Bool"),
        }
    }

    pub fn int(&self) -> NativeResult<i64> {
        match self {
            Self::Int(value) => Ok(*value),
            _ => self.is_not("an Int"),
        }
    }

    pub fn float(&self) -> NativeResult<f64> {
        match self {
            Self::Float(value) => Ok(*value),
            _ => self.is_not("a Float"),
        }
    }

    pub fn string(&self) -> NativeResult<&str> {
        match self {
            Self::String(value) => Ok(value),
            _ => self.is_not("a String"),
        }
    }

    pub fn file(&self) -> NativeResult<&File> {
        match self {
            Self::File(value) => Ok(value),
            _ => self.is_not("a file"),
        }
    }

    pub fn list(&self) -> NativeResult<&[Value]> {
        match self {
            Self::List(values) => Ok(values),
            _ => self.is_not("a list"),
        }
    }

    pub fn record(&self) -> NativeResult<&BTreeMap<String, Value>> {
        match self {
            Self::Record(fields) => Ok(fields),
            _ => self.is_not("a record"),
        }
    }

    fn is_not<T>(&self, wanted: &str) -> NativeResult<T> {
        Err(format!("expected {wanted}, found {self:?}").into())
    }
}

/// Floats compare by their bits, since a key must tell `0.0` from `-0.0`.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::File(a), Self::File(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Record(a), Self::Record(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Bool(value) => value.hash(state),
            Self::Int(value) => value.hash(state),
            Self::Float(value) => value.to_bits().hash(state),
            Self::String(value) => value.hash(state),
            Self::File(value) => value.hash(state),
            Self::List(values) => values.hash(state),
            Self::Record(fields) => fields.hash(state),
        }
    }
}

/// A file or folder as a native knows it: a way from one of the action's own files. The same
/// way leads to the matching file in another checkout, which is how the two share results.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct File {
    pub(crate) anchor: Anchor,
    #[serde(with = "crate::digest::path_bytes")]
    pub(crate) path: PathBuf,
}

/// Where the way to a [`File`] starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Anchor {
    Input(usize),
    /// The folder that holds an input.
    BesideInput(usize),
    Output(usize),
    Search(usize),
    Project,
}

impl File {
    /// One of [`Action::inputs`](crate::Action::inputs).
    pub fn input(index: usize) -> Self {
        Self::at(Anchor::Input(index))
    }

    /// One of [`Rule::outputs`](crate::Rule::outputs).
    pub fn output(index: usize) -> Self {
        Self::at(Anchor::Output(index))
    }

    /// One of [`Rule::searches`](crate::Rule::searches).
    pub fn search(index: usize) -> Self {
        Self::at(Anchor::Search(index))
    }

    /// The folder in which the user started the build.
    pub fn project() -> Self {
        Self::at(Anchor::Project)
    }

    pub(crate) fn at(anchor: Anchor) -> Self {
        Self { anchor, path: PathBuf::new() }
    }

    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The way from the anchor; empty for the anchor itself.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A file under this folder. The path may hold `..`, or be absolute.
    pub fn join(&self, path: impl AsRef<Path>) -> Self {
        Self { anchor: self.anchor, path: self.path.join(path).components().collect() }
    }

    /// The folder that holds this file, where its imports are looked for first.
    pub fn parent(&self) -> Self {
        match (self.anchor, self.path.file_name().and(self.path.parent())) {
            (anchor, Some(parent)) => Self { anchor, path: parent.into() },
            (Anchor::Input(index), None) if self.path.as_os_str().is_empty() => Self::at(Anchor::BesideInput(index)),
            _ => self.join(".."),
        }
    }
}
