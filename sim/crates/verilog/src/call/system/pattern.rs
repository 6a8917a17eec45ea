//! `%p` of the values whose names, order or keys the design does not keep (IEEE 1800-2017 21.2.1.7).

use std::collections::VecDeque;

use fud3_sim_ir::{self as ir, Builtin, Format, Piece, Printed, Stmt};
use fud3_source::Span;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::Result;
use crate::expr::Operand;
use crate::types::Type;

/// Follows the arguments of a printing task, to tell which conversion prints each.
#[derive(Default)]
pub(super) struct Conversions {
    pending: VecDeque<char>,
    /// A string variable was a format, so the rest are matched up only in the run.
    unknown: bool,
}

impl Conversions {
    /// Moves past an argument, which may be a literal. Returns whether `%p` prints it.
    pub fn next_is_pattern(&mut self, literal: Option<&[u8]>, is_text: bool) -> bool {
        let conversion = self.pending.pop_front();
        self.unknown |= conversion.is_none() && literal.is_none() && is_text;
        if let (None, Some(format)) = (conversion, literal) {
            self.pending.extend(Format::parse(format, "").into_iter().flatten().filter_map(|piece| match piece {
                Piece::Value(spec) => Some(spec.conversion.to_ascii_lowercase()),
                _ => None,
            }));
        }
        conversion == Some('p') && !self.unknown
    }
}

/// Whether the stored form of a value is too little to print it from.
pub(super) fn needs_type(ty: &Type) -> bool {
    match ty {
        Type::Array(_, range) if range.descends() => true,
        Type::Associative(_, key) if key.is_signed() || needs_type(key) => true,
        _ => ty.enumeration().is_some() || ty.record().is_some() || ty.element().is_some_and(needs_type),
    }
}

/// Whether a value is signed, or for an array its innermost elements.
pub(super) fn prints_signed(ty: &Type) -> bool {
    ty.element().map_or(ty.is_signed(), prints_signed)
}

/// Any text under `%p` is by now a pattern, and needs no quotes.
pub(super) fn print_patterns_verbatim(format: &mut Format, values: &[ir::Expr]) {
    let specs = format.pieces.iter_mut().filter_map(|piece| match piece {
        Piece::Value(spec) => Some(spec),
        _ => None,
    });
    for (spec, value) in specs.zip(values) {
        if spec.conversion.eq_ignore_ascii_case(&'p') && value.ty == ir::Type::Text {
            spec.conversion = 's';
        }
    }
}

impl Elaborator<'_> {
    /// The text of a value as an assignment pattern.
    pub(super) fn pattern_text(&mut self, value: Operand, span: Span) -> Result<ir::Expr> {
        let (ty, mut before) = (value.ty.clone(), Vec::new());
        if ty.is_text() {
            let quote = || ir::Expr::text("\"");
            return Ok(self.builtin(ir::Type::Text, Builtin::Join, [quote(), value.finish(), quote()], span));
        }
        if !needs_type(&ty) {
            let printed = Printed::Value { signed: prints_signed(&ty), value: value.finish() };
            return self.formatted(vec![Printed::Literal(b"%p".into()), printed], Some('d'), span);
        }
        let value = self.frame.shared(value.finish(), &mut before);
        let text = if let Some(enumeration) = ty.enumeration() {
            let number =
                self.pattern_text(Operand::new(Type::vector(ty.width(), ty.is_signed()), value.clone()), span)?;
            enumeration.name_of(&value, number)
        } else if let Some(record) = ty.record() {
            let mut parts = Vec::new();
            for field in &record.fields {
                let member = if ty.is_packed() {
                    build::slice(value.clone(), field.offset, field.ty.width())
                } else {
                    build::field(value.clone(), field.offset)
                };
                parts.push(ir::Expr::text(format!(
                    "{}{}:",
                    if parts.is_empty() { "'{" } else { ", " },
                    &self.names[field.name]
                )));
                parts.push(self.pattern_text(Operand::new(field.ty.clone(), member), span)?);
            }
            self.builtin(ir::Type::Text, Builtin::Join, parts.into_iter().chain([ir::Expr::text("}")]), span)
        } else {
            self.elements_text(Operand::new(ty, value), span, &mut before)?
        };
        Ok(build::after(before, text))
    }

    fn elements_text(&mut self, array: Operand, span: Span, out: &mut Vec<Stmt>) -> Result<ir::Expr> {
        let has_keys = matches!(array.ty, Type::Associative(..));
        let [text, separator] = ["'{", ""].map(|first| self.frame.temporary(ir::Expr::text(first), out));
        self.for_each_element(array, span, out, |this, element, key, out| {
            let mut parts = vec![text.to_expr(), separator.to_expr()];
            if has_keys {
                parts.extend([this.pattern_text(key, span)?, ir::Expr::text(":")]);
            }
            parts.push(this.pattern_text(element, span)?);
            out.push(Stmt::Assign(text.clone(), this.builtin(ir::Type::Text, Builtin::Join, parts, span)));
            out.push(Stmt::Assign(separator.clone(), ir::Expr::text(", ")));
            Ok(())
        })?;
        Ok(self.builtin(ir::Type::Text, Builtin::Join, [text.to_expr(), ir::Expr::text("}")], span))
    }
}
