//! From a line of the prompt to terms, through SystemVerilog's parser.

use fud3_sim_verilog_syntax::ast::{BinaryOp, Expr, ExprKind, SliceKind, UnaryOp};
use fud3_sim_verilog_syntax::{Names, parse_expr};
use fud3_source::{Sources, Span};

use super::prompt::{self, Lookup, Respelled};
use super::term::{Kind, Term};
use super::{literal, operators};
use crate::{Error, Result, stack};

pub(super) fn terms(line: &str, lookup: Lookup<'_>) -> Result<Vec<Term>> {
    let line = line.trim().trim_end_matches(',');
    let respelled = prompt::respell(line, lookup)?;
    stack::large(|| {
        let list = format!("{{{}}}", respelled.text);
        let tree = parse_expr("", &list, &mut Names::default(), &mut Sources::default()).map_err(|mistake| {
            let at = mistake.span().map_or(line.len(), |span| span.start.saturating_sub(1) as usize);
            match line.get(at..).and_then(|rest| rest.split_whitespace().next()) {
                Some(found) => Error::new(format!("`{found}` cannot stand here")),
                None => Error::new(format!("`{line}` ends too soon")),
            }
        })?;
        let mut reader = Reader { line, respelled };
        match &tree.kind {
            ExprKind::Concat(items) => items.iter().map(|item| reader.term(item)).collect(),
            _ => Err(unsupported(line)),
        }
    })
}

struct Reader<'a> {
    line: &'a str,
    respelled: Respelled,
}

impl<'a> Reader<'a> {
    fn term(&mut self, expr: &Expr) -> Result<Term> {
        let text = self.text(expr.span);
        match &expr.kind {
            ExprKind::Name(_) => {
                let start =
                    (expr.span.start..expr.span.end).find_map(|at| self.respelled.operands.remove(&(at as usize - 1)));
                start.ok_or_else(|| unsupported(text))
            }
            ExprKind::Member(base, member) => self.term(base)?.member(self.text(member.span)),
            ExprKind::Index(base, index) => self.term(base)?.select(&self.term(index)?),
            ExprKind::Slice(slice) if slice.kind == SliceKind::Range => {
                self.term(&slice.base)?.select_range(&self.term(&slice.left)?, &self.term(&slice.right)?)
            }
            ExprKind::Concat(items) => {
                Ok(Term::new(text, Kind::List(items.iter().map(|item| self.term(item)).collect::<Result<_>>()?)))
            }
            ExprKind::Unary(op, operand) => unary(*op, self.term(operand)?, text),
            ExprKind::Binary(op, left, right) => binary(*op, self.term(left)?, self.term(right)?, text),
            _ => Err(unsupported(text)),
        }
    }

    /// What was typed there. The parser keeps no parentheses, so a span may lack those at its ends.
    fn text(&self, span: Span) -> &'a str {
        let masked = &self.respelled.text;
        let mut start = span.start.saturating_sub(1) as usize;
        let mut end = (span.end.saturating_sub(1) as usize).clamp(start, masked.len());
        let mut unclosed = 0;
        for byte in masked[start..end].bytes() {
            match byte {
                b'(' => unclosed += 1,
                b')' if unclosed > 0 => unclosed -= 1,
                b')' => start = masked[..start].rfind('(').unwrap_or(start),
                _ => {}
            }
        }
        for _ in 0..unclosed {
            end += masked[end..].find(')').map_or(0, |at| at + 1);
        }
        &self.line[start..end]
    }
}

/// A negated or inverted number stays a number, whose meaning depends on the signal that it meets.
fn unary(op: UnaryOp, operand: Term, text: &str) -> Result<Term> {
    if let Kind::Number = operand.kind {
        let number = match op {
            UnaryOp::Minus if !operand.text.starts_with('-') => Some(format!("-{}", operand.text)),
            UnaryOp::Not => literal::inverted(&operand.text),
            _ => None,
        };
        if let Some(number) = number {
            return Ok(Term::new(&number, Kind::Number));
        }
    }
    let (expr, signed) = operators::unary(op, &operand)?;
    Ok(Term { operands: signals([operand]), ..Term::vector(text, expr, signed) })
}

fn binary(op: BinaryOp, left: Term, right: Term, text: &str) -> Result<Term> {
    let (expr, signed) = operators::binary(op, &left, &right)?;
    Ok(Term { operands: signals([left, right]), ..Term::vector(text, expr, signed) })
}

fn unsupported(text: &str) -> Error {
    Error::new(format!("`{text}` is not an expression that the prompt takes"))
}

/// The signals among some terms and their operands.
fn signals<const N: usize>(terms: [Term; N]) -> Vec<Term> {
    let is_signal = |term: &Term| term.operands.is_empty() && !matches!(term.kind, Kind::Number | Kind::List(_));
    terms.into_iter().flat_map(|term| if is_signal(&term) { vec![term] } else { term.operands }).collect()
}
