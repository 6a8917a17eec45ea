//! Builds a design from nets, registers and memories.

mod check;
mod draft;
mod memory;
mod net;

use std::cell::RefCell;
use std::fmt;

use fud3_sim_ir::{Expr, Place, ProcessKind, ScopeId, SignalKind, Stmt, Type, UnaryOp};

use self::draft::{Caller, Draft, Driver};
pub use self::memory::Memory;
pub use self::net::{Net, Operand};
use crate::{Design, Result, stack};

/// Builds one module from nets, registers and memories, or [adds one](Self::extend) to a design.
///
/// No step fails. [`finish`](Self::finish) reports the first mistake, with the line of Rust that made it.
///
/// ```
/// use fud3_sim::{Builder, Settings};
///
/// let builder = Builder::new("counter");
/// let clock = builder.clock("clock", 5);
/// let enable = builder.input("enable", 1);
/// let count = builder.register("count", 8, clock, 0);
/// count.drive(enable.choose(count + 1, count));
/// builder.output("full", count.equals(255));
///
/// let mut simulation = builder.finish()?.start(Settings::new())?;
/// simulation.poke("counter.enable", 1)?;
/// simulation.run_for(2550)?;
/// assert_eq!(simulation.peek("counter.full")?, 1);
/// # Ok::<(), fud3_sim::Error>(())
/// ```
pub struct Builder(RefCell<Draft>);

impl Builder {
    /// An empty module. The paths of its signals start with `name`.
    #[track_caller]
    pub fn new(name: &str) -> Self {
        Self(RefCell::new(Draft::new(Default::default(), name, Caller::caller())))
    }

    /// An empty module beside a copy of `design`, whose [signals](Self::signals) it may read. This is how a pass
    /// adds counters, checkers or monitors to a design from any front end.
    #[track_caller]
    pub fn extend(design: &Design, name: &str) -> Self {
        let design = stack::large(|| {
            let mut design = design.0.written();
            fud3_sim_passes::flatten(&mut design).expect("the design was flattened when it was made");
            design
        });
        Self(RefCell::new(Draft::new(design, name, Caller::caller())))
    }

    /// Every named vector so far, with its path, scope by scope. A net has two states, so X and Z read as 0.
    pub fn signals(&self) -> Vec<(String, Net<'_>)> {
        let design = &self.0.borrow().design;
        let mut signals = Vec::new();
        for (id, scope) in (0..).zip(&design.scopes) {
            let path = design.scope_path(ScopeId(id));
            for signal in scope.signals.iter().filter(|signal| signal.kind != SignalKind::Event) {
                let ty = &design.vars[signal.var.index()].ty;
                let mut net = ty.width().map(|width| Net::new(self, signal.var, width));
                net.iter_mut().for_each(|net| net.is_logic = ty.is_logic());
                signals.extend(net.map(|net| (format!("{path}.{}", signal.name), net)));
            }
        }
        signals
    }

    /// An input port. It is 0 until it is poked.
    #[track_caller]
    pub fn input(&self, name: &str, width: u32) -> Net<'_> {
        self.declare(name, width, SignalKind::Input)
    }

    /// An output port that carries `value`.
    #[track_caller]
    pub fn output(&self, name: &str, value: Net<'_>) {
        let port = self.declare(name, value.width(), SignalKind::Output);
        self.0.borrow_mut().await_driver(port.var, Driver::Continuous);
        port.drive(value);
    }

    /// A named net, which may be used before it is [driven](Net::drive).
    #[track_caller]
    pub fn wire(&self, name: &str, width: u32) -> Net<'_> {
        let wire = self.declare(name, width, SignalKind::Net);
        self.0.borrow_mut().await_driver(wire.var, Driver::Continuous);
        wire
    }

    /// A register that starts as `initial`, and takes what [drives](Net::drive) it at each rise of `clock`.
    #[track_caller]
    pub fn register(&self, name: &str, width: u32, clock: Net<'_>, initial: u64) -> Net<'_> {
        let register = self.declare(name, width, SignalKind::Variable);
        let clock = self.sized(clock, 1, "a clock");
        let initial = self.number(register.width(), initial);
        let mut draft = self.0.borrow_mut();
        draft.design.vars[register.var.index()].initial = Some(initial);
        draft.await_driver(register.var, Driver::Clocked(clock));
        register
    }

    /// A clock that starts low, and changes every `half_period` ticks for ever.
    #[track_caller]
    pub fn clock(&self, name: &str, half_period: u64) -> Net<'_> {
        self.require(half_period > 0, || "a clock needs a half period of at least one tick".into());
        let clock = self.declare(name, 1, SignalKind::Variable);
        let mut draft = self.0.borrow_mut();
        draft.design.vars[clock.var.index()].initial = Some(Expr::number(1, 0));
        let toggle = Stmt::Assign(Place::var(clock.var, Type::BIT), Expr::unary(UnaryOp::Not, clock.expr()));
        let body = vec![Stmt::Delay(Expr::number(64, half_period)), toggle];
        let forever = Stmt::While { condition: Expr::number(1, 1), body, location: draft.locate(Caller::caller()) };
        draft.add_process(ProcessKind::Thread, forever, Caller::caller());
        clock
    }

    /// A number. Where an [`Operand`] is taken, a plain `u64` does as well.
    #[track_caller]
    pub fn constant(&self, width: u32, value: u64) -> Net<'_> {
        self.derive(self.number(self.width(width), value))
    }

    /// A memory of `depth` words, which start as 0. A simulation knows them as `name[0]` and so on.
    #[track_caller]
    pub fn memory(&self, name: &str, width: u32, depth: u32) -> Memory<'_> {
        self.require(depth > 0, || format!("the memory `{name}` has no words"));
        let width = self.width(width);
        let depth = depth.max(1);
        let ty = Type::array(Type::Bits(width), depth);
        let var = self.0.borrow_mut().add_signal(name, ty, SignalKind::Variable, Caller::caller());
        Memory { builder: self, var, width, depth }
    }

    /// The design so far. It is an error if any step was wrong, or if a wire or a register has no driver.
    pub fn finish(&self) -> Result<Design> {
        stack::large(|| Design::new(self.0.borrow().finish()?, Vec::new()))
    }

    #[track_caller]
    fn declare(&self, name: &str, width: u32, kind: SignalKind) -> Net<'_> {
        let width = self.width(width);
        Net::new(self, self.0.borrow_mut().add_signal(name, Type::Bits(width), kind, Caller::caller()), width)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
