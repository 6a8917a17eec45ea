//! A design that is stepped cycle by cycle, forwards and backwards. It serves fud3's REPL, and changes with it.
//!
//! *Cycle N* is the design after N rising edges of its clock, just before the next: what its registers are about
//! to take in. A clocked process that is added to the design counts the edges and watches the conditions, so
//! machine code runs at full speed until that raises an alarm. By then the run is one edge too far, and it goes
//! back to its last checkpoint and replays up to that edge. Stepping backwards is the same, from an earlier one.

#![allow(missing_docs)]

mod blame;
mod clock;
mod evaluate;
mod history;
mod literal;
mod mentions;
mod names;
mod objects;
mod operators;
mod output;
mod packed;
mod parse;
mod parting;
mod pokes;
mod prompt;
mod run;
mod source;
mod term;
mod travel;
mod unpacked;
mod watcher;
mod why;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fud3_sim_runtime as runtime;

pub use self::clock::Clocking;
pub use self::evaluate::{Radix, Sample};
pub use self::names::Names;
pub use self::parting::Difference;
pub use self::source::{Place, Role, file_and_line};
pub use self::term::{Notation, Number, Term};
pub use self::travel::{Hit, Reason, Stop};
pub use self::watcher::{Trigger, Watch};
pub use self::why::{Link, Trail};
use self::{history::History, output::Output, pokes::Poke, watcher::Watcher};
use crate::engine::Recipe;
use crate::executable::Executable;
use crate::{CodeCache, Design, Error, Result, Settings, stack};

#[derive(Default)]
pub struct Options {
    /// The signal whose rising edges count as cycles, if it is not to be guessed.
    pub clock: Option<String>,
    /// How many edges the bench spends on its reset. Cycle 0 comes after them.
    pub reset_edges: u64,
}

pub struct Debugger {
    pub names: Names,
    pub clocking: Clocking,
    run: runtime::Simulation,
    watcher: Watcher,
    history: History,
    output: Output,
    /// In the order of their cycles. Those from `pokes_done` on lie ahead.
    pokes: Vec<Poke>,
    pokes_done: usize,
    /// The edges that come before cycle 0.
    first_edge: u64,
    /// The edges so far.
    edge: u64,
    is_finished: bool,
    /// A failure of the design that the caller has yet to hear of.
    failure: Option<String>,
    /// The ticks between two checkpoints.
    stride: u64,
    /// The program that is running, until machine code has been asked for.
    uncompiled: Option<Arc<Executable>>,
    recipe: Recipe,
    cache: Option<Arc<dyn CodeCache>>,
    cancel: Arc<AtomicBool>,
}

impl Debugger {
    /// Nothing runs until [`start`](Self::start) or [`resume`](Self::resume). The debugger lowers the flag of
    /// [`Settings::cancel`] when it has heeded it.
    pub fn open(design: &Design, settings: Settings, options: &Options) -> Result<Self> {
        let Settings { options: mut host, mut recipe, cache, cancel, .. } = settings;
        recipe.check()?;
        recipe.prune = false;
        let names = Names::of(design);
        let (clocking, mut watcher) = stack::large(|| -> Result<_> {
            let mut ir = (**design.0.ir()).clone();
            let clocking = clock::provide(&mut ir, &names, options.clock.as_deref())?;
            let watcher = Watcher::new(ir, clocking.trigger.clone());
            Ok((clocking, watcher))
        })?;
        let program = watcher.select(&[])?;
        let output = Output::intercept(&mut host);
        let flag = cancel.clone();
        host.on_progress = Box::new(move |_| match flag.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        });
        Ok(Self {
            run: runtime::Simulation::new(program.program.clone(), host),
            history: History::new(program.program.layout().words()),
            first_edge: if clocking.resets.is_empty() { options.reset_edges } else { clock::RESET_EDGES },
            uncompiled: Some(program),
            names,
            clocking,
            watcher,
            output,
            pokes: Vec::new(),
            pokes_done: 0,
            edge: 0,
            is_finished: false,
            failure: None,
            stride: run::FIRST_STRIDE,
            recipe,
            cache,
            cancel,
        })
    }

    pub fn cycle(&self) -> u64 {
        self.edge.saturating_sub(self.first_edge)
    }

    /// Drops all that the design prints from now on.
    pub fn silence(&mut self) {
        self.output.fresh_from = u64::MAX;
    }

    /// Whether machine code has taken over at any time since the conditions last changed.
    pub fn is_compiled(&self) -> bool {
        self.watcher.has_run_compiled
    }

    /// Reads expressions, which commas or spaces part. Their names start from `scope`.
    pub fn parse(&self, scope: &str, text: &str) -> Result<Vec<Term>> {
        if let Some((file, line)) = file_and_line(text) {
            return Ok(vec![Term::vector(text, source::counters(self.names.design(), file, line)?, false)]);
        }
        if let Some(line) = text.split_whitespace().find(|word| !word.contains('"') && file_and_line(word).is_some()) {
            return Err(Error::new(format!("a line such as {line} stands alone, and takes no condition")));
        }
        parse::terms(text, &|name| match (self.names.term(scope, name), name) {
            (Err(_), "$time") => Ok(Term::vector(name, self.names.time(scope), false)),
            (Err(_), _) if let Some(parameter) = self.names.parameter(scope, name) => Ok(parameter),
            (Err(_), "cycle") => Ok(Term::vector(name, self.watcher.cycle(self.first_edge), false)),
            (Err(_), _) if let Some(value) = self.names.enum_value(name) => Ok(value),
            (found, _) => found,
        })
    }
}
