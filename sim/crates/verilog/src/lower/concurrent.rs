//! Lowers concurrent assertions (IEEE 1800-2017 16.14).
//!
//! Each becomes a *monitor*: a clocked process that steps its attempts, as an `automaton` where the formula allows,
//! and otherwise through the runtime's builtins. A monitor only notes its verdicts. A thread in the Reactive region,
//! which sleeps until there is one, runs the `actions`. So an assertion that holds stays in machine code.

mod actions;
mod automaton;
mod clocks;
mod conditions;

use fud3_sim_automata::Automaton;
use fud3_sim_coverage::Kind;
use fud3_sim_ir::{self as ir, Argument, BinaryOp, Place, ProcessKind, Stmt, UnaryOp, Verification};
use fud3_source::Span;

pub(super) use self::clocks::{Clocks, finish};
use self::conditions::Steps;
use super::frame::Frame;
use super::{assertion, build, process, sampled};
use crate::typed::{Concurrent, CoverPoint, Directive, Expr, ExprKind, Formula, Node, ScopeKind, Switch, VariableId};

const COUNT: ir::Type = ir::Type::Bits(64);

/// How many attempts came to each verdict, and when the oldest that failed began.
#[derive(Clone)]
struct Verdicts {
    failures: ir::Expr,
    passes: ir::Expr,
    vacuous: ir::Expr,
    began: ir::Expr,
}

/// The code that keeps the attempts of one formula.
struct Monitor {
    verdicts: Verdicts,
    /// Statements for the end of the run, and the failures that they find.
    conclusion: Option<(Vec<Stmt>, Verdicts)>,
    is_compiled: bool,
}

/// When attempts start and are dropped.
struct Control {
    /// An attempt starts at each tick of the leading clock at which this holds.
    is_enabled: ir::Expr,
    /// The attempts from before this step are void.
    is_abandoned: ir::Expr,
    /// The handle of the attempts that a statement queues.
    queue: Option<Place>,
}

pub(super) fn assertion(f: &mut Frame, assertion: &Concurrent, span: Span, out: &mut Vec<Stmt>) {
    if assertion.directive == Directive::Expect {
        return expect(f, assertion, span, out);
    }
    let formula = &assertion.formula;
    let directive = match assertion.directive {
        Directive::Assert => 1,
        Directive::Assume => 4,
        _ => 2,
    };
    let switches = assertion::switches(f, [1, directive], span);
    let steps = Steps::of(f, formula, !assertion.is_static);
    let locals = locals(f, formula);
    let queue = (!assertion.is_static).then(|| f.lw.hidden(f.at, "$attempts", ir::Type::INT, span));
    if let Some(handle) = &queue {
        f.behaviour.effects = true;
        let places = bind(f, &locals);
        let attempt = call(f, Verification::Attempt, handle, &places, Vec::new(), span);
        out.extend(assertion::switched(switches, Switch::Check, vec![Stmt::Eval(attempt)]));
    }
    let disable = assertion.disable.as_ref().map(|it| sampled::standalone(f, it, steps.leading()));
    process::add(f.lw, f.at, span, |f| {
        let mut body = Vec::new();
        let disabled = disable.clone().map(|condition| clocks::has_held(f, &steps.triggers, condition, span));
        let is_disabled = disabled.unwrap_or(build::boolean(false));
        let mut is_abandoned = is_disabled.clone();
        if let Some(kills) = switches.map(assertion::kills) {
            let seen = f.lw.hidden(f.at, "$kills", kills.ty.clone(), span);
            is_abandoned = build::binary(BinaryOp::Or, is_abandoned, differs(kills.clone(), seen.to_expr()));
            body.push(Stmt::non_blocking(seen, kills));
        }
        let is_enabled =
            if assertion.is_static { assertion::is_on(switches, Switch::Check) } else { build::boolean(false) };
        let control = Control { is_enabled, is_abandoned: is_abandoned.clone(), queue };
        let monitor = monitor(f, formula, &steps, &locals, control, &mut body);
        if f.lw.options.covered.user {
            count(f, assertion, &monitor.verdicts, disable, span, &mut body);
        }
        let site = actions::Site { assertion, steps: &steps, switches, is_disabled, is_abandoned, span };
        actions::deliver(f, &site, monitor, &mut body);
        (ProcessKind::Clocked(steps.triggers.clone()), body)
    });
}

