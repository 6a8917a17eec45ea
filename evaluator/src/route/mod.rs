//! Asks the planner for a route, and follows it with real files.

mod graph;
mod query;
mod rules;

use std::rc::Rc;
use std::sync::Arc;

use fud3_lang::Diagnostic;
use fud3_lang::ast::Derive;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use graph::{Catalog, all_states, catalog, unaliased};
use query::{Answer, History, ask, planner_option};

use crate::Ambiguity;
use crate::analysis::{Def, Project};
use crate::constant::Constant;
use crate::declared::{self, Flow, State};
use crate::machine::{ConfigId, Eval, FileId, Machine, Scope, Step, StepId, Stop, Value, fail};
use crate::planner::{self, End, Failure, Origin, Plan, PortTag, Request, Source};

/// A request, with the planner's first answer.
pub(crate) struct Route<'db> {
    request: Arc<Request<Constant>>,
    /// The config that it was planned with.
    config: ConfigId,
    catalog: &'db Catalog<'db>,
    first: &'db Answer,
}

impl<'db> Route<'db> {
    /// The plan as far as it goes before anything has run.
    pub(crate) fn first_plan(&self) -> Option<&'db Plan<Constant>> {
        self.first.plan.as_ref().ok()
    }

    /// The choices that the first plan made at will, given a name for each input.
    pub(crate) fn ambiguities(&self, input_name: impl Fn(usize) -> String) -> Vec<Ambiguity> {
        let graph = &self.catalog.graph;
        let source = |origin: &Origin| match *origin {
            Origin::Input(input) => input_name(input),
            Origin::Output { op, .. } if graph.op(op).outputs.len() == 1 => graph.op(op).name.clone(),
            Origin::Output { op, port } => format!("{}.{}", graph.op(op).name, graph.op(op).outputs[port].name),
        };
        let describe = |found: &planner::Ambiguity| Ambiguity {
            port: format!("{}.{}", graph.op(found.op).name, graph.op(found.op).inputs[found.port].name),
            sources: found.origins.iter().map(source).collect(),
        };
        self.first_plan().into_iter().flat_map(|plan| &plan.ambiguities).map(describe).collect()
    }
}

/// The last route of each shape that a machine has asked for, which spares each `derive` of a sweep the query's key.
pub(crate) type Routes<'db> = FxHashMap<Derivation<'db>, Rc<Route<'db>>>;

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Derivation<'db> {
    from: SmallVec<[Tagged<'db>; 1]>,
    to: Tagged<'db>,
    through: Vec<Def<'db>>,
    project: Project,
}

/// A state that is no alias, and some of its tags.
type Tagged<'db> = (Def<'db>, Vec<(usize, Constant)>);

impl<'db> Machine<'db> {
    pub(crate) fn derive(&mut self, scope: &Scope<'db>, derive: &Derive) -> Eval<Value<'db>> {
        self.may_make_files()?;
        let inputs = self.each(&derive.from, |m, &from| m.eval_as(scope, from).map(|file| m.files.identify(file)));
        let config = match derive.set {
            Some(set) => self.alongside(&inputs, |m| m.override_options(scope, set)),
            None => Ok(scope.config),
        };
        let inputs = inputs?;
        let config = config?;
        self.options.note_capture();
        let derivation = Derivation {
            from: inputs.iter().map(|&file| self.tagged(file)).collect::<Eval<_>>()?,
            to: self.destination(scope, derive)?,
            through: self.through(scope, derive)?,
            project: self.options[config].project,
        };
        let route = match self.routes.get(&derivation) {
            Some(route) if self.options.agree(route.config, config, &route.first.options_read) => route.clone(),
            _ => self.route_of(derivation, config, &inputs)?,
        };
        match self.follow_route(&route, config, &inputs)?[..] {
            [file] => Ok(file.into()),
            _ => fail("the plan does not end in one file"),
        }
    }

    fn tagged(&mut self, file: FileId) -> Eval<Tagged<'db>> {
        let state = self.files.state(file);
        let mut tags = Vec::new();
        for (tag, (_, default)) in state.tags.iter().enumerate() {
            let value = self.tag(file, tag)?;
            if value != *default {
                tags.push((tag, value));
            }
        }
        Ok((state.base, tags))
    }

