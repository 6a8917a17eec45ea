//! The types of variables and expressions, and their values.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Bits;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// At least one bit. Signs belong to operators, not to types.
    Bits(u32),
    Real,
    /// A string of bytes.
    Text,
    /// A fixed number of elements, counted from 0.
    Array(Arc<Type>, u32),
    /// A queue or a dynamic array.
    List(Arc<Type>),
    /// An associative array from the first type to the second, in the unsigned or byte order of its keys.
    Map(Arc<Type>, Arc<Type>),
    /// Fields that do not pack into bits. With none, the type of a call that returns nothing.
    Tuple(Arc<[Type]>),
}

/// Storage starts as zero, or empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Bits(Bits),
    Real(f64),
    Text(Vec<u8>),
    /// An array, a list or a tuple.
    Items(Vec<Value>),
    /// Sorted by key.
    Map(Vec<(Value, Value)>),
}
