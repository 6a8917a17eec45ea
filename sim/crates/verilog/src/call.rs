//! Calls of functions, tasks and methods.

mod expansion;
mod method;
mod routine;
mod system;

use fud3_sim_ir::{self as ir, Argument, Place, RoutineId, Stmt};
use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, Direction, ExprKind, Ident};
use fud3_source::Span;

pub(crate) use expansion::Actual;
pub(crate) use routine::Subroutines;

use self::routine::{Formal, Signature};
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Meaning, Operand};
use crate::frame::Mode;
use crate::scope::{Entity, ScopeId, ScopeKind};
use crate::stmt::discard;
use crate::types::Type;

enum Callee {
    Subroutine(ScopeId),
    Method(Operand, Ident),
}

/// The statements around a call that convert the arguments whose types are not those of its parameters.
#[derive(Default)]
struct Copies {
    before: Vec<Stmt>,
    after: Vec<Stmt>,
}

impl<'a> Elaborator<'a> {
    fn callee(&mut self, expr: &ast::Expr) -> Result<Callee> {
        let meaning = match &expr.kind {
            &ExprKind::Name(name)
                if let Some(Entity::Scope(scope)) = self.lookup_scope(Ident { name, span: expr.span })? =>
            {
                Meaning::Scope(scope)
            }
            ExprKind::Member(base, name) => match self.owner(base, *name)? {
                Meaning::Value(object) => return Ok(Callee::Method(object, *name)),
                other => self.member(other, *name, expr.span)?,
            },
            _ => self.meaning(expr)?,
        };
        match meaning {
            Meaning::Scope(scope) if matches!(self[scope].kind, ScopeKind::Subroutine(_) | ScopeKind::Let(_)) => {
                Ok(Callee::Subroutine(scope))
            }
            _ => error(expr.span, format!("`{}` is not a function or a task", self.sources.text(expr.span))),
        }
    }

    pub fn call(&mut self, call: &ast::Call, span: Span) -> Result<Operand> {
        match self.callee(&call.callee)? {
            Callee::Subroutine(scope) => self.call_function(scope, &call.args, span),
            Callee::Method(object, name) => self.method(object, name, call, span),
        }
    }

    pub fn call_statement(&mut self, call: &ast::Call, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let scope = match self.callee(&call.callee)? {
            Callee::Subroutine(scope) if matches!(self[scope].kind, ScopeKind::Let(_)) => {
                return self.call_function(scope, &call.args, span).map(|it| discard(it.finish(), out));
            }
            Callee::Subroutine(scope) => scope,
            Callee::Method(object, name) => {
                return self.method(object, name, call, span).map(|it| discard(it.finish(), out));
            }
        };
        let (signature, mut copies) = (self.signature(scope)?, Copies::default());
        let (call, suspends) = self.routine_call(scope, &signature, &call.args, span, &mut copies)?;
        out.append(&mut copies.before);
        if suspends {
            self.frame.suspend(span)?;
            out.push(Stmt::Call(call));
        } else {
            out.push(Stmt::Eval(ir::Expr::new(signature.result.lower(), ir::ExprKind::Call(call.into()))));
        }
        out.append(&mut copies.after);
        Ok(())
    }

    pub fn call_function(&mut self, scope: ScopeId, args: &[ast::Arg], span: Span) -> Result<Operand> {
        if let ScopeKind::Let(syntax) = self[scope].kind {
            return self.expand_let(scope, syntax, args, span);
        }
        let (signature, mut copies) = (self.signature(scope)?, Copies::default());
        if signature.is_task {
            return error(span, format!("`{}` is a task, and has no value", &self.names[signature.name]));
        }
        let ty = signature.result.clone();
        if self.frame.mode == Mode::TypeOnly {
            return Ok(Operand::new(ty.clone(), ir::Expr::local(ir::LocalId(0), ty.lower())));
        }
        let (call, _) = self.routine_call(scope, &signature, args, span, &mut copies)?;
        self.frame.side_effects += 1;
        let value = ir::Expr::new(ty.lower(), ir::ExprKind::Call(call.into()));
        Ok(Operand::new(ty, self.around(value, copies)))
    }

    /// A call with its copies, as one expression.
    fn around(&mut self, mut call: ir::Expr, Copies { mut before, after }: Copies) -> ir::Expr {
        if !after.is_empty() {
            if call.ty == ir::Type::unit() {
                before.push(Stmt::Eval(std::mem::replace(&mut call, build::zero(ir::Type::unit()))));
            } else {
                call = self.frame.temporary(call, &mut before).to_expr();
            }
            before.extend(after);
        }
        build::after(before, call)
    }

