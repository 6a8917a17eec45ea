//! Calls of functions, tasks and methods, and uses of `let`.

pub(super) mod method;
pub(super) mod print;
mod query;
pub(super) mod system;

use std::ops::RangeInclusive;

use fud3_sim_ir::Builtin;
use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, Direction, Ident};
use fud3_source::Span;

use super::context::{Binding, Bound};
use super::declare::data_type;
use super::dpi;
use super::draft::Reached;
use super::expr;
use super::expr::name::{self, Meaning};
use super::expr::target::{self, Writer};
use super::subroutine::{self, Formal};
use super::{Context, class};
use crate::error::{Result, Rule};
use crate::typed::{Argument, Call, Expr, ExprKind, ObjectExpr, Reference, SystemCall, Type};

enum Callee<'a> {
    Subroutine(Reached<'a>),
    Let(&'a ast::Let, Reached<'a>),
    Method(Expr, Ident),
    OfObject(Box<class::method::Bound<'a>>),
    /// `item.index()`.
    Value(Expr),
}

fn callee<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Callee<'a>> {
    let span = syntax.span;
    let meaning = match &syntax.kind {
        &ast::ExprKind::Name(name) if let Some(scope) = name::lookup_scope(cx, Ident { name, span })? => scope,
        ast::ExprKind::Member(base, name) if let Some(index) = name::iterator_index(cx, base, *name) => {
            return Ok(Callee::Value(index));
        }
        ast::ExprKind::Member(base, name) if !class::object::is_super(cx, base) => match name::prefix(cx, base)? {
            value @ (Meaning::Value(_) | Meaning::Method(_)) => match name::value_of(cx, value, base.span)? {
                object if object.ty.class().is_some() || object.ty.interface().is_some() => {
                    name::member(cx, Meaning::Value(object), *name, span)?
                }
                object => return Ok(Callee::Method(object, *name)),
            },
            Meaning::Scope(function) if function.scope.routine().is_some() => {
                let object = self::function(cx, function, &[], base.span)?;
                if object.ty.class().is_none() {
                    return Ok(Callee::Method(object, *name));
                }
                class::object::member(cx, object, *name, span)?
            }
            other => name::member(cx, other, *name, span)?,
        },
        _ => name::meaning(cx, syntax)?,
    };
    match meaning {
        Meaning::Scope(subroutine) if subroutine.scope.routine().is_some() => Ok(Callee::Subroutine(subroutine)),
        Meaning::Method(method) => Ok(Callee::OfObject(method)),
        Meaning::Let(syntax, owner) => Ok(Callee::Let(syntax, owner)),
        _ => Rule::Kind.fail(span, format!("`{}` is not a function or a task", cx.text(span))),
    }
}

/// A call whose value is used.
pub(super) fn value<'a>(
    cx: Context<'a>,
    syntax: &'a ast::Expr,
    args: &'a [ast::Arg],
    with: Option<&'a ast::Expr>,
    span: Span,
) -> Result<Expr> {
    if let Some(call) = class::random::call(cx, syntax, args, None, span)? {
        return Ok(call);
    }
    of(cx, callee(cx, syntax)?, args, with, span)
}

/// A call that is a statement, and so may be of a task.
pub(super) fn statement<'a>(
    cx: Context<'a>,
    syntax: &'a ast::Expr,
    args: &'a [ast::Arg],
    with: Option<&'a ast::Expr>,
    span: Span,
) -> Result<Expr> {
    if let Some(call) = class::random::call(cx, syntax, args, None, span)? {
        return Ok(call);
    }
    match callee(cx, syntax)? {
        Callee::Subroutine(task) if is_task(task) => {
            check_task_call(cx, syntax.span)?;
            subroutine(cx, task, args, span)
        }
        Callee::OfObject(method) if is_task(method.callee) => {
            check_task_call(cx, syntax.span)?;
            class::method::invoke(cx, *method, args, span)
        }
        other => of(cx, other, args, with, span),
    }
}