/// Counts the verdicts that are not vacuous, under the assertion's label or else its text.
fn count(
    f: &mut Frame,
    assertion: &Concurrent,
    verdicts: &Verdicts,
    disable: Option<ir::Expr>,
    span: Span,
    out: &mut Vec<Stmt>,
) {
    let passes = verdicts.passes.clone();
    let (kind, amount) = match assertion.directive {
        Directive::CoverProperty | Directive::CoverSequence => (Kind::Cover, passes),
        _ => (Kind::Assertion, build::binary(BinaryOp::Add, passes, verdicts.failures.clone())),
    };
    let mut scope = f.at.scope;
    let body = f.body();
    let is_labelled = body[scope].kind == ScopeKind::Block && assertion.is_static;
    let label = body[scope].name.clone().filter(|_| is_labelled);
    while let (ScopeKind::Block, Some(parent)) = (body[scope].kind, body[scope].parent) {
        scope = parent;
    }
    let name = label.unwrap_or_else(|| crate::cover::abridged(f.lw.sources.text(assertion.formula.span)));
    let counter = super::coverage::counter(f, CoverPoint { kind, scope, span, name });
    let add = Stmt::non_blocking(counter.clone(), build::binary(BinaryOp::Add, counter.to_expr(), amount));
    build::branch([(disable.map_or(build::boolean(true), build::not), vec![add])], Vec::new(), out);
}

/// A variable that holds the [stamp](sampled::stamp) of a sequence's last match.
pub(super) fn end_point(f: &mut Frame, formula: &Formula) -> ir::Expr {
    let span = formula.span;
    let steps = Steps::of(f, formula, false);
    let last_match = f.lw.hidden(f.at, "$matched", COUNT, span);
    process::add(f.lw, f.at, span, |f| {
        let mut body = Vec::new();
        let control = Control { is_enabled: build::boolean(true), is_abandoned: build::boolean(false), queue: None };
        let passes = monitor(f, formula, &steps, &formula.locals, control, &mut body).verdicts.passes;
        // A monitor that asks for it comes later among the processes of the same edge, and must see it at once.
        let note = Stmt::Assign(last_match.clone(), sampled::stamp(f.lw.location(span)));
        body.push(Stmt::if_else(any(passes), vec![note], Vec::new()));
        (ProcessKind::Clocked(steps.triggers.clone()), body)
    });
    last_match.to_expr()
}

/// Adds the statements of one step.
fn monitor(
    f: &mut Frame,
    formula: &Formula,
    steps: &Steps,
    locals: &[VariableId],
    control: Control,
    out: &mut Vec<Stmt>,
) -> Monitor {
    let span = formula.span;
    let places = bind(f, locals);
    let conditions = conditions::lower(f, formula, steps, out);
    let starts = build::binary(BinaryOp::And, conditions[0].clone(), control.is_enabled);
    let constants = (0..).map(fud3_sim_automata::Condition).zip(&conditions);
    let constants = constants.filter_map(|(number, condition)| Some((number, build::truth(condition)?)));
    if locals.is_empty()
        && control.queue.is_none()
        && let Some(automaton) = Automaton::new(&formula.logic, constants)
    {
        return automaton::lower(f, &automaton, conditions, starts, control.is_abandoned, span, out);
    }
    let handle = control.queue.unwrap_or_else(|| f.lw.hidden(f.at, "$attempts", ir::Type::INT, span));
    let abandon = call(f, Verification::Abandon, &handle, &[], Vec::new(), span);
    build::branch([(control.is_abandoned, vec![Stmt::Eval(abandon)])], Vec::new(), out);
    let attempt = call(f, Verification::Attempt, &handle, &places, Vec::new(), span);
    build::branch([(starts, vec![Stmt::Eval(attempt)])], Vec::new(), out);
    let advance = call(f, Verification::Advance(formula.logic.clone()), &handle, &places, conditions, span);
    let verdicts = Verdicts::of(f.temporary(advance, out).to_expr());

    let last = f.lw.hidden(f.at, "$verdicts", Verification::verdicts(), span);
    let conclude = Stmt::Assign(last.clone(), call(f, Verification::Conclude, &handle, &[], Vec::new(), span));
    Monitor { verdicts, conclusion: Some((vec![conclude], Verdicts::of(last.to_expr()))), is_compiled: false }
}

