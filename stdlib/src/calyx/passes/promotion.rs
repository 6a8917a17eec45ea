//! `static-promotion`: makes static the control whose latency is known, which saves the idle cycle after each group.
//!
//! [`Timing`] says which groups may be promoted. An `if` also needs a condition that its branches do not sway, since
//! a static one reads it while they run.

use std::num::NonZeroU64;

use calyx_ir::{self as ir, BoolAttr, Builder, Control, Guard, Id, NumAttr, RRC, StaticControl};
use calyx_opt::traversal::{CompTraversal, Order};
use calyx_utils::CalyxResult;
use rustc_hash::FxHashMap;

use super::compaction::{self, Continuous};
use super::control::children;
use super::latency::{Latencies, Timing};
use super::option;
use super::wiring::{self, Access};

/// A negative number in an option means no limit.
#[derive(Clone, Copy)]
struct Policy {
    /// Control of this size or less stays dynamic.
    threshold: u64,
    cycle_limit: u64,
    /// How much the branches of an `if` may differ, when it stands by itself.
    if_diff_limit: u64,
    compaction: bool,
}

pub fn run(context: &mut ir::Context) -> CalyxResult<()> {
    let limit = |name, default| -> CalyxResult<u64> {
        Ok(option::<i64>(context, name)?.map_or(default, |given| given.try_into().unwrap_or(u64::MAX)))
    };
    let policy = Policy {
        threshold: limit("static-promotion:threshold", 1)?,
        cycle_limit: limit("static-promotion:cycle-limit", 1 << 25)?,
        if_diff_limit: limit("static-promotion:if-diff-limit", 1)?,
        compaction: option(context, "static-promotion:compaction")?.unwrap_or(true),
    };

    let mut latencies = Latencies::default();
    let mut components = CompTraversal::new(std::mem::take(&mut context.components), Order::Post);
    components.apply_update(|component, _| {
        promote_control(component, &context.lib, &latencies, policy);
        let is_top = component.name == context.entrypoint;
        if let Some(latency) = component.control.borrow().get_latency().and_then(NonZeroU64::new)
            && !is_top
            && !component.is_static()
        {
            component.latency = Some(latency);
            component.attributes.insert(BoolAttr::Promoted, 1);
        }
        latencies.add(component);
        Ok(())
    })?;
    context.components = components.take();
    Ok(())
}

fn promote_control(
    component: &mut ir::Component,
    library: &ir::LibrarySignatures,
    latencies: &Latencies,
    policy: Policy,
) {
    let timing = Timing::new(component, latencies);
    let groups = component.groups.iter().map(|group| group.borrow());
    let group_latencies = groups.filter_map(|group| Some((group.name(), timing.of_group(&group)?))).collect();
    let own_static_groups: Vec<_> = component.static_groups.iter().cloned().collect();
    let continuous = Continuous::of(component);
    let control = component.control.clone();
    let mut promoter = Promoter {
        builder: Builder::new(component, library),
        timing: &timing,
        continuous,
        policy,
        group_latencies,
        static_groups: FxHashMap::default(),
        delays: FxHashMap::default(),
    };
    promoter.promote(&mut control.borrow_mut());

    component.for_each_assignment(|assignment| timing.pause_on_done(assignment, |_| Guard::True));
    for group in own_static_groups {
        for assignment in &mut group.borrow_mut().assignments {
            timing.pause_on_done(assignment, |_| Guard::True);
        }
    }
}

/// Roughly how many states a statement would take.
fn size(statement: &Control) -> u64 {
    let own = match statement {
        Control::Seq(_) | Control::Par(_) | Control::Empty(_) => 0,
        Control::Enable(_) | Control::Invoke(_) | Control::Static(_) => 1,
        Control::If(_) | Control::While(_) | Control::Repeat(_) => 3,
    };
    own + children(statement).into_iter().map(size).sum::<u64>()
}

/// A statement that can be promoted, and its latency.
type Timed = (Control, u64);

