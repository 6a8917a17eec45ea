//! Cuts preprocessed text into tokens, a batch at a time so that they stay in the cache.

mod cursor;
mod directive;
mod number;
mod symbol;

use std::sync::LazyLock;

use fud3_source::{Diagnostic, Span, push_exact};

use self::cursor::Cursor;
use crate::Names;
use crate::ast::ExprKind;
use crate::preprocess::Expanded;
use crate::preprocess::scan::{continues_name, end_of_atom, end_of_string, end_of_trivia, starts_name};
use crate::token::{Kind, Token, reserved_words};
pub(crate) use directive::{DIRECTIVES, Directives, Settings, time_exponent};

/// A batch has at least this many tokens, and ends at a semicolon, past which the parser never looks.
const BATCH: usize = 512;

/// Past this many mistakes in one batch, a text is no source at all.
const MAX_MISTAKES: usize = 10_000;

/// A set of reserved words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Edition {
    Verilog1995,
    Verilog2001,
    Verilog,
    SystemVerilog,
}

/// Indexed by symbol.
static RESERVED: LazyLock<Vec<(Kind, Edition)>> =
    LazyLock::new(|| reserved_words().map(|(_, kind, edition)| (kind, edition)).collect());

/// A token's kind and value, or what is wrong with it.
type Lexed = Result<(Kind, u32), String>;

pub(crate) struct Lexer<'a> {
    expanded: &'a Expanded,
    cursor: Cursor<'a>,
    piece: usize,
    reserved: &'static [(Kind, Edition)],
    /// The file's own, outside any `` `begin_keywords``.
    pub edition: Edition,
    /// The preprocessor's mistakes that are still to come.
    expansion_mistakes: &'a [(usize, Diagnostic)],
    /// How many modules have begun and not ended.
    open_modules: usize,
    directives: &'a mut Directives,
    pub names: &'a mut Names,
    /// The current batch.
    pub tokens: Vec<Token>,
    /// The number of tokens in the batches before it.
    pub passed: usize,
    pub literals: Vec<ExprKind>,
    /// The directives in force at each keyword that opens a module, a subroutine or the like.
    pub settings: Vec<Settings>,
    /// The text of each primitive's table.
    pub tables: Vec<&'a str>,
    /// What is wrong with each [`Kind::Mistake`] of the batch.
    pub mistakes: Vec<Diagnostic>,
    /// The tokens of the batch that have the attribute `full_case`.
    pub full_cases: Vec<usize>,
    /// The attributes of the batch that have a value other than a string, in order.
    pub attributes: Vec<Attributes<'a>>,
}

