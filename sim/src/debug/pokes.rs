//! What the user has written to the design, kept so that a replay writes it again.

use fud3_sim_ir::{Expr, ExprKind, Logic, Type, VarId};

use super::literal::fitted;
use super::term::Kind;
use super::{Debugger, Number, Radix, Stop, Term};
use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct Poke {
    pub cycle: u64,
    /// When it was last made.
    pub time: u64,
    /// As the user wrote it.
    text: String,
    /// The signal's full name, which outlasts an edit of the design.
    signal: String,
    writes: Vec<Write>,
}

/// Some bits of a vector, or of an element of an array.
#[derive(Clone)]
struct Write {
    index: Vec<usize>,
    /// Unless it is the whole.
    offset: Option<u32>,
    bits: Logic,
    /// Whether its top bit is a sign, which matters if an edit changes the width.
    signed: bool,
}

impl Debugger {
    /// Gives a signal, a part of one or a memory a value in this cycle. That makes a new future, so the pokes of
    /// later cycles are dropped. It also gives their number.
    pub fn poke(&mut self, place: &Term, value: &Term) -> Result<(Stop, usize)> {
        let signal = place.signal().ok_or_else(|| Error::new(format!("`{}` is not a signal", place.text())))?;
        if self.is_finished {
            return Err(Error::new("the design has finished; step back to poke it"));
        }
        let mut writes = Vec::new();
        self.plan_writes(place, value, &mut writes)?;
        self.check_pokable(self.names.var(signal)?, &writes, place.text())?;
        let text = format!("{} = {}", place.text(), value.text());
        let later = self.pokes.split_off(self.pokes_done);
        self.pokes.push(Poke { cycle: self.cycle(), time: 0, text, signal: signal.into(), writes });
        let fresh_from = std::mem::replace(&mut self.output.fresh_from, self.run.time());
        if let Err(error) = self.replay_poke() {
            self.output.fresh_from = fresh_from;
            self.pokes.extend(later);
            return Err(error);
        }
        Ok((self.advance(self.edge, false)?, later.len()))
    }

    /// The cycle and the text of each poke.
    pub fn pokes(&self) -> impl Iterator<Item = (u64, &str)> {
        self.pokes.iter().map(|poke| (poke.cycle, &*poke.text))
    }

    /// Logic would undo the write at a time that depends on the engine, so that no replay could be trusted.
    fn check_pokable(&self, var: VarId, writes: &[Write], text: &str) -> Result<()> {
        let clock = self.clocking.trigger.plain_bits().map_or(0, |(_, offset)| offset);
        let covers_clock = |write: &Write| {
            let low = write.offset.unwrap_or(0);
            (low..low + write.bits.width()).contains(&clock)
        };
        if var == self.clocking.var && writes.iter().any(covers_clock) {
            return Err(Error::new(format!("`{text}` is the clock; `step` moves it")));
        }
        let program = self.run.program();
        let design = self.names.design();
        let bits = |write: &Write| {
            let mut ty = &design.vars[var.index()].ty;
            let mut start = u64::from(write.offset.unwrap_or(0));
            for &at in &write.index {
                ty = ty.element().unwrap_or(ty);
                start += 64 * (at * ty.words().unwrap_or(0)) as u64;
            }
            start..start + u64::from(write.bits.width())
        };
        match program.driver(var, &writes.iter().map(bits).collect::<Vec<_>>()) {
            None => Ok(()),
            Some(driver) => Err(Error::new(format!(
                "`{text}` is driven by logic at {}; poke a register, a memory or an input",
                design.describe(driver.location)
            ))),
        }
    }

