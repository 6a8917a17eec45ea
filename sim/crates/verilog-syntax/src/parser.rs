//! The cursor over a file's tokens, with which the [grammar](crate::grammar) is parsed.

pub(crate) mod recovery;
mod state;
pub(crate) mod time_units;

use fud3_source::{Diagnostic, Sources, Span};

use crate::ast::{Expr, ExprKind, Ident, ModuleKind};
use crate::lexer::{Directives, Edition, Lexer, Settings};
use crate::preprocess::Expanded;
use crate::token::{Kind, Token, UNSUPPORTED};
use crate::{Names, Result, Symbol, fail};
pub(crate) use recovery::{MAX_MISTAKES, Recovery};
pub use state::{Assertions, Specify};
pub(crate) use state::{Checkpoint, Place, UnitState};
pub(crate) use time_units::TimeUnits;

/// The most brackets, statements, types or blocks within one another.
pub const MAX_NESTING: u32 = 1000;
/// The most operators along one path through an expression, as in `a | b | c` or `a ? x : b ? y : z`.
pub const MAX_CHAIN: u32 = 20_000;

pub(crate) struct Parser<'a> {
    lexer: Lexer<'a>,
    sources: &'a Sources,
    pub unit: &'a mut UnitState,
    /// The next token.
    pub token: Token,
    /// Where the next token is in the lexer's batch.
    index: usize,
    /// The last token taken.
    pub previous: Span,
    nesting: u32,
    /// The longest chain of operators in the expressions parsed since this was last cleared.
    chain: u32,
    pub place: Place,
    pub recovery: Recovery,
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

    /// Parses a generated text, as a part of the same unit.
    pub fn parse_instead<T>(&mut self, text: &Expanded, parse: impl FnOnce(&mut Parser<'_>) -> T) -> T {
        let mut directives = Directives::default();
        let lexer = Lexer::new(text, self.lexer.names, &mut directives, Edition::SystemVerilog);
        parse(&mut Parser::new(lexer, self.sources, self.unit))
    }

    pub fn names(&self) -> &Names {
        self.lexer.names
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.sources.text(span)
    }

    pub fn intern(&mut self, name: &str) -> Symbol {
        self.lexer.names.intern(name)
    }

    pub fn edition(&self) -> Edition {
        self.lexer.edition
    }

    /// The directives in force at a keyword that opens a module, a class or a subroutine.
    pub fn settings(&self, keyword: Token) -> Settings {
        self.lexer.settings[keyword.value as usize]
    }

    /// The text that a [`Kind::Table`] stands for.
    pub fn table(&self, table: Token) -> &'a str {
        self.lexer.tables[table.value as usize]
    }

    /// Whether the next token has the attribute `full_case`.
    pub fn at_full_case(&self) -> bool {
        self.lexer.full_cases.contains(&self.index)
    }

    /// The texts of the next token's attributes, where they have a value to check. Each ends in `)`.
    pub fn attributes(&self) -> Vec<Expanded> {
        let all = &self.lexer.attributes;
        let later = &all[all.partition_point(|attributes| attributes.token < self.index)..];
        let own = later.iter().take_while(|attributes| attributes.token == self.index);
        own.map(|attributes| Expanded::standing_for(attributes.span, &format!("{})", attributes.text))).collect()
    }

    /// The next token and those after it, at least up to a semicolon.
    pub fn upcoming(&self) -> &[Token] {
        &self.lexer.tokens[self.index..]
    }

    #[inline]
    pub fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// The kind of the token `ahead` of the next. Nothing beyond a semicolon can be relied on.
    #[inline]
    pub fn peek(&self, ahead: usize) -> Kind {
        self.lexer.tokens.get(self.index + ahead).map_or(Kind::EndOfText, |token| token.kind)
    }

    /// Takes the next token. The end of the text stays where it is.
    #[inline]
    pub fn bump(&mut self) -> Token {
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
    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Takes the next token if it is one of these.
    pub fn eat_any(&mut self, kinds: &[Kind]) -> bool {
        kinds.contains(&self.token.kind) && self.eat(self.token.kind)
    }

    /// Takes the next token, which is a literal.
    #[inline]
    pub fn literal(&mut self) -> ExprKind {
        let index = self.bump().value as usize;
        std::mem::replace(&mut self.lexer.literals[index], ExprKind::Null)
    }

    /// Takes a word that is not reserved, and means something only here.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at(Kind::Name) && &self.lexer.names[Symbol(self.token.value)] == word && self.eat(Kind::Name)
    }

    /// The text of a name, or the spelling of any other token.
    pub fn spelling(&self, token: Token) -> &str {
        match token.kind {
            Kind::Name | Kind::Unsupported => &self.lexer.names[Symbol(token.value)],
            kind => kind.spelling(),
        }
    }

    /// Takes any token that may come before `awaited` in the same module.
    pub fn skip_token(&mut self, awaited: &str) -> Result<Kind> {
        match self.token.kind {
            Kind::EndOfText | Kind::Mistake | Kind::Endmodule => self.expected(&format!("`{awaited}`")),
            Kind::Name => {
                let name = self.word().name;
                self.unit.skipped.insert(name);
                Ok(Kind::Name)
            }
            _ => Ok(self.bump().kind),
        }
    }

    /// Takes the next token if `meaning` has one for it.
    pub fn eat_as<T>(&mut self, meaning: impl FnOnce(Kind) -> Option<T>) -> Option<T> {
        meaning(self.token.kind).inspect(|_| {
            self.bump();
        })
    }

    #[inline]
    pub fn expect(&mut self, kind: Kind) -> Result<()> {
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
    pub fn name(&mut self) -> Result<Ident> {
        if self.at(Kind::Name) { Ok(self.word()) } else { Err(self.not_a_name()) }
    }

    /// A keyword with nothing but punctuation after it was meant as a name, whatever feature it belongs to.
    #[cold]
    fn not_a_name(&self) -> Box<Diagnostic> {
        if self.at(Kind::Unsupported) && matches!(self.peek(1), Kind::Semicolon | Kind::Comma | Kind::Eq | Kind::RParen)
        {
            let word = &self.names()[Symbol(self.token.value)];
            return Diagnostic::error(self.token.span, format!("expected a name, found the keyword `{word}`")).into();
        }
        self.unexpected("a name")
    }

    /// Takes the next token, a name or a keyword, as a name.
    pub fn word(&mut self) -> Ident {
        let token = self.bump();
        let name = Symbol(token.value);
        if self.place.container == Some(ModuleKind::Package) {
            self.unit.mentioned.insert(name);
        }
        Ident { name, span: token.span }
    }

    /// The span from `start` to the last token taken.
    #[inline]
    pub fn since(&self, start: Span) -> Span {
        if start.file == self.previous.file {
            Span { end: self.previous.end.max(start.end), ..start }
        } else {
            self.sources.join(start, self.previous)
        }
    }

    /// Parses what follows `kind`, if that is next.
    #[inline]
    pub fn after<T>(&mut self, kind: Kind, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat(kind) { parse(self).map(Some) } else { Ok(None) }
    }

    /// Parses something, and then the token that must close it.
    #[inline]
    pub fn before<T>(&mut self, close: Kind, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parsed = parse(self)?;
        self.expect(close)?;
        Ok(parsed)
    }

    pub fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::LParen)?;
        self.before(Kind::RParen, parse)
    }

    /// One or more, with commas between.
    pub fn list<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.eat(Kind::Comma) {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    /// Any number with commas between, and then `close`.
    pub fn list_until<T>(&mut self, close: Kind, parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat(close) { Ok(Vec::new()) } else { self.before(close, |this| this.list(parse)) }
    }

    /// Every recursion of the parser goes through here.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= MAX_NESTING {
            return fail(self.token.span, format!("this is nested more than {MAX_NESTING} levels deep"));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// How far ahead the first token is that follows any `[…]` groups at `ahead`.
    pub fn past_brackets(&self, mut ahead: usize) -> usize {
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

    /// A node that began at `start`, and ends with the last token taken.
    #[inline]
    pub fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Parses an operand whose chain of operators is counted apart from its siblings'.
    #[inline]
    pub fn measured(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let siblings = std::mem::take(&mut self.chain);
        let expr = parse(self);
        self.chain = self.chain.max(siblings);
        expr
    }

    /// Counts an operator that is about to be put over all the operands so far.
    #[inline]
    pub fn lengthen_chain(&mut self) -> Result<()> {
        self.chain += 1;
        if self.chain <= MAX_CHAIN {
            return Ok(());
        }
        let mistake = Diagnostic::error(self.previous, format!("more than {MAX_CHAIN} operators are chained here"));
        Err(mistake.help("give a part of the expression a name of its own").into())
    }

    /// Parses something that stands in `place`.
    pub fn within<T>(&mut self, place: Place, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let parsed = parse(self);
        self.place = outer;
        parsed
    }

    /// The number of the next token in its file.
    fn position(&self) -> usize {
        self.lexer.passed + self.index
    }

    pub fn note_trouble(&mut self) {
        let position = self.position();
        self.recovery.first_trouble.get_or_insert(position);
    }

    /// Notes a mistake. A second one on a line is most often the echo of the first.
    pub fn report(&mut self, mistake: Diagnostic) {
        self.note_trouble();
        self.recovery.failures += 1;
        self.recovery.has_stray |= self.place.container.is_none();
        let line = |mistake: &Diagnostic| mistake.span().map(|span| self.sources.line(span));
        if self.recovery.mistakes.last().is_none_or(|last| line(last) != line(&mistake)) {
            self.recovery.mistakes.push(mistake);
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.recovery.mistakes.len() >= MAX_MISTAKES
    }

    pub fn at_start_of_line(&self) -> bool {
        self.sources.line(self.previous) != self.sources.line(self.token.span)
    }

    #[cold]
    pub fn missing(&self, kind: Kind) -> Box<Diagnostic> {
        self.unexpected(&format!("`{}`", kind.spelling()))
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        Err(self.unexpected(what))
    }

    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        let Token { kind, value, span } = self.token;
        let found = match kind {
            Kind::Mistake => return self.lexer.mistakes[value as usize].clone().into(),
            Kind::Unsupported => {
                let word = &self.lexer.names[Symbol(value)];
                let feature = UNSUPPORTED.iter().find(|(.., words)| words.split_whitespace().any(|w| w == word));
                return refusal(span, &format!("{} (`{word}`)", feature.map_or("these", |feature| feature.0)));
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
    pub fn refuse<T>(&self, feature: &str) -> Result<T> {
        Err(refusal(self.token.span, feature))
    }
}

pub(crate) fn refusal(span: Span, feature: &str) -> Box<Diagnostic> {
    Diagnostic::unsupported(span, format!("{feature} are not supported")).into()
}
