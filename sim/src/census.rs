//! Counts the cycles of a run by the values that some bits have in them, with no waveform.
//!
//! A process that is added to the design logs the bits in a memory, which is emptied whenever it is full.

use fud3_sim_ir::{BinaryOp, Bits, Edge, Expr, Place, ProcessKind, Stmt, Trigger, Type, Value};
use fud3_sim_runtime::Status;
use rustc_hash::FxHashMap;

use crate::executable::Executable;
use crate::instrument::{add_alarm, add_var, process};
use crate::signals::Vector;
use crate::{Design, Error, Result, Settings, Simulation, stack};

/// The cycles that the log holds.
const LOGGED: u64 = 1 << 14;

impl Design {
    /// Runs the design to its end, and gives each combination of the `bits` that a rising edge of `clock` has met,
    /// with the number of those edges. `progress` is told the number of all edges now and then. Signals go by their
    /// full names, and each has one bit.
    pub fn census(
        &self,
        settings: Settings,
        clock: &str,
        bits: &[String],
        mut progress: impl FnMut(u64),
    ) -> Result<Vec<(Vec<bool>, u64)>> {
        let executable = self.0.executable(&settings.passes()?)?;
        let bit = |name: &str| match executable.signals().vector(executable.ir(), name)? {
            Vector { var, index, width: 1 } if index.is_empty() => {
                Ok(Expr::var(var, executable.ir().vars[var.index()].ty.clone()))
            }
            _ => Err(Error::new(format!("`{name}` is not a signal of one bit"))),
        };
        let word = |bits: &[String]| {
            Ok(Expr::concat(bits.iter().rev().map(|name| bit(name)).collect::<Result<_>>()?)
                .two_state()
                .resize(64, false))
        };
        let words: Vec<_> = bits.chunks(64).map(word).collect::<Result<_>>()?;
        let stride = words.len().max(1);
        let edge = Trigger { edge: Edge::Rise, value: bit(clock)?, guard: None };

        let mut ir = stack::large(|| (**executable.ir()).clone());
        let word = Type::Bits(64);
        let memory = Type::array(Type::Bits(64), (LOGGED * stride as u64) as u32);
        let log = add_var(&mut ir, "log", memory.clone());
        let used = add_var(&mut ir, "used", word.clone());
        let alarm = add_alarm(&mut ir);
        let after =
            |count: usize| Expr::binary(BinaryOp::Add, Expr::var(used, word.clone()), Expr::number(64, count as u64));
        let store = |(at, value)| Stmt::non_blocking(Place::var(log, memory.clone()).element(after(at)), value);
        let mut body: Vec<_> = words.into_iter().enumerate().map(store).collect();
        let is_full = Expr::binary(BinaryOp::Equal, after(stride), Expr::number(64, LOGGED * stride as u64));
        body.push(Stmt::non_blocking(Place::var(used, word.clone()), after(stride)));
        body.push(Stmt::non_blocking(Place::var(alarm, Type::Bits(1)), is_full));
        ir.processes.insert(0, process(ProcessKind::Clocked(vec![edge]), body));

        // Nothing in the design reads the log.
        let mut simulation =
            Simulation::start(stack::large(|| Executable::new(ir, None))?, None, settings.prune(false))?;
        let mut counts = FxHashMap::<Vec<u64>, u64>::default();
        let mut edges = 0;
        let low_word = |value: &Value| value.as_bits().map_or(0, Bits::low_word);
        loop {
            let status = simulation.run.run_until_alarm(u64::MAX, alarm, true)?;
            simulation.check()?;
            let length = low_word(&simulation.run.peek(used, &[])?) as usize;
            let Value::Items(logged) = simulation.run.peek(log, &[])? else { unreachable!("the log is an array") };
            for sample in logged.iter().take(length).map(low_word).collect::<Vec<_>>().chunks(stride) {
                match counts.get_mut(sample) {
                    Some(count) => *count += 1,
                    None => drop(counts.insert(sample.to_vec(), 1)),
                }
            }
            match status {
                Status::Paused => simulation.run.poke(used, &[], Bits::zero(64).into())?,
                Status::Interrupted => return Err(Error::new("interrupted")),
                _ => break,
            }
            simulation.run.poke(alarm, &[], Bits::zero(1).into())?;
            edges += LOGGED;
            progress(edges);
        }
        simulation.end()?;
        let unpack = |words: Vec<u64>| (0..bits.len()).map(|at| words[at / 64] >> (at % 64) & 1 == 1).collect();
        Ok(counts.into_iter().map(|(words, count)| (unpack(words), count)).collect())
    }
}
