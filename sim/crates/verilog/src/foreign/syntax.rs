//! Spells the signals and the values of the IR as syntax.

use fud3_sim_ir::{Bits, Signal, Type};
use fud3_sim_link::Literal;
use fud3_sim_verilog_syntax::ast::{
    DataType, Declarator, Dimension, DimensionKind, Expr, ExprKind, GeneralBits, Ident, IntBits, IntLiteral, TypeKind,
};
use fud3_sim_verilog_syntax::{Names, parse_expr};
use fud3_source::{Diagnostic, Sources, Span};

use crate::error::{Result, fail};

/// The declaration of a variable that is stored as the signal is, unless the language has none.
pub(super) fn declaration(name: Ident, signal: &Signal, mut ty: &Type) -> Option<(DataType, Declarator)> {
    let span = name.span;
    let mut unpacked = Vec::new();
    while let Type::Array(element, length) = ty {
        let first = signal.first_indices.get(unpacked.len()).copied().unwrap_or(0);
        unpacked.push(range(first, first.checked_add_unsigned(length - 1)?, span));
        ty = element;
    }
    let plain = |kind| DataType { kind, signed: None, packed: Vec::new(), span };
    let ty = match *ty {
        Type::Bits(width) => {
            let declared = signal.range.filter(|&(left, right)| left.abs_diff(right) == width - 1);
            let (left, right) = declared.unwrap_or((width as i32 - 1, 0));
            DataType { signed: Some(signal.signed), packed: vec![range(left, right, span)], ..plain(TypeKind::Logic) }
        }
        Type::Real => plain(TypeKind::Real),
        Type::Text => plain(TypeKind::String),
        _ => return None,
    };
    Some((ty, Declarator { name, unpacked, init: None }))
}

fn range(left: i32, right: i32, span: Span) -> Dimension {
    let [left, right] =
        [left, right].map(|bound| Expr { kind: integer(&Bits::from_i64(32, bound.into()), true), span });
    Dimension { kind: DimensionKind::Range(left, right), span }
}

fn integer(value: &Bits, signed: bool) -> ExprKind {
    let none = || vec![0; value.words().len()];
    let general = || IntBits::General(Box::new(GeneralBits { ones: value.words().to_vec(), x: none(), z: none() }));
    let bits = value.to_u64().map_or_else(general, IntBits::Small);
    ExprKind::Int(IntLiteral { width: value.width(), sized: true, signed, bits })
}

pub(super) fn name(name: Ident) -> Expr {
    Expr { kind: ExprKind::Name(name.name), span: name.span }
}

pub(super) fn literal(value: &Literal, span: Span, names: &mut Names, sources: &mut Sources) -> Result<Expr> {
    let kind = match value {
        Literal::Integer { bits, signed } => integer(bits, *signed),
        Literal::Real(value) => ExprKind::Real(*value),
        Literal::Text(text) => ExprKind::Str(text.as_slice().into()),
        Literal::Verbatim(text) => {
            let file = sources.files.len() as u32;
            let parsed = parse_expr("a parameter", text, names, sources);
            sources.stem_from(file, vec![(0, span)]);
            return parsed.or_else(|it| fail(Diagnostic { message: format!("in `{text}`: {}", it.message), ..it }));
        }
    };
    Ok(Expr { kind, span })
}
