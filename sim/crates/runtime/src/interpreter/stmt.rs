//! Statements that do not suspend, and the places that they assign.

use fud3_sim_ir::words::{count, mask};
use fud3_sim_ir::{Expr, ExprKind, Hold, Label, Location, Place, PlaceKind, Stmt, Style, Type, Value, VarId};

use super::{Flow, Interpreter, Reason, Unwind};
use crate::RunError;
use crate::program::{Home, reads_locals};
use crate::store::{Address, Field, Force, Root, Step, Window, Writer};

impl Interpreter<'_> {
    #[inline]
    pub fn body(&mut self, body: &[Stmt]) -> Flow {
        body.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    pub fn stmt(&mut self, stmt: &Stmt) -> Flow {
        match stmt {
            Stmt::Assign(place, value) if let Some((var, at, offset)) = self.field(place) => {
                let word = self.word(value)?;
                self.state.store.write_word(self.program, var, at, mask(place.width()) << offset, word << offset);
                Ok(())
            }
            Stmt::NonBlocking { place, value, delay: None } if let Some((var, at, offset)) = self.field(place) => {
                let word = self.word(value)?;
                self.state.events.update_word(var, at, mask(place.width()) << offset, word << offset);
                Ok(())
            }
            Stmt::Assign(place, value) if let Some((field, offset)) = self.logic_field(place) => {
                let word = self.logic_word(value)?.map(|plane| plane << offset);
                self.state.store.write_field(self.program, field, word);
                Ok(())
            }
            Stmt::NonBlocking { place, value, delay: None } if let Some((field, offset)) = self.logic_field(place) => {
                let word = self.logic_word(value)?.map(|plane| plane << offset);
                self.state.events.update_field(field, word);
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
                let value = self.outermost(value)?;
                self.assign(place, value)?;
            }
            Stmt::NonBlocking { place, value, delay } => {
                let value = self.value(value)?;
                let address = self.address(place)?;
                match delay.as_ref().map_or(Ok(0), |delay| self.word(delay))? {
                    0 => self.state.events.update(address, value),
                    delay => self.state.events.update_at(self.state.time.checked_add(delay), address, value),
                }
            }
            Stmt::Inertial { place, value, delay } => {
                let value = self.value(value)?;
                let address = self.address(place)?;
                let time = self.word(delay)?.checked_add(self.state.time);
                self.state.events.drive_at(time, std::ptr::from_ref(stmt).addr(), address, value);
            }
            Stmt::Eval(expr) => drop(self.outermost(expr)?),
            Stmt::If { .. } => self.stmt(stmt)?,
            Stmt::Case { subject, arms, otherwise } => {
                let body = self.matching(subject, arms)?.unwrap_or(otherwise);
                self.body(body)?;
            }
            Stmt::While { condition, body, location } => self.repeat(condition, body, *location)?,
            Stmt::Block(label, body) => self.block(*label, body)?,
            Stmt::Exit(label) => return Err(self.unwind(Reason::Exit(*label))),
            Stmt::Disable(label) => self.disable(*label)?,
            Stmt::DisableFork => self.state.threads.disable_fork(&mut self.state.store),
            Stmt::Call(call) => drop(self.call(call)?),
            Stmt::Spawn(call) => self.spawn(call)?,
            Stmt::Force(place, value, hold) => self.force(place, value, *hold)?,
            Stmt::Release(place, hold) => self.release(place, *hold)?,
            Stmt::Delay(_) | Stmt::Await(_) | Stmt::Wait(_) | Stmt::Fork(..) | Stmt::WaitFork => {
                return Err(self.fail(RunError::new("only a thread may wait or fork")));
            }
        }
        Ok(())
    }

    /// The value of an expression that is no operand of another, so that garbage can be collected within it.
    #[inline]
    fn outermost(&mut self, expr: &Expr) -> Flow<Value> {
        match &expr.kind {
            ExprKind::Call(call) => self.call(call),
            _ => self.value(expr),
        }
    }

    pub(super) fn assign(&mut self, place: &Place, value: Value) -> Flow {
        match place.kind {
            PlaceKind::Local(local) if self.locals().alias(local).is_none() => {
                self.state.store.values.frames[self.frame].values[local.index()] = value;
            }
            _ => {
                let address = self.address(place)?;
                self.state.store.write(self.program, &address, value);
            }
        }
        Ok(())
    }

    /// The variable, the word and the first bit of a place that is a vector, or a slice of one, within one word.
    #[inline(always)]
    fn field(&self, place: &Place) -> Option<(VarId, usize, u32)> {
        if place.ty.is_logic() { None } else { self.any_field(place) }
    }

    /// The same in four states, with its first bit.
    #[inline(always)]
    fn logic_field(&self, place: &Place) -> Option<(Field, u32)> {
        let (var, at, offset) = self.any_field(place)?;
        let whole = if let PlaceKind::Slice(whole, _) = &place.kind { whole } else { place };
        Some((Field { var, gap: count(whole.width()) as u32, at, mask: mask(place.width()) << offset }, offset))
    }

    #[inline(always)]
    fn any_field(&self, place: &Place) -> Option<(VarId, usize, u32)> {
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
            self.offer_collection();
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

    fn disable(&mut self, label: Label) -> Flow {
        if self.state.threads.disable(self.program, label, &mut self.state.store) {
            return Err(self.unwind(Reason::Disabled));
        }
        if self.labels.contains(&label) {
            return Err(self.unwind(Reason::Exit(label)));
        }
        Ok(())
    }

    fn force(&mut self, place: &Place, value: &Expr, hold: Hold) -> Flow {
        let address = self.address(place)?;
        let frame = self.capture_frame(reads_locals(value));
        self.state.store.add_force(Force::new(hold, address, value, frame));
        self.apply_forces()
    }

    fn release(&mut self, place: &Place, hold: Hold) -> Flow {
        let address = self.address(place)?;
        self.state.store.release(&address, &place.ty, hold);
        self.apply_forces()?;
        // The statement after this one already sees the driven value.
        let logic = &self.program.logic;
        let mut vars = Vec::new();
        place.for_each_var(&mut |var| vars.push(var));
        for rank in 0..logic.ranked.len() as u32 {
            let store = &mut self.state.store;
            if store.settling.is_interpreted(rank) && logic.outputs[rank as usize].iter().any(|var| vars.contains(var))
            {
                let driver = &self.program.design.processes[logic.ranked[rank as usize].process.index()];
                match (driver.style, store.writer) {
                    (Style::Procedural | Style::Waiting, _) => store.settling.put_to_sleep(rank),
                    (_, Writer::Comb { .. }) => store.settling.wake(rank),
                    _ => self.run_comb(rank)?,
                }
            }
        }
        Ok(())
    }

    /// Evaluates every force again. Forces are rare enough that nothing tracks what they read.
    pub fn apply_forces(&mut self) -> Flow {
        // One force may read what another holds, so a chain of them needs a round for each.
        for _ in 0..self.state.store.forces().len() {
            let mut changed = false;
            for index in 0..self.state.store.forces().len() {
                let Some(force) = self.state.store.forces().get(index).cloned() else { break };
                let value = self.in_frame(force.frame, |this| this.value(&force.value))?;
                changed |= self.state.store.write_forced(self.program, &force, value);
            }
            if !changed {
                break;
            }
        }
        Ok(())
    }

    pub fn address(&mut self, place: &Place) -> Flow<Address> {
        Ok(match &place.kind {
            PlaceKind::Var(var) => self.var_address(*var, &place.ty)?,
            PlaceKind::Local(local) => match self.locals().alias(*local) {
                Some(address) => address.clone(),
                None => Address::object(Root::Local(self.frame, *local), &place.ty),
            },
            PlaceKind::Member(member) => Address::object(self.property_root(member)?, &place.ty),
            PlaceKind::Choose(arms, otherwise) => {
                let chosen = self.choose(arms, otherwise)?;
                self.address(chosen)?
            }
            PlaceKind::Element(base, index) => self.address(base)?.step(self.step_to(&base.ty, index)?, &place.ty),
            PlaceKind::Field(base, field) => self.address(base)?.step(Some(Step::Index(*field as usize)), &place.ty),
            PlaceKind::Slice(base, offset) => self.address(base)?.select((*offset).into(), place.width()),
            PlaceKind::Select(base, offset) => self.address(base)?.select(self.offset(offset)?, place.width()),
            PlaceKind::Concat(parts) => {
                let mut addresses = Vec::with_capacity(parts.len());
                let mut position = place.width();
                for part in parts {
                    position -= part.width();
                    let mut address = self.address(part)?;
                    address
                        .for_each_window(&mut |window| window.offset = window.offset.saturating_sub(position.into()));
                    addresses.push(address);
                }
                Address::Parts(addresses)
            }
        })
    }

    #[inline]
    pub fn var_address(&mut self, var: VarId, ty: &Type) -> Flow<Address> {
        Ok(match self.home(var)? {
            Home::Words(at) => Address::Words { var, at: at as usize, window: Window::whole(ty) },
            Home::Object(slot) => Address::object(Root::Var(var, slot), ty),
        })
    }
}
