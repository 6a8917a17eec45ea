//! Runs the code of constraints with unknowns in the place of the random variables.

mod constraint;
mod expr;

use std::collections::BTreeSet;

use fud3_sim_ir::{
    Argument, BinaryOp, Builtin, Call, End, Expr, ExprKind, LocalId, Node, PlaceKind, RandomOp, RoutineId, Stmt, Value,
};
use fud3_sim_solver::{Term, Terms, Variable};
use rustc_hash::FxHashMap;

use super::unknowns::Unknowns;
use crate::interpreter::{Flow, Interpreter, Unwind};
use crate::store::{Address, FrameId};

/// Adds the constraints that can be stated to the problem. Gives the variables that the others wait for.
pub(super) fn state_constraints(
    interpreter: &mut Interpreter<'_>,
    unknowns: &mut Unknowns,
    code: &Expr,
) -> Flow<BTreeSet<Variable>> {
    let guard = interpreter.host.solver.terms.boolean(true);
    let mut this = Symbolic {
        interpreter,
        unknowns,
        guard,
        locals: FxHashMap::default(),
        awaited: BTreeSet::new(),
        soft: Vec::new(),
    };
    if let ExprKind::After(body, _) = &code.kind
        && let Err(Stop::Unwinds) = this.constraints(body)
    {
        return Err(Unwind);
    }
    Ok(this.awaited)
}

struct Symbolic<'s, 'a> {
    interpreter: &'s mut Interpreter<'a>,
    unknowns: &'s mut Unknowns,
    /// The condition under which the present constraints apply.
    guard: Term,
    /// The locals whose values depend on unknowns. The frames have the others.
    locals: FxHashMap<(FrameId, LocalId), Symbol>,
    awaited: BTreeSet<Variable>,
    /// The position of each soft constraint, and what it states without its guard.
    soft: Vec<(usize, Term)>,
}

/// The value of an expression.
#[derive(Clone)]
enum Symbol {
    Known(Value),
    /// A vector that depends on unknowns.
    Term(Term),
    /// An array or a struct, whose parts may be unknowns.
    Stored(Address),
    Items(Vec<Symbol>),
    /// What is not a vector, and is the first of these whose condition holds, or else the last.
    Choice(Vec<(Term, Symbol)>),
}

enum Stop {
    /// The value of an unknown is needed, which has been noted.
    Waits,
    Unwinds,
}

type Step<T = ()> = Result<T, Stop>;

impl From<Unwind> for Stop {
    fn from(Unwind: Unwind) -> Self {
        Self::Unwinds
    }
}

impl Symbolic<'_, '_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.interpreter.host.solver.terms
    }

    /// Puts off what needs the value of a term.
    fn wait_for<T>(&mut self, term: Term) -> Step<T> {
        let variables = self.terms().support(term);
        self.awaited.extend(variables.iter());
        Err(Stop::Waits)
    }

    /// Runs statements that each stand for themselves, so that one which must wait holds up no other.
    fn constraints(&mut self, body: &[Stmt]) -> Step {
        for stmt in body {
            match self.stmt(stmt, true) {
                Err(Stop::Unwinds) => return Err(Stop::Unwinds),
                // What follows may read the local that this was to set, and a loop may need that to end.
                Err(Stop::Waits) if matches!(stmt, Stmt::Assign(..)) => return Err(Stop::Waits),
                _ => {}
            }
        }
        Ok(())
    }

    /// The statements within an expression are no constraints, so they can branch only on what is known.
    fn body(&mut self, body: &[Stmt], are_constraints: bool) -> Step {
        if are_constraints { self.constraints(body) } else { body.iter().try_for_each(|stmt| self.stmt(stmt, false)) }
    }

    fn stmt(&mut self, stmt: &Stmt, is_constraint: bool) -> Step {
        match stmt {
            Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. })
                if let Builtin::Randomize(op) = call.callee
                    && op != RandomOp::Solve =>
            {
                self.constraint(op, call)
            }
            Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. })
                if let (Builtin::Push(end), [Argument::Ref(list), Argument::In(item)]) =
                    (&call.callee, &call.arguments[..])
                    && let PlaceKind::Local(local) = list.kind =>
            {
                let item = self.eval(item)?;
                let mut items = self.eval(&list.to_expr()).and_then(|value| self.items(value, &list.ty))?;
                items.insert(if *end == End::Front { 0 } else { items.len() }, item);
                self.locals.insert((self.interpreter.frame, local), Symbol::Items(items));
                Ok(())
            }
            Stmt::Assign(place, value) if let PlaceKind::Local(local) = place.kind => {
                let key = (self.interpreter.frame, local);
                match self.eval(value)? {
                    Symbol::Known(value) => {
                        self.locals.remove(&key);
                        self.interpreter.assign(place, value.with_states_of(&place.ty))?;
                    }
                    unknown => _ = self.locals.insert(key, unknown),
                }
                Ok(())
            }
            Stmt::If { arms, otherwise } => self.branch(arms, otherwise, is_constraint),
            Stmt::While { condition, body, location } => {
                while self.holds(condition)? {
                    self.body(body, is_constraint)?;
                    self.interpreter.spend_at(*location)?;
                }
                Ok(())
            }
            Stmt::Call(call) => self.call(call),
            _ => self.natively(Node::Stmt(stmt), |interpreter| interpreter.stmt(stmt)),
        }
    }

    fn holds(&mut self, condition: &Expr) -> Step<bool> {
        let term = self.term(condition)?;
        match self.terms().as_constant(term) {
            Some(bits) => Ok(!bits.is_zero()),
            None => self.wait_for(term),
        }
    }

    fn branch(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt], are_constraints: bool) -> Step {
        let Some(((condition, body), rest)) = arms.split_first() else { return self.body(otherwise, are_constraints) };
        let condition = self.term(condition)?;
        match self.terms().as_constant(condition) {
            Some(bits) if bits.is_zero() => return self.branch(rest, otherwise, are_constraints),
            Some(_) => return self.body(body, are_constraints),
            None if !are_constraints => return self.wait_for(condition),
            None => {}
        }
        let outer = self.guard;
        self.guard = self.terms().binary(BinaryOp::And, outer, condition);
        let taken = self.body(body, true);
        let unless = self.terms().not(condition);
        self.guard = self.terms().binary(BinaryOp::And, outer, unless);
        let both = taken.and_then(|()| self.branch(rest, otherwise, true));
        self.guard = outer;
        both
    }

    /// Its only argument is its object.
    fn call(&mut self, call: &Call<RoutineId>) -> Step {
        self.interpreter.check_depth(self.interpreter.call_depth, call)?;
        let (callee, frame, outputs) = self.interpreter.enter(call)?;
        let routine = &self.interpreter.routines[callee.index()];
        let caller = std::mem::replace(&mut self.interpreter.frame, frame);
        self.interpreter.call_depth += 1;
        let ran = stacker::maybe_grow(1 << 20, 32 << 20, || self.constraints(&routine.body));
        self.interpreter.call_depth -= 1;
        self.interpreter.frame = caller;
        self.interpreter.leave(frame, outputs);
        self.locals.retain(|&(owner, _), _| owner != frame);
        if ran.is_err() {
            self.interpreter.trace(call, &routine.name);
        }
        ran
    }
}
