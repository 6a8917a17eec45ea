//! `compile-static`: gives each static group a counter of its cycles, and a dynamic group that waits for it.
//!
//! Groups share a counter only if they cannot run at once. Counters are numbered like slots on a stack: the
//! statements of a `seq` use the same ones, while the threads of a `par`, and the groups that a group starts, each
//! take the next free ones.

use calyx_ir::{self as ir, Assignment, Builder, Control, Guard, Id, Nothing, PortComp, PortParent, RRC};
use calyx_ir::{StaticControl, StaticTiming};
use calyx_utils::{CalyxResult, Error};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::control::{bottom_up, children_mut};
use super::wiring::{self, Drivers, Port, assign, constant, key, one};

type StaticGroup = RRC<ir::StaticGroup>;

pub fn run(context: &mut ir::Context) -> CalyxResult<()> {
    for component in &mut context.components {
        let mut is_inlined = true;
        bottom_up(&mut component.control.borrow_mut(), &mut |statement| {
            is_inlined &= !statement.is_static() || enabled(statement).is_some();
        });
        if !is_inlined {
            return Err(Error::malformed_control("`compile-static` needs `static-inline` to run before it"));
        }
        compile(component, &context.lib);
    }
    Ok(())
}

fn compile(component: &mut ir::Component, library: &ir::LibrarySignatures) {
    let control = component.control.clone();
    let mut control = control.borrow_mut();
    // The control of a static component has become continuous assignments, which start its loops.
    let mut loose = Vec::new();
    component.iter_assignments(|assignment| loose.extend(started(&assignment.dst)));
    let loose: Vec<_> = loose.into_iter().unique_by(|group| group.borrow().name()).collect();

    let mut longest = Vec::new();
    let mut free = place(&mut control, 0, &mut |statement, slot| match enabled(statement) {
        Some(group) => measure(&group, slot, &mut longest),
        None => slot,
    });
    let mut loose_slots = Vec::new();
    for group in &loose {
        loose_slots.push(free);
        free = measure(group, free, &mut longest);
    }

    let continuous = Drivers::of(&component.continuous_assignments);
    let mut builder = Builder::new(component, library);
    let counters = longest.iter().map(|&latency| Counter::new(latency, &mut builder)).collect();
    let mut compiler = Compiler { builder, counters, runners: FxHashMap::default(), flags: FxHashMap::default() };
    compiler.control(&mut control, 0, &continuous);
    let mut starts = ir::Rewriter::default();
    for (group, slot) in loose.iter().zip(loose_slots) {
        starts.port_map.insert(key(&group.borrow().get("go")), compiler.runner(group, slot).0.borrow().get("go"));
    }
    component.for_each_assignment(|assignment| starts.rewrite_assign(assignment));
    component.static_groups.clear();
}

fn enabled(statement: &Control) -> Option<StaticGroup> {
    match statement {
        Control::Static(StaticControl::Enable(enable)) => Some(enable.group.clone()),
        _ => None,
    }
}

/// The static group whose `go` this is.
fn started(port: &Port) -> Option<StaticGroup> {
    match &port.borrow().parent {
        PortParent::StaticGroup(group) => Some(group.upgrade()),
        _ => None,
    }
}

fn started_by(group: &StaticGroup) -> Vec<StaticGroup> {
    let group = group.borrow();
    let started = group.assignments.iter().filter_map(|assignment| started(&assignment.dst));
    started.unique_by(|group| group.borrow().name()).collect()
}

/// Offers each statement its first slot. `visit` gives the next free slot, and is followed into what it leaves.
fn place(control: &mut Control, slot: usize, visit: &mut impl FnMut(&mut Control, usize) -> usize) -> usize {
    let mut free = visit(control, slot);
    let is_parallel = matches!(control, Control::Par(_));
    for child in children_mut(control) {
        let first = if is_parallel { free } else { slot };
        free = free.max(place(child, first, visit));
    }
    free
}

/// Notes how far each slot's counter must count for a group, and gives the next free slot.
fn measure(group: &StaticGroup, slot: usize, longest: &mut Vec<u64>) -> usize {
    longest.resize(longest.len().max(slot + 1), 0);
    longest[slot] = longest[slot].max(group.borrow().latency);
    started_by(group).iter().fold(slot + 1, |free, inner| measure(inner, free, longest))
}

struct Counter {
    register: RRC<ir::Cell>,
    /// One more than the register holds.
    next: Port,
}

impl Counter {
    /// Groups of one cycle need none.
    fn new(latency: u64, builder: &mut Builder<'_>) -> Option<Self> {
        if latency <= 1 {
            return None;
        }
        let width = u64::from(latency.ilog2() + 1);
        let register = builder.add_primitive("fsm", "std_reg", &[width]);
        let adder = builder.add_primitive("adder", "std_add", &[width]);
        let adder = adder.borrow();
        let step = constant(builder, 1, width);
        builder.add_continuous_assignments(vec![
            assign(adder.get("left"), Guard::True, register.borrow().get("out")),
            assign(adder.get("right"), Guard::True, step),
        ]);
        Some(Self { register, next: adder.get("out") })
    }
}

struct Compiler<'a> {
    builder: Builder<'a>,
    counters: Vec<Option<Counter>>,
    /// For a static group in a slot: the dynamic group that runs it over and over, and the next free slot.
    runners: FxHashMap<(Id, usize), (RRC<ir::Group>, usize)>,
    /// For each slot, the register that says that its group has just ended.
    flags: FxHashMap<usize, RRC<ir::Cell>>,
}

