//! Types in words: for a message, and as `$typename` gives them (IEEE 1800-2017 20.6.1).

use std::fmt;

use super::{Enum, Packed, Range, Record, Referent, Shape, Type};

impl Type {
    /// As a declaration would have it, with `$` in place of the name of an unpacked array.
    pub fn spelling(&self) -> String {
        match self.parts() {
            (element, unpacked) if unpacked.is_empty() => element,
            (element, unpacked) => format!("{element}${unpacked}"),
        }
    }

    /// What stands before a declared name, and what after it.
    fn parts(&self) -> (String, String) {
        let whole = |text: String| (text, String::new());
        let (element, dimension) = match self {
            Self::Packed(packed) => return whole(packed.spelling()),
            Self::Record(record) => return whole(record.spelling("")),
            Self::Handle(referent) => return whole(referent.spelling()),
            Self::Void => return whole("void".to_owned()),
            Self::Real | Self::Text | Self::Event => return whole(self.to_string()),
            Self::Array(element, range) => (element, range.to_string()),
            Self::Dynamic(element) => (element, "[]".to_owned()),
            Self::Queue(element, None) => (element, "[$]".to_owned()),
            Self::Queue(element, Some(length)) => (element, format!("[$:{}]", length - 1)),
            Self::Associative(element, key) => (element, format!("[{}]", key.spelling())),
        };
        let (element, inner) = element.parts();
        (element, dimension + &inner)
    }
}

impl Packed {
    fn spelling(&self) -> String {
        let mut dimensions = String::new();
        let mut inner = self;
        while let Shape::Array(element, range) = &inner.shape
            && let Type::Packed(element) = &**element
        {
            dimensions += &range.to_string();
            inner = element;
        }
        let sign = if self.signed { " signed" } else { "" };
        let bit = if self.two_state { "bit" } else { "logic" };
        match &inner.shape {
            Shape::Record(record) => record.spelling(&format!(" packed{sign}")) + &dimensions,
            Shape::Enum(enumeration) => enumeration.spelling() + &dimensions,
            Shape::Handle => "chandle".to_owned(),
            Shape::Vector(_) if let Some(keyword) = self.keyword() => keyword.to_owned(),
            Shape::Vector(range) => format!("{bit}{sign}{dimensions}{range}"),
            Shape::Scalar | Shape::Array(..) => format!("{bit}{sign}{dimensions}"),
        }
    }

    /// The integer type that it matches.
    fn keyword(&self) -> Option<&'static str> {
        let is_plain = self.signed && self.shape == Shape::Vector(Range::down_from(self.width));
        match (is_plain.then_some(self.width)?, self.two_state) {
            (8, true) => Some("byte"),
            (16, true) => Some("shortint"),
            (32, true) => Some("int"),
            (64, true) => Some("longint"),
            (32, false) => Some("integer"),
            _ => None,
        }
    }
}

impl Record {
    fn spelling(&self, packing: &str) -> String {
        let fields = self.fields.iter().map(|field| {
            let (element, unpacked) = field.ty.parts();
            format!("{element} {}{unpacked};", field.name)
        });
        let keyword = if self.is_union { "union" } else { "struct" };
        let name = self.name.get().map_or("", |name| name);
        format!("{keyword}{packing}{{{}}}{name}", fields.collect::<String>())
    }
}

impl Enum {
    fn spelling(&self) -> String {
        let width = self.base.width();
        let base = if self.base.is_signed() { "sd" } else { "d" };
        let members =
            self.members.iter().map(|(name, value)| format!("{name}={width}'{base}{}", value.ones().to_radix(10)));
        format!("enum{{{}}}{}", members.collect::<Vec<_>>().join(","), self.name.get().map_or("", |name| name))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}:{}]", self.left, self.right)
    }
}

/// Describes the type in a message.
/// The noun of an array's description is the word before its first `of`.
fn plural(ty: &Type) -> String {
    let single = ty.to_string();
    match single.split_once(" of ") {
        Some((noun, elements)) => format!("{noun}s of {elements}"),
        None => single + "s",
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Packed(Packed { shape: Shape::Handle, .. }) => f.write_str("chandle"),
            Self::Packed(packed) => write!(f, "{}-bit value", packed.width),
            Self::Real => f.write_str("real"),
            Self::Text => f.write_str("string"),
            Self::Event => f.write_str("event"),
            Self::Handle(Referent::Class(class)) => write!(f, "`{}` handle", class.name),
            Self::Handle(Referent::Interface(_)) => write!(f, "`{}`", self.spelling()),
            Self::Handle(referent) => f.write_str(&referent.spelling()),
            Self::Void => f.write_str("call without a result"),
            Self::Array(element, range) => write!(f, "{}-element array of {}", range.size(), plural(element)),
            Self::Dynamic(element) => write!(f, "dynamic array of {}", plural(element)),
            Self::Queue(element, _) => write!(f, "queue of {}", plural(element)),
            Self::Associative(element, _) => write!(f, "associative array of {}", plural(element)),
            Self::Record(_) => f.write_str("unpacked struct"),
        }
    }
}
