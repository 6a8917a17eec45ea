//! Data types and dimensions.

use fud3_source::Diagnostic;

use super::decl::declarators;
use super::expr::expr;
use super::path;
use crate::ast::{
    DataType, Declarator, Dimension, DimensionKind, Enum, EnumMember, ExprKind, Ident, Randomness, Struct, TypeKind,
};
use crate::lexer::Edition;
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::parser::{MAX_NESTING, Parser};
use crate::token::Kind;
use crate::{Result, fail};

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
        Kind::Chandle => TypeKind::Chandle,
        Kind::Void => TypeKind::Void,
        _ => return None,
    })
}

/// Whether a keyword begins a type.
pub(super) fn starts_type(kind: Kind) -> bool {
    builtin(kind).is_some() || matches!(kind, Kind::Struct | Kind::Union | Kind::Enum | Kind::Type | Kind::Virtual)
}

/// Whether a type's name comes next: one that another name follows.
pub(super) fn at_named_type(p: &Parser<'_>) -> bool {
    let length = match (p.token.kind, p.peek(1)) {
        _ if p.edition() != Edition::SystemVerilog => return false,
        (Kind::Name, Kind::Hash) | (Kind::Name | Kind::SystemName, Kind::ColonColon) => path::length(p),
        (Kind::Name, _) => 1,
        _ => return false,
    };
    p.peek(p.past_brackets(length)) == Kind::Name
}

/// Whether anything of a type is written before the name that is being declared.
pub(super) fn at_any_type(p: &Parser<'_>) -> bool {
    matches!(p.token.kind, Kind::Signed | Kind::Unsigned | Kind::LBracket)
        || starts_type(p.token.kind)
        || at_named_type(p)
}

/// A type before a name, where it may be left out.
pub(super) fn optional_type(p: &mut Parser<'_>) -> Result<DataType> {
    if starts_type(p.token.kind) || at_named_type(p) {
        return data_type(p);
    }
    let start = p.token.span;
    let signed = signing(p);
    let packed = dimensions(p)?;
    let span = if signed.is_none() && packed.is_empty() { start } else { p.since(start) };
    Ok(checked(p, DataType { kind: TypeKind::Implicit, signed, packed, span }))
}

pub(super) fn data_type(p: &mut Parser<'_>) -> Result<DataType> {
    let start = p.token.span;
    let mut signed = None;
    let kind = match p.token.kind {
        Kind::Struct | Kind::Union => {
            let union = p.bump().kind == Kind::Union;
            let soft = union && p.eat_word("soft");
            let tagged = union && p.eat(Kind::Tagged);
            let packed = p.eat(Kind::Packed) || soft;
            signed = signing(p);
            let mut randomness = Vec::new();
            let members = p.nested(|p| members(p, &mut randomness))?;
            let aggregate = Struct { union, packed, soft, tagged, members, randomness };
            check_defaults(p, &aggregate);
            TypeKind::Struct(Box::new(aggregate))
        }
        Kind::Enum => TypeKind::Enum(Box::new(p.nested(enumeration)?)),
        Kind::Type => {
            p.bump();
            TypeKind::TypeOf(p.parenthesized(expr)?.into())
        }
        Kind::Virtual => super::class::virtual_interface(p)?,
        kind if kind == Kind::Name || path::at_path(p) => {
            let path = path::type_path(p)?;
            match path.kind {
                ExprKind::Name(name) => TypeKind::Named(None, Ident { name, span: path.span }),
                ExprKind::Scoped(package, name) => TypeKind::Named(Some(package), name),
                _ => TypeKind::Path(path.into()),
            }
        }
        _ => {
            let Some(kind) = p.eat_as(builtin) else {
                return p.expected("a type");
            };
            signed = signing(p);
            kind
        }
    };
    let packed = dimensions(p)?;
    let span = p.since(start);
    Ok(checked(p, DataType { kind, signed, packed, span }))
}

