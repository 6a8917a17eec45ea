//! The types of variables and expressions, and their values.

use std::cmp::Ordering;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Bits, Handle, Logic, words};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// At least one bit. Signs belong to operators, not to types.
    Bits(u32),
    /// The same in four states: each bit is 0, 1, X or Z.
    Logic(u32),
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
    /// Names an object of any class, or is null.
    Handle,
}

/// Storage starts as zero, or empty, or in four states as X.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Bits(Bits),
    Logic(Logic),
    Real(f64),
    Text(Vec<u8>),
    /// An array, a list or a tuple.
    Items(VecDeque<Value>),
    Map(BTreeMap<Key, Value>),
    Handle(Handle),
}

/// A value in the order of a map's keys, which is unsigned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Key(pub Value);

impl Type {
    pub const BIT: Self = Self::Bits(1);
    pub const INT: Self = Self::Bits(32);

    /// The type of a call that returns nothing.
    pub fn unit() -> Self {
        Self::Tuple(Arc::default())
    }

    pub fn vector(width: u32, is_logic: bool) -> Self {
        if is_logic { Self::Logic(width) } else { Self::Bits(width) }
    }

    /// Whether it is a vector of four states.
    #[inline]
    pub fn is_logic(&self) -> bool {
        matches!(self, Self::Logic(_))
    }

    /// Whether a value of it may hold X or Z.
    pub fn has_logic(&self) -> bool {
        match self {
            Self::Tuple(fields) => fields.iter().any(Self::has_logic),
            _ => self.is_logic() || self.element().is_some_and(Self::has_logic),
        }
    }

    pub fn array(element: Self, length: u32) -> Self {
        Self::Array(Arc::new(element), length)
    }

    /// The width of a vector.
    #[inline]
    pub fn width(&self) -> Option<u32> {
        match self {
            Self::Bits(width) | Self::Logic(width) => Some(*width),
            _ => None,
        }
    }

    /// What an array, a list or a map holds.
    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Array(element, _) | Self::List(element) | Self::Map(_, element) => Some(element),
            _ => None,
        }
    }

    /// Whether a value of it can keep an object alive.
    pub fn has_handles(&self) -> bool {
        match self {
            Self::Map(key, element) => key.has_handles() || element.has_handles(),
            Self::Tuple(fields) => fields.iter().any(Self::has_handles),
            _ => *self == Self::Handle || self.element().is_some_and(Self::has_handles),
        }
    }

    /// The words that it takes in a [`Layout`](crate::Layout), if it is a vector or an array of any depth of them.
    #[inline]
    pub fn words(&self) -> Option<usize> {
        match self {
            Self::Bits(width) => Some(words::count(*width)),
            Self::Logic(width) => Some(2 * words::count(*width)),
            Self::Array(element, length) => Some(element.words()?.saturating_mul(*length as usize)),
            _ => None,
        }
    }

    /// How many words the known plane of each of its vectors lies from the other there, or 0 in two states.
    #[inline]
    pub fn plane_gap(&self) -> u32 {
        match self {
            Self::Logic(width) => words::count(*width) as u32,
            Self::Array(element, _) => element.plane_gap(),
            _ => 0,
        }
    }
}

impl Value {
    /// What storage of this type starts as.
    pub fn zero(ty: &Type) -> Self {
        match ty {
            Type::Bits(width) => Self::Bits(Bits::zero(*width)),
            Type::Logic(width) => Self::Logic(Logic::x(*width)),
            Type::Real => Self::Real(0.0),
            Type::Text => Self::Text(Vec::new()),
            Type::Handle => Self::Handle(Handle::NULL),
            Type::Array(element, length) => Self::Items(vec![Self::zero(element); *length as usize].into()),
            Type::List(_) => Self::Items(VecDeque::new()),
            Type::Map(..) => Self::Map(BTreeMap::new()),
            Type::Tuple(fields) => Self::Items(fields.iter().map(Self::zero).collect()),
        }
    }

    /// The value that starts at the first of these words, as a [`Layout`](crate::Layout) stores it.
    pub fn load(ty: &Type, stored: &[u64]) -> Self {
        match *ty {
            Type::Array(ref element, length) => {
                let stride = element.words().unwrap_or(0);
                Self::Items((0..length as usize).map(|index| Self::load(element, &stored[index * stride..])).collect())
            }
            Type::Logic(width) => {
                let [value, known] = [0, words::count(width)].map(|at| Bits::select_words(&stored[at..], 0, width));
                Self::Logic(Logic::from_planes(value, &known))
            }
            _ => Self::Bits(Bits::select_words(stored, 0, ty.width().unwrap_or(0))),
        }
    }

