//! Lowers each kind of declaration.

use super::{Lowering, cover};
use crate::ast::{
    Decl, DeclKind, Expr, Field, Fields, Ident, Namespace, Op, Parameter, Part, Port, TypeExpr, TypeExprKind,
};
use crate::syntax::Spans;
use crate::syntax::split::Chunk;
use crate::syntax::token::Token;
use crate::syntax::tree::{self, Binding, BindingKind, Node, NodeId, Root};
use crate::{Diagnostic, Span};

/// Names with a fixed meaning, which a declaration could not hide.
const RESERVED: [&str; 7] = ["config", "derive", "false", "native", "ops", "tools", "true"];

impl Lowering<'_> {
    /// Lowers `root`. Where the parser gave none, keeps the name if that much was written.
    pub fn declaration(mut self, root: Option<&Root>, chunk: &Chunk) -> Option<(Decl, Spans)> {
        let (name, kind) = match root.and_then(|root| self.root(root, chunk.span())) {
            Some(lowered) if !self.is_cut_short => lowered,
            _ => self.broken(chunk)?,
        };
        let mut references = std::mem::take(&mut self.references);
        references.sort_unstable_by(|a, b| {
            (a.namespace, &a.name, b.in_signature).cmp(&(b.namespace, &b.name, a.in_signature))
        });
        references.dedup_by(|a, b| (a.namespace, &a.name) == (b.namespace, &b.name));
        let decl = Decl { name, kind, references, exprs: std::mem::take(&mut self.exprs) };
        if decl.namespace() == Some(Namespace::Value) && RESERVED.contains(&&*decl.name.text) {
            self.report(
                Diagnostic::error(format!("`{}` is a reserved name", decl.name.text))
                    .label(self.spans.get(decl.name.site), "choose another name"),
            );
        }
        Some((decl, Spans::new(chunk.span(), self.spans)))
    }

    fn broken(&mut self, chunk: &Chunk) -> Option<(Ident, DeclKind)> {
        self.exprs.clear();
        self.references.clear();
        let namespace = match chunk.tokens.first()?.1 {
            Token::StartExpression | Token::StartType => {
                return Some((self.nameless(chunk.span()), DeclKind::Broken(Namespace::Value)));
            }
            Token::Let | Token::State | Token::Target | Token::Test => Namespace::Value,
            Token::Package => Namespace::Package,
            Token::Environment => Namespace::Environment,
            Token::Op => Namespace::Op,
            Token::Option => Namespace::Option,
            Token::Tool => Namespace::Tool,
            _ => return None,
        };
        let mut path = Vec::new();
        for pair in chunk.tokens[1..].chunks(2) {
            let (start, Token::Name, end) = pair[0] else {
                break;
            };
            path.push(Span::new(start, end));
            if namespace != Namespace::Option || !matches!(pair, [_, (_, Token::Dot, _)]) {
                break;
            }
        }
        (!path.is_empty()).then(|| (self.dotted_ident(&path), DeclKind::Broken(namespace)))
    }

    fn nameless(&mut self, whole: Span) -> Ident {
        Ident { text: self.intern(""), site: self.mark(whole) }
    }

    fn root(&mut self, root: &Root, whole: Span) -> Option<(Ident, DeclKind)> {
        Some(match *root {
            Root::Import { path, alias } => self.import(path, alias)?,
            Root::ImportPackage { package, alias } => self.import_package(package, alias)?,
            Root::Let(ref binding) => self.top_let(binding)?,
            Root::Target { name, value } => (self.ident(name), DeclKind::Target { value: self.expr(value) }),
            Root::Test { name, value } => (self.ident(name), DeclKind::Test { value: self.expr(value) }),
            Root::Package { name, body } => {
                self.in_signature = false;
                (self.ident(name), DeclKind::Package { body: self.literal_fields(body)? })
            }
            Root::Environment { name, body } => {
                self.in_signature = false;
                (self.ident(name), DeclKind::Environment { body: self.literal_fields(body)? })
            }
            Root::State { name, body } => (self.ident(name), self.state(body)?),
            Root::StateAlias { name, value } => {
                let name = self.ident(name);
                let (base, tags, body) = self.alias(value, Namespace::Value)?;
                (name, DeclKind::StateAlias { base, tags, body })
            }
            Root::Op { name, ref inputs, ref outputs, body } => {
                (self.ident(name), DeclKind::Op(self.op(&inputs.ports, &outputs.ports, body)?))
            }
            Root::OpAlias { name, value } => {
                let name = self.ident(name);
                let (base, tags, body) = self.alias(value, Namespace::Op)?;
                (name, DeclKind::OpAlias { base, tags, body })
            }
            Root::Option { ref name, ty, default } => {
                let name = self.dotted_ident(name);
                let ty = self.type_expr(ty);
                self.enter_body();
                (name, DeclKind::Option { ty, default: default.map(|node| self.expr(node)) })
            }
            Root::Tool { name, body } => {
                self.enter_body();
                (self.ident(name), DeclKind::Tool { body: self.literal_fields(body)? })
            }
            Root::Expression(value) => {
                (self.nameless(whole), DeclKind::Let { annotation: None, value: self.expr(value) })
            }
            Root::Type(ty) => {
                let annotation = Some(self.annotation(ty));
                let value = self.add(Expr::Error, whole);
                (self.nameless(whole), DeclKind::Let { annotation, value })
            }
        })
    }

    /// What follows may read `config`, and no signature depends on it.
    fn enter_body(&mut self) {
        (self.sees_config, self.in_signature) = (true, false);
    }

    fn import(&mut self, path: NodeId, alias: Option<(Span, Span)>) -> Option<(Ident, DeclKind)> {
        let span = self.tree.span(path);
        let lowered = self.expr(path);
        // A string is allowed for the sake of names with spaces.
        let text = match &self.exprs[lowered.index()] {
            Expr::Path(parts) | Expr::String(parts) => match &parts[..] {
                [Part::Text(text)] if text.starts_with("./") || text.starts_with("../") => Some(text.clone()),
                _ => None,
            },
            _ => None,
        };
        let Some(text) = text else {
            self.report(
                Diagnostic::error("an import names a fixed path")
                    .label(span, "expected a path that starts with `./` or `../`, without `${}`"),
            );
            return None;
        };
        let alias = self.import_alias(alias);
        Some((Ident { text, site: self.mark(span) }, DeclKind::Import { alias, package: None }))
    }

    fn import_package(
        &mut self,
        (group, name): (Span, Span),
        alias: Option<(Span, Span)>,
    ) -> Option<(Ident, DeclKind)> {
        if self.spelling(group) != "packages" {
            self.report(
                Diagnostic::error("an import names a path or a package")
                    .label(cover(&[group, name]), "expected a path that starts with `./` or `../`, or `packages.NAME`"),
            );
            return None;
        }
        let kind = DeclKind::Import { alias: self.import_alias(alias), package: Some(self.key(name)) };
        Some((self.dotted_ident(&[group, name]), kind))
    }

    fn import_alias(&mut self, alias: Option<(Span, Span)>) -> Option<Ident> {
        if let Some((keyword, _)) = alias.filter(|(keyword, _)| self.spelling(*keyword) != "as") {
            let message = format!("expected `as` or `;`, found `{}`", self.spelling(keyword));
            self.report(Diagnostic::error(message).label(keyword, "expected `as`"));
        }
        alias.map(|(_, name)| self.ident(name))
    }

    fn top_let(&mut self, binding: &Binding) -> Option<(Ident, DeclKind)> {
        let BindingKind::Value { path, annotation, value } = &binding.kind else {
            return None;
        };
        if path.len() > 1 || !crate::is_name(self.spelling(path[0])) {
            self.report(
                Diagnostic::error("a `let` at the top of a file defines one plain name")
                    .label(cover(path), "expected a name"),
            );
            return None;
        }
        let name = self.ident(path[0]);
        let annotation = annotation.map(|node| self.annotation(node));
        Some((name, DeclKind::Let { annotation, value: self.expr(*value) }))
    }

    fn state(&mut self, body: NodeId) -> Option<DeclKind> {
        let mut body = self.literal_fields(body)?;
        let Some(at) = body.iter().position(|field| &*field.name.text == "tags") else {
            return Some(DeclKind::State { body, tags: Fields::default() });
        };
        let Field { value, .. } = body.0.remove(at);
        if let Expr::Record(tags) = &self.exprs[value.index()] {
            return Some(DeclKind::State { body, tags: tags.clone() });
        }
        self.report(
            Diagnostic::error("a state's tags must be written out")
                .label(self.spans.get(value), "expected a record such as `{ sorted = false; }`"),
        );
        None
    }

    /// `base { tags } { body }`
    fn alias(&mut self, value: NodeId, namespace: Namespace) -> Option<(Ident, Fields, Fields)> {
        let (base, records) = match &self.tree[value] {
            Node::Apply { function, arguments } => (*function, &arguments[..]),
            _ => (value, &[][..]),
        };
        let path = if records.len() <= 2 { self.name_path(base) } else { None };
        let mut path = path.or_else(|| {
            self.report(
                Diagnostic::error("an alias is another name, with some tags fixed")
                    .label(self.tree.span(value), "expected something like `table { sorted = true; }`"),
            );
            None
        })?;
        if namespace == Namespace::Op {
            // `ops.sort` is `sort`, and `c.ops.sort` is `c.sort`.
            let module = path.len().saturating_sub(2).min(1);
            path.drain(module..path.len() - 1);
        }
        let base = self.dotted_ident(&path);
        self.refer(namespace, &base.text);
        self.in_signature = namespace == Namespace::Value;
        let tags = self.optional_fields(records.first().copied())?;
        self.sees_config = namespace == Namespace::Op;
        Some((base, tags, self.optional_fields(records.get(1).copied())?))
    }

    /// The parts of `a` or `a.b.c`.
    fn name_path(&self, node: NodeId) -> Option<Vec<Span>> {
        match &self.tree[node] {
            Node::Name => Some(vec![self.tree.span(node)]),
            Node::Select { record, path, fallback: None } if matches!(self.tree[*record], Node::Name) => {
                Some([&[self.tree.span(*record)], &path[..]].concat())
            }
            _ => None,
        }
    }

    fn optional_fields(&mut self, record: Option<NodeId>) -> Option<Fields> {
        record.map_or_else(|| Some(Fields::default()), |record| self.literal_fields(record))
    }

    fn op(&mut self, inputs: &[tree::Port], outputs: &[tree::Port], body: NodeId) -> Option<Op> {
        let (parameters, inputs): (Vec<_>, Vec<_>) = inputs.iter().partition(|port| self.is_parameter(port));
        if let Some(port) = outputs.iter().find(|port| port.is_list || self.is_parameter(port)) {
            self.report(
                Diagnostic::error("an output is one file")
                    .label(port.span, "expected the name of a state")
                    .help("for several files, declare a state with `folder = true`"),
            );
            return None;
        }
        let mut op = Op {
            inputs: inputs.iter().map(|port| self.port(port)).collect(),
            outputs: outputs.iter().map(|port| self.port(port)).collect(),
            parameters: Vec::new(),
            body: Fields::default(),
        };
        self.in_signature = false;
        for (port, written) in op.inputs.iter_mut().zip(inputs) {
            port.tags = self.optional_fields(written.tags)?;
        }
        self.enter_body();
        op.parameters = parameters.into_iter().map(|parameter| self.parameter(parameter)).collect();
        let names: Vec<Ident> = op.names().cloned().collect();
        self.in_frame(&names, |this| {
            for (port, written) in op.outputs.iter_mut().zip(outputs) {
                port.tags = this.output_tags(written.tags)?;
            }
            op.body = this.literal_fields(body)?;
            Some(op)
        })
    }

    fn is_parameter(&self, port: &tree::Port) -> bool {
        matches!(self.spelling(cover(&port.state)), "Bool" | "Int" | "Float" | "String" | "Path")
    }

    fn port(&mut self, port: &tree::Port) -> Port {
        if let Some(default) = port.default {
            let error = Diagnostic::error("a port cannot have a default");
            self.report(error.label(self.tree.span(default), "only a parameter can, such as `level : Int = 2`"));
        }
        let name = self.ident(port.name);
        let state = self.dotted_ident(&port.state);
        self.refer(Namespace::Value, &state.text);
        Port { name, state, tags: Fields::default(), is_list: port.is_list }
    }

    fn parameter(&mut self, written: &tree::Port) -> Parameter {
        if let Some(tags) = written.tags {
            self.report(Diagnostic::error("a parameter has no tags").label(self.tree.span(tags), "only a file does"));
        }
        let Ident { text, site } = self.dotted_ident(&written.state);
        let mut ty = TypeExpr { kind: TypeExprKind::Named(text), site };
        if written.is_list {
            ty = TypeExpr { kind: TypeExprKind::List(Box::new(ty)), site };
        }
        Parameter { name: self.ident(written.name), ty, default: written.default.map(|default| self.expr(default)) }
    }

    /// As a whole tag, `any` is the keyword. Elsewhere it is the function on lists.
    fn output_tags(&mut self, record: Option<NodeId>) -> Option<Fields> {
        let tags = self.optional_fields(record)?;
        for tag in tags.iter() {
            let value = &mut self.exprs[tag.value.index()];
            if matches!(value, Expr::Global(Namespace::Value, name) if &**name == "any") {
                *value = Expr::Any;
                let reference = self.references.iter().rposition(|reference| &*reference.name == "any");
                self.references.remove(reference?);
            }
        }
        Some(tags)
    }
}
