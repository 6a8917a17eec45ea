//! Data types and dimensions.

use super::Parser;
use crate::Result;
use crate::ast::{DataType, Declarator, Dimension, DimensionKind, Enum, EnumMember, Struct, TypeKind};
use crate::lexer::Edition;
use crate::token::Kind;

fn builtin(kind: Kind) -> Option<TypeKind> {
    Some(match kind {
        Kind::Bit => TypeKind::Bit,
        Kind::Logic | Kind::Reg => TypeKind::Logic,
        Kind::Byte => TypeKind::Byte,
        Kind::Shortint => TypeKind::ShortInt,
        Kind::Int => TypeKind::Int,
        Kind::Longint => TypeKind::LongInt,
        Kind::Integer => TypeKind::Integer,
        Kind::Time => TypeKind::Time,
        Kind::Real | Kind::Realtime => TypeKind::Real,
        Kind::Shortreal => TypeKind::ShortReal,
        Kind::String => TypeKind::String,
        Kind::Event => TypeKind::Event,
        Kind::Void => TypeKind::Void,
        _ => return None,
    })
}

/// Whether a keyword begins a type.
pub(super) fn starts_type(kind: Kind) -> bool {
    builtin(kind).is_some() || matches!(kind, Kind::Struct | Kind::Union | Kind::Enum | Kind::Type)
}

impl Parser<'_> {
    /// Whether a type's name comes next: one that another name follows.
    pub(super) fn at_named_type(&self) -> bool {
        let length = match (self.token.kind, self.peek(1)) {
            _ if self.lexer.edition != Edition::SystemVerilog => return false,
            (Kind::Name | Kind::SystemName, Kind::ColonColon) => 3,
            (Kind::Name, _) => 1,
            _ => return false,
        };
        self.peek(self.past_brackets(length)) == Kind::Name
    }

    /// Whether anything of a type is written before the name that is being declared.
    pub(super) fn at_any_type(&self) -> bool {
        matches!(self.token.kind, Kind::Signed | Kind::Unsigned | Kind::LBracket)
            || starts_type(self.token.kind)
            || self.at_named_type()
    }

    /// A type before a name, where it may be left out.
    pub(super) fn optional_type(&mut self) -> Result<DataType> {
        if starts_type(self.token.kind) || self.at_named_type() {
            return self.data_type();
        }
        let start = self.token.span;
        let (signed, packed) = (self.signing(), self.dimensions()?);
        let span = if signed.is_none() && packed.is_empty() { start } else { self.since(start) };
        Ok(DataType { kind: TypeKind::Implicit, signed, packed, span })
    }

    pub(super) fn data_type(&mut self) -> Result<DataType> {
        let start = self.token.span;
        let mut signed = None;
        let kind = match self.token.kind {
            Kind::Struct | Kind::Union => {
                let union = self.bump().kind == Kind::Union;
                // Any packed union here may have members of several widths, which is all that `soft` asks for.
                let soft = union && self.eat_word("soft");
                let packed = self.eat(Kind::Packed) || soft;
                signed = self.signing();
                TypeKind::Struct(Box::new(Struct { union, packed, members: self.nested(Self::members)? }))
            }
            Kind::Enum => TypeKind::Enum(Box::new(self.nested(Self::enumeration)?)),
            Kind::Type => {
                self.bump();
                TypeKind::TypeOf(self.parenthesized(Self::expr)?.into())
            }
            Kind::Name | Kind::SystemName if self.peek(1) == Kind::ColonColon => {
                TypeKind::Named(Some(self.package_name()), self.name()?)
            }
            Kind::Name => TypeKind::Named(None, self.word()),
            _ => {
                let Some(kind) = self.eat_as(builtin) else {
                    return self.expected("a type");
                };
                signed = self.signing();
                kind
            }
        };

        let packed = self.dimensions()?;
        Ok(DataType { kind, signed, packed, span: self.since(start) })
    }

    fn signing(&mut self) -> Option<bool> {
        self.eat_as(|kind| matches!(kind, Kind::Signed | Kind::Unsigned).then_some(kind == Kind::Signed))
    }

    fn members(&mut self) -> Result<Vec<(DataType, Vec<Declarator>)>> {
        self.expect(Kind::LBrace)?;
        self.enclosed(Kind::RBrace, |this| {
            if this.at(Kind::RBrace) {
                return this.expected("a type");
            }
            let mut members = Vec::new();
            while !this.at_end_of_list() {
                this.recovering(|this| {
                    // These matter only to a class's `randomize`.
                    let _ = this.eat(Kind::Rand) || this.eat(Kind::Randc);
                    members.push((this.data_type()?, this.declarators()?));
                    Ok(())
                })?;
            }
            Ok(members)
        })
    }

    fn enumeration(&mut self) -> Result<Enum> {
        self.bump();
        let base = match self.token.kind {
            Kind::LBrace => None,
            Kind::LBracket | Kind::Signed | Kind::Unsigned => Some(self.optional_type()?),
            _ => Some(self.data_type()?),
        };
        self.expect(Kind::LBrace)?;
        let members = self.list(|this| {
            let name = this.name()?;
            let range = if this.at(Kind::LBracket) { Some(this.dimension()?) } else { None };
            Ok(EnumMember { name, range, value: this.after(Kind::Eq, Self::expr)? })
        })?;
        self.expect(Kind::RBrace)?;
        Ok(Enum { base, members })
    }

    pub(super) fn dimensions(&mut self) -> Result<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        while self.at(Kind::LBracket) {
            // Nearly every list has one dimension, and a first `push` would reserve four.
            dimensions.reserve_exact(1);
            dimensions.push(self.dimension()?);
            if dimensions.len() > super::MAX_NESTING as usize {
                return crate::fail(self.previous, format!("more than {} dimensions", super::MAX_NESTING));
            }
        }
        Ok(dimensions)
    }

    fn dimension(&mut self) -> Result<Dimension> {
        let start = self.bump().span;
        let kind = if self.at(Kind::RBracket) {
            DimensionKind::Dynamic
        } else if self.eat(Kind::Star) {
            DimensionKind::Wildcard
        } else if self.eat(Kind::Dollar) {
            DimensionKind::Queue(self.after(Kind::Colon, Self::expr)?)
        } else {
            let left = self.expr()?;
            match self.after(Kind::Colon, Self::expr)? {
                Some(right) => DimensionKind::Range(left, right),
                None => DimensionKind::Size(left),
            }
        };
        self.expect(Kind::RBracket)?;
        Ok(Dimension { kind, span: self.since(start) })
    }
}