    /// Writes a vector as [`load`](Self::load) reads one of this type.
    pub fn store(&self, ty: &Type, stored: &mut [u64]) {
        let Some(logic) = self.to_logic() else { return };
        let count = logic.ones().words().len();
        if ty.is_logic() {
            logic
                .planes()
                .iter()
                .zip(stored.chunks_mut(count))
                .for_each(|(plane, to)| to.copy_from_slice(plane.words()));
        } else {
            stored[..count].copy_from_slice(logic.ones().words());
        }
    }

    /// The bits of a vector, if none is X or Z.
    #[inline]
    pub fn as_bits(&self) -> Option<&Bits> {
        match self {
            Self::Bits(bits) => Some(bits),
            Self::Logic(logic) => logic.known(),
            _ => None,
        }
    }

    /// Null, unless it is a handle.
    #[inline]
    pub fn handle(&self) -> Handle {
        match self {
            Self::Handle(handle) => *handle,
            _ => Handle::NULL,
        }
    }

    /// Orders values of one type. Items compare one by one.
    pub fn compare(&self, other: &Self, signed: bool) -> Ordering {
        match (self, other) {
            (Self::Bits(a), Self::Bits(b)) => compare_bits(a, b, signed),
            (Self::Logic(a), Self::Logic(b)) => compare_bits(a.ones(), b.ones(), signed).then_with(|| {
                compare_bits(&a.x_mask(), &b.x_mask(), false).then(compare_bits(&a.z_mask(), &b.z_mask(), false))
            }),
            (Self::Real(a), Self::Real(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Handle(a), Self::Handle(b)) => a.cmp(b),
            (Self::Items(a), Self::Items(b)) => {
                let difference = a.iter().zip(b).map(|(a, b)| a.compare(b, signed)).find(|order| order.is_ne());
                difference.unwrap_or(a.len().cmp(&b.len()))
            }
            (Self::Items(_), _) => Ordering::Less,
            (_, Self::Items(_)) => Ordering::Greater,
            _ => Ordering::Equal,
        }
    }

    /// Whether storage of this type can hold it.
    pub fn has_type(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Bits(bits), Type::Bits(width)) => bits.width() == *width,
            (Self::Logic(logic), Type::Logic(width)) => logic.width() == *width,
            (Self::Real(_), Type::Real) | (Self::Text(_), Type::Text) => true,
            (Self::Handle(_), Type::Handle) => true,
            (Self::Items(items), Type::Array(_, length)) if items.len() != *length as usize => false,
            (Self::Items(items), Type::Array(element, _) | Type::List(element)) => {
                items.iter().all(|item| item.has_type(element))
            }
            (Self::Items(items), Type::Tuple(fields)) => {
                items.len() == fields.len() && items.iter().zip(&**fields).all(|(item, ty)| item.has_type(ty))
            }
            (Self::Map(entries), Type::Map(keys, values)) => entries
                .iter()
                .all(|(key, value)| (*key == Key::DEFAULT || key.0.has_type(keys)) && value.has_type(values)),
            _ => false,
        }
    }
}

fn compare_bits(a: &Bits, b: &Bits, signed: bool) -> Ordering {
    let sign = if signed { b.is_negative().cmp(&a.is_negative()) } else { Ordering::Equal };
    sign.then_with(|| a.words().iter().rev().cmp(b.words().iter().rev()))
}

impl Key {
    /// No key of any type, and before them all. Under it a map may hold what its missing keys read as.
    pub const DEFAULT: Self = Self(Value::Items(VecDeque::new()));
}

impl Ord for Key {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Value::Bits(a), Value::Bits(b)) if a.width() <= 64 && b.width() <= 64 => a.low_word().cmp(&b.low_word()),
            (a, b) => a.compare(b, false),
        }
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Key {}

impl From<Bits> for Value {
    fn from(bits: Bits) -> Self {
        Self::Bits(bits)
    }
}

impl From<Logic> for Value {
    fn from(logic: Logic) -> Self {
        Self::Logic(logic)
    }
}
