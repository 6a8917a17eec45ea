//! `tdcc`: compiles dynamic control to state machines, with a state for each group.
//!
//! A statement is compiled from the condition under which control arrives at it, and gives the condition under
//! which control leaves. Branches take no cycle, so a group's `done` leads straight to the next group on any path,
//! also on those that skip an `if` or a loop. Only a round of a loop that runs no group takes an idle state.

use calyx_ir::{self as ir, Assignment, BoolAttr, Builder, Control, Direction, Guard, Id, Nothing, PortComp, RRC};
use calyx_utils::{CalyxResult, Error};
use rustc_hash::FxHashSet;

use super::control::bottom_up;
use super::option;
use super::wiring::{self, Drivers, Port, assign, constant, key, one, owner};

type Condition = Guard<Nothing>;

pub fn run(context: &mut ir::Context) -> CalyxResult<()> {
    let early_transitions = option(context, "tdcc:early-transitions")?.unwrap_or(false);
    let pipelines: FxHashSet<Id> = context.components.iter().flat_map(pipelined_callees).collect();
    let cut_off: FxHashSet<Id> = context.components.iter().flat_map(callees_that_end_groups).collect();
    for component in &mut context.components {
        let control = component.control.clone();
        let mut control = control.borrow_mut();
        check_lowered(&mut control)?;
        let is_cut_off = cut_off.contains(&component.name);
        let mut builder = Builder::new(component, &context.lib);
        let group = match &*control {
            Control::Empty(_) => continue,
            Control::Enable(_) if pipelines.contains(&builder.component.name) => continue,
            Control::Enable(enable) => match lone_group(&enable.group, is_cut_off, &mut builder) {
                Some(group) => group,
                None => Machine::compile(&control, early_transitions, &mut builder),
            },
            // The component's own assignments say when it is done.
            _ if count_states(&control) == 0 && !wiring::undriven_done(builder.component) => {
                *control = Control::empty();
                continue;
            }
            _ => {
                bottom_up(&mut control, &mut |statement| nest(statement, early_transitions, &mut builder));
                Machine::compile(&control, early_transitions, &mut builder)
            }
        };
        *control = Control::enable(group);
    }
    Ok(())
}

/// The components that a caller starts and never waits for, so that their only group runs in every cycle.
fn pipelined_callees(caller: &ir::Component) -> Vec<Id> {
    let awaited = wiring::awaited(caller);
    let mut callees = Vec::new();
    wiring::each_assignment(caller, &mut |dst, _| {
        if wiring::is_go(dst) && !awaited.contains(&owner(dst)) {
            callees.extend(dst.borrow().cell_parent().borrow().type_name());
        }
    });
    callees
}

/// The components on whose `done` a caller's group ends, which takes their inputs away.
fn callees_that_end_groups(caller: &ir::Component) -> Vec<Id> {
    let continuous = Drivers::of(&caller.continuous_assignments);
    let mut callees = Vec::new();
    for group in caller.groups.iter() {
        let group = group.borrow();
        let sources = wiring::cone([group.get("done")], &[&Drivers::of(&group.assignments), &continuous]);
        let cells = sources.values().filter(|port| wiring::is_done(port)).filter_map(wiring::cell_of);
        callees.extend(cells.filter_map(|cell| cell.borrow().type_name()));
    }
    callees
}

fn check_lowered(control: &mut Control) -> CalyxResult<()> {
    let mut missing = None;
    bottom_up(control, &mut |statement| match statement {
        Control::Repeat(_) => missing = Some("compile-repeat"),
        Control::Invoke(_) => missing = Some("compile-invoke"),
        Control::Static(_) => missing = Some("compile-static"),
        Control::If(ir::If { cond: Some(_), .. }) | Control::While(ir::While { cond: Some(_), .. }) => {
            missing = Some("simplify-with-control");
        }
        _ => {}
    });
    match missing {
        Some(pass) => Err(Error::malformed_control(format!("`tdcc` needs `{pass}` to run before it"))),
        None => Ok(()),
    }
}

/// A component of one group needs no states, unless the group's `done` follows an input that its caller
/// drives only until `done`, which would be a combinational loop.
fn lone_group(group: &RRC<ir::Group>, is_cut_off: bool, builder: &mut Builder<'_>) -> Option<RRC<ir::Group>> {
    let own = Drivers::of(&group.borrow().assignments);
    let done = group.borrow().get("done");
    let sources = wiring::cone([done.clone()], &[&own, &Drivers::of(&builder.component.continuous_assignments)]);
    let this = builder.component.signature.borrow().name();
    let is_input = |port: &Port| owner(port) == this && port.borrow().direction == Direction::Output;
    if sources.values().any(is_input) {
        return if is_cut_off { None } else { Some(group.clone()) };
    }
    // A group that computes its own `done` cannot be stopped by it.
    if sources.keys().any(|port| own.drives(port) && *port != key(&done)) {
        return Some(group.clone());
    }
    let outer = builder.add_group("tdcc");
    let assignments = vec![
        assign(group.borrow().get("go"), !Guard::port(done.clone()), one(builder)),
        assign(outer.borrow().get("done"), Guard::True, done),
    ];
    outer.borrow_mut().assignments = assignments;
    Some(outer)
}

