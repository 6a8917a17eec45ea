//! `let`, whose uses stand for its expression with their arguments put in (IEEE 1800-2017 11.12).

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, TypeKind};
use fud3_source::Span;

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Meaning, Operand};
use crate::limits;
use crate::scope::{Declaration, Entity, Scope, ScopeId, ScopeKind, Slot};
use crate::types::Type;

/// An argument, which is elaborated afresh wherever its formal stands.
pub(crate) struct Actual {
    expr: ast::Expr,
    scope: ScopeId,
    /// What it is cast to, if the formal has a type.
    ty: Option<Type>,
}

fn formals(syntax: &ast::Let) -> impl Iterator<Item = (&ast::DataType, &ast::Declarator)> + Clone {
    syntax.formals.iter().flat_map(|decl| decl.names.iter().map(|declarator| (&decl.ty, declarator)))
}

impl<'a> Elaborator<'a> {
    pub fn open_let(&mut self, syntax: &'a ast::Let) -> Result<ScopeId> {
        let table = self.table(syntax, |collector| {
            formals(syntax).try_for_each(|(_, formal)| collector.declare(formal.name, Declaration::Counter).map(drop))
        })?;
        self.add_scope(self.inner_scope(ScopeKind::Let(syntax), table), syntax.name.span)
    }

    pub(super) fn expand_let(
        &mut self,
        declared: ScopeId,
        syntax: &'a ast::Let,
        args: &[ast::Arg],
        span: Span,
    ) -> Result<Operand> {
        let (name, caller, outer) = (syntax.name.name, self.scope, self[declared].outer.unwrap_or(declared));
        let mut callers = std::iter::successors(Some(caller), |&scope| self[scope].parent);
        if callers.any(|scope| matches!(self[scope].kind, ScopeKind::Let(other) if std::ptr::eq(other, syntax))) {
            return error(span, format!("`{}` is defined in terms of itself", &self.names[name]));
        }
        let given = self.actuals(name, formals(syntax).map(|(_, formal)| formal.name.name), args)?;
        let table = Rc::clone(&self[declared].table);
        let scope =
            Scope { outer: Some(outer), module: self[outer].module, ..self.inner_scope(ScopeKind::Let(syntax), table) };
        let scope = self.add_scope(scope, span)?;
        for (slot, ((ty, formal), given)) in formals(syntax).zip(given).enumerate() {
            let (expr, from) = match (given, &formal.init) {
                (Some(expr), _) => (expr, caller),
                (None, Some(default)) => (default, outer),
                (None, None) => return self.no_actual(name, formal.name.name, span),
            };
            let is_untyped = matches!(ty.kind, TypeKind::Implicit) && ty.packed.is_empty();
            let ty = (!is_untyped).then(|| self.within(outer, |this| this.declared_type(ty, formal))).transpose()?;
            self[scope].slots[slot] =
                Slot::Done(Entity::Actual(Rc::new(Actual { expr: expr.clone(), scope: from, ty })));
        }
        self.within(scope, |this| this.operand(&syntax.value))
    }

    pub fn actual(&mut self, Actual { expr, scope, ty }: &Actual) -> Result<Meaning> {
        // A `let` that passes its formal on twice doubles at each level, which only this count stops.
        self.count_expansion(expr.span)?;
        self.within(*scope, |this| match ty {
            Some(ty) => Ok(Meaning::Value(Operand::new(ty.clone(), this.assigned(expr, ty)?))),
            None => this.meaning(expr),
        })
    }

    fn count_expansion(&mut self, span: Span) -> Result<()> {
        self.expansions += 1;
        if self.expansions > limits::EXPANSIONS {
            return error(span, format!("the arguments of `let`s have been put in {} times", limits::EXPANSIONS));
        }
        Ok(())
    }
}
