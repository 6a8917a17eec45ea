//! The control program, with the latency of each static statement.

use calyx_ir::{self as ir, Control, Direction, GetAttributes, Id, RRC, StaticControl};
use calyx_utils::CalyxResult;
use fud3_calyx_syntax::tree::{self, Action, Atom, Statement, Word};

use super::wires::{directed, mismatch, port_of};
use super::{Body, attributes, undefined};
use crate::calyx::messages::error_at;
use crate::calyx::warnings::warn;

/// Each `else if` is a level, though it opens no bracket.
const MAX_DEPTH: usize = 5000;

/// The depth of a statement's children.
fn below(statement: &Statement, depth: usize) -> CalyxResult<usize> {
    if depth >= MAX_DEPTH {
        return Err(error_at(
            statement.at,
            format!("statements are nested more than {MAX_DEPTH} deep, with `else if`"),
        ));
    }
    Ok(depth + 1)
}

impl Body<'_> {
    pub(super) fn control(&mut self, component: &tree::Component) -> CalyxResult<Control> {
        let is_empty = |statement: &&Statement| matches!(&statement.action, Action::Block(all) if all.is_empty());
        let statement = component.control.as_ref().filter(|statement| !is_empty(statement));
        match (statement, component.header.timing.latency()) {
            (None, None) => Ok(Control::empty()),
            (Some(statement), None) => self.dynamic(statement, 0),
            (None, Some(_)) => Err(error_at(component.header.name.at, "a static component needs static control")),
            (Some(statement), Some(declared)) => {
                let control = self.timed(statement, 0)?;
                let latency = control.get_latency();
                if latency > declared.get() {
                    let message = format!("this takes {latency} cycles, but its component is `static<{declared}>`");
                    return Err(error_at(statement.at, message));
                }
                Ok(Control::Static(control))
            }
        }
    }

    fn dynamic(&mut self, statement: &Statement, depth: usize) -> CalyxResult<Control> {
        let enables_static_group = matches!(statement.action, Action::Enable(name) if self.builder.component.find_static_group(name.id).is_some());
        if statement.is_static || enables_static_group {
            return self.timed(statement, depth).map(Control::Static);
        }
        let depth = below(statement, depth)?;
        let mut each = |all: &[Statement]| all.iter().map(|it| self.dynamic(it, depth)).collect::<CalyxResult<_>>();
        let mut control = match &statement.action {
            Action::Empty => Control::empty(),
            Action::Block(all) | Action::Seq(all) => Control::seq(each(all)?),
            Action::Par(all) => Control::par(each(all)?),
            &Action::Enable(name) => Control::enable(self.dynamic_group(name)?),
            Action::Invoke(written) => {
                let invoke = self.invoke(written)?;
                if self.declared_latency(&invoke.comp.borrow()).is_some() {
                    return Err(error_at(
                        statement.at,
                        format!("`{}` is static, so write `static invoke`", written.cell.id),
                    ));
                }
                Control::Invoke(invoke)
            }
            Action::If(condition, then, otherwise) => {
                let port = self.condition(Atom::Port(condition.port))?;
                let with = self.with(condition.with)?;
                let then = self.dynamic(then, depth)?;
                let otherwise = otherwise.as_ref().map_or(Ok(Control::empty()), |it| self.dynamic(it, depth))?;
                Control::if_(port, with, Box::new(then), Box::new(otherwise))
            }
            Action::While(condition, body) => {
                let port = self.condition(Atom::Port(condition.port))?;
                Control::while_(port, self.with(condition.with)?, Box::new(self.dynamic(body, depth)?))
            }
            Action::Repeat(count, body) => Control::repeat(*count, Box::new(self.dynamic(body, depth)?)),
        };
        *control.get_mut_attributes() = attributes::build(&statement.attributes, statement.at)?;
        Ok(control)
    }

    fn timed(&mut self, statement: &Statement, depth: usize) -> CalyxResult<StaticControl> {
        let depth = below(statement, depth)?;
        let refusal = |message: &str| error_at(statement.at, message);
        let too_long = || refusal("this takes more cycles than 64 bits can count");
        let mut each = |all: &[Statement]| all.iter().map(|it| self.timed(it, depth)).collect::<CalyxResult<Vec<_>>>();
        let needs_no_keyword = matches!(statement.action, Action::Empty | Action::Enable(_) | Action::Block(_));
        let mut control = match &statement.action {
            Action::While(..) => return Err(refusal("static control cannot hold a `while`")),
            _ if !statement.is_static && !needs_no_keyword => {
                return Err(refusal("this is inside static control, so it must be `static` too"));
            }
            Action::Empty => StaticControl::empty(),
            Action::Block(all) | Action::Seq(all) => {
                let all = each(all)?;
                let latency = all.iter().map(StaticControl::get_latency).try_fold(0, u64::checked_add);
                StaticControl::seq(all, latency.ok_or_else(too_long)?)
            }
            Action::Par(all) => {
                let all = each(all)?;
                let latency = all.iter().map(StaticControl::get_latency).max().unwrap_or(0);
                StaticControl::par(all, latency)
            }
            &Action::Enable(name) => match self.builder.component.find_static_group(name.id) {
                Some(group) => StaticControl::from(group),
                None => {
                    self.dynamic_group(name)?;
                    return Err(refusal(&format!("`{}` is not static, but is inside static control", name.id)));
                }
            },
            Action::Invoke(written) => self.static_invoke(written)?,
            Action::If(condition, ..) if condition.with.is_some() => {
                return Err(refusal("`static if` takes no `with`"));
            }
            Action::If(condition, then, otherwise) => {
                let port = self.condition(Atom::Port(condition.port))?;
                let then = self.timed(then, depth)?;
                let otherwise = otherwise.as_ref().map_or(Ok(StaticControl::empty()), |it| self.timed(it, depth))?;
                let latency = then.get_latency().max(otherwise.get_latency());
                StaticControl::static_if(port, Box::new(then), Box::new(otherwise), latency)
            }
            Action::Repeat(count, body) => {
                let body = self.timed(body, depth)?;
                let latency = body.get_latency().checked_mul(*count).ok_or_else(too_long)?;
                StaticControl::repeat(*count, latency, Box::new(body))
            }
        };
        let latency = control.get_latency();
        if let Some(declared) = statement.latency.filter(|declared| declared.get() != latency) {
            return Err(refusal(&format!("this is `static<{declared}>`, but its latency is {latency}")));
        }
        *control.get_mut_attributes() = attributes::build(&statement.attributes, statement.at)?;
        Ok(control)
    }

    fn dynamic_group(&mut self, name: Word) -> CalyxResult<RRC<ir::Group>> {
        if let Some(fsm) = self.fsms.get_mut(&name.id) {
            return Ok(fsm.group(&mut self.builder));
        }
        let component = &self.builder.component;
        component.find_group(name.id).ok_or_else(|| {
            if component.find_comb_group(name.id).is_some() {
                return error_at(name.at, format!("`{}` is a `comb group`, which can only follow `with`", name.id));
            }
            let timed = component.static_groups.iter().map(|group| group.borrow().name());
            undefined("group", name, component.groups.iter().map(|group| group.borrow().name()).chain(timed))
        })
    }

    fn with(&self, name: Option<Word>) -> CalyxResult<Option<RRC<ir::CombGroup>>> {
        let groups = &self.builder.component.comb_groups;
        let known = || groups.iter().map(|group| group.borrow().name());
        name.map(|name| groups.find(name.id).ok_or_else(|| undefined("`comb group`", name, known()))).transpose()
    }

    fn invoke(&mut self, written: &tree::Invoke) -> CalyxResult<ir::Invoke> {
        let comp = self.cell(written.cell)?;
        let inputs = self.connections(&comp, &written.inputs, Direction::Input)?;
        let outputs = self.connections(&comp, &written.outputs, Direction::Output)?;
        let references = written.references.iter().map(|&(name, cell)| Ok((name.id, self.cell(cell)?)));
        let ref_cells = references.collect::<CalyxResult<_>>()?;
        let comb_group = self.with(written.with)?;
        Ok(ir::Invoke { comp, inputs, outputs, ref_cells, comb_group, attributes: ir::Attributes::default() })
    }

    fn static_invoke(&mut self, written: &tree::Invoke) -> CalyxResult<StaticControl> {
        let ir::Invoke { comp, inputs, outputs, ref_cells, comb_group, attributes } = self.invoke(written)?;
        let Some(latency) = self.latency_of(&comp.borrow()) else {
            let message = format!("`{}` is not static, and its @go port has no @interval", written.cell.id);
            return Err(error_at(written.cell.at, message));
        };
        Ok(StaticControl::Invoke(ir::StaticInvoke {
            comp,
            latency,
            inputs,
            outputs,
            ref_cells,
            comb_group,
            attributes,
        }))
    }

    /// What an `invoke` connects to those ports of its cell that have this direction.
    fn connections(
        &mut self,
        cell: &RRC<ir::Cell>,
        written: &[(Word, Atom)],
        direction: Direction,
    ) -> CalyxResult<Vec<(Id, RRC<ir::Port>)>> {
        let mut connections = Vec::new();
        for &(name, atom) in written {
            let own = port_of(&cell.borrow(), name)?;
            let own = directed(own, direction.clone(), name.at)?;
            let other = match atom {
                Atom::Port(port) if direction == Direction::Output => self.port(port, Direction::Input)?,
                Atom::Literal(at, _) if direction == Direction::Output => {
                    return Err(error_at(at, "a literal can be read, not assigned"));
                }
                _ => self.source(atom)?,
            };
            // Calyx lets these pass, and leaves them to Verilog's rules.
            let widths = if direction == Direction::Input { mismatch(&own, &other) } else { mismatch(&other, &own) };
            if let Some(message) = widths {
                warn(error_at(name.at, message));
            }
            connections.push((name.id, other));
        }
        Ok(connections)
    }
}