/// Reports a sign or a dimension that the type cannot have (IEEE 1800-2017 A.2.2.1).
fn checked(p: &mut Parser<'_>, ty: DataType) -> DataType {
    use TypeKind::*;
    let is_unpacked_struct = matches!(&ty.kind, Struct(members) if !members.packed);
    let is_integral = !is_unpacked_struct && !matches!(ty.kind, Real | ShortReal | String | Event | Chandle | Void);
    let has_own_width = matches!(ty.kind, Byte | ShortInt | Int | LongInt | Integer | Time);
    let is_open = |dimension: &&Dimension| !matches!(dimension.kind, DimensionKind::Range(..) | DimensionKind::Size(_));
    if ty.signed.is_some() && !is_integral {
        p.report(Diagnostic::error(ty.span, "only an integral type can be `signed` or `unsigned`"));
    } else if let Some(first) = ty.packed.first()
        && (has_own_width || !is_integral)
    {
        let mistake = Diagnostic::error(first.span, "this type cannot have packed dimensions");
        p.report(mistake.help("for an array, put them after the name"));
    } else if let Some(open) = ty.packed.iter().find(is_open) {
        p.report(Diagnostic::error(open.span, "a packed dimension needs a range, such as `[7:0]`"));
    }
    ty
}

/// Reports a default value of a member that may have none (IEEE 1800-2017 7.2.2).
fn check_defaults(p: &mut Parser<'_>, Struct { packed, members, .. }: &Struct) {
    let mut defaults = members.iter().flat_map(|(_, names)| names).filter_map(|member| member.init.as_ref());
    if *packed && let Some(default) = defaults.next() {
        p.report(Diagnostic::error(default.span, "a member of a packed struct or union cannot have a default value"));
    }
}

fn signing(p: &mut Parser<'_>) -> Option<bool> {
    p.eat_as(|kind| matches!(kind, Kind::Signed | Kind::Unsigned).then_some(kind == Kind::Signed))
}

fn members(p: &mut Parser<'_>, randomness: &mut Vec<Option<Randomness>>) -> Result<Vec<(DataType, Vec<Declarator>)>> {
    p.expect(Kind::LBrace)?;
    enclosed(p, Kind::RBrace, |p| {
        if p.at(Kind::RBrace) {
            return p.expected("a type");
        }
        let mut members = Vec::new();
        while !at_end_of_list(p) {
            recovering(p, |p| {
                let qualifier = p.eat_as(|kind| match kind {
                    Kind::Rand => Some(Randomness::Uniform),
                    Kind::Randc => Some(Randomness::Cyclic),
                    _ => None,
                });
                members.push((data_type(p)?, declarators(p)?));
                randomness.push(qualifier);
                Ok(())
            })?;
        }
        Ok(members)
    })
}

fn enumeration(p: &mut Parser<'_>) -> Result<Enum> {
    p.bump();
    let base = match p.token.kind {
        Kind::LBrace => None,
        Kind::LBracket | Kind::Signed | Kind::Unsigned => Some(optional_type(p)?),
        _ => Some(data_type(p)?),
    };
    p.expect(Kind::LBrace)?;
    let members = p.list(|p| {
        let name = p.name()?;
        let range = if p.at(Kind::LBracket) { Some(dimension(p)?) } else { None };
        Ok(EnumMember { name, range, value: p.after(Kind::Eq, expr)? })
    })?;
    p.expect(Kind::RBrace)?;
    Ok(Enum { base, members })
}

pub(super) fn dimensions(p: &mut Parser<'_>) -> Result<Vec<Dimension>> {
    let mut dimensions = Vec::new();
    while p.at(Kind::LBracket) {
        // Nearly every list has one dimension, and a first `push` would reserve four.
        dimensions.reserve_exact(1);
        dimensions.push(dimension(p)?);
        if dimensions.len() > MAX_NESTING as usize {
            return fail(p.previous, format!("more than {MAX_NESTING} dimensions"));
        }
    }
    Ok(dimensions)
}

fn dimension(p: &mut Parser<'_>) -> Result<Dimension> {
    let start = p.bump().span;
    let kind = if p.at(Kind::RBracket) {
        DimensionKind::Dynamic
    } else if p.eat(Kind::Star) {
        DimensionKind::Wildcard
    } else if p.eat(Kind::Dollar) {
        DimensionKind::Queue(p.after(Kind::Colon, expr)?)
    } else {
        let left = expr(p)?;
        match p.after(Kind::Colon, expr)? {
            Some(right) => DimensionKind::Range(left, right),
            None => DimensionKind::Size(left),
        }
    };
    p.expect(Kind::RBracket)?;
    Ok(Dimension { kind, span: p.since(start) })
}
