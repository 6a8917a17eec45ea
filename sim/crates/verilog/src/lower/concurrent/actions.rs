//! The action blocks of concurrent assertions, and what a failure says.

use fud3_sim_ir::{
    self as ir, Argument, BinaryOp, Builtin, Format, NodeMut, Piece, Place, ProcessKind, RoutineId, Spec, Stmt, VarId,
    Verification,
};
use fud3_source::Span;

use super::conditions::Steps;
use super::{COUNT, Monitor, Verdicts, any, clocks};
use crate::lower::frame::Frame;
use crate::lower::{assertion, build, expr, process, routine, sampled, stmt};
use crate::typed::{Concurrent, Condition, Directive, Expr, ExprKind, Formula, Node, StmtKind, Switch};

/// The most sampled values that a failure shows.
const SHOWN: usize = 16;

/// An assertion whose monitor is being lowered.
pub(super) struct Site<'s> {
    pub assertion: &'s Concurrent,
    pub steps: &'s Steps,
    pub switches: Option<VarId>,
    pub is_disabled: ir::Expr,
    pub is_abandoned: ir::Expr,
    pub span: Span,
}

/// The values that a monitor leaves for its actions, which run later in the time step.
#[derive(Default)]
struct Captures(Vec<(Place, ir::Expr)>);

#[derive(Clone, Copy)]
struct Action {
    routine: RoutineId,
    suspends: bool,
}

/// Adds the statements that hand a step's verdicts to the actions.
pub(super) fn deliver(
    f: &mut Frame,
    site: &Site,
    Monitor { verdicts, conclusion, is_compiled }: Monitor,
    out: &mut Vec<Stmt>,
) {
    let &Site { assertion, switches, span, .. } = site;
    let is_cover = matches!(assertion.directive, Directive::CoverProperty | Directive::CoverSequence);
    let mut captures = Captures::default();
    let mut counts = Vec::new();
    let mut actions = Vec::new();
    if !is_cover {
        let action = action(f, site, &mut captures, |f| failing(f, assertion, span));
        let began = captures.keep(f, verdicts.began, span);
        let values =
            shown(f, &assertion.formula).into_iter().map(|(name, value)| (name, captures.keep(f, value, span)));
        let values = values.collect();
        let mut report = announce(f, began, "", values, span);
        let count = captures.keep(f, verdicts.failures.clone(), span);
        report.push(run(f, action, count.clone(), span));
        actions.push(Stmt::if_else(any(count), assertion::switched(switches, Switch::Fail, report), Vec::new()));
        counts.push(verdicts.failures);
        conclusion.into_iter().for_each(|conclusion| conclude(f, site, action, conclusion));
    }
    if let Some(pass) = assertion.pass.as_ref().filter(|pass| !matches!(pass.kind, StmtKind::Empty)) {
        let action = action(f, site, &mut captures, |f| stmt::body(f, pass));
        let vacuous = (!is_cover).then_some((verdicts.vacuous, Switch::VacuousPass));
        for (count, switch) in [(verdicts.passes, Switch::Pass)].into_iter().chain(vacuous) {
            let kept = captures.keep(f, count.clone(), span);
            actions.extend(assertion::switched(switches, switch, vec![run(f, action, kept, span)]));
            counts.push(count);
        }
    }
    if !counts.is_empty() {
        let mut note = clocks::schedule(f, &site.steps.triggers, &site.is_disabled, is_compiled, actions, span);
        note.extend(captures.0.into_iter().map(|(place, value)| Stmt::non_blocking(place, value)));
        out.push(Stmt::if_else(any(build::chain(BinaryOp::Or, counts)), note, Vec::new()));
    }
}

/// A strong obligation that is still open when the run ends has failed.
fn conclude(f: &mut Frame, site: &Site, action: Action, (mut body, verdicts): (Vec<Stmt>, Verdicts)) {
    let span = site.span;
    let mut report = announce(f, verdicts.began, ", and the run ended before it did", Vec::new(), span);
    // Nothing can wait any more, so an action that would is not run.
    let action = if action.suspends {
        self::action(f, site, &mut Captures::default(), |f| default_failure(f, site.assertion, span))
    } else {
        action
    };
    report.push(run(f, action, verdicts.failures.clone(), span));
    body.push(Stmt::if_else(
        any(verdicts.failures),
        assertion::switched(site.switches, Switch::Fail, report),
        Vec::new(),
    ));
    let mut last = Vec::new();
    build::branch([(build::not(site.is_abandoned.clone()), body)], Vec::new(), &mut last);
    process::add(f.lw, f.at, span, |_| (ProcessKind::Final, last));
}

pub(super) fn after_expect(f: &mut Frame, assertion: &Concurrent, verdicts: Verdicts, span: Span, out: &mut Vec<Stmt>) {
    let switches = assertion::switches(f, [16, -1], span);
    let mut fail = announce(f, verdicts.began, "", Vec::new(), span);
    fail.extend(failing(f, assertion, span));
    let fail = assertion::switched(switches, Switch::Fail, fail);
    let pass = assertion::switched(switches, Switch::Pass, stmt::body(f, &assertion.pass));
    out.push(Stmt::if_else(any(verdicts.failures), fail, pass));
}

/// The action on failure. Each error that it reports also says which attempt failed.
fn failing(f: &mut Frame, assertion: &Concurrent, span: Span) -> Vec<Stmt> {
    let Some(fail) = &assertion.fail else { return default_failure(f, assertion, span) };
    let body = stmt::body(f, fail);
    with_attempt(f, body, span)
}