/// Replaces a statement that has a machine of its own by a group.
fn nest(statement: &mut Control, early_transitions: bool, builder: &mut Builder<'_>) {
    let group = match &*statement {
        Control::Par(par) => {
            let threads = par.stmts.iter().filter(|thread| count_states(thread) > 0);
            let as_group = |thread: &Control| match thread {
                Control::Enable(enable) => enable.group.clone(),
                other => Machine::compile(other, early_transitions, builder),
            };
            let threads: Vec<_> = threads.map(as_group).collect();
            if threads.is_empty() {
                *statement = Control::seq(Vec::new());
                return;
            }
            fork(&threads, builder)
        }
        Control::Seq(_) | Control::If(_) | Control::While(_) if statement.has_attribute(BoolAttr::NewFSM) => {
            Machine::compile(statement, early_transitions, builder)
        }
        _ => return,
    };
    *statement = Control::enable(group);
}

/// A group that runs some groups at once, with a register for each that says that it has finished.
fn fork(threads: &[RRC<ir::Group>], builder: &mut Builder<'_>) -> RRC<ir::Group> {
    let group = builder.add_group("par");
    let joined = builder.add_primitive("joined", "std_wire", &[1]);
    let has_joined = Guard::port(joined.borrow().get("out"));
    let one = one(builder);
    let mut all_finished = Guard::True;
    let mut assignments = Vec::new();
    for thread in threads {
        let flag = builder.add_primitive("pd", "std_reg", &[1]);
        let flag = flag.borrow();
        let is_done = Guard::port(thread.borrow().get("done"));
        let has_finished = Guard::port(flag.get("out"));
        assignments.push(assign(thread.borrow().get("go"), !(has_finished.clone() | is_done.clone()), one.clone()));
        assignments.push(assign(flag.get("in"), is_done.clone(), one.clone()));
        assignments.push(assign(flag.get("write_en"), is_done, one.clone()));
        builder.add_continuous_assignments(vec![assign(flag.get("write_en"), has_joined.clone(), one.clone())]);
        all_finished &= has_finished;
    }
    builder.add_continuous_assignments(vec![assign(joined.borrow().get("in"), all_finished, one.clone())]);
    assignments.push(assign(group.borrow().get("done"), has_joined, one));
    group.borrow_mut().assignments = assignments;
    group
}

/// Whether control can pass through a statement without running a group.
fn can_skip(control: &Control) -> bool {
    match control {
        Control::Seq(seq) => seq.stmts.iter().all(can_skip),
        Control::If(branch) => can_skip(&branch.tbranch) || can_skip(&branch.fbranch),
        Control::Enable(_) | Control::Par(_) => false,
        _ => true,
    }
}

fn count_states(control: &Control) -> u64 {
    let own = match control {
        Control::Enable(_) => 1,
        Control::While(repeated) => u64::from(can_skip(&repeated.body)),
        _ => 0,
    };
    own + super::control::children(control).into_iter().map(count_states).sum::<u64>()
}

fn starts_with_group(control: &Control) -> bool {
    match control {
        Control::Seq(seq) => seq.stmts.iter().find(|it| count_states(it) > 0).is_some_and(starts_with_group),
        other => matches!(other, Control::Enable(_)),
    }
}

/// The ways in which control reaches a point, in the cycle in which it does.
#[derive(Clone, Default)]
struct Arrival {
    /// From a group in the current round of the innermost loop.
    from_group: Option<Condition>,
    /// From the head of that loop, or the start of the machine, past no group.
    from_head: Option<Condition>,
}

fn either(left: Option<Condition>, right: Option<Condition>) -> Option<Condition> {
    left.into_iter().chain(right).reduce(Guard::or)
}

impl Arrival {
    fn when(self, condition: &Condition) -> Self {
        let narrow = |way: Condition| way & condition.clone();
        Self { from_group: self.from_group.map(narrow), from_head: self.from_head.map(narrow) }
    }

    fn or(self, other: Self) -> Self {
        Self {
            from_group: either(self.from_group, other.from_group),
            from_head: either(self.from_head, other.from_head),
        }
    }

    fn any(self) -> Option<Condition> {
        either(self.from_group, self.from_head)
    }
}

struct Machine<'a, 'b> {
    builder: &'a mut Builder<'b>,
    early_transitions: bool,
    register: RRC<ir::Cell>,
    /// How many states have been given out.
    states: u64,
    assignments: Vec<Assignment<Nothing>>,
}

