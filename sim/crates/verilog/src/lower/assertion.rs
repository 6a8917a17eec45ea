//! Immediate assertions, the checks of `unique` and `priority`, and their switches (IEEE 1800-2017 12.4.2, 16.3, 20.12).

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Format, Place, RoutineId, Severity, Stmt, UnaryOp, VarId};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::{build, deferred, expr, routine, stmt};
use crate::typed::{Assert, AssertControl, AssertKind, ControlAction, Qualifier, Switch};

/// A bit for each [`Switch`], which is set while that is off, and above those the number of kills.
const SWITCHES: ir::Type = ir::Type::Bits(KILLS + 32);
const KILLS: u32 = 8;

/// The checks that may be switched, and the calls that switch them.
#[derive(Default)]
pub(super) struct Switches {
    checks: Vec<Check>,
    /// By the scope that they name. Those for the whole design name none.
    controls: FxHashMap<Option<ir::ScopeId>, Vec<(RoutineId, AssertControl)>>,
}

struct Check {
    scope: ir::ScopeId,
    /// Its bit among the assertion types of `$assertcontrol`, and its bit among the directive types.
    class: [i64; 2],
    switches: VarId,
}

impl Switches {
    /// Gives the routine of each control the statements that switch the checks within its reach.
    pub fn connect(&self, design: &mut ir::Design) {
        for check in &self.checks {
            let mut above = Some(check.scope);
            let mut level = 1;
            loop {
                for (routine, control) in self.controls.get(&above).into_iter().flatten() {
                    let is_of_class = control.classes.iter().zip(check.class).all(|(mask, bit)| mask & bit != 0);
                    if is_of_class && (control.levels == 0 || level <= control.levels) {
                        design.routines[routine.index()].body.extend(apply(control.action, check.switches));
                    }
                }
                let Some(scope) = above.map(|scope| &design.scopes[scope.index()]) else { break };
                above = scope.parent;
                level += i64::from(above.is_some() && matches!(scope.kind, ir::ScopeKind::Instance(_)));
            }
        }
    }
}

fn apply(action: ControlAction, var: VarId) -> Vec<Stmt> {
    let part = |offset, width| Place::var(var, SWITCHES).slice(offset, width);
    let set = |switch: Switch, off| Stmt::Assign(part(switch as u32, 1), build::boolean(off));
    let writes = match action {
        ControlAction::Set { switches: [Switch::Control], off } => return vec![set(Switch::Control, off)],
        ControlAction::Set { switches, off } => switches.iter().map(|&switch| set(switch, off)).collect(),
        ControlAction::Kill => vec![set(Switch::Check, true), build::increment(&part(KILLS, 32), 1)],
    };
    switched(Some(var), Switch::Control, writes)
}

/// How often a check has been killed.
pub(super) fn kills(switches: VarId) -> ir::Expr {
    ir::Expr::var(switches, SWITCHES).slice(KILLS, 32)
}

pub(super) fn is_on(switches: Option<VarId>, switch: Switch) -> ir::Expr {
    switches.map_or(build::boolean(true), |var| build::not(ir::Expr::var(var, SWITCHES).slice(switch as u32, 1)))
}

/// A call of a routine that gets its body once all checks are known.
pub(super) fn control(f: &mut Frame, control: &AssertControl, span: Span) -> ir::Expr {
    let routine = routine::add(f.lw, "$assertcontrol".to_owned(), span);
    let mut scopes = Vec::new();
    for &scope in &control.scopes {
        scopes.push(Some(f.lw.level(f.lw.instances.scope(f.at.instance, scope))));
    }
    if scopes.is_empty() {
        scopes.push(None);
    }
    for scope in scopes {
        f.lw.assertions.controls.entry(scope).or_default().push((routine, control.clone()));
    }
    f.behaviour.effects = true;
    routine::call(f.lw, routine, ir::Type::unit())
}

pub(super) fn assertion(f: &mut Frame, assert: &Assert, span: Span, out: &mut Vec<Stmt>) {
    let condition = expr::condition(f, &assert.condition);
    let first = f.locals.len();
    let pass = stmt::body(f, &assert.pass);
    let mut fail = stmt::body(f, &assert.fail);
    if assert.fail.is_none() && assert.kind != AssertKind::Cover {
        let text = f.lw.sources.text(assert.condition.span).split_whitespace().collect::<Vec<_>>().join(" ");
        fail.push(failure(f, &format!("assertion failed: {text}"), span));
    }
    let directive = match assert.kind {
        AssertKind::Assert => 1,
        AssertKind::Cover => 2,
        AssertKind::Assume => 4,
    };
    let switches = switches(f, [if assert.is_deferred { 4 | 8 } else { 2 }, directive], span);
    let [pass, fail] =
        [pass, fail].map(|action| if assert.is_deferred { deferred::action(f, action, first, span) } else { action });
    let pass = switched(switches, Switch::Pass, pass);
    let fail = switched(switches, Switch::Fail, fail);
    let mut check = Vec::new();
    if pass.is_empty() {
        build::branch([(build::not(condition), fail)], pass, &mut check);
    } else {
        build::branch([(condition, pass)], fail, &mut check);
    }
    out.extend(switched(switches, Switch::Check, check));
}

