//! The query that plans. Its key has states and tags but no files, so a sweep plans once.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use fud3_lang::ast::Namespace;
use fud3_lang::{Diagnostic, Name};

use super::catalog;
use super::rules::Rules;
use crate::Error;
use crate::analysis::{Project, lookup, visible};
use crate::constant::Constant;
use crate::db::Db;
use crate::machine::{Config, ConfigId, Eval, Machine, Overrides, Purpose, Value, fail};
use crate::planner::{self, Failure, OpId, Plan, PortTag, Request, Step};

/// The rounds of a plan with late tags that are over. Each names the one before, so that a key
/// does not grow with their number.
#[salsa::interned]
pub(super) struct History<'db> {
    #[returns(copy)]
    before: Option<History<'db>>,
    steps: Vec<Step<Constant>>,
    /// The late tags that the round waited for, each of a step of any round.
    values: Vec<(usize, PortTag, Constant)>,
}

#[salsa::interned]
struct Question<'db> {
    #[returns(copy)]
    project: Project,
    request: Arc<Request<Constant>>,
    #[returns(copy)]
    history: Option<History<'db>>,
    overrides: Overrides,
}

#[derive(PartialEq, Eq)]
pub(super) struct Answer {
    /// Without the steps of the history.
    pub(super) plan: Result<Plan<Constant>, Failure<Error>>,
    pub(super) options_read: BTreeSet<Name>,
}

/// Plans with only the overrides that planning reads, so configs that differ elsewhere share one answer.
pub(super) fn ask<'db>(
    db: &'db dyn Db,
    request: &Arc<Request<Constant>>,
    history: Option<History<'db>>,
    config: &Config,
) -> &'db Answer {
    let mut relevant = Overrides::new();
    loop {
        let answer = plan(db, Question::new(db, config.project, request.clone(), history, relevant.clone()));
        let known = relevant.len();
        let read = config.overrides.iter().filter(|(name, _)| answer.options_read.contains(*name));
        relevant.extend(read.map(|(name, value)| (name.clone(), value.clone())));
        if relevant.len() == known {
            return answer;
        }
    }
}

#[salsa::tracked]
fn plan<'db>(db: &'db dyn Db, question: Question<'db>) -> Answer {
    let catalog = catalog(db, question.project(db));
    let mut machine = Machine::new(db, Purpose::Declarations);
    let config = machine.options.config(catalog.project, question.overrides(db).clone());
    let preferred = preferred(&mut machine, config).map_err(|stop| Failure::Rules(stop.into_error()));
    let rules = Rules { catalog, machine: RefCell::new(machine), config };
    let plan = preferred.and_then(|prefer| {
        let request = Request { prefer, done: done(db, question.history(db)), ..(**question.request(db)).clone() };
        let mut plan = planner::plan(&catalog.graph, &rules, &request)?;
        plan.steps = plan.steps.split_off(request.done.len());
        Ok(plan)
    });
    Answer { plan, options_read: std::mem::take(&mut rules.machine.borrow_mut().options.asked) }
}

fn done<'db>(db: &'db dyn Db, history: Option<History<'db>>) -> Vec<Step<Constant>> {
    let rounds: Vec<_> = std::iter::successors(history, |round| round.before(db)).collect();
    let mut steps = Vec::new();
    for round in rounds.into_iter().rev() {
        steps.extend_from_slice(round.steps(db));
        for (step, at, value) in round.values(db) {
            steps[*step].tags.push((*at, value.clone()));
        }
    }
    steps
}

/// One of the options in `planner.fud`.
pub(super) fn planner_option<'db>(machine: &mut Machine<'db>, name: &str, config: ConfigId) -> Eval<Value<'db>> {
    let value = match lookup(machine.db, None, Namespace::Option, name) {
        Some(option) => machine.option(option, config)?,
        None => None,
    };
    value.map_or_else(|| fail(format!("the option `{name}` has no value")), Ok)
}

fn preferred(machine: &mut Machine<'_>, config: ConfigId) -> Eval<Vec<OpId>> {
    let db = machine.db;
    let project = machine.options[config].project;
    let names = planner_option(machine, "plan.prefer", config)?;
    let find = |name: Name| match lookup(db, project, Namespace::Op, &name) {
        Some(op) => catalog(db, project).op_id(db, op),
        None => {
            let ops = visible(db, project, Namespace::Op).into_iter().map(|op| op.0);
            Err(Diagnostic::error(format!("`plan.prefer` names `{name}`, which is no op")).suggest(&name, ops).into())
        }
    };
    machine.items(names)?.into_iter().map(find).collect()
}
