//! Lowers the bindings of records and `let`s: dotted names, `inherit` and `rec`.

use rustc_hash::FxHashMap;

use super::{Lowering, twice};
use crate::ast::{self, Expr, ExprId, Field, Fields, Ident};
use crate::syntax::tree::{Binding, BindingKind, Node, NodeId};
use crate::{Diagnostic, Name, Span};

/// One `key.rest = value`, or one name of an `inherit`.
#[derive(Clone, Copy)]
struct Definition<'t> {
    key: Span,
    rest: &'t [Span],
    annotation: Option<NodeId>,
    value: Value,
}

#[derive(Clone, Copy)]
enum Value {
    Written(NodeId),
    Inherited { from: Option<NodeId> },
}

/// The definitions that start with one name. Several must be parts of one record.
struct Group<'t> {
    name: Ident,
    first: Definition<'t>,
    others: Vec<Definition<'t>>,
}

fn definitions(bindings: &[Binding]) -> impl Iterator<Item = Definition<'_>> {
    bindings.iter().flat_map(|binding| {
        let (keys, rest, annotation, value) = match &binding.kind {
            BindingKind::Value { path, annotation, value } => {
                (&path[..1], &path[1..], *annotation, Value::Written(*value))
            }
            BindingKind::Inherit { from, names } => (&names[..], &[][..], None, Value::Inherited { from: *from }),
        };
        keys.iter().map(move |&key| Definition { key, rest, annotation, value })
    })
}

impl Lowering<'_> {
    /// The fields of a record that has to be written out, as an op's body does.
    pub(super) fn literal_fields(&mut self, node: NodeId) -> Option<Fields> {
        if let Node::Record { recursive: false, bindings } = &self.tree[node] {
            return Some(self.fields(bindings));
        }
        if !matches!(self.tree[node], Node::Skipped) {
            self.report(
                Diagnostic::error("this record must be written out")
                    .label(self.tree.span(node), "expected `{ name = value; … }`"),
            );
        }
        None
    }

    pub(super) fn fields(&mut self, bindings: &[Binding]) -> Fields {
        self.fields_of(definitions(bindings))
    }

    fn fields_of<'t>(&mut self, definitions: impl Iterator<Item = Definition<'t>>) -> Fields {
        let groups = self.group(definitions);
        let fields = groups.into_iter().map(|group| {
            if let Some(annotation) = group.first.annotation
                && group.first.rest.is_empty()
            {
                self.report(
                    Diagnostic::error("a field cannot be given a type")
                        .label(self.tree.span(annotation), "only a name in a `let` can"),
                );
            }
            Field { value: self.value_of(&group, false), name: group.name }
        });
        Fields(fields.collect())
    }

    /// `rec { a = …; }` is `let a = …; in { inherit a; }`.
    pub(super) fn recursive_record(&mut self, bindings: &[Binding], span: Span) -> Expr {
        self.let_in(bindings, |this, names| {
            let fields = (0..).zip(names).map(|(slot, name)| Field {
                name: name.clone(),
                value: this.add(Expr::Local { up: 0, slot }, this.spans.get(name.site)),
            });
            let record = Expr::Record(Fields(fields.collect()));
            this.add(record, span)
        })
    }

    pub(super) fn let_in(&mut self, bindings: &[Binding], body: impl FnOnce(&mut Self, &[Ident]) -> ExprId) -> Expr {
        let groups = self.group(definitions(bindings));
        let names: Vec<Ident> = groups.iter().map(|group| group.name.clone()).collect();
        self.in_frame(&names, |this| {
            let bindings = groups.into_iter().map(|group| {
                let annotation = if group.first.rest.is_empty() { group.first.annotation } else { None };
                ast::Binding {
                    annotation: annotation.map(|node| Box::new(this.annotation(node))),
                    value: this.value_of(&group, true),
                    name: group.name,
                }
            });
            Expr::Let { bindings: bindings.collect(), body: body(this, &names) }
        })
    }

    fn group<'t>(&mut self, definitions: impl Iterator<Item = Definition<'t>>) -> Vec<Group<'t>> {
        let mut groups: Vec<Group<'t>> = Vec::new();
        let mut positions = FxHashMap::<Name, usize>::default();
        for definition in definitions {
            let text = self.key(definition.key);
            let position = *positions.entry(text.clone()).or_insert(groups.len());
            if let Some(group) = groups.get_mut(position) {
                group.others.push(definition);
            } else {
                let name = Ident { text, site: self.mark(definition.key) };
                groups.push(Group { name, first: definition, others: Vec::new() });
            }
        }
        groups
    }

    /// In a `let`, whose frame is already open, `inherit x` means the `x` outside.
    fn value_of(&mut self, group: &Group<'_>, in_let: bool) -> ExprId {
        let Definition { key, rest, value, .. } = group.first;
        if !rest.is_empty() || !group.others.is_empty() {
            let merged = self.nested(1, key, |this| this.merge(group)).unwrap_or(Expr::Error);
            return self.add(merged, key);
        }
        match value {
            Value::Written(node) => self.expr(node),
            Value::Inherited { from: None } => {
                let name = self.name(key, in_let);
                self.add(name, key)
            }
            Value::Inherited { from: Some(from) } => match &self.tree[from] {
                // `inherit (config.sim) data` reads the one option `sim.data`.
                Node::Select { record, path, fallback: None } => {
                    self.select(*record, &[path, &[key][..]].concat(), None, key)
                }
                _ => self.select(from, &[key], None, key),
            },
        }
    }

    /// The record that `a.b = 1; a.c = 2; a = { d = 3; };` add up to.
    fn merge(&mut self, group: &Group<'_>) -> Expr {
        let tree = self.tree;
        let mut inner = Vec::new();
        for definition in std::iter::once(&group.first).chain(&group.others) {
            match (definition.rest, definition.value) {
                ([key, rest @ ..], _) => inner.push(Definition { key: *key, rest, ..*definition }),
                ([], Value::Written(node)) if let Node::Record { recursive: false, bindings } = &tree[node] => {
                    inner.extend(definitions(bindings));
                }
                _ => {
                    let again = if definition.key == group.first.key { &group.others[0] } else { definition };
                    return self.fail(twice(&group.name.text, group.first.key, again.key));
                }
            }
        }
        Expr::Record(self.fields_of(inner.into_iter()))
    }
}
