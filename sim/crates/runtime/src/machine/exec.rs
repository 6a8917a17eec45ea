//! Statements that do not suspend.

use fud3_sim_ir::words::mask;
use fud3_sim_ir::{Expr, Label, Location, Place, PlaceKind, Process, Stmt, Value, VarId};

use super::{Flow, Machine, Reason, Unwind};
use crate::RunError;
use crate::program::Home;

impl Machine<'_> {
    /// Runs a process that is not a thread.
    #[inline(always)]
    pub(super) fn run_process(&mut self, process: &Process) -> Flow {
        let ran = self.with_new_frame(&process.locals, |machine| machine.body(&process.body));
        self.end_process(ran)
    }

    #[inline]
    pub(super) fn body(&mut self, body: &[Stmt]) -> Flow {
        body.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    pub(super) fn stmt(&mut self, stmt: &Stmt) -> Flow {
        match stmt {
            Stmt::Assign(place, value) if let Some((var, at, offset)) = self.field(place) => {
                let word = self.word(value)?;
                self.store(var, at, mask(place.width()) << offset, word << offset);
                Ok(())
            }
            Stmt::NonBlocking { place, value, delay: None } if let Some((var, at, offset)) = self.field(place) => {
                let word = self.word(value)?;
                self.state.agenda.update_word(var, at, mask(place.width()) << offset, word << offset);
                Ok(())
            }
            Stmt::If { arms, otherwise } => {
                for (condition, body) in arms {
                    if self.holds(condition)? {
                        return self.body(body);
                    }
                }
                self.body(otherwise)
            }
            _ => self.rarer_stmt(stmt),
        }
    }

    /// Kept apart, so that the common cases need no large stack frame.
    #[inline(never)]
    fn rarer_stmt(&mut self, stmt: &Stmt) -> Flow {
        match stmt {
            Stmt::Assign(place, value) => {
                let value = self.value(value)?;
                self.assign(place, value)?;
            }
            Stmt::NonBlocking { place, value, delay } => {
                let (value, address) = (self.value(value)?, self.address(place)?);
                match delay.as_ref().map_or(Ok(0), |delay| self.word(delay))? {
                    0 => self.state.agenda.update(address, value),
                    delay => self.state.agenda.update_at(self.state.time.checked_add(delay), address, value),
                }
            }
            Stmt::Inertial { place, value, delay } => {
                let (value, address) = (self.value(value)?, self.address(place)?);
                let time = self.word(delay)?.checked_add(self.state.time);
                self.state.agenda.drive_at(time, std::ptr::from_ref(stmt).addr(), address, value);
            }
            Stmt::Eval(expr) => drop(self.value(expr)?),
            Stmt::If { .. } => self.stmt(stmt)?,
            Stmt::Case { subject, arms, otherwise } => {
                let body = self.matching(subject, arms)?.unwrap_or(otherwise);
                self.body(body)?;
            }
            Stmt::While { condition, body, location } => self.repeat(condition, body, *location)?,
            Stmt::Block(label, body) => self.block(*label, body)?,
            Stmt::Exit(label) => return Err(self.unwind(Reason::Exit(*label))),
            Stmt::Disable(label) => self.disable(*label)?,
            Stmt::DisableFork => self.disable_fork(),
            Stmt::Call(call) => drop(self.call(call)?),
            Stmt::Force(place, value, hold) => self.force(place, value, *hold)?,
            Stmt::Release(place, hold) => self.release(place, *hold)?,
            Stmt::Delay(_) | Stmt::Await(_) | Stmt::Wait(_) | Stmt::Fork(..) | Stmt::WaitFork => {
                return Err(self.fail(RunError::new("only a thread may wait or fork")));
            }
        }
        Ok(())
    }

    fn assign(&mut self, place: &Place, value: Value) -> Flow {
        match place.kind {
            PlaceKind::Local(local) if self.state.frames[self.frame].alias(local).is_none() => {
                self.state.frames[self.frame].values[local.index()] = value;
            }
            _ => {
                let address = self.address(place)?;
                self.write(&address, value);
            }
        }
        Ok(())
    }

    /// The variable, the word and the first bit of a place that is a vector, or a slice of one, within one word.
    #[inline(always)]
    fn field(&self, place: &Place) -> Option<(VarId, usize, u32)> {
        let (var, offset) = match &place.kind {
            PlaceKind::Var(var) => (*var, 0),
            PlaceKind::Slice(base, offset) if let PlaceKind::Var(var) = base.kind => (var, *offset),
            _ => return None,
        };
        let Home::Words(at) = self.program.homes.get(var.index())? else { return None };
        (offset % 64 + place.ty.width()? <= 64).then_some((var, (at + offset / 64) as usize, offset % 64))
    }

    fn repeat(&mut self, condition: &Expr, body: &[Stmt], location: Location) -> Flow {
        while self.holds(condition)? {
            self.body(body)?;
            self.spend_at(location)?;
        }
        Ok(())
    }

    fn block(&mut self, label: Label, body: &[Stmt]) -> Flow {
        self.labels.push(label);
        let ran = self.body(body);
        self.labels.pop();
        match (ran, &self.unwinding) {
            (Err(Unwind), Reason::Exit(left)) if *left == label => Ok(()),
            (ran, _) => ran,
        }
    }
}
