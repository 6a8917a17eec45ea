//! Last-connect semantics: each arm of a `when` is expanded, undone, and then merged with the other.

use std::collections::BTreeMap;

use super::Expander;
use crate::Result;
use crate::ground::{Op, TermId};
use crate::primitive::Primitive;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Driver {
    /// Another module drives the net.
    Elsewhere,
    Missing,
    /// It is missing under some conditions.
    Partial,
    /// Any value will do.
    Invalid,
    Term(TermId),
}

#[derive(Clone, Copy)]
pub(super) struct Condition {
    own: TermId,
    /// Whether it holds, and all outside it do.
    all: TermId,
}

#[derive(Default)]
pub(super) struct Drivers {
    /// For each net, its driver so far, and how many conditions are outside its declaration and so do not count.
    nets: Vec<(Driver, usize)>,
    /// What each connect replaced.
    trail: Vec<(usize, Driver)>,
}

impl Drivers {
    pub fn add(&mut self, driver: Driver, level: usize) {
        self.nets.push((driver, level));
    }

    pub fn of(&self, net: usize) -> Driver {
        self.nets[net].0
    }

    pub fn set(&mut self, net: usize, driver: Driver) {
        self.trail.push((net, std::mem::replace(&mut self.nets[net].0, driver)));
    }

    /// Whatever the conditions.
    pub fn fix(&mut self, net: usize, driver: Driver) {
        self.nets[net].0 = driver;
    }

    /// Takes back the connects since `mark` to the nets that are declared outside `level`, and returns the last of each.
    fn undo(&mut self, mark: usize, level: usize) -> BTreeMap<usize, Driver> {
        let mut last = BTreeMap::new();
        for (net, earlier) in self.trail.drain(mark..).rev() {
            if let (driver, declared) = &mut self.nets[net]
                && *declared < level
            {
                last.entry(net).or_insert(std::mem::replace(driver, earlier));
            }
        }
        last
    }
}

impl Expander<'_> {
    pub(super) fn branch(
        &mut self,
        condition: TermId,
        then: impl FnOnce(&mut Self) -> Result<()>,
        otherwise: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let span = self.span;
        let opposite = self.logic(Primitive::Not, &[condition]);
        let then = self.arm(condition, then)?;
        let mut otherwise = self.arm(opposite, otherwise)?;
        self.span = span;
        for (net, driver) in then {
            let other = otherwise.remove(&net).unwrap_or(self.drivers.of(net));
            self.drive_either(net, condition, driver, other);
        }
        for (net, driver) in otherwise {
            self.drive_either(net, condition, self.drivers.of(net), driver);
        }
        self.check_size()
    }

    fn arm(&mut self, own: TermId, expand: impl FnOnce(&mut Self) -> Result<()>) -> Result<BTreeMap<usize, Driver>> {
        let mark = self.drivers.trail.len();
        let all = self.enabled(0, own);
        self.conditions.push(Condition { own, all });
        expand(self)?;
        let connects = self.drivers.undo(mark, self.conditions.len());
        self.conditions.pop();
        self.size += connects.len();
        Ok(connects)
    }

    /// An invalid side takes the value of the other, as it does in Chisel's Verilog.
    pub(super) fn drive_either(&mut self, net: usize, condition: TermId, then: Driver, otherwise: Driver) {
        let driver = match (then, otherwise) {
            _ if then == otherwise => then,
            (Driver::Term(then), Driver::Term(otherwise)) => {
                // The net's own declaration says what kind of reset it is.
                let kind = self.kind(self.module.nets[net].term);
                Driver::Term(self.term(Op::Mux, kind, &[condition, then, otherwise]))
            }
            (Driver::Invalid, Driver::Term(term)) | (Driver::Term(term), Driver::Invalid) => Driver::Term(term),
            _ => Driver::Partial,
        };
        self.drivers.set(net, driver);
    }

    /// Whether `enable` holds, and each of the enclosing conditions past the first `level`.
    pub(super) fn enabled(&mut self, level: usize, enable: TermId) -> TermId {
        if level == 0 {
            return self.and(self.conditions.last().map(|innermost| innermost.all), enable);
        }
        (level..self.conditions.len()).fold(enable, |all, at| self.and(Some(self.conditions[at].own), all))
    }
}
