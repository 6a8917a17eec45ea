//! Statements.

use serde::{Deserialize, Serialize};

use crate::{
    BinaryOp, Bits, Call, Expr, ExprKind, Label, LocalId, Location, Logic, Place, Plane, RoutineId, Type, UnaryOp,
    VarId,
};

/// A condition is one bit, of two states. A delay is 64 such bits, in ticks. An assigned value has the type of its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stmt {
    Assign(Place, Expr),
    NonBlocking {
        place: Place,
        value: Expr,
        delay: Option<Box<Expr>>,
    },
    /// An assignment after a delay, which cancels the one that this statement still has pending.
    Inertial {
        place: Place,
        value: Expr,
        delay: Box<Expr>,
    },
    /// Evaluates an expression for its effects.
    Eval(Expr),
    /// Runs the first arm whose condition holds.
    If {
        arms: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    /// Runs the first arm with a pattern that matches.
    Case {
        subject: Expr,
        arms: Vec<(Vec<Pattern>, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    While {
        condition: Expr,
        body: Vec<Stmt>,
        location: Location,
    },
    Block(Label, Vec<Stmt>),
    /// Leaves a block that encloses this statement in the same thread and frame: break, continue and return.
    Exit(Label),
    /// Makes every thread that is in the block leave it.
    Disable(Label),
    /// A call of a routine that may suspend.
    Call(Call<RoutineId>),
    Delay(Expr),
    /// Suspends until one of the triggers fires.
    Await(Vec<Trigger>),
    /// Suspends unless the condition holds, and until it does.
    Wait(Expr),
    /// The branches share the frame of the thread that forks them, but for the listed locals: they share a copy of
    /// those, made now. Only a thread or a task may fork.
    Fork(Vec<Vec<Stmt>>, Join, Vec<LocalId>),
    /// Starts a child thread that makes this call, and goes on. Any code may do so. The arguments are taken now.
    Spawn(Call<RoutineId>),
    WaitFork,
    DisableFork,
    /// Holds the place at the value of the expression, over every other assignment, until it is released.
    Force(Place, Expr, Hold),
    /// A place that a [continuous](crate::Style::Continuous) process drives takes that value again; any other keeps the forced one.
    Release(Place, Hold),
}

/// Matches a subject whose bits under `care` equal those of `value`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub value: Bits,
    pub care: Bits,
    /// The bits of a subject that match anything. Any other X or Z matches nothing.
    pub wildcards: Option<Plane>,
}

impl Pattern {
    /// Matches only this value.
    pub fn exact(value: Bits) -> Self {
        Self { care: Bits::ones(value.width()), value, wildcards: None }
    }

    /// For a subject of at most 64 bits, with no X or Z.
    #[inline]
    pub fn matches_word(&self, subject: u64) -> bool {
        (subject ^ self.value.low_word()) & self.care.low_word() == 0
    }

    pub fn matches(&self, subject: &Logic) -> bool {
        let mut wrong = BinaryOp::Xor.apply(subject.ones(), &self.value);
        if let Some(unknown) = subject.unknown_mask() {
            wrong = BinaryOp::Or.apply(&wrong, &unknown);
        }
        if let Some(plane) = self.wildcards {
            wrong = BinaryOp::And.apply(&wrong, &UnaryOp::Not.apply(&subject.plane(plane)));
        }
        BinaryOp::And.apply(&wrong, &self.care).is_zero()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub edge: Edge,
    /// One bit, but for [`Edge::Change`]. For an edge, X and Z lie between 0 and 1.
    pub value: Expr,
    /// The trigger fires only while this holds.
    pub guard: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Edge {
    Rise,
    Fall,
    Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Join {
    All,
    Any,
    None,
}

/// The two strengths of a procedural continuous assignment. The second overrides the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hold {
    Assign,
    Force,
}

impl Trigger {
    /// The variable and the first bit that it looks at, if it has no guard and looks at nothing else. A list of such
    /// triggers notices each write of a thread, and so even a pulse that the thread ends before it waits.
    pub fn plain_bits(&self) -> Option<(VarId, u32)> {
        let (base, offset) = match &self.value.kind {
            ExprKind::Slice(base, offset) => (&**base, *offset),
            _ => (&self.value, 0),
        };
        match (&base.kind, &self.guard, &self.value.ty) {
            (ExprKind::Var(var), None, Type::Bits(_) | Type::Logic(_)) => Some((*var, offset)),
            _ => None,
        }
    }
}

impl Stmt {
    /// Whether it waits or forks, which only a thread can do.
    pub fn is_timing(&self) -> bool {
        matches!(self, Self::Delay(_) | Self::Await(_) | Self::Wait(_) | Self::Fork(..) | Self::WaitFork)
    }
}
