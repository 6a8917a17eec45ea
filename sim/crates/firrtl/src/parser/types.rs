//! Types.

use fud3_sim_ir::Bits;
use fud3_source::Span;
use rustc_hash::FxHashSet;

use super::Parser;
use crate::types::{Field, Kind, Shape, Ty, Type};
use crate::{Result, fail};

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Result<Ty<'a>> {
        let start = self.token().span;
        match self.element_and_length()? {
            (element, Some(length)) => self.vector(element, length, start),
            (ty, None) => Ok(ty),
        }
    }

    /// Keeps the last `[…]` apart, since in a `cmem` it is the depth.
    pub(super) fn element_and_length(&mut self) -> Result<(Ty<'a>, Option<u64>)> {
        let start = self.token().span;
        let mut ty = self.nested(Self::base_type)?;
        let mut length = None;
        while self.eat("[") {
            if let Some(inner) = length.replace(self.count()?) {
                ty = self.vector(ty, inner, start)?;
            }
            self.expect("]")?;
        }
        Ok((ty, length))
    }

    fn vector(&self, element: Ty<'a>, length: u64, start: Span) -> Result<Ty<'a>> {
        Type::new(Shape::Vector(element, length.try_into().unwrap_or(usize::MAX)), self.since(start))
    }

    fn base_type(&mut self) -> Result<Ty<'a>> {
        self.eat("const");
        let start = self.token().span;
        let shape = if self.eat("{") {
            Shape::Bundle(self.fields("}")?)
        } else if self.eat("{|") {
            Shape::Enum(self.fields("|}")?)
        } else {
            let Ok(name) = self.name() else { return self.expected("a type") };
            match name.text {
                "UInt" => Shape::Ground(Kind::UInt, self.width()?),
                "SInt" => Shape::Ground(Kind::SInt, self.width()?),
                "Clock" => Shape::Ground(Kind::Clock, None),
                "Reset" => Shape::Ground(Kind::Reset, None),
                "AsyncReset" => Shape::Ground(Kind::AsyncReset, None),
                alias if let Some(ty) = self.aliases.get(alias) => return Ok(ty.clone()),
                "Probe" | "RWProbe" => self.angled(Self::probe)?,
                "Integer" | "String" | "Bool" | "Double" | "Path" | "AnyRef" => Shape::Property,
                "List" => self.angled(Self::ty).map(|_| Shape::Property)?,
                "Inst" => self.angled(Self::name).map(|_| Shape::Property)?,
                "Analog" => return fail(start, "`Analog` is not supported: two states cannot model its drivers"),
                "Fixed" | "Interval" | "Domain" => return fail(start, format!("`{}` is not supported", name.text)),
                unknown => return fail(start, format!("there is no type `{unknown}`")),
            }
        };
        Type::new(shape, self.since(start))
    }

    fn angled<T>(&mut self, parse: fn(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("<")?;
        let parsed = parse(self)?;
        self.expect(">").map(|()| parsed)
    }

    fn probe(&mut self) -> Result<Shape<'a>> {
        let inner = self.ty()?;
        if self.peek() != ">" {
            self.layers()?;
        }
        Ok(Shape::Probe(inner))
    }

    pub(super) fn width(&mut self) -> Result<Option<u32>> {
        if self.peek() != "<" {
            return Ok(None);
        }
        let span = self.ahead(1).span;
        match self.angled(Self::count)? {
            width if width <= Bits::MAX_WIDTH.into() => Ok(Some(width as u32)),
            _ => fail(span, format!("a value may have at most {} bits", Bits::MAX_WIDTH)),
        }
    }

    /// The fields of a bundle, or the variants of an enumeration.
    fn fields(&mut self, closer: &str) -> Result<Vec<Field<'a>>> {
        let mut fields = Vec::new();
        let mut seen = FxHashSet::default();
        let is_bundle = closer == "}";
        while !self.eat(closer) {
            let is_flipped = is_bundle && self.peek_at(1) != ":" && self.eat("flip");
            let Ok(name) = self.field_name() else { return self.expected(&format!("a name or `{closer}`")) };
            if !seen.insert(name.text) {
                return fail(name.span, format!("`{}` is declared twice", name.text));
            }
            let ty = match is_bundle || self.peek() == ":" {
                true => self.expect(":").and_then(|()| self.ty())?,
                false => Type::ground(Kind::UInt, Some(0)),
            };
            fields.push(Field { name: name.text, is_flipped, ty });
        }
        Ok(fields)
    }
}
