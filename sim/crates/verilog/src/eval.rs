//! Works out constants, in four states, from the typed tree (IEEE 1800-2017 11.2.1 and 13.4.3).

mod convert;
mod expr;
mod method;
mod operator;
mod place;
mod print;
mod stmt;

use std::rc::Rc;

use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::limits;
use crate::operator::Size;
use crate::typed::{
    Case, Expr, Logic, Reference, RouteId, ScopeId, Subroutine, SubroutineId, Timescale, Type, Value, VariableId,
};

/// What a constant may ask of the design around it. References are as the constant's own body sees them.
pub(crate) trait Environment {
    fn function(&self, function: Reference<SubroutineId>) -> Result<Rc<Subroutine>, Error>;

    /// The type and the first value of a variable of a function.
    fn local(&self, variable: Reference<VariableId>) -> (Type, Option<Rc<Expr>>);

    /// The hierarchical name of a scope, or else of the one that the constant is in.
    fn path(&self, scope: Option<Reference<ScopeId>>) -> String;

    fn timescale(&self) -> Timescale;
}

pub(crate) enum Failure {
    /// What is written here has no value before the run.
    NotConstant(Span),
    /// The work stopped here, for this reason.
    Stopped(Span, String),
    /// A function that is called has a mistake.
    Invalid(Error),
}

type Outcome<T> = Result<T, Failure>;

struct Machine<'e> {
    environment: &'e dyn Environment,
    frame: Frame,
    steps: u64,
    calls: u32,
}

/// One call of a function, or the constant itself.
#[derive(Default)]
struct Frame {
    /// The way to the function's body.
    route: Option<RouteId>,
    scope: Option<ScopeId>,
    result: Option<VariableId>,
    locals: FxHashMap<VariableId, Value>,
    /// What the target of the current assignment holds.
    current: Option<Value>,
}

/// The value of an expression at its own type.
pub(crate) fn evaluate(environment: &dyn Environment, expr: &Expr) -> Result<Value, Failure> {
    expr::value(&mut Machine::new(environment), expr)
}

/// The bits of an integral expression in a context that is at least as wide.
pub(crate) fn evaluate_sized(environment: &dyn Environment, expr: &Expr, size: Size) -> Result<Logic, Failure> {
    operator::sized(&mut Machine::new(environment), expr, size)
}

/// The position of the first item that matches.
pub(crate) fn choose_item(environment: &dyn Environment, case: &Case) -> Result<Option<usize>, Failure> {
    stmt::chosen_item(&mut Machine::new(environment), case)
}

impl<'e> Machine<'e> {
    fn new(environment: &'e dyn Environment) -> Self {
        Self { environment, frame: Frame::default(), steps: 0, calls: 0 }
    }

    /// Counts a round of a loop or a call.
    fn step(&mut self, span: Span) -> Outcome<()> {
        self.steps += 1;
        if self.steps > limits::STEPS {
            return stop(span, format!("it has not ended after {} steps", limits::STEPS));
        }
        Ok(())
    }

    /// The value of a variable that has not been assigned.
    fn default_of(&self, ty: &Type, span: Span) -> Outcome<Value> {
        check_size(ty.words(), span)?;
        Ok(Value::default_of(ty))
    }
}

fn stop<T>(span: Span, reason: impl Into<String>) -> Outcome<T> {
    Err(Failure::Stopped(span, reason.into()))
}

fn check_size(words: u64, span: Span) -> Outcome<()> {
    if words > limits::ITEMS {
        return stop(span, format!("a value may have at most {} words before the run", limits::ITEMS));
    }
    Ok(())
}

/// The checker has given each operand its type, so these never meet another kind of value.
impl Value {
    fn into_logic(self) -> Logic {
        match self {
            Self::Bits(bits) => bits,
            _ => unreachable!("the value is integral"),
        }
    }

    fn into_items(self) -> std::collections::VecDeque<Self> {
        match self {
            Self::Items(items) => items,
            Self::Map(map) => map.entries.into_values().collect(),
            _ => unreachable!("the value is an array or a struct"),
        }
    }

    fn into_text(self) -> Vec<u8> {
        match self {
            Self::Text(text) => text,
            _ => unreachable!("the value is a string"),
        }
    }

    fn int(value: usize) -> Self {
        Logic::from_i64(32, value as i64).into()
    }
}