fn check_task_call(cx: Context, callee: Span) -> Result<()> {
    let in_function = subroutine::is_in_function(cx.home);
    if in_function && !cx.flags.in_fork {
        return Rule::Timing.fail(callee, format!("`{}` is a task, so a function cannot call it", cx.text(callee)));
    }
    Ok(())
}

fn of<'a>(
    cx: Context<'a>,
    callee: Callee<'a>,
    args: &'a [ast::Arg],
    with: Option<&'a ast::Expr>,
    span: Span,
) -> Result<Expr> {
    match (callee, with) {
        (Callee::Method(object, name), _) => method::call(cx, object, name, args, with, span),
        (_, Some(with)) => Rule::Argument.fail(with.span, "only a method of an array takes a `with` clause"),
        (Callee::Subroutine(callee), None) => function(cx, callee, args, span),
        (Callee::OfObject(method), None) => class::method::function(cx, *method, args, span),
        (Callee::Let(syntax, owner), None) => expand_let(cx, syntax, owner, args, span),
        (Callee::Value(value), None) => Ok(value),
    }
}

pub(super) fn is_task(subroutine: Reached) -> bool {
    subroutine.scope.routine().is_some_and(|routine| routine.syntax.returns.is_none())
}

fn name_of<'a>(cx: Context<'a>, subroutine: Reached<'a>) -> &'a str {
    subroutine.scope.name.map_or("", |name| cx.name(name))
}

pub(super) fn function<'a>(cx: Context<'a>, callee: Reached<'a>, args: &'a [ast::Arg], span: Span) -> Result<Expr> {
    if is_task(callee) {
        return Rule::Kind.fail(span, format!("`{}` is a task, and has no value", name_of(cx, callee)));
    }
    subroutine(cx, callee, args, span)
}

fn subroutine<'a>(cx: Context<'a>, callee: Reached<'a>, args: &'a [ast::Arg], span: Span) -> Result<Expr> {
    let (call, ty) = with_arguments(cx, callee, None, args, span)?;
    // A production of a `randsequence` in a method has the method's object.
    if subroutine::has_this(callee.scope) {
        let object = class::object::this(cx, span)?;
        let class = object.ty.class().expect("`this` is of a class").id;
        return Ok(ObjectExpr::Invoke { object, class, call, is_virtual: false }.typed(ty, span));
    }
    if cx.compilation.is_virtual(callee.route) {
        return Ok(ObjectExpr::InterfaceCall(call).typed(ty, span));
    }
    Ok(Expr::new(ty, ExprKind::Call(call.into()), span))
}

/// A call, and the type of its result. The default of an argument may read the `object` of a method.
pub(super) fn with_arguments<'a>(
    cx: Context<'a>,
    callee: Reached<'a>,
    object: Option<&Expr>,
    args: &'a [ast::Arg],
    span: Span,
) -> Result<(Call, Type)> {
    let name = name_of(cx, callee);
    let signature = subroutine::signature(cx.compilation, callee.scope)?;
    let is_import = callee.scope.routine().is_some_and(|routine| routine.syntax.import.is_some());
    let actuals = actuals(cx, name, signature.formals.iter().map(|formal| formal.name), args)?;
    let outer = callee.scope.outer.unwrap_or(callee.scope);
    let mut arguments: Vec<Result<Argument>> = Vec::new();
    for (formal, actual) in signature.formals.iter().zip(actuals) {
        arguments.push(match (actual, formal.default) {
            (Some(actual), _) if is_import && dpi::is_open(&formal.ty) => dpi::open_argument(cx, formal, actual),
            (Some(actual), _) => argument(cx, formal, actual),
            (None, Some(default)) => {
                let mut declared = cx.at(Reached { scope: outer, ..callee });
                if let Some(object) = object {
                    declared = class::object::with_this(declared, object.clone());
                }
                // A default may read the arguments before it.
                for (earlier, given) in signature.formals.iter().zip(&arguments) {
                    if let Ok(given) = given
                        && !matches!(default.kind, ast::ExprKind::Int(_) | ast::ExprKind::Str(_) | ast::ExprKind::Null)
                    {
                        declared = declared.bind(earlier.name, Bound::Value(given.expr().clone()));
                    }
                }
                formal.expanding(|| argument(declared, formal, default)).unwrap_or_else(|| circular(name, default.span))
            }
            (None, None) => no_actual(cx, name, formal.name, span),
        });
    }
    arguments.extend(
        signature.captures.iter().map(|&id| Ok(Argument::Ref(super::declare::variable::read(cx, None, id, span)))),
    );
    let call = Call { subroutine: Reference { route: callee.route, id: signature.id }, arguments: cx.all(arguments)? };
    let ty = signature.result.as_ref().map_or(Type::Void, |(_, ty)| ty.clone());
    Ok((call, ty))
}

