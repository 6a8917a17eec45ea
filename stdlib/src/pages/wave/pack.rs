//! A waveform as `wave/load.js` reads it: an index in JSON, and the changes as bytes.
//!
//! A signal's bytes are its times, as varints of their differences, then its values, and then, if any bit is
//! ever x or z, the same again to mark those bits.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use serde::Serialize;
use wellen::simple::Waveform;
use wellen::{BitVecRef, Hierarchy, ItemRef, SignalEncoding, SignalRef, SignalValueRef, Var, VarType};

use super::notes::{Failure, Notes, Types};
use super::{MAX_DEPTH, MAX_VALUES, MAX_WIDTH, TOO_LARGE};

/// JavaScript's numbers are whole up to here.
const MAX_TIME: u64 = 1 << 53;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Index {
    timescale: Option<Timescale>,
    start: u64,
    end: u64,
    scopes: Vec<Scope>,
    variables: Vec<Variable>,
    signals: Vec<Signal>,
    types: Types,
    failures: Vec<Failure>,
    failure_count: u64,
}

#[derive(Serialize)]
struct Timescale {
    factor: u32,
    exponent: i32,
}

#[derive(Serialize)]
struct Scope {
    name: String,
    parent: usize,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    scope: usize,
    signal: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    signed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<BTreeMap<String, String>>,
    /// Whether the file has each of its bits as a wire, which `wellen` has joined.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    joined: bool,
}

#[derive(Serialize)]
struct Signal {
    kind: &'static str,
    width: u32,
    changes: usize,
    offset: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unknown: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    texts: Vec<String>,
}

pub(super) fn pack(waveform: &mut Waveform, notes: Notes) -> Result<(Index, Vec<u8>)> {
    let Notes { types, failures, failure_count } = notes;
    let mut index = Index { types, failures, failure_count, ..Index::default() };
    let times = index.take_times(waveform)?;
    let signals = Vec::from_iter(index.take_names(waveform.hierarchy())?);
    waveform.load_signals(&signals);
    let mut bytes = Vec::new();
    for signal in signals {
        let encoding = waveform.hierarchy().get_signal_tpe(signal).context("a signal has no type")?;
        let changes = waveform.get_signal(signal).context("a signal has no changes")?;
        index.signals.push(pack_signal(changes, encoding, &times, &mut bytes)?);
    }
    Ok((index, bytes))
}

impl Index {
    /// Gives the table of times, in a coarser unit if that is what it takes for them to fit.
    fn take_times(&mut self, waveform: &Waveform) -> Result<Vec<u64>> {
        let mut times = waveform.time_table().to_vec();
        ensure!(times.is_sorted(), "time goes back in it");
        self.timescale = waveform
            .hierarchy()
            .timescale()
            .filter(|scale| scale.factor > 0)
            .and_then(|scale| Some(Timescale { factor: scale.factor, exponent: scale.unit.to_exponent()?.into() }));
        while times.last() > Some(&MAX_TIME) {
            let is_round = times.iter().all(|time| time % 10 == 0);
            let scale = if is_round { self.timescale.as_mut() } else { None };
            scale.context("a page can hold no time past 2^53 of the shortest steps")?.exponent += 1;
            times.iter_mut().for_each(|time| *time /= 10);
            self.failures.iter_mut().for_each(|failure| failure.time /= 10);
        }
        (self.start, self.end) = (*times.first().unwrap_or(&0), *times.last().unwrap_or(&0));
        Ok(times)
    }

    /// Gives the signals that the variables name, in the order of their numbers.
    fn take_names(&mut self, hierarchy: &Hierarchy) -> Result<IndexSet<SignalRef>> {
        let mut signals = IndexSet::new();
        let mut open = vec![(0, hierarchy.items().collect::<Vec<_>>().into_iter())];
        while let Some((scope, items)) = open.last_mut() {
            let scope = *scope;
            match items.next() {
                Some(ItemRef::Scope(inner)) => {
                    ensure!(open.len() <= MAX_DEPTH, "scopes are nested more than {MAX_DEPTH} deep");
                    self.scopes.push(Scope { name: hierarchy[inner].name(hierarchy).into(), parent: scope });
                    open.push((self.scopes.len(), hierarchy[inner].items(hierarchy).collect::<Vec<_>>().into_iter()));
                }
                Some(ItemRef::Var(var)) => {
                    let var = &hierarchy[var];
                    let is_narrow = var.length(hierarchy).is_none_or(|width| width <= MAX_WIDTH);
                    ensure!(is_narrow, "`{}` has more than {MAX_WIDTH} bits", var.full_name(hierarchy));
                    self.variables.push(variable(var, hierarchy, scope, signals.insert_full(var.signal_ref()).0));
                }
                None => drop(open.pop()),
            }
        }
        Ok(signals)
    }
}

