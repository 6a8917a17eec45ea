//! Callbacks: at a time, on a change of a value, and at the start and the end (IEEE 1800-2017 38.36).
//!
//! A change is noticed by comparison, each time that logic has settled. So watching a signal costs the design nothing,
//! and works the same beside machine code.

#![allow(non_upper_case_globals)]

use std::collections::BTreeSet;

use fud3_sim_ir::{LogicWord, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::errors::{self, Result};
use super::formats::{Buffer, CValue};
use super::items::Item;
use super::names::*;
use super::objects::{Handle, Object, Sort};
use super::values::unit_of;
use crate::c::{Stdout, Time, state};
use crate::run;
use crate::symbols::{Symbol, table};

/// `s_cb_data`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Data {
    reason: i32,
    routine: Option<unsafe extern "C" fn(*mut Data) -> i32>,
    object: Handle,
    time: *mut Time,
    value: *mut CValue,
    index: i32,
    user_data: usize,
}

/// The parts of a time step, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Start,
    AfterDelay,
    ReadWrite,
    End,
    ReadOnly,
}

/// The module need not keep what its data points to, so that is copied.
#[derive(Clone, Copy)]
struct Callback {
    data: Data,
    time: Option<Time>,
    value: Option<CValue>,
    due: Option<(u64, Phase)>,
}

struct Watch {
    number: usize,
    item: &'static Item,
    /// It is unknown until the run begins.
    last: Option<Value>,
    /// The same, if it is narrow and has been looked at. Most looks find no change, and this is quick to compare.
    word: Option<LogicWord>,
}