/// The thread itself steps one attempt, from the next tick on.
fn expect(f: &mut Frame, assertion: &Concurrent, span: Span, out: &mut Vec<Stmt>) {
    let formula = &assertion.formula;
    f.suspend(span);
    let Some(steps) = Steps::of_one_clock(f, formula) else {
        return f.lw.refuse(span, "`expect` with several clocks");
    };
    if assertion.disable.is_some() {
        return f.lw.refuse(span, "`expect` with `disable iff`");
    }
    let places = bind(f, &formula.locals);
    let handle = f.temporary(build::int(0), out);
    out.push(Stmt::Eval(call(f, Verification::Attempt, &handle, &places, Vec::new(), span)));
    let result = f.temporary(build::zero(Verification::verdicts()), out);
    let verdicts = Verdicts::of(result.to_expr());
    let mut round = vec![Stmt::Await(steps.triggers.clone())];
    let conditions = conditions::lower(f, formula, &steps, &mut round);
    let advance = call(f, Verification::Advance(formula.logic.clone()), &handle, &places, conditions, span);
    round.push(Stmt::Assign(result, advance));
    let Verdicts { failures, passes, vacuous, .. } = verdicts.clone();
    out.push(f.while_loop(build::not(any(build::concat(vec![failures, passes, vacuous]))), round, span));
    out.push(Stmt::Eval(call(f, Verification::Conclude, &handle, &[], Vec::new(), span)));
    actions::after_expect(f, assertion, verdicts, span, out);
}

/// The formula's own variables, and then the automatic ones around it, whose values each attempt keeps.
fn locals(f: &Frame, formula: &Formula) -> Vec<VariableId> {
    let mut locals = formula.locals.clone();
    formula.for_each_child(&mut |child| {
        child.walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Variable(variable), .. }) = node
                && variable.route.is_none()
                && f.bound.contains_key(&variable.id)
                && f.body()[variable.id].is_automatic()
                && !locals.contains(&variable.id)
            {
                locals.push(variable.id);
            }
        });
    });
    locals
}

fn bind(f: &mut Frame, variables: &[VariableId]) -> Vec<Place> {
    let place = |&variable| match f.bound.get(&variable) {
        Some(&local) => Place::local(local, f.locals[local.index()].clone()),
        None => f.bind(variable),
    };
    variables.iter().map(place).collect()
}

fn call(
    f: &Frame,
    callee: Verification,
    handle: &Place,
    locals: &[Place],
    rest: Vec<ir::Expr>,
    span: Span,
) -> ir::Expr {
    let gives_verdicts = matches!(callee, Verification::Advance(_) | Verification::Conclude);
    let places = [handle].into_iter().chain(locals).cloned().map(Argument::Ref);
    let arguments = places.chain(rest.into_iter().map(Argument::In)).collect();
    let call = ir::Call { callee: callee.into(), arguments, location: f.lw.location(span) };
    ir::Expr::new(
        if gives_verdicts { Verification::verdicts() } else { ir::Type::unit() },
        ir::ExprKind::Builtin(call.into()),
    )
}

impl Verdicts {
    fn of(tuple: ir::Expr) -> Self {
        let [failures, passes, vacuous, began] = [0, 1, 2, 3].map(|position| tuple.clone().field(position));
        Self { failures, passes, vacuous, began }
    }
}

fn any(value: ir::Expr) -> ir::Expr {
    build::unary(UnaryOp::Any, value)
}

fn equals(left: ir::Expr, right: ir::Expr) -> ir::Expr {
    build::binary(BinaryOp::Equal, left, right)
}

fn differs(left: ir::Expr, right: ir::Expr) -> ir::Expr {
    build::not(equals(left, right))
}

fn both(left: ir::Expr, right: ir::Expr) -> ir::Expr {
    build::binary(BinaryOp::And, left, right)
}
