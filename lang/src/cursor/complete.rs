//! Completes the name at the cursor.
//!
//! The word being typed is replaced by a marker, and the declaration is closed off until it
//! parses. Where the marker turns up in the syntax tree tells what may stand there.

use std::sync::Arc;

use super::frames_at;
use crate::ast::{Decl, DeclKind, Expr, ExprId, Fields, Namespace, Site};
use crate::check::{ENVIRONMENT_FIELDS, OP_FIELDS, PACKAGE_FIELDS, STATE_FIELDS, TOOL_FIELDS};
use crate::syntax::lexer::{Lexer, open_literal};
use crate::syntax::recover::attempt;
use crate::syntax::split::{Chunk, starts_declaration};
use crate::syntax::token::{DECLARATIONS, Token};
use crate::syntax::tree::Tree;
use crate::types::{BASIC, Presence, Signature, Type};
use crate::{Name, Scope, Span, parse, parse_expression, type_at};

const MARKER: &str = "__cursor__";

/// Each costs a parse of the declaration.
const MAX_CLOSERS: usize = 100;

const KEYWORDS: [&str; 11] =
    ["assert", "config", "derive", "false", "if", "let", "native", "ops", "rec", "tools", "true"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The part of the word that is typed already.
    pub span: Span,
    /// Sorted, and all starting with that part.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub text: Name,
    pub kind: CandidateKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CandidateKind {
    /// With its whole name, of which the text may be only the end.
    Global(Namespace, Name),
    Local,
    Field(Option<Type>),
    Keyword,
}

/// What may be typed at `offset` of a file. With `at_prompt`, the text may be an expression too,
/// and those are the names that `import … as` has bound.
pub fn complete(text: &str, offset: u32, at_prompt: Option<&[Name]>, scope: &dyn Scope) -> Completions {
    if at_prompt.is_some() && is_short_let(text, offset) {
        let Completions { span, candidates } = complete(&format!("let {text}"), offset + 4, at_prompt, scope);
        return Completions { span: Span::new(span.start - 4, span.end - 4), candidates };
    }
    let offset = text.floor_char_boundary(offset as usize);
    let in_word = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let run = &text[text[..offset].trim_end_matches(in_word).len()..offset];
    let typed = run.trim_start_matches(|c: char| !c.is_ascii_alphabetic() && c != '_');
    let before = &text[..offset - typed.len()];
    let after = text[offset..].trim_start_matches(in_word);
    let mut candidates = Place::new(text, before, at_prompt).candidates(after, scope);
    candidates.retain(|candidate| candidate.text.starts_with(typed));
    candidates.sort_by(|a, b| a.text.cmp(&b.text));
    candidates.dedup_by(|a, b| a.text == b.text);
    Completions { span: Span::new(before.len() as u32, offset as u32), candidates }
}

/// Whether the cursor is in the value of `name = value`.
fn is_short_let(text: &str, offset: u32) -> bool {
    let mut tokens = Lexer::new(text, 0);
    matches!((tokens.next(), tokens.next()), (Some((_, Token::Name, _)), Some((_, Token::Equals, end))) if end <= offset)
}

/// The start of the declaration or expression that the cursor is in.
struct Place<'a> {
    before: &'a str,
    modules: Vec<Name>,
    is_expression: bool,
}

impl<'a> Place<'a> {
    fn new(text: &str, before: &'a str, at_prompt: Option<&[Name]>) -> Self {
        let mut modules = at_prompt.unwrap_or_default().to_vec();
        let mut start = 0;
        let items = parse(text).items;
        for item in &items {
            let whole = item.spans.whole().range();
            let is_ended = whole.end <= before.len() && text[whole.clone()].ends_with([';', '}']);
            if whole.start < before.len() {
                start =
                    if is_ended && !matches!(item.decl.kind, DeclKind::Broken(_)) { whole.end } else { whole.start };
            }
            if let DeclKind::Import { alias: Some(alias), .. } = &item.decl.kind {
                modules.push(alias.text.clone());
            }
        }
        let has_in = Lexer::new(before, 0).any(|lexeme| lexeme.1 == Token::In);
        let is_expression =
            at_prompt.is_some() && (!starts_declaration(before) || (has_in && before.starts_with("let")));
        Place { before: if is_expression { before } else { &before[start..] }, modules, is_expression }
    }

