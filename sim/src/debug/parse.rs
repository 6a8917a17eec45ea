//! Reads the expressions of the prompt: Verilog's operators on names, selections, numbers and lists.

use super::literal;
use super::operators::{self, BINARY};
use super::term::{Kind, Term};
use crate::{Error, Result};

/// The most operators and brackets in one line, apart from the items of lists.
const MAX_OPERATORS: usize = 100;

struct Parser<'a> {
    rest: &'a str,
    lookup: &'a dyn Fn(&str) -> Result<Term>,
    depth: usize,
    operators: usize,
}

pub(super) fn terms(text: &str, lookup: &dyn Fn(&str) -> Result<Term>) -> Result<Vec<Term>> {
    let (mut parser, mut terms) = (Parser { rest: text.trim(), lookup, depth: 0, operators: 0 }, Vec::new());
    while !parser.rest.is_empty() {
        terms.push(parser.binary(0)?);
        parser.take(",");
    }
    Ok(terms)
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '.')
}

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        match self.rest.split_whitespace().next() {
            Some("=") => Error::new("write `==` to compare"),
            Some(found) => Error::new(format!("expected {wanted}, and found `{found}`")),
            None => Error::new(format!("expected {wanted} at the end")),
        }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn since(&self, start: &'a str) -> &'a str {
        start[..start.len() - self.rest.len()].trim()
    }

    /// The longest operator that comes next, if it is of this level or a tighter one, with its level.
    fn operator(&self, level: usize) -> Option<(usize, &'static str)> {
        let all = BINARY.iter().enumerate().flat_map(|(level, row)| row.iter().map(move |&it| (level, it)));
        let next = all.filter(|(_, it)| self.rest.trim_start().starts_with(it)).max_by_key(|(_, it)| it.len());
        // In `poke x -1`, the sign belongs to the number.
        let is_sign = self.rest.starts_with(' ')
            && self.rest.trim_start().strip_prefix('-').is_some_and(|it| !it.starts_with(' '));
        next.filter(|&(found, _)| found >= level && !is_sign)
    }

    fn binary(&mut self, level: usize) -> Result<Term> {
        let start = self.rest;
        let mut left = self.unary()?;
        while let Some((found, operator)) = self.operator(level) {
            self.take(operator);
            self.operators += 1;
            let right = self.binary(found + 1)?;
            let (expr, signed) = operators::binary(operator, &left, &right)?;
            left = Term { operands: signals([left, right]), ..Term::vector(self.since(start), expr, signed) };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Term> {
        self.depth += 1;
        if self.depth.max(self.operators) > MAX_OPERATORS {
            return Err(Error::new(format!("a line may have {MAX_OPERATORS} operators, and as many nested brackets")));
        }
        let start = self.rest;
        let term = match ["!", "~", "-"].into_iter().find(|operator| self.take(operator)) {
            None => self.primary()?,
            Some(operator) => match self.unary()? {
                Term { kind: Kind::Number, text, .. } if operator == "-" && !text.starts_with('-') => {
                    Term::new(&format!("-{text}"), Kind::Number)
                }
                Term { kind: Kind::Number, ref text, .. }
                    if operator == "~"
                        && let Some(inverted) = literal::inverted(text) =>
                {
                    Term::new(&inverted, Kind::Number)
                }
                operand => {
                    let (expr, signed) = operators::unary(operator, &operand)?;
                    Term { operands: signals([operand]), ..Term::vector(self.since(start), expr, signed) }
                }
            },
        };
        self.depth -= 1;
        Ok(term)
    }

    fn primary(&mut self) -> Result<Term> {
        self.rest = self.rest.trim_start();
        let start = self.rest;
        if self.take("(") {
            let inner = self.binary(0)?;
            self.expect(")")?;
            return Ok(if let Kind::Number = inner.kind {
                inner
            } else {
                Term { text: self.since(start).into(), ..inner }
            });
        }
        if self.take("[") {
            let mut items = Vec::new();
            while !self.take("]") {
                items.push(self.binary(0)?);
                self.take(",");
            }
            return Ok(Term::new(self.since(start), Kind::List(items)));
        }
        match self.rest.chars().next() {
            Some('0'..='9' | '\'') => Ok(self.number()),
            Some(first) if first == '\\' || is_in_name(first) => self.selection(),
            _ => Err(self.unexpected("a signal or a number")),
        }
    }

    fn number(&mut self) -> Term {
        let (text, is_decimal) = (self.rest, |it: &str| it.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
        let is_exponent = |at: usize| text[..at].strip_suffix(['e', 'E']).is_some_and(is_decimal);
        let ends =
            |&(at, c): &(usize, char)| !(is_in_name(c) || c == '\'' || matches!(c, '+' | '-') && is_exponent(at));
        Term::new(self.advance(text.char_indices().find(ends).map_or(text.len(), |end| end.0)), Kind::Number)
    }

    fn selection(&mut self) -> Result<Term> {
        let mut term = self.signal()?;
        // After a space, a bracket starts a list.
        while self.rest.starts_with(['[', '.']) {
            if self.advance(1) == "." {
                let length = self.rest.find(|c| c == '.' || !is_in_name(c)).unwrap_or(self.rest.len());
                term = term.member(self.advance(length))?;
                continue;
            }
            let index = self.binary(0)?;
            term = if self.take(":") { term.select_range(&index, &self.binary(0)?)? } else { term.select(&index)? };
            self.expect("]")?;
        }
        Ok(term)
    }

    /// The longest start of a name that is a signal. The rest, as in `queue[3].valid`, selects from it.
    fn signal(&mut self) -> Result<Term> {
        let (start, name) = (self.rest, self.name());
        let error = match (self.lookup)(&name) {
            Err(_) if name == "inf" || name == "nan" => return Ok(Term::new(&name, Kind::Number)),
            Err(error) => error,
            found => return found,
        };
        let written = self.since(start);
        let mut cuts = written.rmatch_indices(['.', '[']).map(|(at, _)| at).take(MAX_OPERATORS);
        let has_parts =
            |at: usize| Some((at, (self.lookup)(&written[..at].replace("::", ".")).ok().filter(Term::has_form)?));
        let (length, term) = cuts.find_map(has_parts).ok_or(error)?;
        self.rest = &start[length..];
        Ok(term)
    }

    /// An index that a dot follows is part of a scope's name. A backslash escapes all up to the next space.
    fn name(&mut self) -> String {
        let mut name = String::new();
        loop {
            if (name.is_empty() || name.ends_with('.')) && self.take("\\") {
                name += self.advance(self.rest.find(char::is_whitespace).unwrap_or(self.rest.len()));
                self.rest =
                    self.rest.strip_prefix(' ').filter(|rest| rest.starts_with(['.', '['])).unwrap_or(self.rest);
            }
            let plain = self.advance(self.rest.find(|c| !is_in_name(c)).unwrap_or(self.rest.len()));
            name += plain;
            if let Some(rest) = self.rest.strip_prefix("::") {
                (name, self.rest) = (name + ".", rest);
                continue;
            }
            let is_index = |c| matches!(c, '0'..='9' | '-' | '[' | ']');
            let indices = &self.rest[..self.rest.find(|c| !is_index(c)).unwrap_or(self.rest.len())];
            if indices.starts_with('[') && indices.ends_with(']') && self.rest[indices.len()..].starts_with('.') {
                name += self.advance(indices.len());
            } else if !(plain.ends_with('.') && self.rest.starts_with('\\')) {
                return name;
            }
        }
    }
}

/// The signals among some terms and their operands.
fn signals<const N: usize>(terms: [Term; N]) -> Vec<Term> {
    let is_signal = |term: &Term| term.operands.is_empty() && !matches!(term.kind, Kind::Number | Kind::List(_));
    terms.into_iter().flat_map(|term| if is_signal(&term) { vec![term] } else { term.operands }).collect()
}
