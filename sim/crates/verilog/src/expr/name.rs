//! Names in expressions, plain and hierarchical.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, LocalId};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, Ident, SliceKind};
use fud3_source::Span;

use super::Operand;
use crate::declare::packed_array;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::frame::Mode;
use crate::scope::{Entity, ScopeArray, ScopeId, ScopeKind, Storage, Variable};
use crate::types::{Range, Type};

/// What a piece of expression syntax turns out to be.
pub(crate) enum Meaning {
    Value(Operand),
    Type(Type),
    Scope(ScopeId),
    Scopes(Rc<ScopeArray>),
    /// `$root`.
    Root,
}

impl Elaborator<'_> {
    pub fn meaning(&mut self, expr: &ast::Expr) -> Result<Meaning> {
        let span = expr.span;
        match &expr.kind {
            &ExprKind::Name(name) => self.name(Ident { name, span }),
            ExprKind::Scoped(package, name) => {
                let entity = self.lookup_in_package(*package, *name)?;
                self.entity_meaning(entity, span)
            }
            ExprKind::Root => Ok(Meaning::Root),
            ExprKind::Type(ty) => self.data_type(ty).map(Meaning::Type),
            ExprKind::Member(base, name) => {
                let base = self.owner(base, *name)?;
                self.member(base, *name, span)
            }
            ExprKind::Index(base, index) => match self.meaning(base)? {
                Meaning::Scopes(array) => self.scope_element(&array, index),
                other => {
                    let base = self.value_of(other, base.span)?;
                    self.index(base, index).map(Meaning::Value)
                }
            },
            ExprKind::Slice(slice) => match (self.meaning(&slice.base)?, slice.kind) {
                (Meaning::Type(element), SliceKind::Range) => {
                    packed_array(element, self.range(&slice.left, &slice.right)?, span).map(Meaning::Type)
                }
                (Meaning::Scopes(array), SliceKind::Range) => {
                    let range = self.range(&slice.left, &slice.right)?;
                    scope_slice(&array, range, span)
                }
                (Meaning::Scopes(array), kind) => {
                    let Range { left: start, right: count } = self.range(&slice.left, &slice.right)?;
                    if count < 1 {
                        return error(slice.right.span, format!("a select cannot be {count} wide"));
                    }
                    let end = if kind == SliceKind::Up {
                        start.saturating_add(count - 1)
                    } else {
                        start.saturating_sub(count - 1)
                    };
                    scope_slice(&array, array.between(start, end), span)
                }
                (other, _) => {
                    let base = self.value_of(other, slice.base.span)?;
                    self.slice(base, slice, span).map(Meaning::Value)
                }
            },
            _ => self.operand(expr).map(Meaning::Value),
        }
    }

    /// What stands before `.member`. Some methods ask only about its type, and so are constant even on a variable.
    pub fn owner(&mut self, expr: &ast::Expr, member: Ident) -> Result<Meaning> {
        if self.frame.mode == Mode::Constant
            && matches!(&self.names[member.name], "num" | "first" | "last")
            && let Ok(ty) = self.type_of(expr)
            && ty.enumeration().is_some()
        {
            return Ok(Meaning::Value(Operand::new(ty.clone(), crate::build::zero(ty.lower()))));
        }
        self.prefix(expr)
    }

    /// What stands before a dot. A name there prefers a scope to a value that has no members.
    pub fn prefix(&mut self, expr: &ast::Expr) -> Result<Meaning> {
        if let ExprKind::Name(name) = expr.kind {
            let name = Ident { name, span: expr.span };
            let is_plain =
                |ty: &Type| (ty.is_packed() || ty.is_real()) && ty.record().is_none() && ty.enumeration().is_none();
            if matches!(self.lookup(name)?, Some(Entity::Variable(variable)) if is_plain(&variable.ty))
                && let Some(scope) = self.lookup_scope(name)?
            {
                return self.entity_meaning(scope, expr.span);
            }
        }
        self.meaning(expr)
    }

    fn name(&mut self, name: Ident) -> Result<Meaning> {
        if let Some(iterator) = self.frame.iterators.iter().rfind(|iterator| iterator.name == name.name) {
            return Ok(Meaning::Value(iterator.item.clone()));
        }
        let entity = match self.lookup(name)? {
            Some(entity) => entity,
            None => self.lookup_scope(name)?.map_or_else(|| self.undeclared(name), Ok)?,
        };
        self.entity_meaning(entity, name.span)
    }

    /// The declaration behind a plain or hierarchical name, with no select or field after it.
    pub fn named_entity(&mut self, expr: &ast::Expr) -> Result<Option<Entity>> {
        match &expr.kind {
            &ExprKind::Name(name) => self.lookup(Ident { name, span: expr.span }),
            ExprKind::Member(base, name) => match self.framed(Mode::TypeOnly, |this| this.prefix(base))?.0 {
                Meaning::Scope(scope) => self.lookup_member(scope, *name).map(Some),
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    pub fn member(&mut self, base: Meaning, name: Ident, span: Span) -> Result<Meaning> {
        match base {
            Meaning::Scope(scope) => {
                let entity = self.lookup_member(scope, name)?;
                self.entity_meaning(entity, span)
            }
            Meaning::Scopes(array) => self.common_parameter(&array, name, span),
            Meaning::Root => match self.top(name.name) {
                Some(top) => Ok(Meaning::Scope(top)),
                None => error(name.span, format!("`{}` is not a top module", &self.names[name.name])),
            },
            other => {
                let base = self.value_of(other, span)?;
                self.field(base, name, span).map(Meaning::Value)
            }
        }
    }

    /// The elements of an array of interfaces share their parameters, and Verilator lets the array stand for them.
    fn common_parameter(&mut self, array: &ScopeArray, name: Ident, span: Span) -> Result<Meaning> {
        if let Some(&Entity::Scope(first)) = array.elements.first()
            && matches!(self[first].kind, ScopeKind::Instance(_) | ScopeKind::Modport)
            && self[first].module.is_some_and(|module| module.kind == ast::ModuleKind::Interface)
            && let entity @ Entity::Constant(_) = self.lookup_member(first, name)?
        {
            return self.entity_meaning(entity, span);
        }
        let name = &self.names[name.name];
        error(span, format!("an array of instances or blocks needs an index before `.{name}`"))
    }

    fn scope_element(&mut self, array: &ScopeArray, index: &ast::Expr) -> Result<Meaning> {
        let position = self.constant_integer(index)?;
        match array.get(position) {
            Some(element) => self.entity_meaning(element.clone(), index.span),
            None => error(index.span, format!("there is no instance or block with the index {position}")),
        }
    }

    fn entity_meaning(&mut self, entity: Entity, span: Span) -> Result<Meaning> {
        match entity {
            Entity::Constant(constant) => Ok(Meaning::Value(Operand::constant(constant))),
            Entity::Variable(variable) => self.reference(variable, span).map(Meaning::Value),
            Entity::Type(ty) => Ok(Meaning::Type(ty)),
            Entity::Actual(actual) => self.actual(&actual),
            Entity::Scope(scope) => Ok(Meaning::Scope(scope)),
            Entity::Scopes(array) => Ok(Meaning::Scopes(array)),
            Entity::Genvar | Entity::Absent => {
                error(span, format!("`{}` has a value only inside its generate loop", self.sources.text(span)))
            }
        }
    }

    /// The name of a function is a call of it.
    pub fn value_of(&mut self, meaning: Meaning, span: Span) -> Result<Operand> {
        let kind = match meaning {
            Meaning::Value(operand) => return Ok(operand),
            Meaning::Scope(scope) if matches!(self[scope].kind, ScopeKind::Subroutine(_) | ScopeKind::Let(_)) => {
                return self.call_function(scope, &[], span);
            }
            Meaning::Type(_) => "a type",
            Meaning::Scope(_) | Meaning::Scopes(_) | Meaning::Root => "an instance or a block",
        };
        error(span, format!("`{}` is {kind}, and a value is needed here", self.sources.text(span)))
    }

    /// The variable in a slot of the current scope.
    pub fn slot_operand(&mut self, slot: usize) -> Result<Operand> {
        let span = self[self.scope].table.entries[slot].span;
        let entity = self.resolve(self.scope, slot)?;
        let meaning = self.entity_meaning(entity, span)?;
        self.value_of(meaning, span)
    }

    fn reference(&mut self, variable: Variable, span: Span) -> Result<Operand> {
        let ty = variable.ty.lower();
        let value = match (variable.storage, self.frame.mode) {
            (_, Mode::TypeOnly) => ir::Expr::local(LocalId(0), ty),
            (Storage::Var(var), Mode::Run) => ir::Expr::var(var, ty),
            (Storage::View(view), Mode::Run) => ir::Expr::clone(&view),
            (Storage::Procedural(id), mode) => {
                let is_static = mode == Mode::Run && !self.procedurals[id as usize].automatic;
                match self.frame.bound.get(&id) {
                    Some(&local) if !(is_static && self.frame.watched) => ir::Expr::local(local, ty),
                    _ if is_static => ir::Expr::var(self.static_var(id), ty),
                    _ if mode == Mode::Run => {
                        return error(
                            span,
                            format!("`{}` is automatic, and does not exist here", self.sources.text(span)),
                        );
                    }
                    _ => return self.not_constant(span),
                }
            }
            (_, Mode::Constant) => return self.not_constant(span),
        };
        Ok(Operand { access: variable.access, ..Operand::new(variable.ty, value) })
    }

    pub fn not_constant<T>(&self, span: Span) -> Result<T> {
        error(span, format!("`{}` is not a constant, and a constant is needed here", self.sources.text(span)))
    }
}

fn scope_slice(array: &ScopeArray, range: Range, span: Span) -> Result<Meaning> {
    let mut slice = ScopeArray::default();
    for index in range.indices() {
        let Some(element) = array.get(index) else {
            return error(span, format!("there is no instance with the index {index}"));
        };
        slice.push(index, element.clone());
    }
    Ok(Meaning::Scopes(Rc::new(slice)))
}