fn argument<'a>(cx: Context<'a>, formal: &Formal, actual: &'a ast::Expr) -> Result<Argument> {
    let ty = &formal.ty;
    if matches!(formal.direction, Direction::Output | Direction::Inout) {
        target::refuse_outside_statement(cx, actual.span);
    }
    match formal.direction {
        Direction::Input => expr::assigned(cx, actual, ty).map(Argument::Input),
        Direction::Output => {
            let target = target::shaped_like(cx, actual, ty)?;
            target::check(cx, &target, Writer::Statement)?;
            target::check_source(ty, &target)?;
            Ok(Argument::Output(target, ty.clone()))
        }
        Direction::Inout => inout(cx, actual, ty),
        Direction::Ref if formal.is_const => {
            let value = expr::operand_for(cx, actual, Some(ty))?;
            target::check_equivalent(&value, ty).map(|()| Argument::ConstRef(value))
        }
        Direction::Ref => {
            let value = expr::operand(cx, actual)?;
            target::check_reference(cx, &value, ty).map(|()| Argument::Ref(value))
        }
    }
}

fn inout<'a>(cx: Context<'a>, actual: &'a ast::Expr, ty: &Type) -> Result<Argument> {
    let target = target::target(cx, actual, Writer::Statement)?;
    expr::convert::check_assignable(&target.ty, ty, actual.span)?;
    expr::convert::check_assignable(ty, &target.ty, actual.span)?;
    Ok(Argument::Inout(target, ty.clone()))
}

/// The expression for each formal, by position or by name.
pub(super) fn actuals<'a>(
    cx: Context<'a>,
    callee: &str,
    formals: impl Iterator<Item = Symbol> + Clone,
    args: &'a [ast::Arg],
) -> Result<Vec<Option<&'a ast::Expr>>> {
    let mut actuals = vec![None; formals.clone().count()];
    for (position, arg) in args.iter().enumerate() {
        let position = match arg.name {
            Some(name) if let Some(at) = formals.clone().position(|formal| formal == name.name) => at,
            Some(name) => {
                let text = cx.name(name.name);
                let missing = Rule::Argument.at(name.span, format!("`{callee}` has no argument `{text}`"));
                return Err(missing.suggest(text, formals.map(|formal| cx.name(formal))).into());
            }
            None if position > 0 && args[position - 1].name.is_some() => {
                return Rule::Argument.fail(arg.span, "an argument by position cannot follow one by name");
            }
            None if position < actuals.len() => position,
            None => return Rule::Argument.fail(arg.span, format!("`{callee}` takes only {} arguments", actuals.len())),
        };
        if std::mem::replace(&mut actuals[position], arg.value.as_ref()).is_some() {
            return Rule::Argument.fail(arg.span, "this argument is given twice");
        }
    }
    Ok(actuals)
}

pub(super) fn no_actual<T>(cx: Context, callee: &str, formal: Symbol, span: Span) -> Result<T> {
    Rule::Argument.fail(span, format!("this call of `{callee}` gives no value for `{}`", cx.name(formal)))
}

fn circular<T>(name: &str, span: Span) -> Result<T> {
    Rule::Circular.fail(span, format!("`{name}` is defined in terms of itself"))
}

