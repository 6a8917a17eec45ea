//! Finds the signature of each kind of declaration.

use std::sync::Arc;

use super::Inferred;
use super::body::{STATE_ALIAS_FIELDS, STATE_FIELDS};
use super::checker::{Checker, Slot, too_large};
use super::report::Reason;
use super::table::Ty;
use crate::Diagnostic;
use crate::ast::{Decl, DeclKind, Expr, Fields, Namespace, Op, Parameter, Port};
use crate::suggest::list;
use crate::types::{Class, OpType, ParameterType, Signature, StateType, Type};

impl Checker<'_> {
    pub fn group(&mut self) -> Vec<Inferred> {
        let signatures = match self.group {
            all if all.iter().all(|decl| is_value(decl)) => self.values(),
            [only] if !needs_itself(only) => vec![self.signature()],
            _ => self.cycle(),
        };
        let members = signatures.into_iter().enumerate();
        members.map(|(member, signature)| Inferred { signature, diagnostics: self.take_diagnostics(member) }).collect()
    }

    /// `let`s and targets, which may be recursive.
    fn values(&mut self) -> Vec<Signature> {
        let mut slots: Vec<Slot> = Vec::new();
        for (member, decl) in self.group.iter().enumerate() {
            self.turn_to(member);
            let annotation = if let DeclKind::Let { annotation, .. } = &decl.kind { annotation.as_ref() } else { None };
            slots.push(self.declare(annotation));
            self.globals.insert((Namespace::Value, decl.name.text.clone()), slots[member]);
            self.members.insert(decl.name.text.clone(), member);
        }
        for (member, decl) in self.group.iter().enumerate() {
            self.turn_to(member);
            let annotation = if let DeclKind::Let { annotation, .. } = &decl.kind { annotation.as_ref() } else { None };
            let ty = decl.value().map_or(Ty::ERROR, |value| self.define(&decl.name, annotation, value, slots[member]));
            self.own_types.push(ty);
        }
        slots.into_iter().enumerate().map(|(member, slot)| self.value_signature(member, slot)).collect()
    }

    fn value_signature(&mut self, member: usize, slot: Slot) -> Signature {
        self.turn_to(member);
        match self.decl.kind {
            DeclKind::Target { value } => {
                self.require(value, Class::Target, slot.ty, Reason::Rule("this cannot be a target"))
            }
            DeclKind::Test { value } => {
                self.require(value, Class::Target, slot.ty, Reason::Rule("this cannot be a test"))
            }
            _ => true,
        };
        // A type that was inferred around a mistake would only mislead the declaration's users.
        let is_declared = matches!(self.decl.kind, DeclKind::Let { annotation: Some(_), .. });
        if self.has_mistakes() && !is_declared {
            return Signature::Error;
        }
        self.table.export(slot.ty).map(Signature::Value).unwrap_or_else(|| {
            self.report(|this| too_large(this.decl));
            Signature::Error
        })
    }

    fn cycle(&mut self) -> Vec<Signature> {
        let group = self.group;
        let member = group.iter().position(|decl| !is_value(decl)).unwrap_or_default();
        self.turn_to(member);
        let name = &group[member].name;
        let others = group.iter().map(|decl| &decl.name).filter(|other| !std::ptr::eq(*other, name));
        let label = match group.len() {
            1 => "it needs itself".to_owned(),
            _ => format!("it needs itself, by way of {}", list(others.map(|other| &other.text), "and")),
        };
        self.report(|_| {
            Diagnostic::error(format!("`{}` is defined in terms of itself", name.text)).label(name.site, label)
        });
        vec![Signature::Error; group.len()]
    }

    fn signature(&mut self) -> Signature {
        let decl = self.decl;
        match &decl.kind {
            DeclKind::State { body, tags } => {
                self.fields("a state", body, STATE_FIELDS);
                Signature::State(Arc::new(self.state_type(tags)))
            }
            DeclKind::StateAlias { base, tags, body } => {
                self.fields("an alias of a state", body, STATE_ALIAS_FIELDS);
                self.state(base).map_or(Signature::Error, |state| {
                    self.tags(&state, tags);
                    Signature::State(state)
                })
            }
            DeclKind::Op(op) => Signature::Op(Arc::new(self.op_type(op))),
            DeclKind::OpAlias { base, tags, .. } => match self.scope.lookup(Namespace::Op, &base.text) {
                Some(Signature::Op(op)) => {
                    let choices = op.choices.iter().filter(|choice| tags.get(&choice.0).is_none());
                    Signature::Op(Arc::new(OpType { choices: choices.cloned().collect(), ..OpType::clone(&op) }))
                }
                Some(_) => Signature::Error,
                None => {
                    self.report(|this| this.unknown(base.site, Namespace::Op, &base.text));
                    Signature::Error
                }
            },
            DeclKind::Option { ty, .. } => Signature::Option(self.option_type(ty)),
            DeclKind::Tool { .. } => Signature::Tool,
            DeclKind::Package { .. } => Signature::Value(Type::Path.into()),
            DeclKind::Environment { .. } => Signature::Value(Type::Environment.into()),
            _ => Signature::Error,
        }
    }

    fn state_type(&mut self, defaults: &Fields) -> StateType {
        let mut tags = Vec::new();
        for tag in defaults.iter() {
            let ty = self.infer_in(tag.value, Class::Text, Reason::Named("tag", &tag.name.text));
            let mut ty = self.table.export(ty).map_or(Type::Error, |scheme| scheme.ty);
            if let Type::Var(_) = ty {
                ty = Type::Error;
                self.report(|_| {
                    Diagnostic::error("a tag's default must give its type")
                        .label(tag.value, "this could be of any type")
                });
            }
            tags.push((tag.name.text.clone(), ty));
        }
        tags.sort_by(|a, b| a.0.cmp(&b.0));
        StateType { name: self.decl.name.text.clone(), origin: self.scope.origin(), tags }
    }

    fn op_type(&mut self, op: &Op) -> OpType {
        let mut types = |ports: &[Port]| -> Vec<_> {
            let ty = |port: &Port| {
                let file = self.state(&port.state).map_or(Type::Error, Type::File);
                (port.name.text.clone(), if port.is_list { Type::List(file.into()) } else { file })
            };
            ports.iter().map(ty).collect()
        };
        let inputs = types(&op.inputs);
        let outputs = types(&op.outputs);
        let mut choices = Vec::new();
        for (port, (_, ty)) in op.outputs.iter().zip(&outputs) {
            for tag in port.tags.iter().filter(|tag| self.decl[tag.value] == Expr::Any) {
                let tags = if let Type::File(state) = ty { &state.tags[..] } else { &[] };
                let declared = tags.iter().find(|declared| declared.0 == tag.name.text);
                choices.push(declared.cloned().unwrap_or_else(|| (tag.name.text.clone(), Type::Error)));
            }
        }
        let parameter = |it: &Parameter| ParameterType {
            name: it.name.text.clone(),
            ty: self.option_type(&it.ty),
            has_default: it.default.is_some(),
        };
        OpType { inputs, outputs, parameters: op.parameters.iter().map(parameter).collect(), choices }
    }
}

fn needs_itself(decl: &Decl) -> bool {
    decl.references.iter().any(|reference| {
        reference.in_signature && Some(reference.namespace) == decl.namespace() && reference.name == decl.name.text
    })
}

fn is_value(decl: &Decl) -> bool {
    decl.value().is_some()
}
