//! Lowers strings, paths and commands: escapes, line ends and indentation.

use super::Lowering;
use crate::ast::{Expr, ExprId, Part};
use crate::syntax::lexer::Literal;
use crate::syntax::tree::NodeId;
use crate::{Diagnostic, Name, Span};

/// Only what is written plainly counts as indentation.
#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Plain(char),
    Escaped(char),
    Splice(ExprId),
}

impl Lowering<'_> {
    /// The text of a name, or of a field's name in quotes.
    pub(super) fn key(&mut self, span: Span) -> Name {
        let spelling = self.spelling(span);
        if !spelling.starts_with(['"', '\'', '`', '.']) {
            return self.intern(spelling);
        }
        match &self.text_literal(&[], span) {
            Expr::String(parts) if let [Part::Text(text)] = &parts[..] => text.clone(),
            Expr::String(_) => self.intern(""),
            _ => {
                self.report(Diagnostic::error("expected a name").label(span, "this is not a name or a string"));
                self.intern(spelling)
            }
        }
    }

    pub(super) fn text_literal(&mut self, pieces: &[(Span, NodeId)], last: Span) -> Expr {
        let kind = Literal::starting(self.spelling(pieces.first().map_or(last, |piece| piece.0)));
        let quote = kind.quote().len() as u32;
        let mut opener = quote;
        let mut written = Vec::with_capacity(pieces.len() + 1);
        for &(piece, splice) in pieces {
            written.push((Span::new(piece.start + opener, piece.end - 2), Some(self.expr(splice))));
            opener = 1;
        }
        written.push((Span::new(last.start + opener, last.end - quote), None));
        let parts = self.parts(kind, &written);
        match kind {
            Literal::String | Literal::Indented => Expr::String(parts),
            Literal::Command => Expr::Command(parts),
            Literal::Path => Expr::Path(parts),
        }
    }

    fn parts(&mut self, kind: Literal, written: &[(Span, Option<ExprId>)]) -> Vec<Part> {
        let is_verbatim = |span: Span| !self.spelling(span).bytes().any(|b| matches!(b, b'\\' | b'\r' | b'\n'));
        if kind != Literal::Indented && written.iter().all(|piece| is_verbatim(piece.0)) {
            let mut parts = Vec::with_capacity(2 * written.len() - 1);
            for &(span, splice) in written {
                if span.start < span.end {
                    parts.push(Part::Text(self.intern(self.spelling(span))));
                }
                parts.extend(splice.map(Part::Splice));
            }
            return parts;
        }
        let mut units = Vec::new();
        for &(span, splice) in written {
            self.unescape(kind, span, &mut units);
            units.extend(splice.map(Unit::Splice));
        }
        let starts_on_next_line = units.first() == Some(&Unit::Plain('\n'));
        if kind == Literal::Indented || (kind == Literal::Command && starts_on_next_line) {
            units = unindent(&units);
        }
        join(&units)
    }

    fn unescape(&mut self, kind: Literal, span: Span, units: &mut Vec<Unit>) {
        let mut rest = self.spelling(span);
        while let Some(first) = rest.chars().next() {
            let (unit, length) = match (kind, rest.as_bytes()) {
                (_, [b'\r', b'\n', ..]) => (Unit::Plain('\n'), 2),
                (Literal::Command, [b'\\', b'`', ..]) => (Unit::Escaped('`'), 2),
                (Literal::Command, [b'\\', b'$', b'{', ..]) => (Unit::Escaped('$'), 2),
                // Both backslashes are the shell's, and the second escapes nothing.
                (Literal::Command, [b'\\', b'\\', ..]) => {
                    units.push(Unit::Plain('\\'));
                    (Unit::Plain('\\'), 2)
                }
                (Literal::Indented, [b'\'', b'\'', b'\'', ..]) => {
                    units.push(Unit::Escaped('\''));
                    (Unit::Escaped('\''), 3)
                }
                (Literal::Indented, [b'\'', b'\'', b'$', ..]) => (Unit::Escaped('$'), 3),
                (Literal::Indented, [b'\'', b'\'', b'\\', ..]) => self.escape(rest, 3, span.end),
                (Literal::String, [b'\\', ..]) => self.escape(rest, 1, span.end),
                _ => (Unit::Plain(first), first.len_utf8()),
            };
            units.push(unit);
            rest = &rest[length..];
        }
    }

    /// Reads the escape that `rest` starts with, whose lead-in has `lead` bytes. `rest` ends at
    /// the offset `end`.
    fn escape(&mut self, rest: &str, lead: usize, end: u32) -> (Unit, usize) {
        let code = rest[lead..].chars().next().unwrap_or('\\');
        let length = (lead + code.len_utf8()).min(rest.len());
        let meaning = match code {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '\\' | '"' | '\'' | '`' | '$' | '{' | '}' | ' ' => code,
            'u' if let Some((character, digits)) = unicode_escape(&rest[length..]) => {
                return (Unit::Escaped(character), length + digits);
            }
            _ => {
                let start = end - rest.len() as u32;
                self.report(
                    Diagnostic::error(format!("unknown escape `\\{}`", code.escape_debug()))
                        .label(
                            Span::new(start, start + length as u32),
                            r#"expected `\n`, `\r`, `\t`, `\\`, `\"`, `\$` or `\u{…}`"#,
                        )
                        .help(r"for a backslash itself, write `\\`"),
                );
                code
            }
        };
        (Unit::Escaped(meaning), length)
    }
}

/// The character of `{1F600}`, and the length of that.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let close = text.bytes().take(8).position(|byte| byte == b'}')?;
    let digits = text[..close].strip_prefix('{')?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, close + 1))
}

/// Drops a blank first line, the spaces of a blank last line, and the spaces that all other
/// lines start with.
fn unindent(units: &[Unit]) -> Vec<Unit> {
    let spaces = |line: &[Unit]| line.iter().take_while(|&&unit| unit == Unit::Plain(' ')).count();
    let is_blank = |line: &[Unit]| spaces(line) == line.len();
    let mut lines: Vec<&[Unit]> = units.split(|&unit| unit == Unit::Plain('\n')).collect();
    if lines.len() > 1 && is_blank(lines[0]) {
        lines.remove(0);
    }
    if let Some(last) = lines.last_mut().filter(|last| is_blank(last)) {
        *last = &[];
    }
    let common = lines.iter().filter(|line| !is_blank(line)).map(|line| spaces(line)).min();
    for line in &mut lines {
        *line = line.get(common.unwrap_or(usize::MAX)..).unwrap_or_default();
    }
    lines.join(&Unit::Plain('\n'))
}

fn join(units: &[Unit]) -> Vec<Part> {
    let mut parts = Vec::new();
    for run in units.split_inclusive(|unit| matches!(unit, Unit::Splice(_))) {
        let mut text = String::new();
        let mut splice = None;
        for &unit in run {
            match unit {
                Unit::Plain(character) | Unit::Escaped(character) => text.push(character),
                Unit::Splice(id) => splice = Some(Part::Splice(id)),
            }
        }
        parts.extend((!text.is_empty()).then(|| Part::Text(text.into())));
        parts.extend(splice);
    }
    parts
}