    /// Also tells whether the routine may suspend.
    fn routine_call(
        &mut self,
        scope: ScopeId,
        signature: &Signature<'a>,
        args: &[ast::Arg],
        span: Span,
        copies: &mut Copies,
    ) -> Result<(ir::Call<RoutineId>, bool)> {
        let (callee, behaviour) = self.routine(scope, signature)?;
        self.frame.behaviour.include(behaviour);
        let mut arguments = Vec::with_capacity(signature.formals.len());
        let actuals = self.actuals(signature.name, signature.formals.iter().map(|formal| formal.name), args)?;
        for (formal, actual) in signature.formals.iter().zip(actuals) {
            arguments.push(match (actual, formal.default) {
                (Some(actual), _) => self.argument(formal, actual, copies)?,
                (None, Some(default)) => {
                    let outer = self[scope].outer.unwrap_or(scope);
                    self.within(outer, |this| this.argument(formal, default, copies))?
                }
                (None, None) => return self.no_actual(signature.name, formal.name, span),
            });
        }
        Ok((ir::Call { callee, arguments, location: self.location(span) }, behaviour.suspends))
    }

    /// The expression for each parameter, by position or by name.
    fn actuals<'e>(
        &self,
        routine: Symbol,
        formals: impl Iterator<Item = Symbol> + Clone,
        args: &'e [ast::Arg],
    ) -> Result<Vec<Option<&'e ast::Expr>>> {
        let routine = &self.names[routine];
        let mut actuals = vec![None; formals.clone().count()];
        for (position, arg) in args.iter().enumerate() {
            let position = match arg.name {
                Some(name) if let Some(at) = formals.clone().position(|formal| formal == name.name) => at,
                Some(name) => {
                    return error(name.span, format!("`{routine}` has no argument `{}`", &self.names[name.name]));
                }
                None if position > 0 && args[position - 1].name.is_some() => {
                    return error(arg.span, "an argument by position cannot follow one by name");
                }
                None if position < actuals.len() => position,
                None => return error(arg.span, format!("`{routine}` takes only {} arguments", actuals.len())),
            };
            if std::mem::replace(&mut actuals[position], arg.value.as_ref()).is_some() {
                return error(arg.span, "this argument is given twice");
            }
        }
        Ok(actuals)
    }

    fn no_actual<T>(&self, routine: Symbol, formal: Symbol, span: Span) -> Result<T> {
        error(span, format!("this call of `{}` gives no value for `{}`", &self.names[routine], &self.names[formal]))
    }

    fn argument(&mut self, formal: &Formal, actual: &ast::Expr, copies: &mut Copies) -> Result<Argument> {
        Ok(match formal.direction {
            Direction::Input => Argument::In(self.assigned(actual, &formal.ty)?),
            Direction::Output => Argument::Out(self.output(actual, &formal.ty, false, copies)?),
            Direction::Inout => Argument::InOut(self.output(actual, &formal.ty, true, copies)?),
            Direction::Ref => {
                let operand = self.operand(actual)?;
                if !operand.ty.is_stored_like(&formal.ty) {
                    return error(
                        actual.span,
                        format!("a `ref` argument must be a {} itself, not a {}", formal.ty, operand.ty),
                    );
                }
                // A `const ref` may be given what cannot be assigned.
                let value = operand.finish();
                Argument::Ref(build::place(&value).unwrap_or_else(|| self.frame.temporary(value, &mut copies.before)))
            }
        })
    }

    /// A place of the given type, whose value ends up in the target.
    fn output(&mut self, actual: &ast::Expr, ty: &Type, is_read: bool, copies: &mut Copies) -> Result<Place> {
        let (target, span) = (self.pinned_target(actual, &mut copies.before)?, actual.span);
        if target.ty.is_stored_like(ty)
            && let Some(place) = build::place(&target.clone().finish())
        {
            self.note_assigned(&place, span);
            return Ok(place);
        }
        let first = if is_read { self.convert(target.clone(), ty, span)? } else { build::zero(ty.lower()) };
        let place = self.frame.temporary(first, &mut copies.before);
        let last = self.convert(Operand::new(ty.clone(), place.to_expr()), &target.ty, span)?;
        self.assign(target, last, span, &mut copies.after)?;
        Ok(place)
    }

    /// The arguments of a method or a system task, which are all given, by position.
    fn plain_arguments<'e>(
        &self,
        name: &str,
        args: &'e [ast::Arg],
        count: std::ops::RangeInclusive<usize>,
        span: Span,
    ) -> Result<Vec<&'e ast::Expr>> {
        if !count.contains(&args.len()) {
            let wanted = match count.into_inner() {
                (1, 1) => "1 argument".to_owned(),
                (least, most) if least == most => format!("{least} arguments"),
                (least, usize::MAX) => format!("{least} or more arguments"),
                (least, most) => format!("{least} to {most} arguments"),
            };
            return error(span, format!("`{name}` takes {wanted}, not {}", args.len()));
        }
        let value = |arg: &'e ast::Arg| match &arg.value {
            Some(value) => Ok(value),
            None => error(arg.span, format!("`{name}` needs a value here")),
        };
        args.iter().map(value).collect()
    }
}

/// Statements as the operand of a call that has no result.
fn void(statements: Vec<Stmt>) -> Operand {
    Operand::new(Type::Void, build::after(statements, build::zero(ir::Type::unit())))
}
