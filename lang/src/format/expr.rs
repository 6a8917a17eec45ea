//! Lays out expressions.

use pretty::DocAllocator;

use super::layout::{Brackets, Doc, INDENT, Layout};
use crate::syntax::precedence;
use crate::syntax::tree::{Binding, Node, NodeId, Pattern};
use crate::{Span, limits};

const LET: Brackets = Brackets { open: "let", close: "in", ..Brackets::RECORD };

impl<'a> Layout<'a> {
    /// An expression at the start of a line, or where one could start, with the comments before it.
    pub fn expr(&mut self, id: NodeId) -> Doc<'a> {
        self.leading(self.tree.span(id).start) + self.bare(id)
    }

    /// An expression or a type. Comments before it are left for the next place that takes them.
    pub fn bare(&mut self, id: NodeId) -> Doc<'a> {
        let tree = self.tree.clone();
        limits::with_stack(|| self.node(&tree[id], tree.span(id)))
    }

    fn node(&mut self, node: &Node, span: Span) -> Doc<'a> {
        match *node {
            Node::Name | Node::Number | Node::Skipped => self.copy(span),
            Node::Text { ref pieces, last } => self.literal(span, pieces, last),
            Node::Parens(inner) => self.parenthesized(inner),
            Node::List(ref items) => {
                let spans: Vec<_> = items.iter().map(|&item| self.tree.span(item)).collect();
                self.bracketed(Brackets::LIST, span, &spans, |this, index| this.bare(items[index])).group()
            }
            Node::Map(ref entries) => self.map(span, entries),
            Node::Record { recursive, ref bindings } => {
                self.word(if recursive { "rec " } else { "" }) + self.bindings(Brackets::RECORD, span, bindings).group()
            }
            Node::Select { record, ref path, fallback } => {
                // A dot that touched a path would be part of it.
                let is_path = matches!(self.tree[record], Node::Text { .. }) && self.spelling(span).starts_with('.');
                let selection = self.bare(record) + if is_path { " ." } else { "." } + self.dotted(path);
                selection + fallback.map(|fallback| self.word(" or") + self.attached(fallback))
            }
            Node::Has { record, ref path } => self.bare(record) + " ? " + self.dotted(path),
            Node::Apply { function, ref arguments } => self.apply(function, arguments),
            Node::Unary { operator, operand } => self.copy(operator) + self.bare(operand),
            Node::Chain { first, ref rest } => self.chain(first, rest, 0),
            Node::Function { name, ref pattern, body } => {
                self.parameter(name, pattern.as_deref()) + ":" + self.attached(body)
            }
            Node::Let { ref bindings, keyword_in, body } => {
                let head = self.bindings(LET, Span::new(span.start, keyword_in.start), bindings);
                (head + self.arena.line() + self.expr(body)).group()
            }
            Node::If { condition, then, otherwise } => self.branches(condition, then, otherwise).group(),
            Node::Assert { condition, body } => {
                let check = self.word("assert") + self.attached(condition) + ";";
                (check + self.arena.line() + self.expr(body)).group()
            }
            Node::Type(ref ty) => self.type_node(ty, span),
        }
    }

    /// Whether the expression opens a block of its own, and so can start on a line that is in use.
    fn hugs(&self, mut id: NodeId) -> bool {
        loop {
            id = match &self.tree[id] {
                Node::Record { .. } | Node::List(_) | Node::Map(_) | Node::Function { .. } => return true,
                Node::Text { .. } => return self.spelling(self.tree.span(id)).contains('\n'),
                Node::Parens(inner) | Node::Select { record: inner, fallback: None, .. } => *inner,
                Node::Apply { arguments, .. } => arguments[arguments.len() - 1],
                _ => return false,
            }
        }
    }

    /// What follows `=` or `:`. It goes on the next line if it neither fits nor hugs.
    pub fn attached(&mut self, id: NodeId) -> Doc<'a> {
        let stays = self.hugs(id) || matches!(self.tree[id], Node::Text { .. } | Node::Name | Node::Number);
        if stays && !self.has_comment_before(self.tree.span(id).start) {
            self.word(" ") + self.bare(id)
        } else {
            (self.arena.line() + self.expr(id)).nest(INDENT).group()
        }
    }

    pub fn parenthesized(&mut self, inner: NodeId) -> Doc<'a> {
        if self.hugs(inner) && !self.has_comment_before(self.tree.span(inner).start) {
            return self.bare(inner).parens();
        }
        ((self.arena.line_() + self.expr(inner)).nest(INDENT) + self.arena.line_()).parens().group()
    }

    fn bindings(&mut self, brackets: Brackets, whole: Span, bindings: &[Binding]) -> Doc<'a> {
        let spans: Vec<_> = bindings.iter().map(|binding| binding.span).collect();
        self.bracketed(brackets, whole, &spans, |this, index| this.binding(&bindings[index]))
    }

    fn map(&mut self, whole: Span, entries: &[(NodeId, NodeId)]) -> Doc<'a> {
        let span = |&(key, value): &(NodeId, NodeId)| Span::new(self.tree.span(key).start, self.tree.span(value).end);
        let spans: Vec<_> = entries.iter().map(span).collect();
        let doc = self.bracketed(Brackets::LIST, whole, &spans, |this, index| {
            let (key, value) = entries[index];
            this.bare(key) + ":" + this.attached(value)
        });
        doc.group()
    }

    fn apply(&mut self, function: NodeId, arguments: &[NodeId]) -> Doc<'a> {
        let head = self.bare(function);
        let mut tail = self.arena.nil();
        for (index, &argument) in arguments.iter().enumerate() {
            let is_last = index + 1 == arguments.len();
            if is_last && self.hugs(argument) && !self.has_comment_before(self.tree.span(argument).start) {
                return head + tail.nest(INDENT).group() + " " + self.bare(argument);
            }
            tail = tail + self.arena.line() + self.expr(argument);
        }
        head + tail.nest(INDENT).group()
    }

    /// Breaks at the loosest operators first. Tighter ones are indented by `indent`.
    fn chain(&mut self, first: NodeId, rest: &[(Span, NodeId)], indent: isize) -> Doc<'a> {
        let text = self.text;
        let rank = |link: &(Span, NodeId)| precedence(&text[link.0.range()]);
        let Some(loosest) = rest.iter().map(rank).min() else { return self.bare(first) };
        let mut runs = rest.split(|link| rank(link) == loosest);
        let head = self.chain(first, runs.next().unwrap_or_default(), INDENT);
        let mut tail = self.arena.nil();
        for (&(operator, operand), run) in rest.iter().filter(|link| rank(link) == loosest).zip(runs) {
            let comments = self.leading(self.tree.span(operand).start);
            tail = tail + self.arena.line() + comments + self.copy(operator) + " " + self.chain(operand, run, INDENT);
        }
        (head + tail.nest(indent)).group()
    }

    fn parameter(&mut self, name: Option<Span>, pattern: Option<&Pattern>) -> Doc<'a> {
        let Some(Pattern { fields, ellipsis, span }) = pattern else {
            return self.arena.nil() + name.map(|name| self.copy(name));
        };
        let field_span = |&(name, default): &(Span, Option<NodeId>)| {
            Span::new(name.start, default.map_or(name, |default| self.tree.span(default)).end)
        };
        let spans: Vec<_> = fields.iter().map(field_span).chain(*ellipsis).collect();
        let doc = self.bracketed(Brackets::PATTERN, *span, &spans, |this, index| match fields.get(index) {
            Some(&(name, default)) => this.copy(name) + default.map(|default| this.word(" ?") + this.attached(default)),
            None => this.word("..."),
        });
        match name {
            None => doc.group(),
            Some(name) if name.start < span.start => self.copy(name) + " @ " + doc.group(),
            Some(name) => doc.group() + " @ " + self.copy(name),
        }
    }

    /// A ladder of `else if`s breaks as one.
    fn branches(&mut self, mut condition: NodeId, mut then: NodeId, mut otherwise: NodeId) -> Doc<'a> {
        let mut doc = self.arena.nil();
        loop {
            let test = self.word("if ") + self.bare(condition).nest(INDENT) + " then";
            let branch = self.expr(then) + self.trailing(self.tree.span(then).end);
            doc = doc + test + (self.arena.line() + branch).nest(INDENT) + self.arena.line() + "else";
            match self.tree[otherwise] {
                Node::If { condition: a, then: b, otherwise: c }
                    if !self.has_comment_before(self.tree.span(otherwise).start) =>
                {
                    (doc, condition, then, otherwise) = (doc + " ", a, b, c);
                }
                _ => return doc + (self.arena.line() + self.expr(otherwise)).nest(INDENT),
            }
        }
    }
}
