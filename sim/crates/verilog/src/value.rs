//! The values of constants.

use std::cmp::Ordering;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};

pub use fud3_sim_ir::Logic;
use fud3_sim_ir::{self as ir, Bits};

use crate::types::{Field, Type};

/// Two values are equal if they are identical, as for `===`.
#[derive(Clone, Debug)]
pub enum Value {
    Bits(Logic),
    Real(f64),
    Text(Vec<u8>),
    /// The elements of an array or the members of a struct, from left to right.
    Items(VecDeque<Value>),
    Map(Box<Map>),
}

/// An associative array.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map {
    /// By the keys as the design stores them.
    pub entries: BTreeMap<ir::Key, Value>,
    pub default: Option<Value>,
}

impl Value {
    /// The value of a call without a result.
    pub const VOID: Self = Self::Items(VecDeque::new());

    /// The value of a variable that has not been assigned.
    pub fn default_of(ty: &Type) -> Self {
        match ty {
            Type::Packed(packed) if packed.two_state => Bits::zero(packed.width).into(),
            Type::Packed(packed) => Logic::x(packed.width).into(),
            Type::Real => Self::Real(0.0),
            Type::Text => Self::Text(Vec::new()),
            Type::Array(element, range) => Self::Items(vec![Self::default_of(element); range.size() as usize].into()),
            Type::Record(record) => {
                let first = |field: &Field| field.default.clone().unwrap_or_else(|| Self::default_of(&field.ty));
                Self::Items(record.fields.iter().map(first).collect())
            }
            Type::Associative(..) => Self::Map(Box::default()),
            Type::Dynamic(_) | Type::Queue(..) | Type::Event | Type::Handle(_) | Type::Void => Self::VOID,
        }
    }

    pub fn as_logic(&self) -> Option<&Logic> {
        match self {
            Self::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether it is other than zero, unless X or Z leave that open.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bits(bits) => bits.truth(),
            Self::Real(real) => Some(*real != 0.0),
            Self::Text(text) => Some(!text.is_empty()),
            Self::Items(_) | Self::Map(_) => None,
        }
    }

    /// Orders two values of one type, with X and Z as 0.
    pub(crate) fn compare(&self, other: &Self, ty: &Type) -> Ordering {
        self.to_ir(ty).compare(&other.to_ir(ty), ty.is_signed())
    }

    /// As the design stores a value of this type: an array starts at its lowest index.
    pub(crate) fn to_ir(&self, ty: &Type) -> ir::Value {
        let element = ty.element().unwrap_or(&Type::Void);
        match (self, ty) {
            (Self::Bits(bits), Type::Packed(packed)) if !packed.two_state => ir::Value::Logic(bits.clone()),
            (Self::Bits(bits), _) => ir::Value::Bits(bits.ones().clone()),
            (Self::Real(real), _) => ir::Value::Real(*real),
            (Self::Text(text), _) => ir::Value::Text(text.clone()),
            // The only constant handle is null. A virtual interface is stored as the number of its instance.
            (_, Type::Handle(_)) if ty.interface().is_some() => ir::Value::Bits(Bits::zero(32)),
            (_, Type::Handle(_)) => ir::Value::Handle(ir::Handle::NULL),
            (Self::Items(_), Type::Event) => ir::Value::Bits(Bits::zero(EVENT_WIDTH)),
            (Self::Items(items), Type::Record(record)) => {
                ir::Value::Items(items.iter().zip(&record.fields).map(|(item, field)| item.to_ir(&field.ty)).collect())
            }
            (Self::Items(items), Type::Array(_, range)) if range.descends() => {
                ir::Value::Items(items.iter().rev().map(|item| item.to_ir(element)).collect())
            }
            (Self::Items(items), _) => ir::Value::Items(items.iter().map(|item| item.to_ir(element)).collect()),
            (Self::Map(map), _) => {
                let entries = map.entries.iter().map(|(key, value)| (key.clone(), value));
                let default = map.default.iter().map(|value| (ir::Key::DEFAULT, value));
                ir::Value::Map(entries.chain(default).map(|(key, value)| (key, value.to_ir(element))).collect())
            }
        }
    }

    /// A vector, a real or a string of the design.
    pub(crate) fn from_ir(value: ir::Value) -> Self {
        match value {
            ir::Value::Bits(bits) => bits.into(),
            ir::Value::Logic(logic) => logic.into(),
            ir::Value::Real(real) => Self::Real(real),
            ir::Value::Text(text) => Self::Text(text),
            ir::Value::Items(_) | ir::Value::Map(_) | ir::Value::Handle(_) => Self::VOID,
        }
    }

    /// As a key of this type is stored: a signed one has its top bit flipped, so that the unsigned order is its own.
    pub(crate) fn to_key(&self, ty: &Type) -> ir::Key {
        ir::Key(flip_sign(self.to_ir(&ty.clone().with_two_states(true)), ty))
    }

    pub(crate) fn from_key(key: &ir::Key, ty: &Type) -> Self {
        Self::from_ir(flip_sign(key.0.clone(), ty))
    }
}

/// The bits of a stored event: a counter, and above it the time of the last trigger, plus one.
pub(crate) const EVENT_WIDTH: u32 = 96;

fn flip_sign(mut value: ir::Value, ty: &Type) -> ir::Value {
    if let ir::Value::Bits(bits) = &mut value
        && ty.is_signed()
    {
        bits.set_bit(bits.width() - 1, !bits.is_negative());
    }
    value
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bits(a), Self::Bits(b)) => a == b,
            (Self::Real(a), Self::Real(b)) => a.to_bits() == b.to_bits(),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Items(a), Self::Items(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Bits(bits) => bits.hash(state),
            Self::Real(real) => real.to_bits().hash(state),
            Self::Text(text) => text.hash(state),
            Self::Items(items) => items.hash(state),
            Self::Map(map) => map.entries.values().for_each(|value| value.hash(state)),
        }
    }
}

impl From<Logic> for Value {
    fn from(bits: Logic) -> Self {
        Self::Bits(bits)
    }
}

impl From<Bits> for Value {
    fn from(bits: Bits) -> Self {
        Self::Bits(bits.into())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Bits::from_bool(value).into()
    }
}
