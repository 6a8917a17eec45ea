//! Lowers expressions, and gives `config`, `ops`, `tools`, `native` and `derive` their meaning.

use super::{Lowering, cover};
use crate::ast::{Derive, Expr, ExprId, Fields, Ident, Namespace, Param, Pattern, UnaryOp};
use crate::syntax::tree::{self, Node, NodeId};
use crate::{Diagnostic, Span};

const DERIVE_FIELDS: [&str; 4] = ["from", "to", "through", "set"];

impl Lowering<'_> {
    pub(super) fn expr(&mut self, node: NodeId) -> ExprId {
        let tree = self.tree;
        let span = self.tree.span(node);
        let lowered = match &tree[node] {
            Node::Parens(inner) => self.nested(1, span, |this| this.expr(*inner)),
            Node::Chain { first, rest } => self.nested(rest.len(), span, |this| this.chain(*first, rest)),
            Node::Apply { function, arguments } => {
                self.nested(arguments.len(), span, |this| this.apply(*function, arguments))
            }
            Node::Select { record, path, fallback } => {
                self.nested(path.len(), span, |this| this.select(*record, path, *fallback, span))
            }
            other => self.nested(1, span, |this| {
                let expr = this.plain(other, span);
                this.add(expr, span)
            }),
        };
        lowered.unwrap_or_else(|| self.add(Expr::Error, span))
    }

    /// A node that becomes one expression.
    fn plain(&mut self, node: &Node, span: Span) -> Expr {
        match *node {
            Node::Name => self.name(span, false),
            Node::Number => self.number(span, false),
            Node::Text { ref pieces, last } => self.text_literal(pieces, last),
            Node::List(ref items) => Expr::List(items.iter().map(|&item| self.expr(item)).collect()),
            Node::Map(ref entries) => {
                Expr::Map(entries.iter().map(|&(key, value)| (self.expr(key), self.expr(value))).collect())
            }
            Node::Record { recursive: false, ref bindings } => Expr::Record(self.fields(bindings)),
            Node::Record { recursive: true, ref bindings } => self.recursive_record(bindings, span),
            Node::Let { ref bindings, body, .. } => self.let_in(bindings, |this, _| this.expr(body)),
            Node::Has { record, ref path } => self.has(record, path, span),
            Node::Unary { operator, operand } => self.unary(operator, operand),
            Node::Function { name, ref pattern, body } => self.function(name, pattern.as_deref(), body),
            Node::If { condition, then, otherwise } => {
                Expr::If { condition: self.expr(condition), then: self.expr(then), otherwise: self.expr(otherwise) }
            }
            Node::Assert { condition, body } => Expr::Assert { condition: self.expr(condition), body: self.expr(body) },
            _ => Expr::Error,
        }
    }

    pub(super) fn name(&mut self, span: Span, outside: bool) -> Expr {
        let name = self.key(span);
        if let Some(local) = self.locals.find(&name, outside) {
            return local;
        }
        let example = match &*name {
            "true" => return Expr::Bool(true),
            "false" => return Expr::Bool(false),
            "config" => "config.sort.key".into(),
            "ops" | "tools" | "native" => format!("{name}.NAME"),
            "derive" => "derive { from = …; to = …; }".into(),
            _ if self.modules.contains(&name) => format!("{name}.NAME"),
            _ => {
                self.refer(Namespace::Value, &name);
                return Expr::Global(Namespace::Value, name);
            }
        };
        self.fail(
            Diagnostic::error(format!("`{name}` is not a value by itself"))
                .label(span, format!("use it as in `{example}`")),
        )
    }

    fn number(&mut self, span: Span, is_negative: bool) -> Expr {
        let digits = self.spelling(span).replace('_', "");
        let (radix, body) = match digits.split_at_checked(2) {
            Some(("0x", body)) => (16, body),
            Some(("0b", body)) => (2, body),
            _ => (10, &*digits),
        };
        let sign = if is_negative { "-" } else { "" };
        let parsed = if !body.is_empty() && body.chars().all(|c| c.is_digit(radix)) {
            let value = i64::from_str_radix(&format!("{sign}{body}"), radix);
            value.map(Expr::Int).map_err(|_| "this overflows an `Int`, which has 64 bits")
        } else {
            match format!("{sign}{digits}").parse::<f64>() {
                Ok(value) if value.is_finite() => Ok(Expr::Float(value.to_bits())),
                Ok(_) => Err("this overflows a `Float`"),
                Err(_) => Err("a number looks like `42`, `0xff`, `0b101`, `1.5` or `1e-3`"),
            }
        };
        parsed.unwrap_or_else(|why| self.fail(Diagnostic::error("invalid number").label(span, why)))
    }

    fn unary(&mut self, operator: Span, operand: NodeId) -> Expr {
        match (self.spelling(operator), &self.tree[operand]) {
            // The least `Int` has no positive counterpart to negate.
            ("-", Node::Number) => self.number(self.tree.span(operand), true),
            ("-", _) => Expr::Unary(UnaryOp::Negate, self.expr(operand)),
            _ => Expr::Unary(UnaryOp::Not, self.expr(operand)),
        }
    }

    fn function(&mut self, name: Option<Span>, pattern: Option<&tree::Pattern>, body: NodeId) -> Expr {
        let fields = pattern.map_or(&[][..], |pattern| &pattern.fields);
        let spans = fields.iter().map(|field| field.0).chain(name);
        let names: Vec<Ident> = spans.map(|span| self.ident(span)).collect();
        self.in_frame(&names, |this| {
            let param = match pattern {
                None => Param::Name(names[0].clone()),
                Some(pattern) => {
                    let defaults = fields.iter().map(|field| field.1.map(|node| this.expr(node)));
                    Param::Pattern(Box::new(Pattern {
                        fields: names.iter().cloned().zip(defaults).collect(),
                        open: pattern.ellipsis.is_some(),
                        whole: names.get(fields.len()).cloned(),
                    }))
                }
            };
            Expr::Function { param, body: this.expr(body) }
        })
    }

    fn apply(&mut self, function: NodeId, mut arguments: &[NodeId]) -> ExprId {
        let tree = self.tree;
        let up_to = |argument: NodeId| Span::new(tree.span(function).start, tree.span(argument).end);
        let mut result = if self.free_name(function) == Some("derive") {
            let request = arguments[0];
            arguments = &arguments[1..];
            let derive = self.derive(request).map_or(Expr::Error, |derive| Expr::Derive(Box::new(derive)));
            self.add(derive, up_to(request))
        } else {
            self.expr(function)
        };
        for &node in arguments {
            let argument = self.expr(node);
            result = self.add(Expr::Apply { function: result, argument }, up_to(node));
        }
        result
    }

    fn derive(&mut self, request: NodeId) -> Option<Derive> {
        let fields = self.literal_fields(request)?;
        let unknown = fields.iter().find(|field| !DERIVE_FIELDS.contains(&&*field.name.text));
        if let Some(Ident { text, site }) = unknown.map(|field| &field.name) {
            self.report(
                Diagnostic::error(format!("`derive` has no field `{text}`"))
                    .label(self.spans.get(*site), "expected `from`, `to`, `through` or `set`")
                    .suggest(text, DERIVE_FIELDS),
            );
            return None;
        }
        let (Some(from), Some(to)) = (fields.get("from"), fields.get("to")) else {
            let missing = if fields.get("from").is_none() { "from" } else { "to" };
            self.report(
                Diagnostic::error(format!("this `derive` lacks `{missing}`"))
                    .label(self.tree.span(request), "it needs both `from` and `to`"),
            );
            return None;
        };
        let from = match &self.exprs[from.index()] {
            Expr::List(files) => files.clone(),
            _ => vec![from],
        };
        let (to, demands) = match self.exprs[to.index()] {
            Expr::Apply { function, argument } => {
                match (&self.exprs[function.index()], &self.exprs[argument.index()]) {
                    (Expr::Global(..) | Expr::Local { .. }, Expr::Record(tags)) => (function, tags.clone()),
                    _ => (to, Fields::default()),
                }
            }
            _ => (to, Fields::default()),
        };
        Some(Derive { from, to, demands, through: fields.get("through"), set: fields.get("set") })
    }

    pub(super) fn select(&mut self, record: NodeId, path: &[Span], fallback: Option<NodeId>, span: Span) -> ExprId {
        let (record, path) = match self.free_name(record) {
            Some("config") => {
                let fallback = fallback.map(|node| self.expr(node));
                let option = self.option(path, span).map_or(Expr::Error, |name| Expr::Option { name, fallback });
                let name_span = Span::new(span.start.min(path[0].start), cover(path).end);
                return self.add(option, name_span);
            }
            _ => self.qualified(record, path),
        };
        if path.is_empty() {
            if let Some(fallback) = fallback {
                self.report(
                    Diagnostic::error("this fallback can never be used")
                        .label(self.tree.span(fallback), "`or` is for fields and options"),
                );
            }
            return record;
        }
        let path = path.iter().map(|&key| self.ident(key)).collect();
        let fallback = fallback.map(|node| self.expr(node));
        self.add(Expr::Select { record, path, fallback }, span)
    }

    /// Lowers the start of `record.path`, and returns the fields that remain.
    fn qualified<'p>(&mut self, record: NodeId, path: &'p [Span]) -> (ExprId, &'p [Span]) {
        let namespace_of = |name| match name {
            "ops" => Some(Namespace::Op),
            "tools" => Some(Namespace::Tool),
            "native" => Some(Namespace::Native),
            _ => None,
        };
        let start = self.tree.span(record);
        let (namespace, name, used) = match self.free_name(record) {
            Some(head) if let Some(namespace) = namespace_of(head) => (namespace, self.key(path[0]), 1),
            Some(head) if self.modules.iter().any(|module| &**module == head) => {
                match (namespace_of(self.spelling(path[0])), path.get(1)) {
                    (Some(Namespace::Native), Some(&name)) => (Namespace::Native, self.key(name), 2),
                    (Some(namespace), Some(&name)) => (namespace, self.dotted(&[start, name]), 2),
                    _ => (Namespace::Value, self.dotted(&[start, path[0]]), 1),
                }
            }
            _ => return (self.expr(record), path),
        };
        self.refer(namespace, &name);
        (self.add(Expr::Global(namespace, name), Span::new(start.start, path[used - 1].end)), &path[used..])
    }

    fn has(&mut self, record: NodeId, path: &[Span], span: Span) -> Expr {
        if self.free_name(record) == Some("config") {
            return self.option(path, span).map_or(Expr::Error, Expr::OptionIsSet);
        }
        let lowered = self.nested(path.len(), span, |this| Expr::Has {
            record: this.expr(record),
            path: path.iter().map(|&key| this.ident(key)).collect(),
        });
        lowered.unwrap_or(Expr::Error)
    }

    fn option(&mut self, path: &[Span], span: Span) -> Option<crate::Name> {
        if !self.sees_config {
            self.report(
                Diagnostic::error("`config` is not in scope here")
                    .label(span, "only an op's body and outputs, a tool and an option's default can read it")
                    .note("`derive` can give an option another value, so it has none outside of a plan")
                    .help("read it in the op, and pass the value here as an argument"),
            );
            return None;
        }
        let name = self.dotted(path);
        self.refer(Namespace::Option, &name);
        Some(name)
    }
}