fn default_failure(f: &mut Frame, assertion: &Concurrent, span: Span) -> Vec<Stmt> {
    let text = f.lw.sources.text(assertion.formula.span).split_whitespace().collect::<Vec<_>>().join(" ");
    let failure = assertion::failure(f, &format!("assertion failed: {text}"), span);
    with_attempt(f, vec![failure], span)
}

fn with_attempt(f: &mut Frame, mut body: Vec<Stmt>, span: Span) -> Vec<Stmt> {
    let attempt = clocks::attempt_text(f, span).to_expr();
    let mut append = |node: NodeMut<'_>| {
        if let NodeMut::Expr(ir::Expr { kind: ir::ExprKind::Builtin(call), .. }) = node
            && call.callee.is_failure()
            && let Builtin::Report(_, format) = &mut call.callee
            && !format.pieces.iter().any(|piece| matches!(piece, Piece::RunTime { .. }))
        {
            format.pieces.push(conversion('s'));
            call.arguments.push(Argument::In(attempt.clone()));
        }
    };
    body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut append));
    body
}

/// Tells the reports that follow, and a debugger, which attempt has failed.
fn announce(f: &mut Frame, began: ir::Expr, ending: &str, values: Vec<(String, ir::Expr)>, span: Span) -> Vec<Stmt> {
    let location = f.lw.location(span);
    let mut format = Format::message("\n       The attempt began at time ", String::new());
    format.pieces.push(conversion('d'));
    format.push_text(ending.as_bytes());
    for (position, (name, value)) in values.iter().enumerate() {
        let separator = if position == 0 { ", and failed with " } else { ", " };
        format.push_text(format!("{separator}{name} = {}", if value.width() > 1 { "'h" } else { "" }).as_bytes());
        format.pieces.push(conversion('h'));
    }
    let arguments = [began.clone()].into_iter().chain(values.into_iter().map(|(_, value)| value));
    let text = ir::Expr::builtin(ir::Type::Text, Builtin::Format(format.into()), arguments, location);
    vec![
        Stmt::Assign(clocks::attempt_text(f, span), text),
        Stmt::builtin(Verification::Failed.into(), [began], location),
    ]
}

fn conversion(conversion: char) -> Piece {
    Piece::Value(Spec { conversion, zero: true, ..Spec::default() })
}

/// The vectors that a formula tests, by name, with their sampled values.
fn shown(f: &mut Frame, formula: &Formula) -> Vec<(String, ir::Expr)> {
    let mut variables: Vec<&Expr> = Vec::new();
    for condition in &formula.conditions {
        let Condition::Test(_, test) = condition else { continue };
        Node::Expr(test).walk(&mut |node| {
            if let Node::Expr(expr @ Expr { kind: ExprKind::Variable(_), .. }) = node
                && (1..=512).contains(&expr.ty.width())
                && variables.iter().all(|known| known.variable() != expr.variable())
            {
                variables.push(expr);
            }
        });
    }
    let mut shown = Vec::new();
    for (expr, reference) in variables.into_iter().filter_map(|expr| Some((expr, expr.variable()?))) {
        let variable = &f.lw.instances[f.lw.instances.follow(f.at.instance, reference.route)].body[reference.id];
        if !variable.is_automatic() && shown.len() < SHOWN {
            shown.push((variable.name.clone(), expr::value(f, expr).sampled(f.lw.location(expr.span))));
        }
    }
    shown
}

/// Lowers an action to a routine that runs it so many times.
fn action(f: &mut Frame, site: &Site, captures: &mut Captures, lower: impl FnOnce(&mut Frame) -> Vec<Stmt>) -> Action {
    let span = site.span;
    let mut frame = Frame::new(f.lw, f.at);
    frame.may_wait = true;
    frame.is_watched = true;
    frame.sampling.clock = Some(site.steps.leading().to_vec());
    let count = frame.add_local(COUNT);
    let mut round = lower(&mut frame);
    let suspends = frame.behaviour.suspends;
    // A sampled value that the monitor takes needs no shadow.
    round.iter_mut().for_each(|stmt| captures.take_samples(&mut frame, NodeMut::Stmt(stmt), span));
    if suspends {
        round =
            vec![Stmt::Fork(vec![round], ir::Join::None, (1..frame.locals.len() as u32).map(ir::LocalId).collect())];
    }
    round.push(build::increment(&count, -1));
    let body = vec![frame.while_loop(any(count.to_expr()), round, span)];
    let locals = frame.locals;
    let routine = routine::add(f.lw, "$action".to_owned(), span);
    f.lw.design.routines[routine.index()].locals = locals;
    f.lw.design.routines[routine.index()].body = body;
    Action { routine, suspends }
}

fn run(f: &Frame, action: Action, count: ir::Expr, span: Span) -> Stmt {
    let call = ir::Call { callee: action.routine, arguments: vec![Argument::In(count)], location: f.lw.location(span) };
    if action.suspends {
        Stmt::Call(call)
    } else {
        Stmt::Eval(ir::Expr::new(ir::Type::unit(), ir::ExprKind::Call(call.into())))
    }
}

impl Captures {
    fn keep(&mut self, f: &mut Frame, value: ir::Expr, span: Span) -> ir::Expr {
        if let Some((place, _)) = self.0.iter().find(|(_, known)| *known == value) {
            return place.to_expr();
        }
        let place = f.lw.hidden(f.at, "$kept", value.ty.clone(), span);
        self.0.push((place.clone(), value));
        place.to_expr()
    }

    fn take_samples(&mut self, f: &mut Frame, node: NodeMut<'_>, span: Span) {
        match node {
            NodeMut::Expr(expr) if expr.as_sampled().is_some() && !sampled::has_locals(expr) => {
                *expr = self.keep(f, expr.clone(), span);
            }
            node => node.for_each_child(&mut |child| self.take_samples(f, child, span)),
        }
    }
}
