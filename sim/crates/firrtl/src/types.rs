//! Types, with their aliases resolved. A value of one is a row of ground values, its *leaves*.

use std::fmt::{self, Write};
use std::rc::Rc;

use fud3_sim_ir::Bits;
use fud3_source::Span;

use crate::{Result, fail, limits};

/// A ground type without its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    UInt,
    SInt,
    Clock,
    /// Either a `UInt<1>` or an `AsyncReset`, as inference finds.
    Reset,
    AsyncReset,
}

pub(crate) type Ty<'a> = Rc<Type<'a>>;

#[derive(PartialEq)]
pub(crate) struct Type<'a> {
    pub shape: Shape<'a>,
    pub leaves: usize,
    /// The sum of the leaves' widths, if each is stated.
    pub bits: Option<u64>,
    /// Whether no field is flipped.
    pub is_passive: bool,
    size: usize,
    depth: u32,
}

#[derive(PartialEq)]
pub(crate) enum Shape<'a> {
    /// The kind and the width count only in a declaration. Those of a value are its terms'.
    Ground(Kind, Option<u32>),
    Vector(Ty<'a>, usize),
    Bundle(Vec<Field<'a>>),
    /// One leaf: the number of the variant, above its data.
    Enum(Vec<Field<'a>>),
    Probe(Ty<'a>),
    /// It says something about the hardware, and has none.
    Property,
}

#[derive(PartialEq)]
pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub is_flipped: bool,
    pub ty: Ty<'a>,
}

/// A leaf of a declaration.
#[derive(Clone)]
pub(crate) struct Leaf {
    /// As the source would write it: `io.data[3]`.
    pub path: String,
    pub is_flipped: bool,
    pub is_probe: bool,
}

impl Kind {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::UInt | Self::SInt)
    }

    /// Whether values of the two may be connected.
    pub fn fits(self, other: Self) -> bool {
        let is_reset = |kind| matches!(kind, Self::UInt | Self::AsyncReset);
        self == other || self == Self::Reset && is_reset(other) || other == Self::Reset && is_reset(self)
    }
}

/// With its article.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{self:?}`", if matches!(self, Self::SInt | Self::AsyncReset) { "an" } else { "a" })
    }
}

/// The bits that tell `count` things apart.
pub(crate) fn index_width(count: u64) -> u32 {
    u64::BITS - count.saturating_sub(1).leading_zeros()
}

