//! Ports, guards and assignments.

use calyx_ir::{self as ir, Builder, Direction, Guard, Nothing, PortComp, Printer, RRC, StaticTiming};
use calyx_utils::CalyxResult;
use fud3_calyx_syntax::tree::{self, Atom, Comparison, Literal, Word};

use super::{Body, attributes, suggestion, undefined};
use crate::calyx::messages::error_at;
use crate::calyx::warnings::warn;

/// What a guard may say of time: nothing, or in a static group an interval.
pub(super) trait Time: Sized + Eq {
    fn cycles(start: u64, end: u64) -> Option<Self>;
}

impl Time for Nothing {
    fn cycles(_: u64, _: u64) -> Option<Self> {
        None
    }
}

impl Time for StaticTiming {
    fn cycles(start: u64, end: u64) -> Option<Self> {
        Some(StaticTiming::new((start, end)))
    }
}

/// A port that holds a number. The IR's own constants stop short of 64 ones, so a larger one is a `std_const`.
pub(in crate::calyx) fn constant(builder: &mut Builder<'_>, value: u64, width: u64) -> RRC<ir::Port> {
    let cell = if width <= 64 && value < u64::MAX {
        builder.add_constant(value, width)
    } else {
        builder.add_primitive("literal", "std_const", &[width, value])
    };
    cell.borrow().get("out")
}

/// The port of a cell, or of the component itself.
pub(super) fn port_of(cell: &ir::Cell, name: Word) -> CalyxResult<RRC<ir::Port>> {
    cell.find(name.id).ok_or_else(|| {
        let owner = if cell.is_this() { "this component".to_owned() } else { format!("`{}`", cell.name()) };
        let hint = suggestion(name.id, cell.ports.iter().map(|port| port.borrow().name));
        error_at(name.at, format!("{owner} has no port `{}`{hint}", name.id))
    })
}

/// Refuses a port of the direction that cannot be used so.
pub(super) fn directed(port: RRC<ir::Port>, wanted: Direction, at: usize) -> CalyxResult<RRC<ir::Port>> {
    if port.borrow().direction == wanted.reverse() {
        let rule = if wanted == Direction::Input { "read, not assigned" } else { "assigned, not read" };
        return Err(error_at(at, format!("`{}` can be {rule}", Printer::port_to_str(&port.borrow()))));
    }
    Ok(port)
}

/// Says how two ports that are to be connected differ in width.
pub(super) fn mismatch(destination: &RRC<ir::Port>, source: &RRC<ir::Port>) -> Option<String> {
    let destination = destination.borrow();
    let given = source.borrow().width;
    let name = || Printer::port_to_str(&destination);
    (destination.width != given)
        .then(|| format!("`{}` has width {}, and is given width {given}", name(), destination.width))
}

impl Body<'_> {
    pub(super) fn assignments<T: Time>(&mut self, written: &[tree::Assignment]) -> CalyxResult<Vec<ir::Assignment<T>>> {
        written.iter().map(|assignment| self.assignment(assignment)).collect()
    }

    pub(super) fn assignment<T: Time>(&mut self, written: &tree::Assignment) -> CalyxResult<ir::Assignment<T>> {
        let src = self.source(written.source)?;
        let dst = self.port(written.destination, Direction::Input)?;
        if let Some(message) = mismatch(&dst, &src) {
            return Err(error_at(written.at, message));
        }
        let guard = written.guard.as_ref().map_or(Ok(Guard::True), |guard| self.guard(guard))?;
        let attributes = attributes::build(&written.attributes, written.at)?;
        Ok(ir::Assignment { dst, src, guard: Box::new(guard), attributes })
    }

    pub(super) fn source(&mut self, atom: Atom) -> CalyxResult<RRC<ir::Port>> {
        match atom {
            Atom::Port(port) => self.port(port, Direction::Output),
            Atom::Literal(_, Literal { width, value }) => Ok(constant(&mut self.builder, value, width)),
        }
    }

    /// A port that is assigned, for `Input`, or read.
    pub(super) fn port(&self, written: tree::Port, direction: Direction) -> CalyxResult<RRC<ir::Port>> {
        let port = match written {
            tree::Port::Own(name) => port_of(&self.builder.component.signature.borrow(), name)?,
            tree::Port::Cell(cell, name) => port_of(&self.cell(cell)?.borrow(), name)?,
            tree::Port::Hole(owner, name) => self.hole(owner, name, &direction)?,
        };
        directed(port, direction, written.at())
    }

    fn hole(&self, owner: Word, name: Word, direction: &Direction) -> CalyxResult<RRC<ir::Port>> {
        let component = &self.builder.component;
        let (hole, holes) = if let Some(group) = component.find_group(owner.id) {
            (group.borrow().find(name.id), "a group has the holes `go` and `done`")
        } else if let Some(group) = component.find_static_group(owner.id) {
            (group.borrow().find(name.id), "a static group has only the hole `go`")
        } else if let Some(fsm) = self.fsms.get(&owner.id) {
            (fsm.hole(name.id, direction), "an fsm has the holes `start` and `done`")
        } else if component.find_comb_group(owner.id).is_some() {
            (None, "a `comb group` has no holes")
        } else {
            return Err(undefined("group", owner, component.groups.iter().map(|group| group.borrow().name())));
        };
        hole.ok_or_else(|| error_at(name.at, holes))
    }

    pub(super) fn guard<T: Time>(&mut self, written: &tree::Guard) -> CalyxResult<Guard<T>> {
        Ok(match written {
            tree::Guard::Or(left, right) => self.guard(left)?.or(self.guard(right)?),
            tree::Guard::And(left, right) => self.guard(left)?.and(self.guard(right)?),
            tree::Guard::Not(inner) => Guard::Not(Box::new(self.guard(inner)?)),
            &tree::Guard::Compare(left, comparison, right) => {
                Guard::CompOp(operator(comparison), self.source(left)?, self.source(right)?)
            }
            &tree::Guard::Atom(atom) => Guard::port(self.condition(atom)?),
            &tree::Guard::Cycles { at, start, end } => {
                Guard::Info(T::cycles(start, end).ok_or_else(|| error_at(at, "only a static group can count cycles"))?)
            }
        })
    }

    /// A port that stands for true or false.
    pub(super) fn condition(&mut self, atom: Atom) -> CalyxResult<RRC<ir::Port>> {
        let port = self.source(atom)?;
        let width = port.borrow().width;
        if width > 1 {
            let name = Printer::port_to_str(&port.borrow());
            warn(error_at(atom.at(), format!("the condition `{name}` has {width} bits, and only the lowest counts")));
        }
        Ok(port)
    }
}

fn operator(comparison: Comparison) -> PortComp {
    match comparison {
        Comparison::Equal => PortComp::Eq,
        Comparison::Unequal => PortComp::Neq,
        Comparison::Less => PortComp::Lt,
        Comparison::Greater => PortComp::Gt,
        Comparison::AtMost => PortComp::Leq,
        Comparison::AtLeast => PortComp::Geq,
    }
}
