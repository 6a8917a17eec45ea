//! A recursive-descent parser. This file is its cursor; each part of the grammar has a file below it.

mod assertion;
mod decl;
mod expr;
mod generate;
mod instance;
mod item;
mod module;
mod primary;
mod primitive;
mod stmt;
mod timing;
mod types;

use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;

use crate::ast::{Ident, Timescale};
use crate::lexer::Lexer;
use crate::token::{Kind, Token, UNSUPPORTED};
use crate::{Result, Symbol, fail};
pub use assertion::Assertions;
use module::TimeUnits;

/// The most brackets, statements, types or blocks within one another.
pub const MAX_NESTING: u32 = 1000;
/// The most operators along one path through an expression, as in `a | b | c` or `a ? x : b ? y : z`.
pub const MAX_CHAIN: u32 = 20_000;

/// What the parser keeps from one file to the next.
#[derive(Default)]
pub(crate) struct UnitState {
    pub defined: FxHashSet<Symbol>,
    pub instantiated: Vec<Symbol>,
    /// The modules and the types so far. An instance may leave out its parentheses if only a module has its name.
    modules: FxHashSet<Symbol>,
    types: FxHashSet<Symbol>,
    /// Those declared outside any module, or in the module being parsed.
    time_units: TimeUnits,
    /// The `` `timescale`` at the first subroutine outside any module that has one.
    subroutine_timescale: Option<Timescale>,
    /// Numbers the instances that were given no name.
    unnamed: u32,
    /// A module keeps its [refusal](crate::ast::Module::refusal), and parsing goes on after it.
    pub defers_refusals: bool,
    pub assertions: Assertions,
}

impl UnitState {
    pub fn timescale(&self) -> Option<Timescale> {
        self.time_units.timescale().or(self.subroutine_timescale)
    }
}

pub(crate) struct Parser<'a> {
    lexer: Lexer<'a>,
    sources: &'a Sources,
    unit: &'a mut UnitState,
    /// The next token, and its index in the lexer's batch.
    token: Token,
    index: usize,
    previous: Span,
    nesting: u32,
    /// The longest chain of operators in the expressions parsed since this was last cleared.
    chain: u32,
    /// The module's header has parameters, which makes those of its body local.
    params_are_local: bool,
}

impl<'a> Parser<'a> {
    pub fn new(mut lexer: Lexer<'a>, sources: &'a Sources, unit: &'a mut UnitState) -> Self {
        lexer.refill();
        let token = lexer.tokens[0];
        let previous = token.span;
        Self { lexer, sources, unit, token, index: 0, previous, nesting: 0, chain: 0, params_are_local: false }
    }

    #[inline]
    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// The kind of the token `ahead` of the next. Nothing beyond a semicolon can be relied on.
    #[inline]
    fn peek(&self, ahead: usize) -> Kind {
        self.lexer.tokens.get(self.index + ahead).map_or(Kind::EndOfText, |token| token.kind)
    }

    /// Takes the next token. The end of the text and a mistake stay where they are.
    #[inline]
    fn bump(&mut self) -> Token {
        let token = self.token;
        self.previous = token.span;
        if self.index + 1 < self.lexer.tokens.len() {
            self.index += 1;
        } else if token.kind == Kind::Semicolon {
            self.lexer.refill();
            self.index = 0;
        }
        self.token = self.lexer.tokens[self.index];
        token
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Takes a word that is not reserved, and means something only here.
    fn eat_word(&mut self, word: &str) -> bool {
        self.at(Kind::Name) && &self.lexer.names[Symbol(self.token.value)] == word && self.eat(Kind::Name)
    }

    /// Takes any token that may come before `awaited` in the same module.
    fn skip_token(&mut self, awaited: &str) -> Result<Kind> {
        match self.token.kind {
            Kind::EndOfText | Kind::Mistake | Kind::Endmodule => self.expected(&format!("`{awaited}`")),
            _ => Ok(self.bump().kind),
        }
    }

    /// Takes the next token if `meaning` has one for it.
    fn eat_as<T>(&mut self, meaning: impl FnOnce(Kind) -> Option<T>) -> Option<T> {
        meaning(self.token.kind).inspect(|_| {
            self.bump();
        })
    }

    #[inline]
    fn expect(&mut self, kind: Kind) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    #[inline]
    fn name(&mut self) -> Result<Ident> {
        if self.at(Kind::Name) { Ok(self.word()) } else { self.expected("a name") }
    }

    /// Takes the next token, a name or a keyword, as a name.
    fn word(&mut self) -> Ident {
        let token = self.bump();
        Ident { name: Symbol(token.value), span: token.span }
    }

    /// The span from `start` to the last token taken.
    #[inline]
    fn since(&self, start: Span) -> Span {
        if start.file == self.previous.file {
            Span { end: self.previous.end.max(start.end), ..start }
        } else {
            self.sources.join(start, self.previous)
        }
    }

    /// Parses what follows `kind`, if that is next.
    #[inline]
    fn after<T>(&mut self, kind: Kind, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat(kind) { parse(self).map(Some) } else { Ok(None) }
    }

    /// Parses something, and then the token that must close it.
    #[inline]
    fn before<T>(&mut self, close: Kind, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = parse(self)?;
        self.expect(close)?;
        Ok(parsed)
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::LParen)?;
        self.before(Kind::RParen, parse)
    }

