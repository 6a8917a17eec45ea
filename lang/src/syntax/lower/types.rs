//! Lowers written types.

use rustc_hash::FxHashMap;

use super::{Lowering, twice};
use crate::ast::{Annotation, FieldTypeExpr, Namespace, RestTypeExpr, TypeExpr, TypeExprKind};
use crate::syntax::tree::{FieldType, Node, NodeId, Rest, TypeNode};
use crate::{Diagnostic, limits};

impl Lowering<'_> {
    pub(super) fn annotation(&mut self, node: NodeId) -> Annotation {
        let Node::Type(TypeNode::Constrained { constraints, ty }) = &self.tree[node] else {
            return Annotation { constraints: Vec::new(), ty: self.type_expr(node) };
        };
        let constraints = constraints.iter().map(|&(class, var)| (self.ident(class), self.ident(var)));
        Annotation { constraints: constraints.collect(), ty: self.type_expr(*ty) }
    }

    pub(super) fn type_expr(&mut self, node: NodeId) -> TypeExpr {
        let span = self.tree.span(node);
        let kind = self.nested(limits::NESTING / limits::TYPE_NESTING, span, |this| this.type_kind(node));
        let nothing = TypeExprKind::Record(Vec::new(), RestTypeExpr::Open);
        TypeExpr { kind: kind.flatten().unwrap_or(nothing), site: self.mark(span) }
    }

    fn type_kind(&mut self, node: NodeId) -> Option<TypeExprKind> {
        let Node::Type(ty) = &self.tree[node] else {
            return None;
        };
        Some(match ty {
            TypeNode::Named(path) => {
                let name = self.dotted(path);
                if !crate::types::is_reserved(&name) {
                    self.refer(Namespace::Value, &name);
                }
                TypeExprKind::Named(name)
            }
            TypeNode::Parens(inner) | TypeNode::Constrained { ty: inner, .. } => self.type_expr(*inner).kind,
            TypeNode::List(element) => TypeExprKind::List(Box::new(self.type_expr(*element))),
            TypeNode::Map { key, value } => {
                let key = self.tree.span(*key);
                if self.spelling(key) != "String" {
                    self.report(Diagnostic::error("the keys of a map are strings").label(key, "expected `String`"));
                }
                TypeExprKind::Map(Box::new(self.type_expr(*value)))
            }
            TypeNode::Function(from, to) => {
                TypeExprKind::Function(Box::new(self.type_expr(*from)), Box::new(self.type_expr(*to)))
            }
            TypeNode::Record { fields, rest } => {
                let rest = match rest {
                    None => RestTypeExpr::Closed,
                    Some(Rest { name: None, .. }) => RestTypeExpr::Open,
                    Some(Rest { name: Some(name), .. }) => RestTypeExpr::Named(self.key(*name)),
                };
                TypeExprKind::Record(self.field_types(fields), rest)
            }
        })
    }

    fn field_types(&mut self, fields: &[FieldType]) -> Vec<FieldTypeExpr> {
        let mut seen = FxHashMap::default();
        let mut lowered = Vec::with_capacity(fields.len());
        for field in fields {
            let name = self.ident(field.name);
            match seen.insert(name.text.clone(), field.name) {
                Some(first) => self.report(twice(&name.text, first, field.name)),
                None => lowered.push(FieldTypeExpr { name, optional: field.optional, ty: self.type_expr(field.ty) }),
            }
        }
        lowered
    }
}
