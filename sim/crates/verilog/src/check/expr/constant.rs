//! What must be constant, and what happens to be.

use std::rc::Rc;

use fud3_sim_verilog_syntax::Lint;
use fud3_sim_verilog_syntax::ast::{self, IntBits, IntLiteral};
use fud3_source::Span;

use crate::check::draft::Scope;
use crate::check::{Context, lookup, subroutine};
use crate::error::{Error, Result, Rule};
use crate::eval::{self, Environment, Failure};
use crate::limits;
use crate::operator::Size;
use crate::typed::{
    Expr, ExprKind, Logic, Node, Reference, RouteId, ScopeId, Stmt, StmtKind, Subroutine, SubroutineId, SystemCall,
    Timescale, Type, Value, VariableId,
};

impl Environment for Context<'_> {
    fn function(&self, function: Reference<SubroutineId>) -> Result<Rc<Subroutine>> {
        subroutine::try_definition(self.compilation, scope_of(*self, function))
    }

    fn local(&self, variable: Reference<VariableId>) -> (Type, Option<Rc<Expr>>) {
        let variable = self.variable(variable);
        (variable.ty.clone(), variable.initial.clone())
    }

    fn path(&self, scope: Option<Reference<ScopeId>>) -> String {
        let scope = scope.map_or(self.home, |scope| self.body(scope.route).scopes.borrow()[scope.id.index()]);
        lookup::pin(scope.body);
        scope.path()
    }

    fn timescale(&self) -> Timescale {
        self.home.body.timescale()
    }
}

fn scope_of(cx: Context<'_>, function: Reference<SubroutineId>) -> &Scope<'_> {
    cx.body(function.route).subroutines.borrow()[function.id.index()]
}

/// The value of an expression that must be constant.
pub fn value(cx: Context, expr: &Expr) -> Result<Value> {
    require_constant(cx, None, None, Node::Expr(expr))?;
    eval::evaluate(&cx, expr).map_err(|failure| explain(cx, failure, expr.span))
}

/// The same in a wider context.
pub fn sized(cx: Context, expr: &Expr, size: Size) -> Result<Logic> {
    require_constant(cx, None, None, Node::Expr(expr))?;
    eval::evaluate_sized(&cx, expr, size).map_err(|failure| explain(cx, failure, expr.span))
}

/// A size, a bound or a count.
pub fn integer<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<i64> {
    if let ast::ExprKind::Int(IntLiteral { bits: IntBits::Small(value @ ..0x8000_0000), width: 32.., .. }) = syntax.kind
    {
        return Ok(value as i64);
    }
    integer_of(cx, &super::operand(cx, syntax)?)
}

pub fn integer_of(cx: Context, expr: &Expr) -> Result<i64> {
    let integer = match value(cx, expr)? {
        Value::Bits(bits) if bits.known().is_none() => {
            return Rule::Constant.fail(expr.span, "a size, a bound or a count cannot have X or Z in it");
        }
        Value::Bits(bits) => bits.to_i64(expr.ty.is_signed()),
        Value::Real(real) => Some(real.round() as i64),
        _ => return Rule::Type.fail(expr.span, format!("an integer is needed here, not a {}", expr.ty)),
    };
    integer.map_or_else(|| Rule::Limit.fail(expr.span, "this number is too large for a size or a bound"), Ok)
}

/// For the bound of a select and the count of a replication, which unlike a dimension are not rounded.
pub fn refuse_real(cx: Context, expr: &Expr) {
    if expr.ty.is_real() {
        cx.lint(
            Lint::NonStd.error(expr.span, "an integer is needed here, not a real").help("cast it, as in `int'(x)`"),
        );
    }
}

pub fn holds<'a>(cx: Context<'a>, condition: &'a ast::Expr) -> Result<bool> {
    Ok(value(cx, &super::condition(cx, condition)?)?.truth() == Some(true))
}

/// Whether it has a value before the run, perhaps by way of functions.
pub fn is_constant(cx: Context, expr: &Expr) -> bool {
    require_constant(cx, None, None, Node::Expr(expr)).is_ok() && eval::evaluate(&cx, expr).is_ok()
}

/// Whether it is made of constants and of operators that wait for their context.
pub fn is_made_of_constants(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Constant(_) => true,
        _ => (expr.is_sized_by_context() || matches!(expr.kind, ExprKind::Convert(_))) && has_constant_operands(expr),
    }
}

fn has_constant_operands(expr: &Expr) -> bool {
    // The right operand is the shallow one in a long chain.
    if let ExprKind::Binary(_, left, right) = &expr.kind {
        return is_made_of_constants(right) && is_made_of_constants(left);
    }
    let mut all = true;
    Node::Expr(expr)
        .for_each_child(&mut |child| all = all && matches!(child, Node::Expr(it) if is_made_of_constants(it)));
    all
}

