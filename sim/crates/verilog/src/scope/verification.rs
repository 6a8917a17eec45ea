//! The names that sequences, properties, checkers and clocking blocks declare.

use fud3_sim_verilog_syntax::ast::{self, VerificationItem};
use fud3_source::Span;

use super::{Collector, Declaration};
use crate::error::Rule;

#[derive(Clone, Copy)]
pub(crate) enum Verification<'a> {
    Named(&'a ast::NamedTemporal),
    Checker(&'a ast::Checker),
    /// An argument of the checker that the scope is an instance of.
    Formal(&'a ast::Formal),
    Clocking(&'a ast::Clocking),
    /// What `@(name)` waits for. It is the first entry of a clocking block.
    ClockingEvent,
    ClockingSignal(&'a ast::ClockingSignal),
}

/// What holds for a scope and those inside it. Each comes with the place that says so.
#[derive(Default)]
pub(crate) struct Defaults<'a> {
    pub clocking: Option<(DefaultClocking<'a>, Span)>,
    pub disable: Option<(&'a ast::Expr, Span)>,
    pub global_clocking: Option<(&'a ast::Clocking, Span)>,
}

#[derive(Clone, Copy)]
pub(crate) enum DefaultClocking<'a> {
    Slot(usize),
    Name(&'a ast::Expr),
}

pub(super) fn item<'a>(collector: &mut Collector<'a>, item: &'a VerificationItem, span: Span) {
    let mut declare = |name: Option<ast::Ident>, declaration| match name {
        Some(name) => collector.declare(name, Declaration::Verification(declaration)),
        None => collector.push(None, span, Declaration::Verification(declaration)),
    };
    let slot = match item {
        VerificationItem::Named(named) => declare(Some(named.name), Verification::Named(named)),
        VerificationItem::Checker(checker) => declare(Some(checker.name), Verification::Checker(checker)),
        VerificationItem::Clocking(block) => declare(block.name, Verification::Clocking(block)),
        VerificationItem::DefaultClocking(_) | VerificationItem::DefaultDisable(_) => 0,
    };
    let defaults = &mut collector.table.defaults;
    let (what, first) = match item {
        VerificationItem::Clocking(block) if block.is_global => {
            ("global clocking", defaults.global_clocking.replace((block, span)).map(|it| it.1))
        }
        VerificationItem::Clocking(block) if block.is_default => {
            ("default clocking", defaults.clocking.replace((DefaultClocking::Slot(slot), span)).map(|it| it.1))
        }
        VerificationItem::DefaultClocking(name) => {
            ("default clocking", defaults.clocking.replace((DefaultClocking::Name(name), span)).map(|it| it.1))
        }
        VerificationItem::DefaultDisable(condition) => {
            ("default disable", defaults.disable.replace((condition, span)).map(|it| it.1))
        }
        _ => return,
    };
    let twice =
        |first| Rule::Redeclared.at(span, format!("this scope has a second `{what}`")).label(first, "the first");
    collector.table.mistakes.extend(first.map(twice));
}

impl<'a> Collector<'a> {
    pub fn clocking(&mut self, block: &'a ast::Clocking) {
        self.push(None, block.span, Declaration::Verification(Verification::ClockingEvent));
        for signal in &block.signals {
            self.declare(signal.name, Declaration::Verification(Verification::ClockingSignal(signal)));
        }
        self.items(&block.items);
    }

    /// Its arguments have the first slots.
    pub fn checker(&mut self, checker: &'a ast::Checker) {
        for formal in &checker.formals {
            self.declare(formal.declarator.name, Declaration::Verification(Verification::Formal(formal)));
        }
        self.items(&checker.items);
    }
}