/// The text between `(*` and `*)`.
#[derive(Clone, Copy)]
pub(crate) struct Attributes<'a> {
    /// The token of the batch that follows it.
    pub token: usize,
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Lexer<'a> {
    pub fn new(expanded: &'a Expanded, names: &'a mut Names, directives: &'a mut Directives, edition: Edition) -> Self {
        Self {
            expanded,
            cursor: Cursor { text: &expanded.text, at: 0 },
            piece: 0,
            reserved: &RESERVED,
            edition,
            directives,
            names,
            tokens: Vec::new(),
            literals: Vec::new(),
            settings: Vec::new(),
            tables: Vec::new(),
            mistakes: Vec::new(),
            full_cases: Vec::new(),
            attributes: Vec::new(),
            passed: 0,
            expansion_mistakes: &expanded.mistakes,
            open_modules: 0,
        }
    }

    /// Replaces the tokens with the next batch. A mistake is a token too, so that it is met in order.
    pub fn refill(&mut self) {
        self.passed += self.tokens.len();
        self.tokens.clear();
        self.literals.clear();
        self.mistakes.clear();
        self.full_cases.clear();
        self.attributes.clear();
        loop {
            self.cursor.skip_trivia();
            let start = self.cursor.at;
            if let [(offset, mistake), later @ ..] = self.expansion_mistakes
                && *offset <= start
            {
                self.expansion_mistakes = later;
                self.push_mistake(mistake.clone());
                continue;
            }
            let Some(lexed) = self.token().transpose() else {
                continue;
            };
            let span = self.expanded.span(&mut self.piece, start, self.cursor.at);
            match lexed {
                Err(message) => self.push_mistake(Diagnostic::error(span, message)),
                Ok((kind, value)) => {
                    self.tokens.push(Token { kind, value, span });
                    if kind == Kind::EndOfText || kind == Kind::Semicolon && self.tokens.len() >= BATCH {
                        return;
                    }
                }
            }
        }
    }

    #[cold]
    fn push_mistake(&mut self, mistake: Diagnostic) {
        let span = mistake.span().unwrap_or_default();
        self.tokens.push(Token { kind: Kind::Mistake, value: self.mistakes.len() as u32, span });
        self.mistakes.push(mistake);
        if self.mistakes.len() > MAX_MISTAKES {
            self.cursor.at = self.cursor.text.len();
        }
    }

    /// A mistake after which nothing can be read.
    fn never_closed(&mut self, message: &str) -> String {
        self.cursor.at = self.cursor.text.len();
        message.to_owned()
    }

    fn literal(&mut self, literal: ExprKind) -> (Kind, u32) {
        self.literals.push(literal);
        (Kind::Literal, self.literals.len() as u32 - 1)
    }

    /// The next token, or `None` after a directive or an attribute.
    #[inline]
    fn token(&mut self) -> Result<Option<(Kind, u32)>, String> {
        let token = match *self.cursor.rest() {
            [] => (Kind::EndOfText, 0),
            [first, ..] if starts_name(first) => self.word()?,
            [b'0'..=b'9', ..] => self.number()?,
            [b'\'', ..] => self.tick()?,
            [b'"', ..] => self.string()?,
            [b'$', next, ..] if continues_name(next) => {
                let name = self.cursor.take_while(continues_name);
                (Kind::SystemName, self.names.intern(name).0)
            }
            [b'\\', ..] => self.escaped_name()?,
            [b'`', ..] => return self.directives.read(&mut self.cursor, self.open_modules > 0).map(|()| None),
            [b'(', b'*', ..] if self.is_attribute() => return self.skip_attribute().map(|()| None),
            [b'/', b'*', ..] => return Err(self.never_closed("this comment is never closed")),
            _ => self.symbol()?,
        };
        Ok(Some(token))
    }

    #[inline]
    fn word(&mut self) -> Lexed {
        let word = self.cursor.take_while(continues_name);
        let symbol = self.names.intern(word).0;
        let edition = *self.directives.editions.last().unwrap_or(&self.edition);
        let kind = match self.reserved.get(symbol as usize) {
            Some(&(kind, since)) if since <= edition => kind,
            _ => return Ok((Kind::Name, symbol)),
        };
        match kind {
            Kind::Module
            | Kind::Macromodule
            | Kind::Interface
            | Kind::Program
            | Kind::Package
            | Kind::Primitive
            | Kind::Class
            | Kind::Virtual
            | Kind::Function
            | Kind::Task => {
                self.open_modules += usize::from(matches!(kind, Kind::Module | Kind::Macromodule));
                self.settings.push(self.directives.settings);
                Ok((kind, self.settings.len() as u32 - 1))
            }
            Kind::Endmodule => {
                self.open_modules = self.open_modules.saturating_sub(1);
                Ok((kind, symbol))
            }
            Kind::Table => self.table(),
            _ => Ok((kind, symbol)),
        }
    }

    fn number(&mut self) -> Lexed {
        let follows_hash = self.tokens.last().is_some_and(|last| last.kind == Kind::Hash);
        let literal = number::number(&mut self.cursor, follows_hash)?;
        Ok(self.literal(literal))
    }

    /// Whatever starts with an apostrophe.
    fn tick(&mut self) -> Lexed {
        match number::unsized_number(&mut self.cursor)? {
            Some(literal) => Ok(self.literal(literal)),
            None => self.symbol(),
        }
    }

    #[inline]
    fn symbol(&mut self) -> Lexed {
        let Some((kind, length)) = symbol::symbol(self.cursor.rest()) else {
            return Err(self.stray_character());
        };
        self.cursor.at += length;
        Ok((kind, 0))
    }

    #[cold]
    fn stray_character(&mut self) -> String {
        let stray = self.cursor.text[self.cursor.at..].chars().next().unwrap_or_default();
        self.cursor.at += stray.len_utf8();
        if stray == '\0' {
            return self.never_closed("this is not text; a file in UTF-16 needs a byte-order mark");
        }
        format!("unexpected character {stray:?} (U+{:04X})", u32::from(stray))
    }

    fn table(&mut self) -> Lexed {
        let mut end = self.cursor.at;
        while !self.cursor.text[end..].starts_with("endtable") {
            if end == self.cursor.text.len() {
                return Err(self.never_closed("this table has no `endtable`"));
            }
            end = end_of_atom(self.cursor.text, end);
        }
        self.tables.push(&self.cursor.text[self.cursor.at..end]);
        self.cursor.at = end + "endtable".len();
        Ok((Kind::Table, self.tables.len() as u32 - 1))
    }

    fn escaped_name(&mut self) -> Lexed {
        let start = self.cursor.at + 1;
        self.cursor.at = end_of_atom(self.cursor.text, self.cursor.at);
        match &self.cursor.text[start..self.cursor.at] {
            "" => Err("expected a name after the backslash".into()),
            name => Ok((Kind::Name, self.names.intern(name).0)),
        }
    }

    /// Tells `(* keep *)` from the `(*)` of an event control.
    fn is_attribute(&self) -> bool {
        self.cursor.text.as_bytes().get(end_of_trivia(self.cursor.text, self.cursor.at + 2)) != Some(&b')')
    }

    fn skip_attribute(&mut self) -> Result<(), String> {
        self.cursor.at += 2;
        let whole = self.cursor.text;
        let mut end = self.cursor.at;
        // A netlist has a string on each of its lines, and those need no checking.
        let mut has_expression = false;
        while !whole[end..].starts_with("*)") {
            if end == whole.len() {
                return Err(self.never_closed("this attribute is never closed"));
            }
            has_expression |= whole[end..].starts_with('=') && !whole[end_of_trivia(whole, end + 1)..].starts_with('"');
            end = end_of_atom(whole, end);
        }
        let text = &whole[self.cursor.at..end];
        if text.split(',').any(|attribute| attribute.trim() == "full_case") {
            self.full_cases.push(self.tokens.len());
        }
        if has_expression {
            let span = self.expanded.span(&mut self.piece, self.cursor.at, end);
            self.attributes.push(Attributes { token: self.tokens.len(), text, span });
        }
        self.cursor.at = end + 2;
        Ok(())
    }

    fn string(&mut self) -> Lexed {
        let start = self.cursor.at;
        let end = end_of_string(self.cursor.text, start);
        self.cursor.at = end.unwrap_or_else(|end| end);
        end.map_err(|_| "this string is never closed")?;
        let bytes = unescape(&self.cursor.text[start + 1..self.cursor.at - 1]);
        Ok(self.literal(ExprKind::Str(bytes.into())))
    }
}

fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '\\' {
            push_exact(c, &mut bytes);
            continue;
        }
        let Some(escape) = chars.next() else { break };
        let mut digits = |first: u32, radix: u32| {
            let more = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
            more.take(2).fold(first, |value, digit| value * radix + digit) as u8
        };
        match escape {
            'n' => bytes.push(b'\n'),
            't' => bytes.push(b'\t'),
            'r' => bytes.push(b'\r'),
            'v' => bytes.push(0x0B),
            'f' => bytes.push(0x0C),
            'a' => bytes.push(0x07),
            'x' => bytes.push(digits(0, 16)),
            '0'..='7' => bytes.push(digits(escape as u32 - '0' as u32, 8)),
            '\r' => drop(chars.next_if_eq(&'\n')),
            '\n' => {}
            other => push_exact(other, &mut bytes),
        }
    }
    bytes
}
