//! An `fsm` block, as a register and continuous assignments.
//!
//! The machine always runs, from its lowest state. Its holes `start` and `done` are plain wires, and to
//! enable it is to enable a group that raises the one and waits for the other.

use calyx_ir::{self as ir, Builder, Direction, Guard, Id, Nothing, PortComp, RRC};
use calyx_utils::{CalyxResult, bits_needed_for};
use fud3_calyx_syntax::tree;
use itertools::Itertools;

use super::{Body, attributes, constant};
use crate::calyx::messages::error_at;

pub(super) struct Handshake {
    name: Id,
    attributes: ir::Attributes,
    start: RRC<ir::Cell>,
    done: RRC<ir::Cell>,
    /// Made by the first enable, since an unused group is an error.
    group: Option<RRC<ir::Group>>,
}

impl Handshake {
    pub fn new(fsm: &tree::Fsm, builder: &mut Builder<'_>) -> CalyxResult<Handshake> {
        let name = fsm.name.id;
        Ok(Handshake {
            name,
            attributes: attributes::build(&fsm.attributes, fsm.name.at)?,
            start: builder.add_primitive(format!("{name}_start"), "std_wire", &[1]),
            done: builder.add_primitive(format!("{name}_finished"), "std_wire", &[1]),
            group: None,
        })
    }

    pub fn hole(&self, name: Id, direction: &Direction) -> Option<RRC<ir::Port>> {
        let wire = match name.as_ref() {
            "start" => &self.start,
            "done" => &self.done,
            _ => return None,
        };
        Some(wire.borrow().get(if *direction == Direction::Input { "in" } else { "out" }))
    }

    pub fn group(&mut self, builder: &mut Builder<'_>) -> RRC<ir::Group> {
        let group = self.group.get_or_insert_with(|| {
            let group = builder.add_group(self.name);
            let start = ir::Assignment::new(self.start.borrow().get("in"), constant(builder, 1, 1));
            let done = builder.build_assignment(group.borrow().get("done"), self.done.borrow().get("out"), Guard::True);
            group.borrow_mut().assignments = vec![start, done];
            group.borrow_mut().attributes = self.attributes.clone();
            group
        });
        group.clone()
    }
}

/// The register of a machine, and the states' numbers in the order of their codes.
struct States {
    register: RRC<ir::Cell>,
    numbers: Vec<u64>,
}

impl States {
    fn code(&self, number: u64, at: usize, builder: &mut Builder<'_>) -> CalyxResult<RRC<ir::Port>> {
        let code =
            self.numbers.binary_search(&number).map_err(|_| error_at(at, format!("there is no state {number}")))?;
        let width = self.register.borrow().get("in").borrow().width;
        Ok(constant(builder, code as u64, width))
    }
}

impl Body<'_> {
    pub(super) fn fsm(&mut self, fsm: &tree::Fsm) -> CalyxResult<()> {
        if fsm.states.is_empty() {
            return Err(error_at(fsm.name.at, "an fsm needs a state"));
        }
        if let Some(state) = fsm.states.iter().duplicates_by(|state| state.number).next() {
            return Err(error_at(state.at, format!("there is already a state {}", state.number)));
        }
        let width = bits_needed_for(fsm.states.len() as u64);
        let states = States {
            register: self.builder.add_primitive(format!("{}_state", fsm.name.id), "std_reg", &[width]),
            numbers: fsm.states.iter().map(|state| state.number).sorted().collect(),
        };
        self.drive(&states.register, "write_en", Guard::True);
        for state in &fsm.states {
            let code = states.code(state.number, state.at, &mut self.builder)?;
            let is_current = Guard::CompOp(PortComp::Eq, states.register.borrow().get("out"), code);
            for mut assignment in self.assignments::<Nothing>(&state.assignments)? {
                assignment.guard.update(|guard| is_current.clone().and(guard));
                self.builder.component.continuous_assignments.push(assignment);
            }
            self.transitions(state, is_current, &states)?;
        }
        Ok(())
    }

    /// The first transition whose guard holds is taken. As in Calyx, the last of several needs no guard
    /// to hold, and a machine that takes none returns to its first state.
    fn transitions(&mut self, state: &tree::State, mut undecided: Guard<Nothing>, states: &States) -> CalyxResult<()> {
        for (index, transition) in state.transitions.iter().enumerate() {
            let written = transition.guard.as_ref().map_or(Ok(Guard::True), |guard| self.guard(guard))?;
            let remaining = state.transitions.len() - index - 1;
            let holds = if index > 0 && remaining == 0 { Guard::True } else { written };
            let next = states.code(transition.target, transition.at, &mut self.builder)?;
            let taken = undecided.clone().and(holds.clone());
            let assignment = self.builder.build_assignment(states.register.borrow().get("in"), next, taken);
            self.builder.component.continuous_assignments.push(assignment);
            undecided = undecided.and(!holds);
            // A wire keeps each later guard from repeating all the earlier ones.
            if remaining > 1 {
                let wire = self.builder.add_primitive("undecided", "std_wire", &[1]);
                self.drive(&wire, "in", undecided);
                undecided = Guard::port(wire.borrow().get("out"));
            }
        }
        Ok(())
    }

    fn drive(&mut self, cell: &RRC<ir::Cell>, port: &str, guard: Guard<Nothing>) {
        let high = constant(&mut self.builder, 1, 1);
        let assignment = self.builder.build_assignment(cell.borrow().get(port), high, guard);
        self.builder.component.continuous_assignments.push(assignment);
    }
}