    fn candidates(&self, after: &str, scope: &dyn Scope) -> Vec<Candidate> {
        let marked = format!("{}{MARKER}", self.before);
        let tokens: Vec<_> = Lexer::new(&marked, 0).collect();
        match tokens[..] {
            [(_, Token::Name, end)] if end as usize == marked.len() && !self.is_expression => keywords(DECLARATIONS),
            [.., (_, Token::Name, end)] if end as usize == marked.len() => {
                let decl = self.parse(&format!("{marked}{after}")).or_else(|| self.parse(&self.closed(marked)?));
                decl.map_or_else(Vec::new, |decl| Search { decl: &decl, scope, modules: &self.modules }.candidates())
            }
            // The cursor is in a comment or in literal text.
            _ => Vec::new(),
        }
    }

    fn chunk(&self, text: &str) -> Chunk {
        if self.is_expression {
            return Chunk::whole(text, Token::StartExpression);
        }
        let mut chunk = Chunk::default();
        chunk.read(text, 0);
        chunk
    }

    fn parse(&self, text: &str) -> Option<Arc<Decl>> {
        let chunk = self.chunk(text);
        attempt(&chunk.tokens, &mut Tree::default()).ok()?;
        let imports: String = self.modules.iter().map(|module| format!("import ./m as {module};")).collect();
        let mut parsed = match self.is_expression {
            true => parse_expression(text, &self.modules),
            false => parse(&(imports + &text[..chunk.end as usize])),
        };
        Some(parsed.items.pop()?.decl)
    }

    /// Adds whatever the parser wants next, until it wants nothing.
    fn closed(&self, mut text: String) -> Option<String> {
        const CLOSERS: [&str; 14] =
            [")", "]", ";", "=", "}", "in", "then", "else", "number", ":", "->", "name", "(", "{"];
        for _ in 0..MAX_CLOSERS {
            let tokens = self.chunk(&text).tokens;
            let closer = match attempt(&tokens, &mut Tree::default()) {
                Ok(_) => return Some(text),
                Err(stop) if stop.at < tokens.len() => return None,
                Err(stop) if stop.expects("text tail") => format!("}}{}", open_literal(&text, &tokens)?.quote()),
                Err(stop) => format!(" {}", CLOSERS.into_iter().find(|closer| stop.expects(closer))?),
            };
            text += &closer;
        }
        None
    }
}

fn keywords<'w>(words: impl IntoIterator<Item = &'w str>) -> Vec<Candidate> {
    words.into_iter().map(|word| Candidate { text: word.into(), kind: CandidateKind::Keyword }).collect()
}

fn fields<'t>(fields: impl IntoIterator<Item = (&'t str, Option<&'t Type>)>) -> Vec<Candidate> {
    fields
        .into_iter()
        .map(|(name, ty)| Candidate { text: name.into(), kind: CandidateKind::Field(ty.cloned()) })
        .collect()
}

/// Looks for the marker in a declaration.
struct Search<'a> {
    decl: &'a Decl,
    scope: &'a dyn Scope,
    modules: &'a [Name],
}

