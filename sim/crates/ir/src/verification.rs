//! The builtins that assertions, clocking blocks, programs and coverage need.

use fud3_sim_automata::Formula;
use fud3_sim_coverage::Kind;
use fud3_sim_coverage::groups::{Datum, Op};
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
    /// `() -> 64 bits`: how often an event has woken the thread that started the calling one.
    ParentWakes,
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
    /// `(64 bits)`: adds this count to the point of coverage at the place of the call.
    Count { kind: Kind, scope: String, name: String },
    /// `(text, 64 bits, 64 bits, text, 64 bits)`: the same for a point in a generator's source, by its file, line,
    /// column and name.
    CountAt { kind: Kind, scope: String },
    /// `(bits)`: the same for several points, whose counts are bit-sliced. Each 64 bits hold the next binary digit of
    /// 64 counts, the least significant first, and the points' counts are those from `offset` on.
    CountEach { kind: Kind, scope: String, names: Vec<String>, offset: u32 },
    /// `(text or wide…) -> text or real or wide`: a step in the life of a cover group. A wide has [`WIDE`](Self::WIDE)
    /// signed bits.
    Group(Op),
    /// `(&any) -> int`: a number for this place.
    Remember,
    /// `(int) -> any`: the value at a place that has been remembered, which must have this type.
    Recall,
}

/// The regions in which threads run once the design has settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LateRegion {
    Observed,
    Reactive,
}

impl Verification {
    /// Enough for any 64-bit value, signed or not, and for the two that stand for `$`.
    pub const WIDE: u32 = 66;

    /// The name of the variables whose changes wake the threads that run the actions of assertions.
    pub const WAKE: &str = "$wake";

    pub fn result_of(op: Op) -> Type {
        match op.blank_result() {
            Datum::Integer(_) => Type::Bits(Self::WIDE),
            Datum::Real(_) => Type::Real,
            Datum::Text(_) => Type::Text,
        }
    }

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
            (Self::ParentWakes, []) => *result == Type::Bits(64),
            (Self::ResumeIn(_), []) => gives_unit,
            (Self::Failed | Self::Count { .. }, [Argument::In(value)]) => value.ty == Type::Bits(64) && gives_unit,
            (Self::CountEach { names, offset, .. }, [Argument::In(planes)]) => {
                matches!(planes.ty, Type::Bits(..=4096)) && *offset as usize + names.len() <= 64 && gives_unit
            }
            (Self::CountAt { .. }, _) => {
                let wanted = [Type::Text, Type::Bits(64), Type::Bits(64), Type::Text, Type::Bits(64)];
                let fits = |(it, ty): (&Argument, &Type)| matches!(it, Argument::In(it) if it.ty == *ty);
                arguments.len() == wanted.len() && arguments.iter().zip(&wanted).all(fits) && gives_unit
            }
            (Self::Group(op), _) => {
                let is_datum = |it: &Argument| matches!(it, Argument::In(it) if matches!(it.ty, Type::Text | Type::Bits(Self::WIDE)));
                arguments.iter().all(is_datum) && *result == Self::result_of(*op)
            }
            (Self::Remember, [Argument::Ref(_)]) => *result == Type::INT,
            (Self::Recall, [Argument::In(number)]) => number.ty == Type::INT,
            (_, [Argument::Ref(handle), rest @ ..]) if handle.ty == Type::INT => match self {
                Self::Attempt => rest.iter().all(is_local) && gives_unit,
                Self::Advance(_) => {
                    rest.iter().skip_while(|it| is_local(it)).all(is_condition) && *result == Self::verdicts()
                }
                Self::Abandon => rest.is_empty() && gives_unit,
                Self::Conclude => rest.is_empty() && *result == Self::verdicts(),
                _ => false,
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