/// A use of a `let` stands for its expression, with the arguments put in (IEEE 1800-2017 11.12).
pub(super) fn expand_let<'a>(
    cx: Context<'a>,
    syntax: &'a ast::Let,
    owner: Reached<'a>,
    args: &'a [ast::Arg],
    span: Span,
) -> Result<Expr> {
    fn is_expanding(bindings: Option<&Binding>, syntax: &ast::Let) -> bool {
        std::iter::successors(bindings, |binding| binding.outer).any(|binding| match binding.bound {
            Bound::Expansion(other, caller) => std::ptr::eq(other, syntax) || is_expanding(caller, syntax),
            _ => false,
        })
    }
    let name = cx.name(syntax.name.name);
    if is_expanding(cx.bindings, syntax) {
        return circular(name, span);
    }
    cx.compilation.count_expansion(span)?;
    let formals = syntax.formals.iter().flat_map(|decl| decl.names.iter().map(|declarator| (&decl.ty, declarator)));
    let given = actuals(cx, name, formals.clone().map(|(_, formal)| formal.name.name), args)?;
    let declared = cx.at(owner).bind(syntax.name.name, Bound::Expansion(syntax, cx.bindings));
    let mut inside = declared;
    for ((ty, formal), given) in formals.zip(given) {
        let (actual, from) = match (given, &formal.init) {
            (Some(actual), _) => (actual, cx),
            (None, Some(default)) => (default, declared),
            (None, None) => return no_actual(cx, name, formal.name.name, span),
        };
        let ty = if data_type::is_untyped(ty) { None } else { Some(data_type::declared(declared, ty, formal)?) };
        inside = inside.bind(formal.name.name, Bound::Actual(actual, from, ty));
    }
    expr::operand(inside, &syntax.value)
}

/// A call of a method or a system task, whose arguments are all by position.
#[derive(Clone, Copy)]
struct Plain<'a> {
    name: &'a str,
    args: &'a [ast::Arg],
    span: Span,
}

impl<'a> Plain<'a> {
    fn arguments(self, count: RangeInclusive<usize>) -> Result<Vec<&'a ast::Expr>> {
        let name = self.name;
        if !count.contains(&self.args.len()) {
            let wanted = match count.into_inner() {
                (1, 1) => "1 argument".to_owned(),
                (least, most) if least == most => format!("{least} arguments"),
                (least, usize::MAX) => format!("{least} or more arguments"),
                (least, most) => format!("{least} to {most} arguments"),
            };
            return Rule::Argument.fail(self.span, format!("`{name}` takes {wanted}, not {}", self.args.len()));
        }
        let value = |arg: &'a ast::Arg| match &arg.value {
            Some(value) => Ok(value),
            None => Rule::Argument.fail(arg.span, format!("`{name}` needs a value here")),
        };
        self.args.iter().map(value).collect()
    }

    fn exactly<const N: usize>(self) -> Result<[&'a ast::Expr; N]> {
        let args = self.arguments(N..=N)?;
        Ok(std::array::from_fn(|position| args[position]))
    }

    /// The arguments, as values of these types.
    fn values(self, cx: Context<'a>, types: &[&Type]) -> Result<Vec<Expr>> {
        let args = self.arguments(types.len()..=types.len())?;
        cx.all(args.into_iter().zip(types).map(|(arg, ty)| expr::assigned(cx, arg, ty)))
    }

    fn builtin(self, ty: Type, callee: Builtin, values: impl IntoIterator<Item = Expr>) -> Expr {
        self.builtin_with(ty, callee, values.into_iter().map(Argument::Input).collect())
    }

    fn builtin_with(self, ty: Type, callee: Builtin, arguments: Vec<Argument>) -> Expr {
        Expr::new(ty, ExprKind::Builtin(callee.into(), arguments), self.span)
    }

    fn system(self, ty: Type, call: SystemCall) -> Expr {
        Expr::new(ty, ExprKind::System(call.into()), self.span)
    }

    /// An assignment that is all that the call does.
    fn assigns(self, target: Expr, value: Expr) -> Expr {
        Expr::new(Type::Void, ExprKind::Cast(target::as_operand(target, value, false, self.span).into()), self.span)
    }
}