    /// One value fills a memory.
    fn plan_writes(&mut self, place: &Term, value: &Term, writes: &mut Vec<Write>) -> Result<()> {
        if let Kind::Array(_) = place.kind {
            return match value.elements() {
                None => place.elements().into_iter().flatten().try_for_each(|it| self.plan_writes(&it?, value, writes)),
                Some(_) => place.zip(value)?.iter().try_for_each(|(to, from)| self.plan_writes(to, from, writes)),
            };
        }
        let target = place.scalar()?;
        let outside = || Error::new(format!("`{}` is out of range", place.text()));
        let bits = match &value.kind {
            Kind::Number => target.read(value.text(), place.text())?,
            _ => {
                let source = value.scalar()?;
                let logic = self.logic(&source.expr)?;
                match (logic.known(), source.number(), target.number()) {
                    (None, ..) => target.read(&logic.to_string(), place.text())?,
                    (Some(bits), Number::Integer, Number::Integer) => {
                        target.fit(bits, source.signed, value.text(), place.text())?.into()
                    }
                    (Some(bits), Number::Integer, _) => target.read(&bits.to_decimal(source.signed), place.text())?,
                    _ => target.read(&source.write(&logic, Radix::Natural), place.text())?,
                }
            }
        };
        let (whole, offset) = match &target.expr.kind {
            ExprKind::Slice(whole, offset) => (&**whole, Some(*offset)),
            _ => (&target.expr, None),
        };
        let (_, index) = self.locate(whole)?.ok_or_else(outside)?;
        writes.push(Write { index, offset, bits, signed: target.signed || value.text().starts_with('-') });
        Ok(())
    }

    /// The variable and the element that an expression reads, unless that is out of range.
    pub(super) fn locate(&mut self, expr: &Expr) -> Result<Option<(VarId, Vec<usize>)>> {
        match &expr.kind {
            ExprKind::Var(var) => Ok(Some((*var, Vec::new()))),
            ExprKind::Element(array, at) if let Type::Array(_, length) = array.ty => {
                let at = self.logic(at)?.to_i64(false).filter(|&at| at < length.into());
                Ok(self.locate(array)?.zip(at).map(|((var, index), at)| (var, [index, vec![at as usize]].concat())))
            }
            _ => Err(Error::new("only a signal, an element of one or a fixed range of its bits can be poked")),
        }
    }

    /// Makes the next poke. One that the design cannot take is dropped.
    pub(super) fn replay_poke(&mut self) -> Result<()> {
        self.remember()?;
        let failures = self.run.failure_count();
        if let Err(error) = self.apply_next_poke() {
            self.recall()?;
            let poke = self.pokes.remove(self.pokes_done);
            return Err(Error::new(format!("cannot poke {} in cycle {}: {error}", poke.text, poke.cycle)));
        }
        self.publish(failures, false)
    }

    pub(super) fn apply_next_poke(&mut self) -> Result<()> {
        let poke = &mut self.pokes[self.pokes_done];
        poke.time = self.run.time();
        let var = self.names.var(&poke.signal)?;
        for Write { index, offset, bits, .. } in &poke.writes {
            let mut whole = self.run.peek(var, index)?.to_logic().unwrap_or_else(|| bits.clone());
            whole.set(offset.unwrap_or(0).into(), bits);
            self.run.poke(var, index, whole.into())?;
        }
        self.pokes_done += 1;
        Ok(())
    }

    /// Takes over the pokes that fit this design, and gives a complaint for each of the others.
    pub(super) fn adopt_pokes(&mut self, earlier: &Self) -> Vec<String> {
        let mut lost = Vec::new();
        for poke in &earlier.pokes {
            match self.adapted(poke.clone()) {
                Ok(poke) => self.pokes.push(poke),
                Err(error) => lost.push(format!("dropped the poke {} of cycle {}: {error}", poke.text, poke.cycle)),
            }
        }
        lost
    }

    fn adapted(&self, mut poke: Poke) -> Result<Poke> {
        let var = self.names.var(&poke.signal)?;
        for Write { index, offset, bits, signed } in &mut poke.writes {
            let ty = index.iter().try_fold(&self.names.design().vars[var.index()].ty, |ty, &at| match ty {
                Type::Array(element, length) if at < *length as usize => Some(&**element),
                _ => None,
            });
            match (ty.and_then(Type::width), *offset) {
                (Some(width), Some(offset)) if offset + bits.width() <= width => {}
                (Some(width), None) if fitted(bits.ones(), *signed, width).is_some() => {
                    *bits = bits.resize(width, *signed)
                }
                _ => return Err(Error::new(format!("it no longer fits `{}`", poke.signal))),
            }
        }
        self.check_pokable(var, &poke.writes, &poke.signal)?;
        Ok(poke)
    }
}
