//! Integer literals, and the values of parameters.

use fud3_sim_ir::{Bits, UnaryOp};
use fud3_sim_link::Literal;
use fud3_source::Span;

use super::Parser;
use crate::ast::{ExprKind, Parameter};
use crate::lexer::TokenKind;
use crate::message::unescape;
use crate::types::Kind;
use crate::{Result, fail, limits};

impl<'a> Parser<'a> {
    /// What follows `UInt` or `SInt`.
    pub(super) fn literal(&mut self, kind: Kind) -> Result<ExprKind<'a>> {
        let stated = self.width()?;
        self.expect("(")?;
        let written = self.peek();
        let span = self.token().span;
        let value = match self.token().kind {
            TokenKind::Number => integer(written, span)?,
            TokenKind::Text => integer(self.inside(span), span)?,
            _ => return self.expected("a number"),
        };
        self.advance();
        self.expect(")")?;
        let needed = match kind {
            _ if value.is_zero() => 0,
            Kind::SInt => value.width(),
            _ if value.is_negative() => return fail(span, "a `UInt` cannot be negative"),
            _ => value.width() - 1,
        };
        match stated.unwrap_or(needed.max(1)) {
            width if width < needed => fail(span, format!("{written:.40} needs {needed} bits, but has {width}")),
            width => Ok(ExprKind::Literal { kind, width, value: value.slice(0, needed.max(1)) }),
        }
    }

    /// `NAME = value`.
    pub(super) fn parameter(&mut self) -> Result<Parameter<'a>> {
        let name = self.name()?.text;
        self.expect("=")?;
        let kind = self.token().kind;
        if !matches!(kind, TokenKind::Number | TokenKind::Text | TokenKind::RawText) {
            return self.expected("a number or a string");
        }
        let mut span = self.advance();
        // A real such as `2.5E-3` is several tokens.
        while kind == TokenKind::Number
            && self.token().span.start == span.end
            && (self.peek() == "." || self.token().kind == TokenKind::Number)
        {
            span.end = self.advance().end;
        }
        let text = if kind == TokenKind::Number { self.slice(span) } else { self.inside(span) };
        let value = match kind {
            TokenKind::Text => Literal::Text(unescape(text)),
            TokenKind::RawText => Literal::Verbatim(text.replace("\\'", "'")),
            _ if let (true, Ok(real)) = (text.contains('.'), text.parse()) => Literal::Real(real),
            _ => integer(text, span).map(|bits| Literal::Integer { bits: widen(bits), signed: true })?,
        };
        Ok(Parameter { name, value, written: text })
    }
}

/// An integer of Verilog has 32 bits at least.
fn widen(value: Bits) -> Bits {
    value.sign_extend(value.width().max(32))
}

/// Reads `-42`, `-0h2a` or, as old sources have it in quotes, `h-2a`. It is signed, in as few bits as hold it.
fn integer(text: &str, span: Span) -> Result<Bits> {
    if text.len() > limits::DIGITS {
        return fail(span, format!("a number may have at most {} digits", limits::DIGITS));
    }
    let (is_negative, rest) = split_sign(text);
    let prefixes = [('b', 2), ('o', 8), ('d', 10), ('h', 16)];
    let after = |(letter, radix)| Some((rest.strip_prefix('0').unwrap_or(rest).strip_prefix(letter)?, radix));
    let (rest, radix) = prefixes.into_iter().find_map(after).unwrap_or((rest, 10));
    let (has_inner_sign, digits) = if is_negative { (false, rest) } else { split_sign(rest) };
    let Some(mut value) = Bits::parse(4 * digits.len() as u32 + 1, digits, radix) else {
        return fail(span, format!("`{text:.40}` is not a number"));
    };
    if is_negative || has_inner_sign {
        value = UnaryOp::Negate.apply(&value);
    }
    let magnitude = if value.is_negative() { UnaryOp::Not.apply(&value) } else { value.clone() };
    Ok(value.slice(0, magnitude.significant_bits() + 1))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}