    /// One or more, with commas between.
    fn list<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.eat(Kind::Comma) {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    /// Any number with commas between, and then `close`.
    fn list_until<T>(&mut self, close: Kind, parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat(close) { Ok(Vec::new()) } else { self.before(close, |this| this.list(parse)) }
    }

    /// Every recursion of the parser goes through here.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= MAX_NESTING {
            return fail(self.token.span, format!("this is nested more than {MAX_NESTING} levels deep"));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// How far ahead the first token is that follows any `[…]` groups at `ahead`.
    fn past_brackets(&self, mut ahead: usize) -> usize {
        let mut depth = 0_usize;
        loop {
            match self.peek(ahead) {
                Kind::LBracket => depth += 1,
                Kind::RBracket if depth > 0 => depth -= 1,
                Kind::Semicolon | Kind::EndOfText => return ahead,
                _ if depth == 0 => return ahead,
                _ => {}
            }
            ahead += 1;
        }
    }

    /// Checks the `: name` that may follow the keyword that ends something.
    fn end_label(&mut self, name: Option<Ident>) -> Result<()> {
        let Some(label) = self.after(Kind::Colon, Self::name)? else {
            return Ok(());
        };
        let text = &self.lexer.names[label.name];
        match name {
            Some(name) if name.name == label.name => Ok(()),
            Some(name) => {
                let message = format!("`{text}` does not match the name `{}`", &self.lexer.names[name.name]);
                Err(Diagnostic::error(label.span, message).label(name.span, "named here").into())
            }
            None => fail(label.span, format!("`{text}` ends a block that has no name")),
        }
    }

    #[cold]
    fn missing(&self, kind: Kind) -> Box<Diagnostic> {
        let mut mistake = self.unexpected(&format!("`{}`", kind.spelling()));
        let is_syntax = !matches!(self.token.kind, Kind::Mistake | Kind::Unsupported);
        // A semicolon is missed at the end of its line, not at the start of the next.
        if kind == Kind::Semicolon
            && is_syntax
            && self.sources.line(self.previous) != self.sources.line(self.token.span)
        {
            mistake.labels = vec![(self.previous, "add `;` after this".to_owned())];
        }
        mistake
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        Err(self.unexpected(what))
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        let Token { kind, value, span } = self.token;
        if let (Kind::Mistake, Some(mistake)) = (kind, &self.lexer.mistake) {
            return Box::new(mistake.clone());
        }
        let found = match kind {
            Kind::Unsupported => {
                let word = &self.lexer.names[Symbol(value)];
                let feature = UNSUPPORTED.iter().find(|(.., words)| words.split_whitespace().any(|w| w == word));
                return refusal(span, &format!("{} (`{word}`)", feature.map_or("these", |feature| feature.0)));
            }
            Kind::HashHash => {
                return refusal(span, "concurrent assertions and cycle delays (`##`)");
            }
            Kind::EndOfText => {
                return Diagnostic::error(self.previous, format!("expected {wanted}, but the file ends")).into();
            }
            Kind::Name | Kind::SystemName => format!("`{}`", &self.lexer.names[Symbol(value)]),
            Kind::Literal => "a literal".to_owned(),
            _ if kind.spelling().starts_with(char::is_alphabetic) => {
                format!("the keyword `{}`", kind.spelling())
            }
            _ => format!("`{}`", kind.spelling()),
        };
        Diagnostic::error(span, format!("expected {wanted}, found {found}")).into()
    }

    /// Refuses the feature that the next token begins.
    fn refuse<T>(&self, feature: &str) -> Result<T> {
        Err(refusal(self.token.span, feature))
    }
}

fn refusal(span: Span, feature: &str) -> Box<Diagnostic> {
    let mut refusal = Diagnostic::unsupported(span, format!("{feature} are not supported"));
    if feature.contains("concurrent assertions") {
        refusal.labels = vec![(span, "`-gsupported-assertions` skips concurrent assertions".to_owned())];
    }
    refusal.into()
}