fn variable(var: &Var, hierarchy: &Hierarchy, scope: usize, signal: usize) -> Variable {
    let range = var.index().map(|index| match (index.msb(), index.lsb()) {
        (high, low) if high == low => format!("[{low}]"),
        (high, low) => format!("[{high}:{low}]"),
    });
    let names = var.enum_type(hierarchy).map(|(_, names)| {
        let width = var.length(hierarchy).unwrap_or(0).min(u16::MAX.into()) as usize;
        names.into_iter().map(|(bits, name)| (format!("{bits:0>width$}"), name.into())).collect()
    });
    let signed = matches!(
        var.var_type(),
        VarType::Integer | VarType::Int | VarType::ShortInt | VarType::LongInt | VarType::Byte
    );
    let is_bit = |&wire: &SignalRef| hierarchy.get_signal_tpe(wire) == Some(SignalEncoding::BitVector(1));
    let joined = hierarchy.get_derived_signal(var.signal_ref()).is_some_and(|whole| whole.inputs().iter().all(is_bit));
    Variable { name: var.name(hierarchy).into(), scope, signal, range, signed, names, joined }
}

fn pack_signal(signal: &wellen::Signal, encoding: SignalEncoding, times: &[u64], out: &mut Vec<u8>) -> Result<Signal> {
    let (kind, width) = match encoding {
        SignalEncoding::BitVector(0) => ("event", 0),
        SignalEncoding::BitVector(width) => ("bits", width),
        SignalEncoding::Real => ("real", 0),
        SignalEncoding::String => ("text", 0),
    };
    let mut packed = Signal { kind, width, changes: 0, offset: out.len(), unknown: false, texts: Vec::new() };
    let mut values = Vec::new();
    let mut unknown = Vec::new();
    let mut then = 0;
    let mut before = None;
    let mut changes = signal.iter_changes().map(|(time, value)| (times[time as usize], value)).peekable();
    while let Some((time, value)) = changes.next() {
        // The last value at a time is the one that counts.
        if changes.peek().is_some_and(|&(next, _)| next == time) || (before == Some(value) && !value.is_event()) {
            continue;
        }
        leb128::write::unsigned(out, time - then)?;
        (then, before) = (time, Some(value));
        packed.changes += 1;
        match value {
            SignalValueRef::BitVec(bits) => pack_bits(bits, &mut values, &mut unknown),
            SignalValueRef::Real(real) => values.extend(real.to_le_bytes()),
            SignalValueRef::String(text) => packed.texts.push(as_utf8(text)),
            SignalValueRef::Event => {}
        }
        ensure!(out.len() + values.len() + unknown.len() <= MAX_VALUES, TOO_LARGE);
    }
    out.extend(&values);
    packed.unknown = !unknown.is_empty();
    if packed.unknown {
        unknown.resize(values.len(), 0);
        out.extend(unknown);
    }
    Ok(packed)
}

/// `unknown` reaches only as far as its last bit that is set. VHDL's H and L count as 1 and 0, and U, W and - as x.
fn pack_bits(bits: BitVecRef<'_>, values: &mut Vec<u8>, unknown: &mut Vec<u8>) {
    let start = values.len();
    if let Some(bytes) = bits.be_bytes() {
        values.extend(bytes.iter().rev());
        values[start + bytes.len() - 1] &= u8::MAX >> (bits.width().wrapping_neg() % 8);
        return;
    }
    values.resize(start + bits.width().div_ceil(8) as usize, 0);
    for (place, bit) in bits.iter_lsb_to_msb().enumerate() {
        let at = start + place / 8;
        let letter = bit.as_ascii();
        values[at] |= u8::from(matches!(letter, '1' | 'h' | 'z')) << (place % 8);
        if !matches!(letter, '0' | '1' | 'l' | 'h') {
            unknown.resize(at + 1, 0);
            unknown[at] |= 1 << (place % 8);
        }
    }
}

/// `wellen` takes each byte of a string for a character.
fn as_utf8(text: &str) -> String {
    let bytes: Option<Vec<u8>> = text.chars().map(|letter| letter.try_into().ok()).collect();
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_else(|| text.into())
}