/// A statement that makes the run fail, with this message.
pub(super) fn failure(f: &mut Frame, message: &str, span: Span) -> Stmt {
    let message = Format::message(message, f.path());
    Stmt::builtin(Builtin::Report(Severity::Error, message.into()), [], f.lw.location(span))
}

/// Checks how many of the tests hold, and gives them back in a form that may be read again. Without a selector,
/// the tests are what may hold X.
pub(super) fn check_branches(
    f: &mut Frame,
    qualifier: Qualifier,
    tests: Vec<ir::Expr>,
    selector: Option<ir::Expr>,
    has_default: bool,
    span: Span,
    out: &mut Vec<Stmt>,
) -> Vec<ir::Expr> {
    let tests: Vec<_> = tests.into_iter().map(|test| f.shared(test, out)).collect();
    let all = build::concat(tests.iter().cloned().chain([build::boolean(false)]).collect());
    let selector = selector.unwrap_or_else(|| all.clone());
    let all = all.two_state();
    let mut violations = Vec::new();
    if qualifier != Qualifier::Unique0 && !has_default {
        let none = build::not(build::unary(UnaryOp::Any, all.clone()));
        violations.push((none, violation(f, qualifier, NO_MATCH, &selector, span)));
    }
    if qualifier != Qualifier::Priority {
        let several = build::binary(BinaryOp::Less, build::int(1), build::unary(UnaryOp::CountOnes, all));
        violations.push((several, violation(f, qualifier, "several branches match", &selector, span)));
    }
    let mut check = Vec::new();
    build::branch(violations, Vec::new(), &mut check);
    out.extend(switched_violations(f, qualifier, check, span));
    tests
}

/// What stands in for the missing `default` of a qualified `case`.
pub(super) fn no_match(f: &mut Frame, qualifier: Qualifier, selector: &ir::Expr, span: Span) -> Vec<Stmt> {
    if qualifier == Qualifier::Unique0 {
        return Vec::new();
    }
    let check = violation(f, qualifier, NO_MATCH, selector, span);
    switched_violations(f, qualifier, check, span)
}

const NO_MATCH: &str = "no branch matches";

/// With X or Z in the selector it is only a warning, since every design has those before its reset.
fn violation(f: &mut Frame, qualifier: Qualifier, how: &str, selector: &ir::Expr, span: Span) -> Vec<Stmt> {
    let word = match qualifier {
        Qualifier::Unique => "unique",
        Qualifier::Unique0 => "unique0",
        Qualifier::Priority => "priority",
    };
    let is_unknown = build::unary(UnaryOp::Any, selector.clone().plane(ir::Plane::Unknown));
    let doubt = Builtin::Doubt(format!("`{word}` is violated in {} while its selector holds X or Z: {how}", f.path()));
    let doubt = Stmt::builtin(doubt, [], f.lw.location(span));
    let mut check = Vec::new();
    build::branch(
        [(is_unknown, vec![doubt])],
        vec![failure(f, &format!("`{word}` is violated: {how}"), span)],
        &mut check,
    );
    check
}

fn switched_violations(f: &mut Frame, qualifier: Qualifier, check: Vec<Stmt>, span: Span) -> Vec<Stmt> {
    let class = match qualifier {
        Qualifier::Unique => 32,
        Qualifier::Unique0 => 64,
        Qualifier::Priority => 128,
    };
    switched(switches(f, [class, -1], span), Switch::Check, check)
}

/// The switches of a new check, if anything may set them.
pub(super) fn switches(f: &mut Frame, class: [i64; 2], span: Span) -> Option<VarId> {
    if !f.lw.uses.switches_assertions {
        return None;
    }
    let scope = f.lw.level(f.at);
    let initial = Some(build::zero(SWITCHES));
    let var = ir::Var { name: "$switches".to_owned(), scope, ty: SWITCHES, initial, location: f.lw.location(span) };
    let switches = f.lw.storage.add(&mut f.lw.design, var);
    f.lw.assertions.checks.push(Check { scope, class, switches });
    Some(switches)
}

/// The statements, unless that switch is off.
pub(super) fn switched(switches: Option<VarId>, switch: Switch, body: Vec<Stmt>) -> Vec<Stmt> {
    match switches {
        Some(_) if !body.is_empty() => vec![Stmt::if_else(is_on(switches, switch), body, Vec::new())],
        _ => body,
    }
}
