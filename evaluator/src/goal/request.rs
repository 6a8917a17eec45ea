//! Puts a command line's request to the planner.

use std::path::Path;

use fud3_lang::Diagnostic;

use super::names::{self, Tagged};
use super::{Outcome, Request};
use crate::address::Address;
use crate::constant::Constant;
use crate::db::Db;
use crate::error::listed;
use crate::machine::{ConfigId, Eval, Given, Machine, fail};
use crate::planner::{self, Bind, Kind, OpId, Origin};
use crate::route::catalog;

pub(super) fn evaluate<'db>(machine: &mut Machine<'db>, request: &Request, outcome: &mut Outcome<'_>) -> Eval<()> {
    let db = machine.db;
    let addresses: Vec<_> = request.inputs.iter().map(|it| names::address(db, &it.artifact)).collect::<Eval<_>>()?;
    let inputs = request.inputs.iter().zip(&addresses).map(|(it, at)| states(db, &it.state, Some(at.path()), "--from"));
    let inputs: Vec<_> = inputs.collect::<Eval<_>>()?;
    let wanted = request.outputs.iter().map(|it| kinds(db, &states(db, &it.state, it.path.as_deref(), "--to")?));
    let question = planner::Request {
        inputs: inputs.iter().map(|guesses| kinds(db, guesses)).collect::<Eval<_>>()?,
        wanted: wanted.collect::<Eval<_>>()?,
        through: request.through.iter().map(|name| op_id(db, name)).collect::<Eval<_>>()?,
        binds: request.binds.iter().map(|text| bind(db, text, &addresses)).collect::<Eval<_>>()?,
        ..planner::Request::default()
    };
    let route = machine.route(question, ConfigId::BASE);
    for (input, (mut guesses, address)) in inputs.into_iter().zip(&addresses).enumerate() {
        let (state, tags) = guesses.swap_remove(route.first_plan().map_or(0, |plan| plan.input_guesses[input]));
        outcome.inputs.push(machine.files.add_given(Given { address: address.clone(), state, tags }));
    }
    machine.ambiguities = route.ambiguities(|input| addresses[input].to_string());
    let files = machine.follow_route(&route, ConfigId::BASE, &outcome.inputs)?;
    outcome.outputs = files.into_iter().zip(request.outputs.iter().map(|it| it.path.clone())).collect();
    Ok(())
}

/// What a file may be: at least one state.
fn states<'db>(db: &'db dyn Db, named: &Option<String>, path: Option<&Path>, flag: &str) -> Eval<Vec<Tagged<'db>>> {
    match (named, path) {
        (Some(text), _) => Ok(vec![names::state(db, text)?]),
        (None, Some(path)) => names::guesses(db, path, flag),
        (None, None) => fail("an output needs a state or a file name"),
    }
}

fn kinds<'db>(db: &'db dyn Db, guesses: &[Tagged<'db>]) -> Eval<Vec<Kind<Constant>>> {
    let kind = |(state, tags): &Tagged<'db>| {
        let mut state = (*state).clone();
        tags.iter().for_each(|(tag, value)| state.fix(*tag, value.clone()));
        catalog(db, None).kind(&state, state.fixed.clone())
    };
    guesses.iter().map(kind).collect()
}

fn op_id(db: &dyn Db, name: &str) -> Eval<OpId> {
    catalog(db, None).op_id(db, names::op(db, name)?)
}

fn bind(db: &dyn Db, text: &str, inputs: &[Address]) -> Eval<Bind> {
    let Some(((op, port), source)) = text.split_once('=').and_then(|(to, from)| Some((to.rsplit_once('.')?, from)))
    else {
        return fail(format!("cannot read `--bind {text}`; write `--bind OP.PORT=SOURCE`"));
    };
    let op = op_id(db, op)?;
    let found = catalog(db, None).graph.op(op);
    Ok(Bind { op, port: port_named(found, &found.inputs, port)?, origin: origin(db, source, inputs)? })
}

fn origin(db: &dyn Db, source: &str, inputs: &[Address]) -> Eval<Origin> {
    let address = Address::given(&db.world().project, Path::new(source));
    if let Some(input) = inputs.iter().position(|input| input.path() == address.path()) {
        return Ok(Origin::Input(input));
    }
    let (name, port) = source.rsplit_once('.').map_or((source, None), |(op, port)| (op, Some(port)));
    let Ok(op) = op_id(db, name) else {
        let unknown = Diagnostic::error(format!("`{source}` is neither an input file nor an op"));
        return Err(unknown.help(format!("the inputs are {}", listed(inputs, "and"))).into());
    };
    let found = catalog(db, None).graph.op(op);
    match (port, &found.outputs[..]) {
        (Some(port), ports) => Ok(Origin::Output { op, port: port_named(found, ports, port)? }),
        (None, [_]) => Ok(Origin::Output { op, port: 0 }),
        (None, ports) => {
            let choices = listed(ports.iter().map(|port| format!("{name}.{}", port.name)), "or");
            fail(format!("op `{name}` has several outputs; write {choices}"))
        }
    }
}

fn port_named(op: &planner::Op, ports: &[planner::Port], name: &str) -> Eval<usize> {
    ports.iter().position(|port| port.name == name).ok_or_else(|| {
        let help = format!("write {}", listed(ports.iter().map(|port| &port.name), "or"));
        Diagnostic::error(format!("op `{}` has no such port as `{name}`", op.name)).help(help).into()
    })
}