#[derive(Default)]
struct Callbacks {
    /// By number, which is the order in which they were registered.
    all: FxHashMap<usize, Callback>,
    timed: BTreeSet<(u64, Phase, usize)>,
    watches: Vec<Watch>,
    /// What has changed along with the signal whose callback is running, each with its value before. Changes count as
    /// coming one by one, so a watch that begins now still hears of these.
    unannounced: Vec<(&'static Item, Value)>,
    /// The numbers and reasons of those that wait for neither a time nor a value.
    others: Vec<(usize, i32)>,
    registered: usize,
    is_silenced: bool,
}

state! { fn callbacks() -> Callbacks }

pub(super) fn symbols() -> Vec<Symbol> {
    table! { vpi_register_cb => register, vpi_remove_cb => remove, vpi_get_cb_info => get_info }
}

#[inline]
pub(super) fn is_idle() -> bool {
    callbacks().all.is_empty()
}

pub(crate) fn is_watching() -> bool {
    let callbacks = callbacks();
    !callbacks.watches.is_empty() || callbacks.others.iter().any(|&(_, reason)| reason == cbNextSimTime)
}

pub(super) fn next_time() -> Option<u64> {
    callbacks().timed.first().map(|&(time, ..)| time)
}

/// A module that has ended the run may have shut down, and hears of nothing but the end.
pub(super) fn silence() {
    callbacks().is_silenced = true;
}

pub(crate) fn end() {
    announce(cbEndOfSimulation);
}

/// Runs those that wait for this reason. Each of these functions returns whether there were any.
pub(super) fn announce(reason: i32) -> bool {
    let waiting = callbacks().others.iter().filter(|it| it.1 == reason).map(|it| it.0).collect();
    run_once(waiting)
}

/// Those that they register for the same phase wait until this is next called.
pub(super) fn run_due(now: u64, phase: Phase) -> bool {
    if callbacks().timed.first().is_none_or(|&(time, first, _)| time != now || first > phase) {
        return false;
    }
    let due = callbacks().timed.range((now, phase, 0)..(now, phase, usize::MAX)).map(|it| it.2).collect();
    run_once(due)
}

fn run_once(numbers: SmallVec<[usize; 4]>) -> bool {
    for &number in &numbers {
        // An earlier one may have removed it.
        if let Some(callback) = take(number) {
            callback.run(None);
        }
    }
    !numbers.is_empty()
}

pub(super) fn notice_changes() -> bool {
    let mut changed: SmallVec<[(usize, &Item, Value, Value); 2]> = SmallVec::new();
    for watch in &mut callbacks().watches {
        let word = run::with_access(|access| access.narrow(&watch.item.value)).flatten();
        if word.is_some() && std::mem::replace(&mut watch.word, word) == word {
            continue;
        }
        let Ok(now) = watch.item.read() else { continue };
        if watch.last.as_ref() != Some(&now)
            && let Some(before) = watch.last.replace(now.clone())
        {
            changed.push((watch.number, watch.item, before, now));
        }
    }
    let any = !changed.is_empty();
    callbacks().unannounced.extend(changed.iter().skip(1).map(|(_, item, before, _)| (*item, before.clone())));
    for (number, item, before, now) in changed {
        callbacks().unannounced.retain(|(other, _)| !std::ptr::eq(*other, item));
        let current = || callbacks().all.get(&number).copied();
        let (Value::Items(before), Value::Items(now), Some((left, right))) = (&before, &now, item.range()) else {
            current().inspect(|callback| callback.run(Some(&now)));
            continue;
        };
        // An array has a call for each element that has changed.
        for (index, (_, value)) in (left.min(right)..).zip(before.iter().zip(now)).filter(|(_, (a, b))| a != b) {
            current().inspect(|&it| Callback { data: Data { index, ..it.data }, ..it }.run(Some(value)));
        }
    }
    any
}

impl Callback {
    fn run(mut self, changed: Option<&Value>) {
        let Some(routine) = self.data.routine else { return };
        if callbacks().is_silenced && self.data.reason != cbEndOfSimulation {
            return;
        }
        let object = self.data.object;
        let mut buffer = Buffer::default();
        if let Some(time) = &mut self.time {
            time.set(run::time().unwrap_or(0), || unit_of(object));
        }
        if let (Some(value), Some(changed)) = (&mut self.value, changed) {
            errors::guard(|| value.fill(changed, object.object().is_ok_and(Object::is_signed), &mut buffer));
        }
        let time = self.time.as_mut().map_or(std::ptr::null_mut(), std::ptr::from_mut);
        let value = self.value.as_mut().map_or(std::ptr::null_mut(), std::ptr::from_mut);
        Stdout::catch_up();
        // SAFETY: the module has registered it for this, and all that the data points to outlives the call.
        unsafe { routine(&mut Data { time, value, ..self.data }) };
    }
}

fn take(number: usize) -> Option<Callback> {
    let mut callbacks = callbacks();
    let callback = callbacks.all.remove(&number)?;
    match callback.due {
        Some((time, phase)) => drop(callbacks.timed.remove(&(time, phase, number))),
        None if callback.data.reason == cbValueChange => callbacks.watches.retain(|watch| watch.number != number),
        None => callbacks.others.retain(|other| other.0 != number),
    }
    Some(callback)
}

fn due(data: &Data, time: Option<Time>) -> Result<Option<(u64, Phase)>> {
    let now = run::time().unwrap_or(0);
    let ticks = time.map_or(0, |time| time.ticks(|| unit_of(data.object)));
    let later = now.saturating_add(ticks);
    Ok(Some(match data.reason {
        cbAtStartOfSimTime | cbAtEndOfSimTime if ticks < now => return Err(format!("time {ticks} has passed")),
        cbAtStartOfSimTime => (ticks, Phase::Start),
        cbAtEndOfSimTime => (ticks, Phase::End),
        cbAfterDelay => (later, Phase::AfterDelay),
        cbReadWriteSynch | cbNBASynch => (later, Phase::ReadWrite),
        cbReadOnlySynch => (later, Phase::ReadOnly),
        cbValueChange | cbNextSimTime | cbEndOfCompile | cbStartOfSimulation | cbEndOfSimulation => return Ok(None),
        reason => return Err(format!("a callback for the reason {reason} is not supported")),
    }))
}

unsafe extern "C" fn register(data: Option<&Data>) -> Handle {
    errors::guard_aloud(|| {
        let data = *data.ok_or("`vpi_register_cb` needs its data")?;
        // Modules leave unset what the reason does not need.
        let has_time = !matches!(data.reason, cbEndOfCompile | cbStartOfSimulation | cbEndOfSimulation);
        // SAFETY: where the reason needs them, each must be null or valid.
        let (time, value) = unsafe {
            let time = if has_time { data.time.as_ref().copied() } else { None };
            (time, if data.reason == cbValueChange { data.value.as_ref().copied() } else { None })
        };
        let due = due(&data, time)?;
        let watched = (data.reason == cbValueChange).then(|| data.object.item().ok_or("only a signal can be watched"));
        let watched = watched.transpose()?.map(|item| (item, item.read().ok()));

        let mut callbacks = callbacks();
        callbacks.registered += 1;
        let number = callbacks.registered;
        match (due, watched) {
            (Some((time, phase)), _) => drop(callbacks.timed.insert((time, phase, number))),
            (_, Some((item, last))) => {
                let before = callbacks.unannounced.iter().find(|(other, _)| std::ptr::eq(*other, item));
                let last = before.map(|(_, value)| value.clone()).or(last);
                callbacks.watches.push(Watch { number, item, last, word: None });
            }
            _ => callbacks.others.push((number, data.reason)),
        }
        callbacks.all.insert(number, Callback { data, time, value, due });
        Ok(Handle::new(Sort::Callback, number))
    })
}

/// One that has already run is gone, and to remove it is no mistake.
extern "C" fn remove(handle: Handle) -> i32 {
    errors::guard(|| {
        take(handle.number(Sort::Callback).ok_or("the handle is not that of a callback")?);
        Ok(1)
    })
}

extern "C" fn get_info(handle: Handle, data: Option<&mut std::mem::MaybeUninit<Data>>) {
    errors::guard(|| {
        let callback = handle.number(Sort::Callback).and_then(|number| callbacks().all.get(&number).copied());
        let (callback, data) = callback.zip(data).ok_or("the handle is not that of a callback")?;
        data.write(Data { time: std::ptr::null_mut(), value: std::ptr::null_mut(), ..callback.data });
        Ok(())
    });
}
