//! `vpi_put_value`, and the writes that wait for their time (IEEE 1800-2017 38.34).
//!
//! A write with a delay of 0 waits until the design has nothing more to do at this time, and all such writes then
//! happen together. So what a bench writes at a clock's edge never races with the registers.

#![allow(non_upper_case_globals)]

use std::collections::BTreeMap;

use fud3_sim_ir::{Argument, Expr, Hold, SignalKind, Stmt, Value, VarId};
use rustc_hash::FxHashSet;

use super::errors::{self, Result};
use super::formats::CValue;
use super::items::Item;
use super::names::*;
use super::objects::{Handle, Object};
use super::values::{NOT_RUNNING, unit_of};
use crate::c::{Time, state};
use crate::symbols::{Symbol, table};
use crate::vector::Vector;
use crate::{crash, run};

/// The flags beyond these only ask for a handle of the event, or say how memory is kept.
const MODE: i32 = 0xfff;

struct Write {
    item: &'static Item,
    action: Action,
}

enum Action {
    Deposit(Value),
    Force(Value),
    Release,
}

#[derive(Default)]
struct Writes {
    /// For the present time.
    waiting: Vec<Write>,
    later: BTreeMap<u64, Vec<Write>>,
    is_forbidden: bool,
    /// The variables that logic drives, once a write has needed to know.
    driven: Option<FxHashSet<VarId>>,
    /// Whether one of those that are waiting is beyond machine code.
    waits_for_interpreter: bool,
    /// Whether a driven variable has been written. Machine code would undo that at once, and not when a driver changes.
    has_overwritten: bool,
}

state! { fn writes() -> Writes }

pub(super) fn symbols() -> Vec<Symbol> {
    table! { vpi_put_value => put_value }
}

#[inline]
pub(super) fn is_idle() -> bool {
    let writes = writes();
    writes.waiting.is_empty() && writes.later.is_empty()
}

#[inline]
pub(crate) fn needs_interpreter() -> bool {
    let writes = writes();
    writes.waits_for_interpreter || writes.has_overwritten
}

pub(super) fn next_time() -> Option<u64> {
    writes().later.first_key_value().map(|(&time, _)| time)
}

pub(super) fn forbidding(work: impl FnOnce()) {
    writes().is_forbidden = true;
    work();
    writes().is_forbidden = false;
}

/// Does the writes whose delay has ended. Returns whether there were any.
pub(super) fn release_due(now: u64) -> bool {
    let Some(due) = writes().later.remove(&now) else { return false };
    due.into_iter().for_each(Write::start);
    true
}

/// Returns whether there were any.
pub(super) fn apply_waiting() -> bool {
    let mut waiting = std::mem::take(&mut writes().waiting);
    let any = !waiting.is_empty();
    waiting.drain(..).for_each(Write::apply);
    let mut writes = writes();
    writes.waits_for_interpreter &= !writes.waiting.is_empty();
    // The vector goes back, to save making one in each time step.
    waiting.append(&mut writes.waiting);
    writes.waiting = waiting;
    any
}

impl Write {
    /// Also notes what follows from that.
    fn needs_interpreter(&self) -> bool {
        let mut writes = writes();
        let driven =
            writes.driven.get_or_insert_with(|| run::with_access(|it| it.driven().collect()).unwrap_or_default());
        let is_deposit = matches!(self.action, Action::Deposit(_));
        let overwrites = is_deposit && driven.contains(&self.item.var);
        writes.has_overwritten |= overwrites;
        overwrites || !is_deposit
    }

    /// Does it now, unless machine code must first be put aside.
    fn start(self) {
        if self.needs_interpreter() && run::with_access(|access| access.is_accelerated()) == Some(true) {
            return self.wait();
        }
        // What has been written earlier must not come later.
        writes()
            .waiting
            .retain(|other| !std::ptr::eq(other.item, self.item) || !matches!(other.action, Action::Deposit(_)));
        self.apply();
    }

    fn wait(self) {
        let needs_interpreter = self.needs_interpreter();
        let mut writes = writes();
        writes.waits_for_interpreter |= needs_interpreter;
        writes.waiting.push(self);
    }

