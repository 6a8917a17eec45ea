//! Respells a line of the prompt as SystemVerilog, for that language's parser.
//!
//! The prompt's operands are its own: a name may be a keyword, and a number may be `0x2a`. Each becomes an identifier
//! of the same length, so that every span of the result is one of the line too. A list becomes a concatenation, and
//! a space between two expressions a comma. So `reg[1] [0x2a -1]` becomes `___[1],{____,-_}`.

use rustc_hash::FxHashMap;

use super::term::{Kind, Term};
use crate::{Error, Result};

/// The most binary operators in one line, and the most brackets and unary operators around one operand.
const MAX_OPERATORS: usize = 100;

pub(super) type Lookup<'a> = &'a dyn Fn(&str) -> Result<Term>;

#[derive(Default)]
pub(super) struct Respelled {
    pub text: String,
    /// What each identifier stands for, by its offset.
    pub operands: FxHashMap<usize, Term>,
}

pub(super) fn respell(line: &str, lookup: Lookup<'_>) -> Result<Respelled> {
    let mut scanner = Scanner { rest: line, lookup };
    let mut out = Respelled::default();
    // What each open bracket has become.
    let mut open = Vec::new();
    let mut follows_operand = false;
    let mut binary = 0;
    let mut unary = 0;
    while let Some(next) = scanner.rest.chars().next() {
        let is_in_list = matches!(open.last(), None | Some('{'));
        if follows_operand && is_in_list && out.text.ends_with(' ') && scanner.starts_expression() {
            out.text.pop();
            out.text.push(',');
            follows_operand = false;
        }
        let before = scanner.rest.len();
        match next {
            _ if next.is_whitespace() => out.text += &" ".repeat(scanner.advance(next.len_utf8()).len()),
            // The parentheses of `size()` become a part of its name.
            '.' if follows_operand => out.text += &scanner.member().replace("()", "__"),
            _ if scanner.starts_operand() => {
                out.operands.insert(out.text.len(), scanner.operand()?);
                out.text += &"_".repeat(before - scanner.rest.len());
                follows_operand = true;
                unary = 0;
            }
            '=' if !out.text.ends_with(['=', '!', '<', '>']) && !scanner.rest.starts_with("==") => {
                return Err(Error::new("write `==` to compare"));
            }
            '(' | '[' => {
                scanner.advance(1);
                let bracket = if next == '[' && !follows_operand { '{' } else { next };
                open.push(bracket);
                out.text.push(bracket);
                follows_operand = false;
            }
            ')' | ']' if !open.is_empty() => {
                scanner.advance(1);
                out.text.push(if open.pop() == Some('{') && next == ']' { '}' } else { next });
                follows_operand = true;
            }
            _ if "!~+-*/%<>=&^|:,".contains(next)
                && !scanner.rest.starts_with("//")
                && !scanner.rest.starts_with("/*") =>
            {
                out.text += scanner.advance(1);
                binary += usize::from(follows_operand && next != ',');
                unary += usize::from(!follows_operand);
                follows_operand = false;
            }
            _ => return Err(Error::new(format!("`{next}` cannot stand here"))),
        }
        if binary.max(unary + open.len()) > MAX_OPERATORS {
            return Err(Error::new(format!("a line may have {MAX_OPERATORS} operators, and as many nested brackets")));
        }
    }
    Ok(out)
}

struct Scanner<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '.')
}

impl<'a> Scanner<'a> {
    fn starts_operand(&self) -> bool {
        self.rest.starts_with(|c| is_in_name(c) || matches!(c, '\'' | '\\' | '"'))
    }

    /// After an operand and a space. In `poke x -1`, the sign belongs to the number.
    fn starts_expression(&self) -> bool {
        match self.rest.as_bytes() {
            [b'-', b' ', ..] | [b'!', b'=', ..] => false,
            [b'-' | b'!' | b'~' | b'(' | b'[', ..] => true,
            _ => self.starts_operand(),
        }
    }

    fn operand(&mut self) -> Result<Term> {
        if let Some(string) = self.rest.strip_prefix('"') {
            let length = string.find('"').ok_or_else(|| Error::new("a string lacks its closing quote"))?;
            return Ok(Term::new(self.advance(length + 2), Kind::Number));
        }
        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '\'') { Ok(self.number()) } else { self.signal() }
    }

    /// A dot and the name after it.
    fn member(&mut self) -> &'a str {
        let length = self.rest[1..].find(|c| c == '.' || !is_in_name(c)).map_or(self.rest.len(), |end| end + 1);
        self.advance(if self.rest[length..].starts_with("()") { length + 2 } else { length })
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn number(&mut self) -> Term {
        let text = self.rest;
        let is_decimal = |it: &str| it.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let is_exponent = |at: usize| text[..at].strip_suffix(['e', 'E']).is_some_and(is_decimal);
        let ends =
            |&(at, c): &(usize, char)| !(is_in_name(c) || c == '\'' || matches!(c, '+' | '-') && is_exponent(at));
        Term::new(self.advance(text.char_indices().find(ends).map_or(text.len(), |end| end.0)), Kind::Number)
    }

    /// The longest start of a name that is a signal. The rest, as in `queue[3].valid`, selects from it.
    fn signal(&mut self) -> Result<Term> {
        let start = self.rest;
        let name = self.name();
        let error = match (self.lookup)(&name) {
            Err(_) if matches!(&*name, "inf" | "nan" | "$") => return Ok(Term::new(&name, Kind::Number)),
            Err(error) => error,
            found => return found,
        };
        let written = start[..start.len() - self.rest.len()].trim_end();
        let mut cuts = written.rmatch_indices(['.', '[']).map(|(at, _)| at).take(MAX_OPERATORS);
        let has_parts =
            |at: usize| Some((at, (self.lookup)(&written[..at].replace("::", ".")).ok().filter(Term::has_parts)?));
        let (length, term) = cuts.find_map(has_parts).ok_or(error)?;
        self.rest = &start[length..];
        Ok(term)
    }

    /// An index that a dot follows is part of a scope's name. A backslash escapes all up to the next space.
    fn name(&mut self) -> String {
        let mut name = String::new();
        loop {
            if (name.is_empty() || name.ends_with('.')) && self.rest.starts_with('\\') {
                self.advance(1);
                name += self.advance(self.rest.find(char::is_whitespace).unwrap_or(self.rest.len()));
                self.rest =
                    self.rest.strip_prefix(' ').filter(|rest| rest.starts_with(['.', '['])).unwrap_or(self.rest);
            }
            let plain = self.advance(self.rest.find(|c| !is_in_name(c)).unwrap_or(self.rest.len()));
            name += plain;
            if let Some(rest) = self.rest.strip_prefix("::") {
                name += ".";
                self.rest = rest;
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
