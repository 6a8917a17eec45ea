//! Every kind of flip-flop and latch, coarse or fine, as bits with the same few controls.

use fud3_source::Span;

use super::Cell;
use crate::Result;
use crate::constant::Bit;

/// A bit, and the level at which it is active.
pub(super) type Control = (Bit, bool);

/// Those that are given act in this order of priority, but for the clock.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Controls {
    /// A latch has none.
    pub clock: Option<Control>,
    pub clear: Option<Control>,
    pub set: Option<Control>,
    /// An asynchronous reset or load.
    pub load: Option<Control>,
    /// A synchronous reset.
    pub reset: Option<Control>,
    pub enable: Option<Control>,
    pub reset_needs_enable: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Flop {
    pub controls: Controls,
    pub q: Bit,
    pub d: Bit,
    pub loaded: Bit,
    pub reset_value: Bit,
    pub span: Span,
}

/// A control, or a constant that goes with one.
#[derive(Clone, Copy, PartialEq)]
enum Feature {
    Clock,
    Enable,
    Set,
    Clear,
    Load,
    AsyncReset,
    SyncReset,
}

use Feature::*;

/// The coarse name, the stem of the fine one, and the features in the order of the fine name's letters.
const KINDS: &[(&str, &str, &[Feature])] = &[
    ("$sr", "SR", &[Set, Clear]),
    ("$dff", "DFF", &[Clock]),
    ("$dffe", "DFFE", &[Clock, Enable]),
    ("$adff", "DFF", &[Clock, AsyncReset]),
    ("$adffe", "DFFE", &[Clock, AsyncReset, Enable]),
    ("$aldff", "ALDFF", &[Clock, Load]),
    ("$aldffe", "ALDFFE", &[Clock, Load, Enable]),
    ("$dffsr", "DFFSR", &[Clock, Set, Clear]),
    ("$dffsre", "DFFSRE", &[Clock, Set, Clear, Enable]),
    ("$sdff", "SDFF", &[Clock, SyncReset]),
    ("$sdffe", "SDFFE", &[Clock, SyncReset, Enable]),
    ("$sdffce", "SDFFCE", &[Clock, SyncReset, Enable]),
    ("$dlatch", "DLATCH", &[Enable]),
    ("$adlatch", "DLATCH", &[Enable, AsyncReset]),
    ("$dlatchsr", "DLATCHSR", &[Enable, Set, Clear]),
];

impl Feature {
    /// The port of a coarse cell, and that of a fine one.
    fn ports(self) -> (&'static str, &'static str) {
        match self {
            Clock => ("CLK", "C"),
            Enable => ("EN", "E"),
            Set => ("SET", "S"),
            Clear => ("CLR", "R"),
            Load => ("ALOAD", "L"),
            AsyncReset => ("ARST", "R"),
            SyncReset => ("SRST", "R"),
        }
    }

    /// In a fine cell's name: the polarity, and a reset's value.
    fn letters(self) -> &'static [&'static [u8; 2]] {
        if matches!(self, AsyncReset | SyncReset) { &[b"NP", b"01"] } else { &[b"NP"] }
    }
}

/// The bits of a cell, if it is a flip-flop or a latch.
pub(super) fn of_cell(cell: &Cell) -> Result<Option<Vec<Flop>>> {
    let fine = cell.ty.strip_prefix("$_").and_then(|name| name.strip_suffix('_')?.split_once('_'));
    let is_it = |&&(coarse, stem, features): &&(&str, &str, &[Feature])| match fine {
        Some((name, letters)) => name == stem && spells(letters, features),
        None => cell.ty == coarse,
    };
    let Some(&(kind, _, features)) = KINDS.iter().find(is_it) else { return Ok(None) };
    let width = if fine.is_some() { 1 } else { cell.number("WIDTH")? };
    let q = cell.sized("Q", width)?;
    let d = if kind == "$sr" { q } else { cell.sized("D", width)? };
    // Without a clock or an enable, it only holds.
    let enable = (kind == "$sr").then_some((Bit::Zero, true));
    let controls = Controls { enable, reset_needs_enable: kind == "$sdffce", ..Controls::default() };
    let flop = |(&q, &d)| Flop { controls, q, d, loaded: Bit::Zero, reset_value: Bit::Zero, span: cell.span };
    let mut flops: Vec<Flop> = q.iter().zip(d).map(flop).collect();

    let mut letters = fine.map(|(_, letters)| letters.bytes().map(|letter| matches!(letter, b'P' | b'1')));
    for &feature in features {
        let (coarse, fine) = feature.ports();
        let mut letter = || letters.as_mut().and_then(Iterator::next);
        let (port, level) = match letter() {
            Some(level) => (fine, level),
            None => (coarse, cell.parameter(&format!("{coarse}_POLARITY"))?.is_set()),
        };
        let bits = cell.sized(port, if matches!(feature, Set | Clear) { width } else { 1 })?;
        let values = match feature {
            Load => cell.sized("AD", width)?.to_vec(),
            AsyncReset | SyncReset if let Some(value) = letter() => vec![value.into()],
            AsyncReset | SyncReset => {
                let value = cell.parameter(&format!("{coarse}_VALUE"))?;
                (0..width).map(|at| value.bit(at).into()).collect()
            }
            _ => Vec::new(),
        };
        for (at, Flop { controls, loaded, reset_value, .. }) in flops.iter_mut().enumerate() {
            let control = Some((bits[at % bits.len()], level));
            match feature {
                Clock => controls.clock = control,
                Enable => controls.enable = control,
                Set => controls.set = control,
                Clear => controls.clear = control,
                Load | AsyncReset => (controls.load, *loaded) = (control, values[at]),
                SyncReset => (controls.reset, *reset_value) = (control, values[at]),
            }
        }
    }
    Ok(Some(flops))
}

fn spells(letters: &str, features: &[Feature]) -> bool {
    let choices = || features.iter().flat_map(|feature| feature.letters());
    choices().count() == letters.len()
        && choices().zip(letters.bytes()).all(|(choice, letter)| choice.contains(&letter))
}
