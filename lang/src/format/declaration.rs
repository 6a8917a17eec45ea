//! Lays out declarations, bindings and types.

use pretty::DocAllocator;

use super::layout::{Brackets, Doc, INDENT, Layout};
use crate::Span;
use crate::syntax::tree::{Binding, BindingKind, FieldType, NodeId, Ports, Rest, Root, TypeNode};

impl<'a> Layout<'a> {
    pub fn declaration(&mut self, root: &Root) -> Doc<'a> {
        match *root {
            Root::Import { path, alias } => {
                let alias = alias.map(|(_, name)| self.word(" as ") + self.copy(name));
                self.word("import ") + self.copy(self.tree.span(path)) + alias + ";"
            }
            Root::ImportPackage { package: (group, name), alias } => {
                let alias = alias.map(|(_, name)| self.word(" as ") + self.copy(name));
                self.word("import ") + self.dotted(&[group, name]) + alias + ";"
            }
            Root::Let(ref binding) => self.word("let ") + self.binding(binding),
            Root::Target { name, value } => self.definition("target ", name, value),
            Root::Test { name, value } => self.definition("test ", name, value),
            Root::StateAlias { name, value } => self.definition("state ", name, value),
            Root::OpAlias { name, value } => self.definition("op ", name, value),
            Root::State { name, body } => self.word("state ") + self.copy(name) + " " + self.bare(body),
            Root::Tool { name, body } => self.word("tool ") + self.copy(name) + " " + self.bare(body),
            Root::Package { name, body } => self.word("package ") + self.copy(name) + " " + self.bare(body),
            Root::Environment { name, body } => self.word("environment ") + self.copy(name) + " " + self.bare(body),
            Root::Op { name, ref inputs, ref outputs, body } => {
                let ports = self.ports(inputs) + (self.arena.line() + "-> " + self.ports(outputs)).nest(INDENT);
                self.word("op ") + self.copy(name) + " " + ports.group() + " " + self.bare(body)
            }
            Root::Option { ref name, ty, default } => {
                let head = self.word("option ") + self.dotted(name) + " : " + self.bare(ty);
                head + default.map(|value| self.word(" =") + self.attached(value)) + ";"
            }
            Root::Expression(node) | Root::Type(node) => self.expr(node),
        }
    }

    fn definition(&mut self, keyword: &'a str, name: Span, value: NodeId) -> Doc<'a> {
        self.word(keyword) + self.copy(name) + " =" + self.attached(value) + ";"
    }

    fn ports(&mut self, Ports { ports, span }: &Ports) -> Doc<'a> {
        let spans: Vec<_> = ports.iter().map(|port| port.span).collect();
        let doc = self.bracketed(Brackets::PORTS, *span, &spans, |this, index| {
            let port = &ports[index];
            let tags = port.tags.map(|tags| this.word(" ") + this.bare(tags));
            let ty = this.dotted(&port.state) + tags;
            let default = port.default.map(|default| this.word(" =") + this.attached(default));
            this.copy(port.name) + " : " + if port.is_list { ty.brackets() } else { ty } + default
        });
        doc.group()
    }

    pub fn binding(&mut self, binding: &Binding) -> Doc<'a> {
        match &binding.kind {
            BindingKind::Value { path, annotation, value } => {
                let annotation = annotation.map(|ty| self.word(" : ") + self.bare(ty));
                self.dotted(path) + annotation + " =" + self.attached(*value) + ";"
            }
            BindingKind::Inherit { from, names } => {
                let from = from.map(|from| self.word(" ") + self.parenthesized(from));
                let names = self.arena.concat(names.iter().map(|&name| self.arena.line() + self.copy(name)));
                self.word("inherit") + from + names.nest(INDENT).group() + ";"
            }
        }
    }

    pub fn type_node(&mut self, ty: &TypeNode, span: Span) -> Doc<'a> {
        match *ty {
            TypeNode::Named(ref path) => self.dotted(path),
            TypeNode::Parens(inner) => self.bare(inner).parens(),
            TypeNode::List(element) => self.bare(element).brackets(),
            TypeNode::Map { key, value } => (self.bare(key) + " : " + self.bare(value)).brackets(),
            TypeNode::Function(from, to) => self.bare(from) + " -> " + self.bare(to),
            TypeNode::Record { ref fields, ref rest } => self.record_type(fields, rest.as_ref(), span),
            TypeNode::Constrained { ref constraints, ty } => {
                let constraints = constraints.iter().map(|&(class, var)| self.copy(class) + " " + self.copy(var));
                self.arena.intersperse(constraints, ", ") + " => " + self.bare(ty)
            }
        }
    }

    fn record_type(&mut self, fields: &[FieldType], rest: Option<&Rest>, whole: Span) -> Doc<'a> {
        let span = |field: &FieldType| {
            let end = self.tree.span(field.ty).end;
            Span::new(field.name.start, end + u32::from(self.text[end as usize..].starts_with(';')))
        };
        let spans: Vec<_> = fields.iter().map(span).chain(rest.map(|rest| rest.span)).collect();
        let doc = self.bracketed(Brackets::RECORD, whole, &spans, |this, index| match fields.get(index) {
            Some(field) => {
                this.copy(field.name) + if field.optional { "? : " } else { " : " } + this.bare(field.ty) + ";"
            }
            None => this.word("...") + rest.and_then(|rest| rest.name).map(|name| this.copy(name)),
        });
        doc.group()
    }
}