impl Search<'_> {
    fn candidates(&self) -> Vec<Candidate> {
        let in_expr = || self.decl.exprs().find_map(|(id, expr)| self.in_expr(id, expr));
        self.in_header().or_else(in_expr).or_else(|| self.in_type()).unwrap_or_default()
    }

    /// The names that could end `written`, if that is `prefix.MARKER`.
    fn globals(&self, namespace: Namespace, written: &str) -> Option<Vec<Candidate>> {
        let prefix = written.strip_suffix(MARKER)?;
        let candidate = |name: Name| {
            Some(Candidate {
                text: name.strip_prefix(prefix)?.into(),
                kind: CandidateKind::Global(namespace, name.clone()),
            })
        };
        Some(self.scope.names(namespace).into_iter().filter_map(candidate).collect())
    }

    fn states(&self, written: &str) -> Option<Vec<Candidate>> {
        let mut found = self.globals(Namespace::Value, written)?;
        found.retain(|candidate| match &candidate.kind {
            CandidateKind::Global(_, name) => {
                matches!(self.scope.lookup(Namespace::Value, name), Some(Signature::State(_)))
            }
            _ => false,
        });
        Some(found)
    }

    fn tags(&self, state: &str, written: &Fields) -> Option<Vec<Candidate>> {
        let Signature::State(state) = self.scope.lookup(Namespace::Value, state)? else { return None };
        remaining(written, fields(state.tags.iter().map(|(name, ty)| (&**name, Some(ty)))))
    }

    fn in_header(&self) -> Option<Vec<Candidate>> {
        let form =
            |written, form: &[(&'static str, _)]| remaining(written, fields(form.iter().map(|field| (field.0, None))));
        match &self.decl.kind {
            DeclKind::Op(op) => op
                .ports()
                .find_map(|port| self.states(&port.state.text).or_else(|| self.tags(&port.state.text, &port.tags)))
                .or_else(|| form(&op.body, OP_FIELDS)),
            DeclKind::State { body, .. } => form(body, STATE_FIELDS),
            DeclKind::Tool { body } => form(body, TOOL_FIELDS),
            DeclKind::Package { body } => form(body, PACKAGE_FIELDS),
            DeclKind::Environment { body } => form(body, ENVIRONMENT_FIELDS),
            DeclKind::Import { package: Some(package), .. } => self.globals(Namespace::Package, package),
            DeclKind::StateAlias { base, tags, .. } => self.states(&base.text).or_else(|| self.tags(&base.text, tags)),
            DeclKind::OpAlias { base, .. } => self.globals(Namespace::Op, &base.text),
            _ => None,
        }
    }

    fn in_expr(&self, id: ExprId, expr: &Expr) -> Option<Vec<Candidate>> {
        match expr {
            Expr::Global(Namespace::Value, name) if &**name == MARKER => {
                let locals = frames_at(self.decl, id).into_iter().flatten().map(|local| &local.text);
                let locals =
                    locals.chain(self.modules).map(|name| Candidate { text: name.clone(), kind: CandidateKind::Local });
                Some(locals.chain(self.globals(Namespace::Value, name)?).chain(keywords(KEYWORDS)).collect())
            }
            // After `m.ops.`, any op can follow.
            Expr::Global(namespace @ (Namespace::Op | Namespace::Tool), name) => {
                self.globals(*namespace, name.rsplit('.').next()?)
            }
            Expr::Global(namespace, name) => self.globals(*namespace, name),
            Expr::Option { name, .. } | Expr::OptionIsSet(name) => self.globals(Namespace::Option, name),
            Expr::Select { record, path, .. } | Expr::Has { record, path } => {
                let at = path.iter().position(|name| &*name.text == MARKER)?;
                Some(self.fields_of(at.checked_sub(1).map_or((*record).into(), |before| path[before].site)))
            }
            Expr::Record(written) if written.get(MARKER).is_some() => remaining(written, self.fields_of(id.into())),
            _ => None,
        }
    }

    fn in_type(&self) -> Option<Vec<Candidate>> {
        let states = self.decl.references.iter().find_map(|reference| self.states(&reference.name))?;
        Some(keywords(BASIC.iter().map(|basic| basic.0)).into_iter().chain(states).collect())
    }

    fn fields_of(&self, site: Site) -> Vec<Candidate> {
        match type_at(self.decl, site, self.scope).map(|scheme| scheme.ty) {
            Some(Type::File(state)) => fields(state.tags.iter().map(|(name, ty)| (&**name, Some(ty)))),
            Some(Type::Record(record)) => {
                let known = record
                    .fields
                    .iter()
                    .filter(|field| field.presence != Presence::Absent && crate::is_name(&field.name));
                fields(known.filter(|field| &*field.name != MARKER).map(|field| (&*field.name, Some(&field.ty))))
            }
            _ => Vec::new(),
        }
    }
}

/// If the marker names one of the `written` fields, the candidates that are not written yet.
fn remaining(written: &Fields, mut candidates: Vec<Candidate>) -> Option<Vec<Candidate>> {
    written.get(MARKER)?;
    candidates.retain(|candidate| written.get(&candidate.text).is_none());
    Some(candidates)
}
