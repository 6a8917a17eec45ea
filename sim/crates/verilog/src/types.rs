//! SystemVerilog's data types, and how they compare (IEEE 1800-2017 6.22).

mod handle;
mod spelling;

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub use self::handle::{ClassType, InterfaceType, Referent};
use crate::value::{Logic, Value};

/// Two types are equal if they match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Packed(Packed),
    Real,
    Text,
    Event,
    Void,
    /// An unpacked array of fixed size.
    Array(Rc<Type>, Range),
    Dynamic(Rc<Type>),
    /// With the greatest length of a bounded queue.
    Queue(Rc<Type>, Option<u32>),
    /// The element, then the key.
    Associative(Rc<Type>, Rc<Type>),
    /// An unpacked struct.
    Record(Rc<Record>),
    Handle(Referent),
}

/// An integral type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Packed {
    pub width: u32,
    pub signed: bool,
    /// Made of `bit`, not of `logic`.
    pub two_state: bool,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(Range),
    Array(Rc<Type>, Range),
    /// A struct or a union.
    Record(Rc<Record>),
    Enum(Rc<Enum>),
    /// A `chandle`, which is kept as 64 bits.
    Handle,
}

#[derive(Debug)]
pub struct Record {
    pub fields: Vec<Field>,
    pub is_union: bool,
    /// The members of a tagged union. Those that are `void` have no field, and a last one without a name is the tag.
    pub tags: Vec<String>,
    /// The path of its first `typedef`.
    pub name: OnceCell<String>,
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// The lowest bit in a packed record, and the position in an unpacked one.
    pub offset: u32,
    pub default: Option<Value>,
    pub randomness: Option<fud3_sim_verilog_syntax::ast::Randomness>,
}

#[derive(Debug)]
pub struct Enum {
    pub base: Type,
    pub members: Vec<(String, Logic)>,
    /// The path of its first `typedef`.
    pub name: OnceCell<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub left: i32,
    pub right: i32,
}

/// Each declaration of a struct or an enum is a type of its own, however alike two are.
macro_rules! compare_by_identity {
    ($($ty:ty),*) => {$(
        impl PartialEq for $ty {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $ty {}

        impl Hash for $ty {
            fn hash<H: Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }
    )*};
}

compare_by_identity!(Record, Enum);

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

    pub fn size(self) -> u64 {
        u64::from(self.left.abs_diff(self.right)) + 1
    }

    pub fn ascends(self) -> bool {
        self.left < self.right
    }

    pub fn descends(self) -> bool {
        self.left > self.right
    }

    pub fn contains(self, index: i64) -> bool {
        (self.low().into()..=self.high().into()).contains(&index)
    }

    /// How far an index is from the left bound, if it is in range.
    pub fn position(self, index: i64) -> Option<usize> {
        self.contains(index).then(|| index.abs_diff(self.left.into()) as usize)
    }

    /// The index that is this far from the left bound.
    pub fn index(self, position: usize) -> i64 {
        i64::from(self.left) + if self.descends() { -(position as i64) } else { position as i64 }
    }

    /// The indices from left to right.
    pub fn indices(self) -> impl DoubleEndedIterator<Item = i64> {
        (0..self.size() as usize).map(move |position| self.index(position))
    }
}

impl Type {
    /// `logic`.
    pub const BIT: Self = Self::Packed(Packed { width: 1, signed: false, two_state: false, shape: Shape::Scalar });

    pub const CHANDLE: Self = Self::Packed(Packed { width: 64, signed: false, two_state: true, shape: Shape::Handle });

    /// `logic [width-1:0]`.
    pub fn vector(width: u32, signed: bool) -> Self {
        let shape = Shape::Vector(Range::down_from(width));
        Self::Packed(Packed { width, signed, two_state: false, shape })
    }

    pub fn int() -> Self {
        Self::integer().with_two_states(true)
    }

    pub fn integer() -> Self {
        Self::vector(32, true)
    }

    pub fn byte() -> Self {
        Self::vector(8, true).with_two_states(true)
    }

    pub fn queue_of(element: Self) -> Self {
        Self::Queue(Rc::new(element), None)
    }