/// Works out an expression at its own type, if its operands are constants. A function is left to be called in the
/// run, where it may print.
pub fn fold(cx: Context, expr: Expr) -> Expr {
    let may_fold = match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Variable(_) | ExprKind::Current => false,
        ExprKind::Call(_)
        | ExprKind::Object(_)
        | ExprKind::Assign(_)
        | ExprKind::Stream(_)
        | ExprKind::NewArray(..) => false,
        ExprKind::System(call) => matches!(**call, SystemCall::CountBits { .. } | SystemCall::IsUnknown(_)),
        ExprKind::Builtin(callee, _) => callee.is_pure(),
        _ => true,
    };
    if may_fold
        && expr.ty != Type::Void
        && expr.ty != Type::MESSAGE
        && has_constant_operands(&expr)
        && expr.ty.words() <= limits::CONSTANT_WORDS
        && let Ok(value) = eval::evaluate(&cx, &expr)
    {
        return Expr::constant(expr.ty, value, expr.span);
    }
    expr
}

fn explain(cx: Context, failure: Failure, span: Span) -> Error {
    match failure {
        Failure::Invalid(error) => error,
        Failure::NotConstant(culprit) => not_constant(cx, culprit),
        Failure::Stopped(place, reason) => {
            let error = Rule::Constant.at(span, format!("this constant cannot be worked out: {reason}"));
            Error::new(if span.contains(place) { error } else { error.label(place, "it stopped here") })
        }
    }
}

fn not_constant(cx: Context, span: Span) -> Error {
    Rule::Constant.at(span, format!("`{}` is not a constant, and a constant is needed here", cx.text(span))).into()
}

/// Refuses what reads a variable that is not its own, even on a path that is not taken (IEEE 1800-2017 13.4.3). The
/// node is in `function`, whose body lies at the end of `route`.
fn require_constant<'a>(
    cx: Context<'a>,
    route: Option<RouteId>,
    function: Option<&'a Scope<'a>>,
    node: Node,
) -> Result<()> {
    let (Node::Expr(expr) | Node::Target(expr)) = node else {
        return match node {
            Node::Stmt(Stmt { kind: StmtKind::RuledOut(_), .. }) => Ok(()),
            Node::Stmt(stmt) if !may_run_early(stmt) => {
                Rule::Constant.fail(stmt.span, "a function that a constant calls cannot have this statement")
            }
            _ => require_of_children(cx, route, function, node),
        };
    };
    match &expr.kind {
        ExprKind::Object(_) => return Err(not_constant(cx, expr.span)),
        // A system task is skipped.
        ExprKind::System(_) | ExprKind::Builtin(..) if expr.ty == Type::Void => return Ok(()),
        // The evaluator refuses any variable but those of the clause.
        ExprKind::Method(call) if call.with.is_some() => {
            return require_constant(cx, route, function, Node::Expr(&call.object));
        }
        ExprKind::Variable(variable) => {
            let is_own = |function: &'a Scope<'a>| {
                let scope = function.body.scopes.borrow()[cx.variable(Reference { route, ..*variable }).scope.index()];
                scope.subroutine().is_some_and(|owner| std::ptr::eq(owner, function))
            };
            if variable.route.is_some() || !function.is_some_and(is_own) {
                return Err(not_constant(cx, expr.span));
            }
        }
        ExprKind::Call(call) => {
            let route = call.subroutine.route.or(route);
            let callee = scope_of(cx, Reference { route, ..call.subroutine });
            let definition = subroutine::try_definition(cx.compilation, callee)?;
            if definition.import.is_some() {
                return Err(not_constant(cx, expr.span));
            }
            let check = || require_constant(cx, route, Some(callee), Node::Stmt(&definition.body));
            callee.routine().and_then(|routine| routine.constancy.get_or_init(check)).transpose()?;
        }
        _ => {}
    }
    require_of_children(cx, route, function, node)
}

fn require_of_children<'a>(
    cx: Context<'a>,
    route: Option<RouteId>,
    function: Option<&'a Scope<'a>>,
    node: Node,
) -> Result<()> {
    let mut result = Ok(());
    node.for_each_child(&mut |child| {
        if result.is_ok() {
            result = require_constant(cx, route, function, child);
        }
    });
    result
}

fn may_run_early(stmt: &Stmt) -> bool {
    match &stmt.kind {
        StmtKind::Assign(assign) => !assign.is_nonblocking,
        StmtKind::Block(block) => block.join.is_none(),
        StmtKind::Trigger(_) | StmtKind::Hold(..) | StmtKind::Release(..) => false,
        _ => true,
    }
}