impl<'a> Type<'a> {
    pub fn ground(kind: Kind, width: Option<u32>) -> Ty<'a> {
        let width = if kind.is_integer() { width } else { Some(1) };
        let bits = width.map(u64::from);
        Rc::new(Self { shape: Shape::Ground(kind, width), leaves: 1, bits, is_passive: true, size: 1, depth: 0 })
    }

    pub fn new(shape: Shape<'a>, span: Span) -> Result<Ty<'a>> {
        let (parts, copies): (Vec<&Type<'_>>, _) = match &shape {
            &Shape::Ground(kind, width) => return Ok(Self::ground(kind, width)),
            Shape::Vector(element, length) => (vec![element], *length),
            Shape::Bundle(fields) | Shape::Enum(fields) => (fields.iter().map(|field| &*field.ty).collect(), 1),
            Shape::Probe(inner) => (vec![inner], 1),
            Shape::Property => (Vec::new(), 1),
        };
        let size = parts.iter().map(|part| part.size).sum::<usize>().saturating_mul(copies.max(1));
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        if size > limits::TYPE_SIZE {
            return fail(span, format!("a type may have at most {} fields and elements", limits::TYPE_SIZE));
        }
        if depth > limits::TYPE_DEPTH {
            return fail(span, format!("types may be nested at most {} deep", limits::TYPE_DEPTH));
        }
        let has_flip = matches!(&shape, Shape::Bundle(fields) if fields.iter().any(|field| field.is_flipped));
        let is_passive = !has_flip && parts.iter().all(|part| part.is_passive);
        let mut leaves = parts.iter().map(|part| part.leaves).sum::<usize>() * copies;
        let mut bits = parts.iter().map(|part| Some(part.bits? * copies as u64)).sum::<Option<u64>>();
        if let Shape::Enum(variants) = &shape {
            if bits.is_none() || !is_passive {
                return fail(span, "the data of an enumeration must have stated widths, and no flips");
            }
            let data = parts.iter().filter_map(|part| part.bits).max().unwrap_or(0);
            (leaves, bits) = (1, Some(data + u64::from(index_width(variants.len() as u64))));
            if bits > Some(Bits::MAX_WIDTH.into()) {
                return fail(span, format!("a value may have at most {} bits", Bits::MAX_WIDTH));
            }
        }
        Ok(Rc::new(Self { shape, leaves, bits, is_passive, size: size + 1, depth }))
    }

    /// The kind and the stated width of a type that is one leaf.
    pub fn as_leaf(&self) -> Option<(Kind, Option<u32>)> {
        match self.shape {
            Shape::Ground(kind, width) => Some((kind, width)),
            Shape::Enum(_) => Some((Kind::UInt, self.bits.map(|bits| bits as u32))),
            _ => None,
        }
    }

    /// The leaves of something that is declared with this type and this name.
    pub fn leaves_of(&self, name: &str) -> Vec<Leaf> {
        let mut leaves = Vec::with_capacity(self.leaves);
        self.collect(Leaf { path: name.into(), is_flipped: false, is_probe: false }, &mut leaves);
        leaves
    }

    fn collect(&self, mut leaf: Leaf, leaves: &mut Vec<Leaf>) {
        match &self.shape {
            Shape::Ground(..) | Shape::Enum(_) => leaves.push(leaf),
            Shape::Vector(element, length) => {
                (0..*length).for_each(|n| element.collect(Leaf { path: format!("{}[{n}]", leaf.path), ..leaf }, leaves))
            }
            Shape::Bundle(fields) => {
                for field in fields {
                    let mut inner = Leaf { is_flipped: leaf.is_flipped != field.is_flipped, ..leaf.clone() };
                    let _ = write!(inner.path, ".{}", field.name);
                    field.ty.collect(inner, leaves);
                }
            }
            Shape::Probe(inner) => {
                leaf.is_probe = true;
                inner.collect(leaf, leaves)
            }
            Shape::Property => {}
        }
    }

    /// The numbers of the leaves, from the least significant bits on, when a value is packed into one integer.
    /// As in Chisel's `asUInt`, a vector's first element is lowest, and a bundle's first field is highest.
    pub fn packed_order(&self) -> Vec<usize> {
        match &self.shape {
            Shape::Vector(element, length) => {
                let order = element.packed_order();
                (0..*length).flat_map(|n| order.iter().map(move |leaf| n * element.leaves + leaf)).collect()
            }
            Shape::Bundle(fields) => {
                let fields: Vec<_> = with_offsets(fields).collect();
                let leaves = |(field, first): (&Field<'_>, usize)| {
                    field.ty.packed_order().into_iter().map(move |leaf| first + leaf)
                };
                fields.into_iter().rev().flat_map(leaves).collect()
            }
            _ => (0..self.leaves).collect(),
        }
    }

    /// What to call it in a message.
    pub fn describe(&self) -> String {
        match &self.shape {
            Shape::Ground(..) => "a ground value".into(),
            Shape::Vector(_, length) => format!("a vector of {length}"),
            Shape::Bundle(_) => "a bundle".into(),
            Shape::Enum(_) => "an enumeration".into(),
            Shape::Probe(_) => "a probe".into(),
            Shape::Property => "a property".into(),
        }
    }
}

/// Each field of a bundle, with the number of its first leaf.
pub(crate) fn with_offsets<'f, 'a>(fields: &'f [Field<'a>]) -> impl Iterator<Item = (&'f Field<'a>, usize)> {
    fields.iter().scan(0, |next, field| Some((field, std::mem::replace(next, *next + field.ty.leaves))))
}
