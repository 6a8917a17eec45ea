//! The builtins that assertions, clocking blocks and programs need.

use fud3_sim_automata::Formula;
use serde::{Deserialize, Serialize};

use crate::{Argument, Builtin, Expr, ExprKind, Location, Node, Type};

/// Each is documented as a [`Builtin`] is. A `handle` is an `&int` that starts as 0, and names a set of attempts to
/// check a formula. `verdicts` is a tuple of four 64-bit numbers: the attempts that failed, passed and passed
/// vacuously, and the time at which the oldest that failed began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verification {
    /// `(any) -> the same`: the value, with each variable as it was when this time step began. No engine runs it: the
    /// pass `sampling` replaces it.
    Sampled,
    /// `()`: from its next wait on, the calling thread and those that it forks resume in this region.
    ResumeIn(LateRegion),
    /// `(handle, &locals…)`: an attempt will start at the next `Advance`, with the values that these have now.
    Attempt,
    /// `(handle, &locals…, conditions…) -> verdicts`: steps each attempt. A condition is one bit, or has no value if
    /// it is the items of a match. It is evaluated only when a thread asks for it, with that thread's locals.
    Advance(Formula),
    /// `(handle)`: drops the attempts that have started.
    Abandon,
    /// `(handle) -> verdicts`: fails the attempts with a strong obligation, drops the rest, and frees the handle.
    Conclude,
    /// `(64 bits)`: says that an attempt which began at this time has failed, for a debugger to stop at.
    Failed,
}

/// The regions in which threads run once the design has settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LateRegion {
    Observed,
    Reactive,
}

impl Verification {
    pub fn verdicts() -> Type {
        Type::Tuple(vec![Type::Bits(64); 4].into())
    }

    /// Whether these are its arguments and its result.
    pub(crate) fn accepts(&self, arguments: &[Argument], result: &Type) -> bool {
        let is_local = |argument: &Argument| matches!(argument, Argument::Ref(_));
        let is_condition =
            |it: &Argument| matches!(it, Argument::In(it) if it.ty == Type::BIT || it.ty == Type::unit());
        let gives_unit = *result == Type::unit();
        match (self, arguments) {
            (Self::Sampled, [Argument::In(value)]) => value.ty == *result,
            (Self::ResumeIn(_), []) => gives_unit,
            (Self::Failed, [Argument::In(time)]) => time.ty == Type::Bits(64) && gives_unit,
            (_, [Argument::Ref(handle), rest @ ..]) if handle.ty == Type::INT => match self {
                Self::Attempt => rest.iter().all(is_local) && gives_unit,
                Self::Advance(_) => {
                    rest.iter().skip_while(|it| is_local(it)).all(is_condition) && *result == Self::verdicts()
                }
                Self::Abandon => rest.is_empty() && gives_unit,
                Self::Conclude => rest.is_empty() && *result == Self::verdicts(),
                Self::Sampled | Self::ResumeIn(_) | Self::Failed => false,
            },
            _ => false,
        }
    }
}

impl From<Verification> for Builtin {
    fn from(callee: Verification) -> Self {
        Self::Verification(callee.into())
    }
}

impl Expr {
    /// Its value when the time step began.
    pub fn sampled(self, location: Location) -> Self {
        if matches!(self.kind, ExprKind::Const(_)) {
            return self;
        }
        Self::builtin(self.ty.clone(), Verification::Sampled.into(), [self], location)
    }

    /// Whether its value follows from static variables alone, so that any process could work it out.
    pub fn only_reads_vars(&self) -> bool {
        let is_local =
            &mut |node| matches!(node, Node::Expr(Self { kind: ExprKind::Local(_) | ExprKind::Member(_), .. }));
        self.only_reads() && !Node::Expr(self).any(is_local)
    }

    /// What it is the [sampled](Self::sampled) value of.
    pub fn as_sampled(&self) -> Option<&Self> {
        let ExprKind::Builtin(call) = &self.kind else { return None };
        match (&call.callee, &call.arguments[..]) {
            (Builtin::Verification(callee), [Argument::In(value)]) if **callee == Verification::Sampled => Some(value),
            _ => None,
        }
    }
}
