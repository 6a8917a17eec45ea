//! An op's ports, with its demands evaluated and its aliases applied.

use fud3_lang::Name;
use fud3_lang::ast::{self, DeclKind, Expr, ExprId, Fields, Namespace};

use super::State;
use super::state::named;
use crate::analysis::Def;
use crate::constant::Constant;
use crate::db::Db;
use crate::machine::{ConfigId, Eval, Machine, Purpose, Scope, fail};
use crate::planner::PortTag;
use crate::{Error, stack};

#[derive(Clone, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Op<'db> {
    /// The op itself, or the one behind the alias.
    pub(crate) base: Def<'db>,
    /// The aliases on the way there, the outermost first.
    aliases: Vec<Def<'db>>,
    pub(crate) name: Name,
    pub(crate) inputs: Vec<Port<'db>>,
    pub(crate) outputs: Vec<Port<'db>>,
    pub(crate) parameters: Vec<Parameter>,
    /// Unless it has to be computed. With `has_when`, it keeps most plans from depending on bodies.
    pub(crate) cost: Option<i64>,
    pub(crate) has_when: bool,
}

#[derive(Clone, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Port<'db> {
    pub(crate) name: Name,
    /// An input's demands are its [`State::fixed`].
    pub(crate) state: State<'db>,
    /// For an output, where each of the state's tags comes from.
    pub(crate) flows: Vec<Flow>,
    pub(crate) is_list: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub(crate) name: Name,
    /// An expression of the base op.
    pub(crate) default: Option<ExprId>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Flow {
    Default,
    /// From this input, or from the first file of its list.
    Carried(usize),
    Fixed(Constant),
    Any,
    /// An expression of the base op.
    Computed(ExprId),
}

impl<'db> Op<'db> {
    /// One of the inputs and then the outputs.
    pub(crate) fn port(&self, slot: usize) -> &Port<'db> {
        self.inputs.get(slot).unwrap_or_else(|| &self.outputs[slot - self.inputs.len()])
    }

    pub(crate) fn flow(&self, at: PortTag) -> &Flow {
        &self.outputs[at.port].flows[at.tag]
    }

    /// Every tag of every output.
    pub(crate) fn flows(&self) -> impl Iterator<Item = (PortTag, &Flow)> {
        self.outputs.iter().enumerate().flat_map(|(port, output)| {
            output.flows.iter().enumerate().map(move |(tag, flow)| (PortTag { port, tag }, flow))
        })
    }

    /// A field of the body, and the declaration that it is in.
    pub(crate) fn field(&self, db: &'db dyn Db, name: &str) -> Option<(Def<'db>, ExprId)> {
        self.aliases.iter().chain([&self.base]).find_map(|&def| match &def.decl(db).kind {
            DeclKind::Op(ast::Op { body, .. }) | DeclKind::OpAlias { body, .. } => Some((def, body.get(name)?)),
            _ => None,
        })
    }
}

pub(crate) fn op<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<&'db Op<'db>, Error> {
    stack::with_room(|| evaluated_op(db, def)).as_ref().map_err(Error::clone)
}

#[salsa::tracked]
fn evaluated_op<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<Op<'db>, Error> {
    Machine::run(db, Purpose::Declarations, |machine| {
        let scope = machine.enter(def, ConfigId::BASE)?;
        match &def.decl(db).kind {
            DeclKind::Op(written) => plain(machine, &scope, written),
            DeclKind::OpAlias { base, tags, body } => {
                super::acyclic(db, def)?;
                match def.resolve(db, Namespace::Op, &base.text) {
                    Some(base) => alias(machine, &scope, with_body(op(db, base)?.clone(), &scope, body), tags),
                    None => fail(format!("the op `{}` is not declared", base.text)),
                }
            }
            _ => fail(format!("`{}` is not an op", def.name(db))),
        }
    })
}

fn plain<'db>(machine: &mut Machine<'db>, scope: &Scope<'db>, written: &ast::Op) -> Eval<Op<'db>> {
    let db = machine.db;
    let def = scope.def;
    let mut inputs = Vec::with_capacity(written.inputs.len());
    for port in &written.inputs {
        let state = named(db, def, &port.state)?.with(machine, scope, &port.tags)?;
        inputs.push(Port { name: port.name.text.clone(), state, flows: Vec::new(), is_list: port.is_list });
    }
    let mut outputs = Vec::with_capacity(written.outputs.len());
    for port in &written.outputs {
        let state = named(db, def, &port.state)?.clone();
        let carrier = inputs.iter().position(|input| input.state.base == state.base);
        let mut flows = vec![carrier.map_or(Flow::Default, Flow::Carried); state.tags.len()];
        for (tag, value) in &state.fixed {
            flows[*tag] = Flow::Fixed(value.clone());
        }
        for field in port.tags.iter() {
            flows[state.known_tag(&field.name.text)?] = match scope.decl[field.value] {
                Expr::Any => Flow::Any,
                Expr::Bool(_) | Expr::Int(_) | Expr::Float(_) => Flow::Fixed(machine.constant(scope, field.value)?),
                _ => Flow::Computed(field.value),
            };
        }
        outputs.push(Port { name: port.name.text.clone(), state, flows, is_list: false });
    }
    let name = def.name(db).clone();
    let parameters =
        written.parameters.iter().map(|it| Parameter { name: it.name.text.clone(), default: it.default }).collect();
    let op = Op { base: def, aliases: Vec::new(), name, inputs, outputs, parameters, cost: Some(1), has_when: false };
    Ok(with_body(op, scope, &written.body))
}

fn with_body<'db>(mut op: Op<'db>, scope: &Scope<'db>, body: &Fields) -> Op<'db> {
    if let Some(cost) = body.get("cost") {
        op.cost = if let Expr::Int(cost) = scope.decl[cost] { Some(cost) } else { None };
    }
    op.has_when |= body.get("when").is_some();
    op
}

fn alias<'db>(machine: &mut Machine<'db>, scope: &Scope<'db>, mut op: Op<'db>, tags: &Fields) -> Eval<Op<'db>> {
    op.name = scope.decl.name.text.clone();
    op.aliases.insert(0, scope.def);
    for field in tags.iter() {
        let value = machine.constant(scope, field.value)?;
        for output in &mut op.outputs {
            if let Some(tag) = output.state.tag(&field.name.text).filter(|&tag| output.flows[tag] == Flow::Any) {
                output.flows[tag] = Flow::Fixed(value.clone());
            }
        }
    }
    Ok(op)
}
