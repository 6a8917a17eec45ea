//! SystemVerilog's data types, and what each becomes in the design.

mod form;
mod spelling;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::Symbol;

/// A counter in the low bits, and above it the time of the last trigger, plus one.
pub(crate) const EVENT_WIDTH: u32 = 96;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Packed(Packed),
    Real,
    Text,
    Event,
    Void,
    /// Stored from its lowest index up, whichever way it is declared.
    Array(Rc<Type>, Range),
    Dynamic(Rc<Type>),
    /// With the greatest length of a bounded queue.
    Queue(Rc<Type>, Option<u32>),
    /// The element, then the key.
    Associative(Rc<Type>, Rc<Type>),
    /// An unpacked struct.
    Record(Rc<Record>),
}

/// An integral type.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Packed {
    pub width: u32,
    pub signed: bool,
    /// Declared as `bit` or `int`, not `logic`. It is 0 from the start, so its first 0 is no edge.
    pub two_state: bool,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Scalar,
    Vector(Range),
    Array(Rc<Type>, Range),
    /// A struct or a union.
    Record(Rc<Record>),
    Enum(Rc<Enum>),
}

#[derive(Debug)]
pub(crate) struct Record {
    pub fields: Vec<Field>,
    pub is_union: bool,
    /// The path of its first `typedef`.
    pub name: OnceCell<String>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Symbol,
    pub ty: Type,
    /// The lowest bit in a packed record, and the position in an unpacked one.
    pub offset: u32,
    pub default: Option<ir::Value>,
}

#[derive(Debug)]
pub(crate) struct Enum {
    pub base: Type,
    pub members: Vec<(String, ir::Bits)>,
    /// The path of its first `typedef`.
    pub name: OnceCell<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub left: i32,
    pub right: i32,
}

/// Each declaration of a struct or an enum is a type of its own, however alike two are.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl PartialEq for Enum {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Range {
    /// `[length-1:0]`.
    pub fn down_from(length: u32) -> Self {
        Self { left: length as i32 - 1, right: 0 }
    }

    pub fn low(self) -> i32 {
        self.left.min(self.right)
    }

    pub fn high(self) -> i32 {
        self.left.max(self.right)
    }

    pub fn len(self) -> u64 {
        u64::from(self.left.abs_diff(self.right)) + 1
    }

    pub fn ascends(self) -> bool {
        self.left < self.right
    }

    pub fn descends(self) -> bool {
        self.left > self.right
    }

    /// The indices from left to right.
    pub fn indices(self) -> impl DoubleEndedIterator<Item = i64> {
        let step = if self.descends() { -1 } else { 1 };
        (0..self.len() as i64).map(move |position| i64::from(self.left) + step * position)
    }
}

impl Type {
    pub const BIT: Self = Self::Packed(Packed { width: 1, signed: false, two_state: false, shape: Shape::Scalar });

    pub fn vector(width: u32, signed: bool) -> Self {
        let shape = Shape::Vector(Range::down_from(width));
        Self::Packed(Packed { width, signed, two_state: false, shape })
    }

    pub fn int() -> Self {
        Self::vector(32, true)
    }

    pub fn packed(&self) -> Option<&Packed> {
        match self {
            Self::Packed(packed) => Some(packed),
            _ => None,
        }
    }

    /// The bits of an integral type, and 0 for any other.
    pub fn width(&self) -> u32 {
        self.packed().map_or(0, |packed| packed.width)
    }

    pub fn is_packed(&self) -> bool {
        matches!(self, Self::Packed(_))
    }

    pub fn is_signed(&self) -> bool {
        self.packed().is_some_and(|packed| packed.signed)
    }