    /// The vector in which integral operands are combined or compared.
    pub fn common<'t>(types: impl IntoIterator<Item = &'t Self>) -> Self {
        let mut width = 1;
        let mut signed = true;
        let mut two_state = true;
        for ty in types {
            width = width.max(ty.width());
            signed &= ty.is_signed();
            two_state &= ty.is_two_state();
        }
        Self::vector(width, signed).with_two_states(two_state)
    }

    pub fn with_sign(mut self, signed: bool) -> Self {
        if let Self::Packed(packed) = &mut self {
            packed.signed = signed;
        }
        self
    }

    pub fn with_two_states(mut self, two_state: bool) -> Self {
        if let Self::Packed(packed) = &mut self {
            packed.two_state = two_state;
        }
        self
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

    pub fn is_two_state(&self) -> bool {
        self.packed().is_some_and(|packed| packed.two_state)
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

    /// Whether it is a string, a queue or a dynamic array.
    pub fn is_resizable(&self) -> bool {
        self.is_text() || self.list_element().is_some()
    }

    /// The element of an unpacked array of any kind.
    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Array(element, _)
            | Self::Dynamic(element)
            | Self::Queue(element, _)
            | Self::Associative(element, _) => Some(element),
            _ => None,
        }
    }

    /// The element of a queue or a dynamic array.
    pub fn list_element(&self) -> Option<&Self> {
        match self {
            Self::Dynamic(element) | Self::Queue(element, _) => Some(element),
            _ => None,
        }
    }

    /// The element and the range of a vector or of an array of fixed size.
    pub fn dimension(&self) -> Option<(Self, Range)> {
        match self {
            Self::Array(element, range) => Some((Self::clone(element), *range)),
            Self::Packed(packed) => Some(packed.dimension()),
            _ => None,
        }
    }

    /// What an index selects.
    pub fn indexed(&self) -> Option<Self> {
        match self {
            Self::Packed(packed) => Some(packed.dimension().0),
            Self::Text => Some(Self::byte()),
            _ => self.element().cloned(),
        }
    }

    /// The type of a struct's field at this position, or of any element of an array.
    pub fn member(&self, position: usize) -> Self {
        match self.record() {
            Some(record) => record.fields[position].ty.clone(),
            None => self.indexed().unwrap_or(Self::Void),
        }
    }

    /// The type of its indices.
    pub fn key(&self) -> Self {
        match self {
            Self::Associative(_, key) => Self::clone(key),
            _ => Self::int(),
        }
    }

    pub fn unpacked_dimensions(&self) -> usize {
        std::iter::successors(self.element(), |ty| ty.element()).count()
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
            Self::Array(element, range) => Some(element.bit_count()?.saturating_mul(range.size())),
            Self::Record(record) => {
                record.fields.iter().try_fold(0, |sum: u64, field| Some(sum.saturating_add(field.ty.bit_count()?)))
            }
            _ => None,
        }
    }

    /// About how many words a variable of this type starts with.
    pub fn words(&self) -> u64 {
        match self {
            Self::Packed(packed) => packed.width.div_ceil(64).into(),
            Self::Array(element, range) => element.words().saturating_mul(range.size()),
            Self::Record(record) => record.fields.iter().map(|field| field.ty.words()).fold(0, u64::saturating_add),
            _ => 4,
        }
    }

    /// Whether one may stand for the other as an element of an array, or behind a `ref`.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Packed(a), Self::Packed(b)) => {
                (a.width, a.signed, a.two_state) == (b.width, b.signed, b.two_state)
                    && self.enumeration() == other.enumeration()
            }
            (Self::Array(a, x), Self::Array(b, y)) => x.size() == y.size() && a.is_equivalent(b),
            (Self::Dynamic(a), Self::Dynamic(b)) | (Self::Queue(a, _), Self::Queue(b, _)) => a.is_equivalent(b),
            (Self::Associative(a, x), Self::Associative(b, y)) => a.is_equivalent(b) && x.is_equivalent(y),
            _ => self == other,
        }
    }

    /// Whether a struct in it gives a member a first value, or it has an event that must be made.
    pub fn has_defaults(&self) -> bool {
        match self {
            Self::Array(element, _) => element.has_defaults(),
            Self::Handle(Referent::Event) => true,
            Self::Record(record) => {
                record.fields.iter().any(|field| field.default.is_some() || field.ty.has_defaults())
            }
            _ => false,
        }
    }
}

impl Packed {
    /// The element and the range that a select works on.
    pub fn dimension(&self) -> (Type, Range) {
        let bit = Type::BIT.with_two_states(self.two_state);
        match &self.shape {
            Shape::Vector(range) => (bit, *range),
            Shape::Array(element, range) => (Type::clone(element), *range),
            Shape::Enum(enumeration) if let Type::Packed(base) = &enumeration.base => base.dimension(),
            Shape::Scalar | Shape::Record(_) | Shape::Enum(_) | Shape::Handle => (bit, Range::down_from(self.width)),
        }
    }

    /// An unsigned packed array. The caller has checked its size.
    pub(crate) fn array(element: Type, range: Range) -> Self {
        let width = element.width() * range.size() as u32;
        let two_state = element.is_two_state();
        let shape = match element {
            Type::Packed(Self { signed: false, shape: Shape::Scalar, .. }) => Shape::Vector(range),
            _ => Shape::Array(Rc::new(element), range),
        };
        Self { width, signed: false, two_state, shape }
    }
}

impl Record {
    pub fn tag_position(&self) -> usize {
        self.fields.len() - 1
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}

impl Enum {
    pub fn position(&self, value: &Logic) -> Option<usize> {
        self.members.iter().position(|(_, member)| member == value)
    }
}