impl Compiler<'_> {
    fn control(&mut self, control: &mut Control, slot: usize, continuous: &Drivers) {
        place(control, slot, &mut |statement, slot| {
            let (body, condition) = match &*statement {
                Control::While(ir::While { body, port, cond: None, .. })
                    if body.is_static() && wiring::is_steady(port, continuous, body) =>
                {
                    (enabled(body), Some(port.clone()))
                }
                other => (enabled(other), None),
            };
            let Some(body) = body else { return slot };
            let (runner, free) = self.runner(&body, slot);
            let latency = body.borrow().latency;
            *statement = Control::enable(self.wrapper(&runner.borrow(), latency, slot, condition));
            free
        });
    }

    /// The guard for the cycles from `start` up to `end` of a group.
    fn during(&mut self, (start, end): (u64, u64), latency: u64, slot: usize) -> Guard<Nothing> {
        let (Some(counter), 2..) = (&self.counters[slot], latency) else {
            return if start == 0 && end > 0 { Guard::True } else { !Guard::True };
        };
        let count = counter.register.borrow().get("out");
        let width = count.borrow().width;
        let mut compare =
            |operator, cycle| Guard::CompOp(operator, count.clone(), constant(&mut self.builder, cycle, width));
        if start + 1 == end {
            return compare(PortComp::Eq, start);
        }
        let has_started = if start == 0 { Guard::True } else { compare(PortComp::Geq, start) };
        if end >= latency { has_started } else { has_started & compare(PortComp::Lt, end) }
    }

    fn guard(&mut self, guard: &Guard<StaticTiming>, latency: u64, slot: usize) -> Guard<Nothing> {
        let mut convert = |inner| self.guard(inner, latency, slot);
        match guard {
            Guard::Or(left, right) => convert(left) | convert(right),
            Guard::And(left, right) => convert(left) & convert(right),
            Guard::Not(inner) => !convert(inner),
            Guard::True => Guard::True,
            Guard::CompOp(operator, left, right) => Guard::CompOp(operator.clone(), left.clone(), right.clone()),
            Guard::Port(port) => Guard::Port(port.clone()),
            Guard::Info(timing) => self.during(timing.get_interval(), latency, slot),
        }
    }

    fn runner(&mut self, group: &StaticGroup, slot: usize) -> (RRC<ir::Group>, usize) {
        let name = group.borrow().name();
        if let Some(known) = self.runners.get(&(name, slot)) {
            return known.clone();
        }
        let runner = self.builder.add_group(format!("early_reset_{name}"));
        let mut holes = ir::Rewriter::default();
        holes.port_map.insert(key(&group.borrow().get("go")), runner.borrow().get("go"));
        let mut free = slot + 1;
        for inner in started_by(group) {
            let (inner_runner, next_free) = self.runner(&inner, free);
            holes.port_map.insert(key(&inner.borrow().get("go")), inner_runner.borrow().get("go"));
            free = next_free;
        }

        let group = group.borrow();
        let mut assignments = Vec::new();
        for Assignment { dst, src, guard, attributes } in &group.assignments {
            let guard = self.guard(guard, group.latency, slot);
            let mut assignment =
                Assignment { attributes: attributes.clone(), ..assign(dst.clone(), guard, src.clone()) };
            holes.rewrite_assign(&mut assignment);
            assignments.push(assignment);
        }
        let is_last = self.during((group.latency - 1, group.latency), group.latency, slot);
        if group.latency > 1
            && let Some(Counter { register, next }) = &self.counters[slot]
        {
            // With no driver in the last cycle, the count returns to 0.
            assignments.push(assign(register.borrow().get("in"), !is_last, next.clone()));
            assignments.push(assign(register.borrow().get("write_en"), Guard::True, one(&mut self.builder)));
        }
        let never = constant(&mut self.builder, 0, 1);
        assignments.push(assign(runner.borrow().get("done"), Guard::True, never));
        runner.borrow_mut().assignments = assignments;
        self.runners.insert((name, slot), (runner.clone(), free));
        (runner, free)
    }

    /// A group that runs a static group once, or for as long as a condition holds with no idle cycle between.
    fn wrapper(&mut self, runner: &ir::Group, latency: u64, slot: usize, condition: Option<Port>) -> RRC<ir::Group> {
        let prefix = if condition.is_some() { "while_wrapper" } else { "wrapper" };
        let wrapper = self.builder.add_group(format!("{prefix}_{}", runner.name()));
        let done = wrapper.borrow().get("done");
        let one = one(&mut self.builder);
        let mut assignments = vec![assign(runner.get("go"), Guard::True, one.clone())];
        if let Some(condition) = condition {
            assignments.push(assign(done, !Guard::port(condition) & self.during((0, 1), latency, slot), one));
        } else {
            let is_last = self.during((latency - 1, latency), latency, slot);
            let flag = self.flags.entry(slot).or_insert_with(|| {
                let flag = self.builder.add_primitive("signal_reg", "std_reg", &[1]);
                let always = assign(flag.borrow().get("write_en"), Guard::True, one.clone());
                self.builder.add_continuous_assignments(vec![always]);
                flag
            });
            assignments.push(assign(flag.borrow().get("in"), is_last, one));
            assignments.push(assign(done, Guard::True, flag.borrow().get("out")));
        }
        wrapper.borrow_mut().assignments = assignments;
        wrapper
    }
}