    pub fn is_real(&self) -> bool {
        matches!(self, Self::Real)
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text)
    }

    /// Whether it is an unpacked array of any kind, or an unpacked struct.
    pub fn is_aggregate(&self) -> bool {
        self.element().is_some() || matches!(self, Self::Record(_))
    }

    pub fn with_sign(mut self, signed: bool) -> Self {
        if let Self::Packed(packed) = &mut self {
            packed.signed = signed;
        }
        self
    }

    pub fn two_state(mut self) -> Self {
        if let Self::Packed(packed) = &mut self {
            packed.two_state = true;
        }
        self
    }

    pub fn is_two_state(&self) -> bool {
        self.packed().is_some_and(|packed| packed.two_state)
    }

    /// The element of an unpacked array of any kind.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::Array(element, _)
            | Self::Dynamic(element)
            | Self::Queue(element, _)
            | Self::Associative(element, _) => Some(element),
            _ => None,
        }
    }

    /// The element of a queue or a dynamic array.
    pub fn list_element(&self) -> Option<&Type> {
        match self {
            Self::Dynamic(element) | Self::Queue(element, _) => Some(element),
            _ => None,
        }
    }

    pub fn record(&self) -> Option<&Rc<Record>> {
        match self {
            Self::Record(record) | Self::Packed(Packed { shape: Shape::Record(record), .. }) => Some(record),
            _ => None,
        }
    }

    pub fn enumeration(&self) -> Option<&Rc<Enum>> {
        match &self.packed()?.shape {
            Shape::Enum(enumeration) => Some(enumeration),
            _ => None,
        }
    }

    /// What `$bits` gives, if the size is fixed.
    pub fn bit_count(&self) -> Option<u64> {
        match self {
            Self::Packed(packed) => Some(packed.width.into()),
            Self::Real => Some(64),
            Self::Array(element, range) => Some(element.bit_count()?.saturating_mul(range.len())),
            Self::Record(record) => record.fields.iter().map(|field| field.ty.bit_count()).sum(),
            _ => None,
        }
    }

    /// About how many words a variable of this type starts with.
    pub fn words(&self) -> u64 {
        match self {
            Self::Packed(packed) => packed.width.div_ceil(64).into(),
            Self::Array(element, range) => element.words().saturating_mul(range.len()),
            Self::Record(record) => record.fields.iter().map(|field| field.ty.words()).fold(0, u64::saturating_add),
            _ => 4,
        }
    }

    /// Whether a value of one type, as it is stored, is the same value of the other.
    pub fn is_stored_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Packed(a), Self::Packed(b)) => a.width == b.width,
            (Self::Array(a, x), Self::Array(b, y)) => {
                x.len() == y.len() && x.descends() == y.descends() && a.is_stored_like(b)
            }
            (Self::Dynamic(a) | Self::Queue(a, _), Self::Dynamic(b) | Self::Queue(b, _)) => a.is_stored_like(b),
            (Self::Associative(a, x), Self::Associative(b, y)) => {
                a.is_stored_like(b) && x.is_stored_like(y) && x.is_signed() == y.is_signed()
            }
            (Self::Record(a), Self::Record(b)) => {
                a.fields.len() == b.fields.len()
                    && a.fields.iter().zip(&b.fields).all(|(a, b)| a.ty.is_stored_like(&b.ty))
            }
            _ => self == other,
        }
    }

    pub fn lower(&self) -> ir::Type {
        match self {
            Self::Packed(packed) => ir::Type::Bits(packed.width),
            Self::Real => ir::Type::Real,
            Self::Text => ir::Type::Text,
            Self::Event => ir::Type::Bits(EVENT_WIDTH),
            Self::Void => ir::Type::Tuple(Arc::default()),
            Self::Array(element, range) => ir::Type::Array(Arc::new(element.lower()), range.len() as u32),
            Self::Dynamic(element) | Self::Queue(element, _) => ir::Type::List(Arc::new(element.lower())),
            Self::Associative(element, key) => ir::Type::Map(Arc::new(key.lower()), Arc::new(element.lower())),
            Self::Record(record) => ir::Type::Tuple(record.fields.iter().map(|field| field.ty.lower()).collect()),
        }
    }

    /// Whether a struct in it gives a member a first value.
    pub fn has_defaults(&self) -> bool {
        match self {
            Self::Array(element, _) => element.has_defaults(),
            Self::Record(record) => {
                record.fields.iter().any(|field| field.default.is_some() || field.ty.has_defaults())
            }
            _ => false,
        }
    }

    /// The value of a variable that has not been assigned.
    pub fn default_value(&self) -> ir::Value {
        match self {
            Self::Array(element, range) => ir::Value::Items(vec![element.default_value(); range.len() as usize].into()),
            Self::Record(record) => {
                let first = |field: &Field| field.default.clone().unwrap_or_else(|| field.ty.default_value());
                ir::Value::Items(record.fields.iter().map(first).collect())
            }
            _ => ir::Value::zero(&self.lower()),
        }
    }
}

impl Packed {
    /// The element and the range that a select works on.
    pub fn dimension(&self) -> (Type, Range) {
        match &self.shape {
            Shape::Vector(range) => (Type::BIT, *range),
            Shape::Array(element, range) => (Type::clone(element), *range),
            Shape::Enum(enumeration) => match &enumeration.base {
                Type::Packed(base) => base.dimension(),
                _ => (Type::BIT, Range::down_from(self.width)),
            },
            Shape::Scalar | Shape::Record(_) => (Type::BIT, Range::down_from(self.width)),
        }
    }

    /// An unsigned packed array. The caller has checked its size.
    pub fn array(element: Type, range: Range) -> Self {
        let width = element.width() * range.len() as u32;
        let two_state = element.is_two_state();
        let shape = match element {
            Type::Packed(Self { signed: false, shape: Shape::Scalar, .. }) => Shape::Vector(range),
            _ => Shape::Array(Rc::new(element), range),
        };
        Self { width, signed: false, two_state, shape }
    }
}
