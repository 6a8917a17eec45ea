//! Turns the tree as written into a [`Decl`]: resolves local names, removes sugar, and moves
//! positions into a table.

mod declaration;
mod expr;
pub(super) mod operator;
mod record;
mod text;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use super::spans::Parts;
use super::tree::{Node, NodeId, Tree};
use crate::ast::{Expr, ExprId, Ident, Namespace, Reference, Site};
use crate::{Diagnostic, Name, Span, limits};

/// The names met in a file, so that each is stored once.
pub type Names = FxHashSet<Name>;

/// The state of lowering one declaration.
pub struct Lowering<'a> {
    text: &'a str,
    tree: &'a Tree,
    modules: &'a [Name],
    names: &'a mut Names,
    diagnostics: &'a mut Vec<Diagnostic<Span>>,
    exprs: Vec<Expr>,
    spans: Parts,
    references: Vec<Reference>,
    locals: Locals,
    depth: usize,
    /// Whether a limit has been reported, after which the rest is left out.
    is_cut_short: bool,
    sees_config: bool,
    in_signature: bool,
}

impl<'a> Lowering<'a> {
    pub fn new(
        text: &'a str,
        tree: &'a Tree,
        modules: &'a [Name],
        names: &'a mut Names,
        diagnostics: &'a mut Vec<Diagnostic<Span>>,
    ) -> Self {
        Lowering {
            text,
            tree,
            modules,
            names,
            diagnostics,
            exprs: Vec::with_capacity(tree.size()),
            spans: Parts { exprs: Vec::with_capacity(tree.size()), marks: Vec::with_capacity(8) },
            references: Vec::new(),
            locals: Locals::default(),
            depth: 0,
            is_cut_short: false,
            sees_config: false,
            in_signature: true,
        }
    }

    fn spelling(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn intern(&mut self, text: &str) -> Name {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.names.insert(name.clone());
            name
        })
    }

    fn mark(&mut self, span: Span) -> Site {
        self.spans.marks.push(span);
        Site::Mark(self.spans.marks.len() as u32 - 1)
    }

    /// A name, or a field's name in quotes.
    fn ident(&mut self, span: Span) -> Ident {
        Ident { text: self.key(span), site: self.mark(span) }
    }

    /// `a.b.c` as one name.
    fn dotted(&mut self, path: &[Span]) -> Name {
        if let [only] = path {
            return self.key(*only);
        }
        let keys: Vec<Name> = path.iter().map(|&key| self.key(key)).collect();
        self.intern(&keys.join("."))
    }

    fn dotted_ident(&mut self, path: &[Span]) -> Ident {
        Ident { text: self.dotted(path), site: self.mark(cover(path)) }
    }

    fn add(&mut self, expr: Expr, span: Span) -> ExprId {
        self.exprs.push(expr);
        self.spans.exprs.push(span);
        ExprId(self.exprs.len() as u32 - 1)
    }

    fn refer(&mut self, namespace: Namespace, name: &Name) {
        self.references.push(Reference { namespace, name: name.clone(), in_signature: self.in_signature });
    }

    fn report(&mut self, diagnostic: Diagnostic<Span>) {
        // The source of an `inherit` is lowered once for each name.
        let has_room = self.diagnostics.len() < limits::SYNTAX_ERRORS;
        if has_room && !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports a mistake, and returns the expression that stands for it.
    fn fail(&mut self, diagnostic: Diagnostic<Span>) -> Expr {
        self.report(diagnostic);
        Expr::Error
    }

    /// Runs `step` that many `levels` deeper, unless that passes a limit.
    fn nested<T>(&mut self, levels: usize, span: Span, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        // `inherit (…) a b` repeats its source, which doubles the size at each level.
        let is_too_large = self.exprs.len() > 64 * self.tree.size() + 100_000;
        if !self.is_cut_short && (self.depth + levels > limits::NESTING || is_too_large) {
            self.is_cut_short = true;
            self.report(
                Diagnostic::error("this is nested too deeply")
                    .label(Span::new(span.start, span.start), "the limit is reached here")
                    .note(format!("at most {} levels, or operators in a row, are allowed", limits::NESTING))
                    .help("name some of its parts with `let`"),
            );
        }
        if self.is_cut_short {
            return None;
        }
        self.depth += levels;
        let result = limits::with_stack(|| step(self));
        self.depth -= levels;
        Some(result)
    }

    /// Runs `step` inside a new frame with a slot for each of `names`.
    fn in_frame<T>(&mut self, names: &[Ident], step: impl FnOnce(&mut Self) -> T) -> T {
        self.locals.frames += 1;
        let first = self.locals.slots.len();
        for (slot, name) in (0..).zip(names) {
            let hidden = self.locals.innermost.insert(name.text.clone(), self.locals.slots.len());
            if let Some(earlier) = hidden.and_then(|hidden| hidden.checked_sub(first)) {
                let earlier = self.spans.get(names[earlier].site);
                self.report(twice(&name.text, earlier, self.spans.get(name.site)));
            }
            self.locals.slots.push(Slot { frame: self.locals.frames, slot, hidden });
        }
        let result = step(self);
        for (name, slot) in names.iter().zip(self.locals.slots.drain(first..)).rev() {
            match slot.hidden {
                Some(hidden) => self.locals.innermost.insert(name.text.clone(), hidden),
                None => self.locals.innermost.remove(&name.text),
            };
        }
        self.locals.frames -= 1;
        result
    }

    /// The name that a node is, unless it is something else or a local.
    fn free_name(&self, node: NodeId) -> Option<&'a str> {
        let name = self.spelling(self.tree.span(node));
        (matches!(self.tree[node], Node::Name) && !self.locals.innermost.contains_key(name)).then_some(name)
    }
}

/// The local names in scope.
#[derive(Default)]
struct Locals {
    slots: Vec<Slot>,
    innermost: FxHashMap<Name, usize>,
    frames: u32,
}

struct Slot {
    frame: u32,
    slot: u32,
    /// The slot of the same name that this one hides.
    hidden: Option<usize>,
}

impl Locals {
    /// With `outside`, looks past the innermost frame, as `inherit` in a `let` does.
    fn find(&self, name: &str, outside: bool) -> Option<Expr> {
        let mut found = &self.slots[*self.innermost.get(name)?];
        if outside && found.frame == self.frames {
            found = &self.slots[found.hidden?];
        }
        Some(Expr::Local { up: self.frames - found.frame, slot: found.slot })
    }
}

fn cover(spans: &[Span]) -> Span {
    Span::new(spans[0].start, spans[spans.len() - 1].end)
}

fn twice(name: &str, first: Span, second: Span) -> Diagnostic<Span> {
    Diagnostic::error(format!("`{name}` is defined twice"))
        .label(second, "defined again here")
        .label(first, "first defined here")
}
