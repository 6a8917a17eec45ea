//! Immediate assertions, the checks of `unique` and `priority`, and their switches (IEEE 1800-2017 12.4.2, 16.3, 20.12).

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Format, Place, RoutineId, Severity, Stmt, UnaryOp, VarId};
use fud3_sim_verilog_syntax::Names;
use fud3_sim_verilog_syntax::ast::{self, AssertKind, Qualifier};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::Result;
use crate::frame::Mode;
use crate::scope::{ScopeId, ScopeKind};

/// The checks that may be switched, and the calls that switch them.
#[derive(Default)]
pub(crate) struct Assertions {
    /// The sources spell a task that could.
    are_switched: bool,
    checks: Vec<Check>,
    pub controls: Vec<Control>,
}

struct Check {
    scope: ScopeId,
    class: Class,
    /// Has a bit for each [`Switch`], which is set while that is off.
    switches: VarId,
}

/// A check's bit among the assertion types of `$assertcontrol`, and its bit among the directive types.
type Class = [i64; 2];

#[derive(Clone, Copy)]
pub(crate) enum Switch {
    Check,
    Pass,
    Fail,
}

/// A call of `$assertoff` or one of its family.
pub(crate) struct Control {
    /// Does the switching. It gets its body once all checks are known.
    pub routine: RoutineId,
    pub switch: Switch,
    pub off: bool,
    pub classes: Class,
    /// How many levels of instances it reaches; 0 for all.
    pub levels: i64,
    /// With none, the whole design.
    pub scopes: Vec<ScopeId>,
}

impl Assertions {
    pub fn new(names: &Names) -> Self {
        let tasks = ["$assertoff", "$assertkill", "$assertpassoff", "$assertfailoff", "$assertcontrol"];
        Self { are_switched: tasks.iter().any(|task| names.find(task).is_some()), ..Self::default() }
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn assertion(&mut self, assert: &'a ast::Assert, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let condition = self.condition(&assert.condition)?;
        let (pass, mut fail) = (self.body(assert.pass.as_ref())?, self.body(assert.fail.as_ref())?);
        if assert.fail.is_none() && assert.kind != AssertKind::Cover {
            let text = self.sources.text(assert.condition.span).split_whitespace().collect::<Vec<_>>().join(" ");
            fail.push(self.failure(&format!("assertion failed: {text}"), span));
        }
        let directive = match assert.kind {
            AssertKind::Assert => 1,
            AssertKind::Cover => 2,
            AssertKind::Assume => 4,
        };
        let switches = self.switches([if assert.deferred { 4 | 8 } else { 2 }, directive], span);
        let (pass, fail) = (switched(switches, Switch::Pass, pass), switched(switches, Switch::Fail, fail));
        let mut check = Vec::new();
        if pass.is_empty() {
            build::branch([(build::not(condition), fail)], pass, &mut check);
        } else {
            build::branch([(condition, pass)], fail, &mut check);
        }
        out.extend(switched(switches, Switch::Check, check));
        Ok(())
    }

    /// A statement that makes the run fail, with this message.
    pub(super) fn failure(&self, message: &str, span: Span) -> Stmt {
        let message = Format::message(message, self.path(self.scope));
        Stmt::builtin(Builtin::Report(Severity::Error, message.into()), [], self.location(span))
    }

    /// The qualifier of an `if` or a `case`, if what it promises is to be checked.
    pub(super) fn checked(&self, qualifier: Option<Qualifier>) -> Option<Qualifier> {
        qualifier.filter(|_| self.options.checks_qualifiers)
    }

    /// Checks how many of the tests hold, and gives them back in a form that may be read again.
    pub(super) fn check_branches(
        &mut self,
        qualifier: Qualifier,
        tests: Vec<ir::Expr>,
        has_default: bool,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Vec<ir::Expr> {
        let tests: Vec<_> = tests.into_iter().map(|test| self.frame.shared(test, out)).collect();
        let all = build::concat(tests.iter().cloned().chain([build::boolean(false)]).collect());
        let (word, class) = match qualifier {
            Qualifier::Unique => ("unique", 32),
            Qualifier::Unique0 => ("unique0", 64),
            Qualifier::Priority => ("priority", 128),
        };
        let mut violations = Vec::new();
        if qualifier != Qualifier::Unique0 && !has_default {
            let none = build::not(build::unary(UnaryOp::Any, all.clone()));
            violations.push((none, vec![self.failure(&format!("`{word}` is violated: no branch matches"), span)]));
        }
        if qualifier != Qualifier::Priority {
            let several = build::binary(BinaryOp::Less, build::int(1), build::unary(UnaryOp::CountOnes, all));
            violations
                .push((several, vec![self.failure(&format!("`{word}` is violated: several branches match"), span)]));
        }
        let mut check = Vec::new();
        build::branch(violations, Vec::new(), &mut check);
        out.extend(switched(self.switches([class, -1], span), Switch::Check, check));
        tests
    }

    /// The switches of a new check, if anything may set them.
    fn switches(&mut self, class: Class, span: Span) -> Option<VarId> {
        (self.assertions.are_switched && self.frame.mode == Mode::Run).then(|| {
            let switches = self.push_var(ir::Var {
                name: "$switches".to_owned(),
                scope: self[self.scope].level,
                ty: SWITCHES,
                initial: Some(build::zero(SWITCHES)),
                location: self.location(span),
            });
            self.assertions.checks.push(Check { scope: self.scope, class, switches });
            switches
        })
    }

    /// Gives each control the statements that switch the checks within its reach.
    pub fn settle_assertion_controls(&mut self) {
        let Assertions { checks, controls, .. } = std::mem::take(&mut self.assertions);
        // The controls that name each scope, and those that name none.
        let mut naming: FxHashMap<Option<ScopeId>, Vec<&Control>> = FxHashMap::default();
        for control in &controls {
            for scope in control.scopes.iter().copied().map(Some).chain(control.scopes.is_empty().then_some(None)) {
                naming.entry(scope).or_default().push(control);
            }
        }
        for check in checks {
            let (mut above, mut level) = (Some(check.scope), 1);
            loop {
                for control in naming.get(&above).into_iter().flatten() {
                    let is_of_class = control.classes.iter().zip(check.class).all(|(mask, bit)| mask & bit != 0);
                    if is_of_class && (control.levels == 0 || level <= control.levels) {
                        let bit = Place::var(check.switches, SWITCHES).slice(control.switch as u32, 1);
                        let body = &mut self.design.routines[control.routine.index()].body;
                        body.push(Stmt::Assign(bit, build::boolean(control.off)));
                    }
                }
                let Some(scope) = above else { break };
                above = self[scope].parent;
                level += i64::from(above.is_some() && matches!(self[scope].kind, ScopeKind::Instance(_)));
            }
        }
    }
}

const SWITCHES: ir::Type = ir::Type::Bits(3);

/// The statements, unless that switch is off.
fn switched(switches: Option<VarId>, switch: Switch, body: Vec<Stmt>) -> Vec<Stmt> {
    match switches.filter(|_| !body.is_empty()) {
        Some(var) => {
            vec![Stmt::if_else(build::not(ir::Expr::var(var, SWITCHES).slice(switch as u32, 1)), body, Vec::new())]
        }
        None => body,
    }
}