struct Promoter<'a> {
    builder: Builder<'a>,
    timing: &'a Timing<'a>,
    continuous: Continuous,
    policy: Policy,
    group_latencies: FxHashMap<Id, u64>,
    /// The static form of each dynamic group.
    static_groups: FxHashMap<Id, RRC<ir::StaticGroup>>,
    /// A group that does nothing, for each length.
    delays: FxHashMap<u64, RRC<ir::StaticGroup>>,
}

impl Promoter<'_> {
    /// Promotes what is worth it in a statement. Gives its latency, if the whole could be promoted.
    fn promote(&mut self, statement: &mut Control) -> Option<u64> {
        let mut is_balanced = true;
        let latency = match statement {
            Control::Static(inner) => return Some(inner.get_latency()),
            Control::Empty(_) => return Some(0),
            Control::Invoke(_) => return None,
            Control::Seq(seq) => {
                let (statements, latency) = self.promote_seq(std::mem::take(&mut seq.stmts));
                let mut attributes = std::mem::take(&mut seq.attributes);
                // Calyx's own promotion forgets this hint, and cycle counts are to agree with it.
                attributes.remove(BoolAttr::NewFSM);
                *statement = unless_alone(statements, |stmts| Control::Seq(ir::Seq { stmts, attributes }));
                return latency.filter(|&latency| statement.is_static() || latency < self.policy.cycle_limit);
            }
            Control::Par(par) => {
                let (threads, latency) = self.promote_par(std::mem::take(&mut par.stmts));
                *statement = unless_alone(threads, Control::par);
                return latency;
            }
            Control::Enable(enable) => *self.group_latencies.get(&enable.group.borrow().name())?,
            Control::If(branch) => {
                let latencies = [self.promote(&mut branch.tbranch), self.promote(&mut branch.fbranch)];
                let [Some(then), Some(otherwise)] = latencies else { return None };
                is_balanced = then.abs_diff(otherwise) <= self.policy.if_diff_limit;
                let condition = branch.port.clone();
                if branch.cond.is_some() || !wiring::is_steady(&condition, &self.timing.continuous, statement) {
                    return None;
                }
                then.max(otherwise)
            }
            Control::While(ir::While { body, cond, attributes, .. }) => {
                let latency = self.promote(body)?;
                if cond.is_some() {
                    return None;
                }
                latency.checked_mul(attributes.get(NumAttr::Bound)?)?
            }
            Control::Repeat(repeat) => self.promote(&mut repeat.body)?.checked_mul(repeat.num_repeats)?,
        };
        if latency >= self.policy.cycle_limit {
            return None;
        }
        if is_balanced && size(statement) > self.policy.threshold {
            *statement = Control::Static(self.convert(statement.take_control()));
        }
        Some(latency)
    }

    fn promote_seq(&mut self, statements: Vec<Control>) -> (Vec<Control>, Option<u64>) {
        let mut promoted = Vec::new();
        let mut run = Vec::new();
        let mut is_whole = true;
        for mut statement in statements {
            match self.promote(&mut statement) {
                Some(latency) => run.push((statement, latency)),
                None => {
                    promoted.extend(self.promote_run(std::mem::take(&mut run)).into_iter().map(|(it, _)| it));
                    promoted.push(statement);
                    is_whole = false;
                }
            }
        }
        let last = self.promote_run(run);
        let latency = last.iter().map(|(_, latency)| latency).sum();
        promoted.extend(last.into_iter().map(|(statement, _)| statement));
        (promoted, is_whole.then_some(latency))
    }

    /// Promotes consecutive statements of a `seq` together.
    fn promote_run(&mut self, mut run: Vec<Timed>) -> Vec<Timed> {
        let total: u64 = run.iter().map(|(_, latency)| latency).sum();
        if self.policy.compaction && run.len() > 1 {
            let accesses = run.iter().map(|(statement, latency)| (Access::of(statement), *latency));
            let starts = compaction::schedule(accesses, &self.continuous);
            let end = run.iter().zip(&starts).map(|((_, latency), start)| start + latency).max().unwrap_or(0);
            if end < total {
                let threads = run.into_iter().zip(starts).map(|((it, _), start)| self.delayed(it, start)).collect();
                return vec![(Control::Static(StaticControl::par(threads, end)), end)];
            }
        }
        if run.iter().map(|(statement, _)| size(statement)).sum::<u64>() <= self.policy.threshold {
            return run;
        }
        if total >= self.policy.cycle_limit && run.len() > 1 {
            let second_half = run.split_off(run.len() / 2);
            return [run, second_half].into_iter().flat_map(|half| self.promote_run(half)).collect();
        }
        let whole = unless_alone(run.into_iter().map(|(statement, _)| statement).collect(), Control::seq);
        vec![(Control::Static(self.convert(whole)), total)]
    }

    fn delayed(&mut self, statement: Control, delay: u64) -> StaticControl {
        let statement = self.convert(statement);
        if delay == 0 {
            return statement;
        }
        let idle = self.delays.entry(delay).or_insert_with(|| self.builder.add_static_group("no_op", delay));
        let latency = delay + statement.get_latency();
        StaticControl::seq(vec![idle.clone().into(), statement], latency)
    }

    fn promote_par(&mut self, threads: Vec<Control>) -> (Vec<Control>, Option<u64>) {
        let mut timed = Vec::new();
        let mut others = Vec::new();
        let mut longest = 0;
        for mut thread in threads {
            match self.promote(&mut thread).filter(|&latency| latency < self.policy.cycle_limit) {
                Some(latency) => {
                    longest = longest.max(latency);
                    timed.push(thread);
                }
                None => others.push(thread),
            }
        }
        let latency = others.is_empty().then_some(longest);
        if (timed.len() > 1 || others.is_empty()) && timed.iter().map(size).sum::<u64>() > self.policy.threshold {
            timed = vec![Control::Static(self.convert(Control::par(timed)))];
        }
        timed.extend(others);
        (timed, latency)
    }

    /// The static form of a statement for which [`Self::promote`] gave a latency.
    fn convert(&mut self, statement: Control) -> StaticControl {
        let repeat = |body: StaticControl, times| StaticControl::repeat(times, times * body.get_latency(), body.into());
        match statement {
            Control::Static(inner) => inner,
            Control::Empty(_) => StaticControl::empty(),
            Control::Enable(enable) => self.static_group(&enable.group.borrow()).into(),
            Control::Seq(seq) => {
                let statements: Vec<_> = seq.stmts.into_iter().map(|it| self.convert(it)).collect();
                let latency = statements.iter().map(StaticControl::get_latency).sum();
                StaticControl::seq(statements, latency)
            }
            Control::Par(par) => {
                let threads: Vec<_> = par.stmts.into_iter().map(|it| self.convert(it)).collect();
                let latency = threads.iter().map(StaticControl::get_latency).max().unwrap_or(0);
                StaticControl::par(threads, latency)
            }
            Control::If(branch) => {
                let then = self.convert(*branch.tbranch);
                let otherwise = self.convert(*branch.fbranch);
                let latency = then.get_latency().max(otherwise.get_latency());
                StaticControl::static_if(branch.port, then.into(), otherwise.into(), latency)
            }
            Control::While(bounded) => {
                repeat(self.convert(*bounded.body), bounded.attributes.get(NumAttr::Bound).unwrap_or(0))
            }
            Control::Repeat(counted) => repeat(self.convert(*counted.body), counted.num_repeats),
            Control::Invoke(_) => unreachable!("an invoke is given no latency"),
        }
    }

    fn static_group(&mut self, group: &ir::Group) -> RRC<ir::StaticGroup> {
        let make = || {
            let latency = self.group_latencies[&group.name()];
            let promoted = self.builder.add_static_group(group.name(), latency);
            promoted.borrow_mut().assignments = self.timing.static_assignments(group, latency);
            promoted
        };
        self.static_groups.entry(group.name()).or_insert_with(make).clone()
    }
}

fn unless_alone(statements: Vec<Control>, join: impl FnOnce(Vec<Control>) -> Control) -> Control {
    match <[Control; 1]>::try_from(statements) {
        Ok([only]) => only,
        Err(statements) => join(statements),
    }
}
