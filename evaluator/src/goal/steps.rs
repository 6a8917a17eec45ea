//! Applies ops that are named outright, as in a saved plan.

use super::{Call, FileRef, Input, Outcome, Steps, names};
use crate::constant::Constant;
use crate::declared::{self, Flow, Op};
use crate::machine::{Arguments, ConfigId, Eval, FileId, Given, Machine, Step, StepId, fail};
use crate::planner::PortTag;

pub(super) fn evaluate(machine: &mut Machine<'_>, steps: &Steps, outcome: &mut Outcome<'_>) -> Eval<()> {
    for (index, input) in steps.inputs.iter().enumerate() {
        outcome.inputs.push(given(machine, input, index, &steps.calls)?);
    }
    let mut made = Vec::new();
    for call in &steps.calls {
        let def = names::op(machine.db, &call.op)?;
        let op = declared::op(machine.db, def)?;
        let arguments = arguments(op, call)?;
        let inputs = call.inputs.iter().map(|&it| file(machine, it, &outcome.inputs, &made)).collect::<Eval<_>>()?;
        let step = Step { choices: choices(op, call)?, ..Step::new(def, ConfigId::BASE, inputs) };
        made.push(machine.checked_step(step.with_arguments(arguments))?);
    }
    for output in &steps.outputs {
        outcome.outputs.push((file(machine, output.file, &outcome.inputs, &made)?, output.path.clone()));
    }
    Ok(())
}

/// The first list port takes the files that the other ports leave.
fn arguments(op: &Op<'_>, call: &Call) -> Eval<Arguments> {
    if let Some(parameter) = op.parameters.iter().find(|parameter| parameter.default.is_none()) {
        return fail(format!(
            "op `{}` needs a value for `{}`, so only a description can call it",
            op.name, parameter.name
        ));
    }
    let wanted = op.inputs.len();
    let found = call.inputs.len();
    let lengths = match op.inputs.iter().position(|port| port.is_list) {
        _ if found == wanted => Vec::new(),
        Some(port) if found + 1 >= wanted => vec![(port, found + 1 - wanted)],
        _ => return fail(format!("op `{}` has {wanted} input ports, but the plan gives it {found} files", op.name)),
    };
    Ok(Arguments { lengths, ..Arguments::default() })
}

fn given(machine: &mut Machine<'_>, input: &Input, index: usize, calls: &[Call]) -> Eval<FileId> {
    let db = machine.db;
    let address = names::address(db, &input.artifact)?;
    let reader =
        calls.iter().find_map(|call| Some((call, call.inputs.iter().position(|&it| it == FileRef::Input(index))?)));
    let port = match reader {
        Some((call, slot)) => {
            let op = declared::op(db, names::op(db, &call.op)?)?;
            op.inputs.get(arguments(op, call)?.port_at(slot))
        }
        None => None,
    };
    let (state, tags) = match (&input.state, port) {
        (Some(text), _) => names::state(db, text)?,
        (None, Some(port)) => (&port.state, Vec::new()),
        (None, None) => return fail(format!("no port of the plan's ops reads `{address}`")),
    };
    Ok(machine.files.add_given(Given { address, state, tags }))
}

fn file(machine: &Machine<'_>, file: FileRef, inputs: &[FileId], made: &[StepId]) -> Eval<FileId> {
    let found = match file {
        FileRef::Input(input) => inputs.get(input).copied(),
        FileRef::Output { step, port } => {
            let step = made.get(step).filter(|&&step| port < machine.files.op(step).outputs.len());
            step.map(|&step| FileId::Made(step, port as u32))
        }
    };
    found.map_or_else(|| fail("the plan names a file that is no input, and that no earlier step makes"), Ok)
}

fn choices(op: &Op<'_>, call: &Call) -> Eval<Vec<(PortTag, Constant)>> {
    let mut choices = Vec::new();
    for (name, value) in &call.choices {
        let is_named = |at: PortTag| {
            let port = &op.outputs[at.port];
            name.split_once('.') == Some((&port.name, &port.state.tags[at.tag].0))
        };
        let Some((at, _)) = op.flows().find(|&(at, flow)| *flow == Flow::Any && is_named(at)) else {
            return fail(format!("op `{}` does not leave `{name}` to `any`", op.name));
        };
        choices.push((at, names::tag_value(&op.outputs[at.port].state, at.tag, value)?));
    }
    choices.sort_by_key(|choice| choice.0);
    Ok(choices)
}