    fn destination(&mut self, scope: &Scope<'db>, derive: &Derive) -> Eval<Tagged<'db>> {
        let state: &State = self.eval_as(scope, derive.to)?;
        if derive.demands.is_empty() {
            return Ok((state.base, state.fixed.clone()));
        }
        Ok((state.base, state.with(self, scope, &derive.demands)?.fixed))
    }

    fn through(&mut self, scope: &Scope<'db>, derive: &Derive) -> Eval<Vec<Def<'db>>> {
        let Some(through) = derive.through else { return Ok(Vec::new()) };
        let list = self.eval(scope, through)?;
        let op = |value| match value {
            Value::Op(op, _) => Ok(op),
            other => other.is_not("an op, written `ops.NAME`"),
        };
        self.items(list)?.into_iter().map(op).collect()
    }

    fn route_of(&mut self, derivation: Derivation<'db>, config: ConfigId, inputs: &[FileId]) -> Eval<Rc<Route<'db>>> {
        let db = self.db;
        let catalog = catalog(db, derivation.project);
        let kind = |(state, tags): &Tagged<'db>| Ok(vec![catalog.kind(declared::state(db, *state)?, tags.clone())?]);
        let request = Request {
            inputs: derivation.from.iter().map(kind).collect::<Eval<_>>()?,
            wanted: vec![kind(&derivation.to)?],
            through: derivation.through.iter().map(|&op| catalog.op_id(db, op)).collect::<Eval<_>>()?,
            ..Request::default()
        };
        let route = Rc::new(self.route(request, config));
        self.routes.insert(derivation, route.clone());
        for ambiguity in route.ambiguities(|input| self.name_of(inputs[input])) {
            if self.ambiguities.iter().all(|known| known.port != ambiguity.port) {
                self.ambiguities.push(ambiguity);
            }
        }
        Ok(route)
    }

    pub(crate) fn route(&self, request: Request<Constant>, config: ConfigId) -> Route<'db> {
        let request = Arc::new(request);
        let first = ask(self.db, &request, None, &self.options[config]);
        Route { request, config, catalog: catalog(self.db, self.options[config].project), first }
    }

    /// Adds the route's steps, planning on from each late tag, and gives the wanted files.
    pub(crate) fn follow_route(
        &mut self,
        route: &Route<'db>,
        config: ConfigId,
        inputs: &[FileId],
    ) -> Eval<SmallVec<[FileId; 2]>> {
        let mut steps = SmallVec::<[StepId; 8]>::new();
        let mut answer = route.first;
        let mut history = None;
        let mut rounds = 0;
        loop {
            self.options.note_read(config, &answer.options_read);
            let plan = answer.plan.as_ref().map_err(|failure| self.explain(failure, inputs))?;
            for step in &plan.steps {
                let files = step.inputs.iter().map(|&source| file_of(source, inputs, &steps)).collect();
                steps.push(self.planned_step(route, config, step, files)?);
            }
            let awaited = match &plan.end {
                End::Wanted(wanted) => return Ok(wanted.iter().map(|&it| file_of(it, inputs, &steps)).collect()),
                End::Waiting(awaited) => awaited,
            };
            rounds += 1;
            self.limit_rounds(rounds, config, steps.last().copied())?;
            let values = self.late_tags(awaited, &steps)?;
            history = Some(History::new(self.db, history, plan.steps.clone(), values));
            answer = ask(self.db, &route.request, history, &self.options[config]);
        }
    }

    fn planned_step(
        &mut self,
        route: &Route<'db>,
        config: ConfigId,
        step: &planner::Step<Constant>,
        inputs: SmallVec<[FileId; 2]>,
    ) -> Eval<StepId> {
        let def = route.catalog.ops[step.op.0];
        let op = declared::op(self.db, def)?;
        let is_choice = |(at, value): &&(PortTag, Constant)| {
            *op.flow(*at) == Flow::Any && *value != op.outputs[at.port].state.tags[at.tag].1
        };
        let mut choices: Vec<_> = step.tags.iter().filter(is_choice).cloned().collect();
        choices.sort_by_key(|choice| choice.0);
        Ok(self.files.add_step(Step { choices, ..Step::new(def, config, inputs) }, op))
    }

    /// Asks for all of them before it waits, so that their files are built together.
    fn late_tags(&mut self, awaited: &[(usize, PortTag)], steps: &[StepId]) -> Eval<Vec<(usize, PortTag, Constant)>> {
        self.each(awaited, |m, &(step, at)| Ok((step, at, m.tag(FileId::Made(steps[step], at.port as u32), at.tag)?)))
    }

    fn limit_rounds(&mut self, rounds: i64, config: ConfigId, last: Option<StepId>) -> Eval<()> {
        let limit: i64 = planner_option(self, "plan.max_rounds", config)?.cast()?;
        // The first wait leads into a loop, and is no round of it.
        if rounds - 1 <= limit {
            return Ok(());
        }
        let Some(last) = last else { return Ok(()) };
        let op = self.files.step(last).op;
        let message = format!("the plan still asks for op `{}` after {limit} rounds", op.name(self.db));
        Err(Diagnostic::error(message)
            .label(op.locate_name(self.db), "its late tags never lead out of the loop")
            .help("check the op's `when`, or raise the option `plan.max_rounds`")
            .into())
    }

    fn explain(&self, failure: &Failure<crate::Error>, inputs: &[FileId]) -> Stop {
        let why = match failure {
            Failure::Rules(error) => return error.into(),
            Failure::NoPlan(why) => why,
        };
        let message = why.message(|input| self.name_of(inputs[input]));
        why.notes().iter().fold(Diagnostic::error(message), Diagnostic::note).into()
    }

    fn name_of(&self, file: FileId) -> String {
        match file {
            FileId::Given(given) => self.files.given(given).address.to_string(),
            FileId::Made(step, _) | FileId::Port(step, _) => format!("ops.{}", self.files.op(step).name),
        }
    }
}

fn file_of(source: Source, inputs: &[FileId], steps: &[StepId]) -> FileId {
    match source {
        Source::Input(input) => inputs[input],
        Source::Output { step, port } => FileId::Made(steps[step], port as u32),
    }
}