impl<'a, 'b> Machine<'a, 'b> {
    fn compile(control: &Control, early_transitions: bool, builder: &'a mut Builder<'b>) -> RRC<ir::Group> {
        // State 0 is the first group's, or else one in which the first branch is taken.
        let first = u64::from(!starts_with_group(control));
        let last = first + count_states(control);
        let group = builder.add_group("tdcc");
        let register = builder.add_primitive("fsm", "std_reg", &[u64::from(last.ilog2() + 1)]);
        let mut machine = Self { builder, early_transitions, register, states: first, assignments: Vec::new() };
        let start = Arrival { from_group: None, from_head: (first == 1).then(|| machine.is_in(0)) };
        let end = machine.statement(control, start);
        let is_last = machine.enter(end.any());

        let one = one(machine.builder);
        // With no driver of its input, the register returns to state 0.
        let reset = assign(machine.register.borrow().get("write_en"), is_last.clone(), one.clone());
        machine.builder.add_continuous_assignments(vec![reset]);
        machine.assignments.push(assign(group.borrow().get("done"), is_last, one));
        group.borrow_mut().assignments = machine.assignments;
        group
    }

    fn number(&mut self, state: u64) -> Port {
        let width = self.register.borrow().get("out").borrow().width;
        constant(self.builder, state, width)
    }

    fn is_in(&mut self, state: u64) -> Condition {
        let number = self.number(state);
        Guard::CompOp(PortComp::Eq, self.register.borrow().get("out"), number)
    }

    /// Adds a state that is entered on `arrival`, and gives the condition for being in it.
    fn enter(&mut self, arrival: Option<Condition>) -> Condition {
        let state = self.states;
        self.states += 1;
        if let Some(arrival) = arrival {
            let number = self.number(state);
            let register = self.register.borrow();
            self.assignments.push(assign(register.get("in"), arrival.clone(), number));
            self.assignments.push(assign(register.get("write_en"), arrival, one(self.builder)));
        }
        self.is_in(state)
    }

    fn drive(&mut self, wire: &RRC<ir::Cell>, condition: Condition) {
        self.assignments.push(assign(wire.borrow().get("in"), condition, one(self.builder)));
    }

    /// Puts a choice of ways on a wire before it is copied, which keeps the guards linear in the program.
    fn share(&mut self, arrival: Arrival) -> Arrival {
        let mut on_wire = |way: Condition| {
            if !matches!(way, Guard::Or(..)) {
                return way;
            }
            let wire = self.builder.add_primitive("arrive", "std_wire", &[1]);
            self.drive(&wire, way);
            Guard::port(wire.borrow().get("out"))
        };
        Arrival { from_group: arrival.from_group.map(&mut on_wire), from_head: arrival.from_head.map(on_wire) }
    }

    fn statement(&mut self, control: &Control, arrival: Arrival) -> Arrival {
        match control {
            Control::Enable(enable) => self.group(&enable.group.borrow(), arrival.any()),
            Control::Seq(seq) => seq.stmts.iter().fold(arrival, |arrival, next| self.statement(next, arrival)),
            Control::If(branch) if count_states(control) > 0 => {
                let arrival = self.share(arrival);
                let holds = Guard::Port(branch.port.clone());
                let then = self.statement(&branch.tbranch, arrival.clone().when(&holds));
                then.or(self.statement(&branch.fbranch, arrival.when(&!holds)))
            }
            Control::While(repeated) => self.repeat(repeated, arrival),
            _ => arrival,
        }
    }

    fn group(&mut self, group: &ir::Group, arrival: Option<Condition>) -> Arrival {
        let is_done = Guard::port(group.get("done"));
        let is_current = self.enter(arrival.clone());
        let mut runs = is_current.clone() & !is_done.clone();
        if self.early_transitions
            && let Some(arrival) = arrival
        {
            runs |= arrival;
        }
        self.assignments.push(assign(group.get("go"), runs, one(self.builder)));
        Arrival { from_group: Some(is_current & is_done), from_head: None }
    }

    fn repeat(&mut self, repeated: &ir::While, arrival: Arrival) -> Arrival {
        let arrival = self.share(arrival);
        let holds = Guard::Port(repeated.port.clone());
        let wire = self.builder.add_primitive("again", "std_wire", &[1]);
        let again = Some(Guard::port(wire.borrow().get("out")));
        let head = Arrival { from_group: None, from_head: either(arrival.clone().any(), again.clone()) };
        let end = self.statement(&repeated.body, head.when(&holds));
        let after_idle = can_skip(&repeated.body).then(|| self.enter(end.from_head));
        self.drive(&wire, either(end.from_group, after_idle).unwrap_or(!Guard::True));
        arrival.or(Arrival { from_group: again, from_head: None }).when(&!holds)
    }
}