    fn apply(self) {
        let place = self.item.place.clone();
        let constant = |value| Expr::constant(self.item.place.ty.clone(), value);
        let stmt = match self.action {
            Action::Deposit(value) => Stmt::Assign(place, constant(value)),
            Action::Force(value) => Stmt::Force(place, constant(value), Hold::Force),
            Action::Release => Stmt::Release(place, Hold::Force),
        };
        if let Some(Err(error)) = run::with_access(|access| access.run(&stmt)) {
            crash::fatal(&error.to_string());
        }
    }

    /// An inertial write cancels all that are pending for its object, and one by transport those after it.
    fn schedule(self, time: u64, mode: i32) {
        let later = &mut writes().later;
        let first_cancelled = match mode {
            vpiInertialDelay => 0,
            vpiTransportDelay => time.saturating_add(1),
            _ => u64::MAX,
        };
        for (_, pending) in later.range_mut(first_cancelled..) {
            pending.retain(|other| !std::ptr::eq(other.item, self.item));
        }
        later.retain(|_, pending| !pending.is_empty());
        later.entry(time).or_default().push(self);
    }
}

/// # Safety
///
/// As for [`CValue::read`].
unsafe fn put_in_signal(item: &'static Item, value: Option<&mut CValue>, delay: u64, mode: i32) -> Result<()> {
    let now = run::time().ok_or(NOT_RUNNING)?;
    if writes().is_forbidden {
        return Err(format!("`{}` is written in a read-only callback", item.name));
    }
    // SAFETY: the caller has promised it.
    let given = || unsafe { value.as_ref().ok_or("`vpi_put_value` needs a value")?.read(&item.place.ty) };
    let action = match mode {
        _ if item.kind == SignalKind::Event => Action::Deposit(triggered(item.read()?)),
        vpiNoDelay..=vpiPureTransportDelay => Action::Deposit(given()?),
        vpiForceFlag => Action::Force(given()?),
        vpiReleaseFlag => Action::Release,
        _ => return Err(format!("`vpi_put_value` has no mode {mode}")),
    };
    let write = Write { item, action };
    match mode {
        vpiInertialDelay..=vpiPureTransportDelay if delay == 0 => write.wait(),
        vpiInertialDelay..=vpiPureTransportDelay => write.schedule(now.saturating_add(delay), mode),
        _ => write.start(),
    }
    Ok(())
}

/// An event is a counter.
fn triggered(mut event: Value) -> Value {
    if let Some(count) = Vector::of(&event) {
        let one = fud3_sim_ir::Bits::from_u64(count.width(), 1);
        Vector::known(fud3_sim_ir::BinaryOp::Add.apply(&count.ones(), &one)).assign_to(&mut event);
    }
    event
}

unsafe extern "C" fn put_value(handle: Handle, value: Option<&mut CValue>, time: Option<&Time>, flags: i32) -> Handle {
    errors::guard_aloud(|| {
        let mode = flags & MODE;
        let (site, operand, ty) = match handle.object()? {
            Object::Item(item, ..) => {
                let is_delayed = (vpiInertialDelay..=vpiPureTransportDelay).contains(&mode);
                let delay = if is_delayed { time.map_or(0, |time| time.ticks(|| unit_of(handle))) } else { 0 };
                // SAFETY: C must pass a value that is what its format says.
                return unsafe { put_in_signal(item, value, delay, mode) };
            }
            Object::Call(site) => (site, None, site.result),
            Object::Argument(site, at) if matches!(site.argument(*at), Argument::Ref(_)) && mode < vpiForceFlag => {
                (site, Some(*at), site.type_of(*at))
            }
            other => return Err(format!("a {} cannot be written in this way", type_name(other.vpi_type()))),
        };
        // SAFETY: as above.
        let value = unsafe { value.ok_or("`vpi_put_value` needs a value")?.read(ty) }?;
        site.with_value(operand, |stored| *stored = value)
    });
    Handle::NULL
}
