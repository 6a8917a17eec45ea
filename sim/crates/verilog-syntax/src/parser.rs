//! A recursive-descent parser. This file is its cursor; each part of the grammar has a file below it.

mod assertion;
mod decl;
mod expr;
mod generate;
mod instance;
mod item;
mod module;
mod placement;
mod primary;
mod primitive;
mod recovery;
mod state;
mod stmt;
mod time_units;
mod timing;
mod types;

use fud3_source::{Diagnostic, Sources, Span};

use crate::ast::Ident;
use crate::lexer::Lexer;
use crate::token::{Kind, Token, UNSUPPORTED};
use crate::{Result, Symbol, fail};
pub use assertion::Assertions;
use placement::Place;
pub(crate) use recovery::{MAX_MISTAKES, Recovery};
pub(crate) use state::{Checkpoint, UnitState};

/// The most brackets, statements, types or blocks within one another.
pub const MAX_NESTING: u32 = 1000;
/// The most operators along one path through an expression, as in `a | b | c` or `a ? x : b ? y : z`.
pub const MAX_CHAIN: u32 = 20_000;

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
    place: Place,
    recovery: Recovery,
}

impl<'a> Parser<'a> {
    pub fn new(mut lexer: Lexer<'a>, sources: &'a Sources, unit: &'a mut UnitState) -> Self {
        lexer.refill();
        let token = lexer.tokens[0];
        let previous = token.span;
        Self {
            lexer,
            sources,
            unit,
            token,
            index: 0,
            previous,
            nesting: 0,
            chain: 0,
            place: Place::default(),
            recovery: Recovery::default(),
        }
    }

    pub fn into_recovery(self) -> Recovery {
        self.recovery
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

    /// Takes the next token. The end of the text stays where it is.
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
        if self.eat(kind) { Ok(()) } else { self.do_without(kind) }
    }

    /// A semicolon that is missing from the end of a line is reported, and then supposed.
    #[cold]
    fn do_without(&mut self, kind: Kind) -> Result<()> {
        let mut mistake = self.missing(kind);
        if kind != Kind::Semicolon || mistake.is_unsupported() || self.at(Kind::Mistake) || !self.at_start_of_line() {
            return Err(mistake);
        }
        mistake.labels = vec![(self.previous, "add `;` after this".to_owned())];
        self.report(*mistake);
        Ok(())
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
        let mistake = match name {
            Some(name) if name.name == label.name => return Ok(()),
            Some(name) => {
                let message = format!("`{text}` does not match the name `{}`", &self.lexer.names[name.name]);
                Diagnostic::error(label.span, message).label(name.span, "named here")
            }
            None => Diagnostic::error(label.span, format!("`{text}` ends a block that has no name")),
        };
        self.report(mistake);
        Ok(())
    }

    /// The name of a block, which stands either before its `begin` or after it.
    fn block_name(&mut self, label: Option<Ident>) -> Result<Option<Ident>> {
        let name = self.after(Kind::Colon, Self::name)?;
        if let (Some(label), Some(name)) = (label, name) {
            let mistake = Diagnostic::error(name.span, "a block cannot have both a label and a name");
            self.report(mistake.label(label.span, "the label"));
        }
        Ok(name.or(label))
    }

    /// Takes `package::`.
    fn package_name(&mut self) -> Ident {
        let package = self.word();
        self.bump();
        if !self.unit.defined.contains(&package.name) && !self.lexer.names[package.name].starts_with('$') {
            self.unit.needed.push(package.name);
        }
        package
    }

    #[cold]
    fn missing(&self, kind: Kind) -> Box<Diagnostic> {
        self.unexpected(&format!("`{}`", kind.spelling()))
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        Err(self.unexpected(what))
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        let Token { kind, value, span } = self.token;
        let found = match kind {
            Kind::Mistake => return self.lexer.mistakes[value as usize].clone().into(),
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
