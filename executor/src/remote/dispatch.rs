//! Having a worker run an action.
//!
//! Nobody knows beforehand what a native will import. So the worker says which of the user's files
//! it looked for; if any is different here, the action is sent again with those files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::link::Uploads;
use super::request::{MARK, Reply, Request};
use super::{Link, Parcel, ServerError, Task};
use crate::engine::Stale;
use crate::look::{Found, Look};
use crate::node::Node;
use crate::run::{Ending, Job};
use crate::{Action, ActionId, Artifact, Rule, found, history, layout, sandbox};

/// An action whose imports are still not all known after this many tries runs here.
const ROUNDS: usize = 6;

/// The user's files that go with an action.
type Sources = BTreeMap<PathBuf, Node>;

impl Link {
    /// `None` means that the action must run here after all.
    pub fn execute(&self, job: &Job, wary: bool) -> Option<Ending> {
        let Job { action, engine, plan, .. } = job;
        let searched = if job.recipe.starts_programs { &action.rule.searches[..] } else { &[] };
        let named = action.inputs.iter().filter_map(Artifact::source).chain(searched.iter().map(PathBuf::as_path));
        let mut sources: Sources = named.map(|path| (path.into(), plan.source(path).clone())).collect();
        add_found(&mut sources, &history::last_found(job.keyed.id, plan, engine), job);
        let mut reads_cache = !wary && !engine.options.force_rebuild;
        for _ in 0..ROUNDS {
            let parcel = match self.send(job, &sources, reads_cache)? {
                Ok(parcel) => parcel,
                Err(ending) => return Some(*ending),
            };
            let reply =
                postcard::from_bytes(&parcel.note).unwrap_or_else(|_| Reply::Unfit("its answer is damaged".into()));
            let (Reply::Done(crate::store::Entry { found, .. }) | Reply::Failed { found, .. }) = &reply else {
                return self.conclude(job, reply, &parcel, wary);
            };
            if found::changed(found, action, &engine.files).next().is_some() {
                add_found(&mut sources, found, job).then_some(())?;
                continue;
            }
            let Some(difference) = self.difference_in_tools(job, &reply, &parcel) else {
                return self.conclude(job, reply, &parcel, wary);
            };
            // The server may have answered with a result from before its workers were upgraded.
            if !std::mem::take(&mut reads_cache) {
                return self.conclude(job, Reply::Unfit(difference), &parcel, wary);
            }
        }
        None
    }

    /// What a worker's commands saw that commands here would not.
    fn difference_in_tools(&self, job: &Job, reply: &Reply, parcel: &Parcel) -> Option<String> {
        let Reply::Done(entry) = reply else { return None };
        if history::trace_holds(job.keyed.id, self.vet(entry, parcel, job.engine)?, job.plan, job.engine) {
            return None;
        }
        let trace = if job.recipe.starts_programs { entry.trace.as_ref() } else { None };
        let first = trace.and_then(|trace| job.recipe.toolchain().changes(trace, job.engine).into_iter().next());
        Some(format!("{} is not the same there", first.map_or("what it reads".into(), |(subject, _)| subject)))
    }

    fn send(&self, job: &Job, sources: &Sources, reads_cache: bool) -> Option<Result<Parcel, Box<Ending>>> {
        let task = match self.task(job, sources, reads_cache) {
            Ok(task) => task?,
            Err(stale) => return Some(Err(Ending::Stale(stale).into())),
        };
        match self.call(job.engine, "run an action", |server| server.execute(&task, &job.signals.cancel)) {
            Ok(parcel) => Some(Ok(parcel)),
            Err(ServerError::Cancelled) => Some(Err(Ending::Cancelled(Vec::new()).into())),
            // Running it here finds out which input is missing, and has that made again.
            Err(_) => None,
        }
    }

    fn conclude(&self, job: &Job, reply: Reply, parcel: &Parcel, wary: bool) -> Option<Ending> {
        match reply {
            Reply::Done(entry) => {
                let log = self.accept(job, self.vet(&entry, parcel, job.engine)?, wary)?;
                Some(Ending::Done { entry: Arc::new(entry), log, unsteady: None })
            }
            Reply::Failed { problem, command, log, .. } => {
                let hints = vec![format!("it ran on a worker of {}", self.settings.server.address())];
                Some(Ending::Failed(crate::Failure { command, log, hints, ..job.failure(problem) }))
            }
            Reply::Unfit(why) => {
                job.engine.warn(format!("op `{}` runs here and not on a worker: {why}", job.action.rule.op));
                None
            }
        }
    }

    /// `None` if the action cannot be described, as when a path is not UTF-8.
    fn task(&self, job: &Job, sources: &Sources, reads_cache: bool) -> Result<Option<Task>, Stale> {
        let Job { action, engine, keyed, recipe, .. } = job;
        let mut files = Uploads::new();
        for (path, node) in sources {
            self.add_node(&mut files, node, Some(path), engine)?;
        }
        for (_, node) in action.inputs.iter().zip(&keyed.inputs).filter(|(input, _)| input.source().is_none()) {
            self.add_node(&mut files, node, None, engine)?;
        }
        let mut environments = Vec::new();
        for (environment, folder) in &recipe.pinned.0 {
            let bundle = self.bundles.get(environment, folder, engine);
            let Ok(bundle) = bundle.inspect_err(|error| engine.warn(error.to_string())) else { return Ok(None) };
            self.add_node(&mut files, &Node::plain(bundle.blob.clone()), Some(&bundle.archive()), engine)?;
            environments.push(bundle);
        }
        let request = Request {
            environments,
            actions: actions(job),
            spelled: spelled(job),
            inputs: keyed.inputs.clone(),
            sources: sources
                .iter()
                .map(|(path, node)| (layout::from_project(path, &job.engine.options.project), node.clone()))
                .collect(),
            path: engine.options.path.clone(),
            sandbox: engine.options.sandbox,
            parts: recipe.parts.clone(),
        };
        let program = self.program.get_or_init(|| match engine.files.snapshot(&sandbox::this_program()) {
            Ok(Node::File { blob, .. }) => self.upload(&blob, Some(&sandbox::this_program()), engine).ok(),
            _ => None,
        });
        let (Ok(note), Some(program)) = (postcard::to_stdvec(&request), program) else { return Ok(None) };
        let platform: BTreeMap<_, _> = self.settings.platform.iter().chain(&action.rule.platform).cloned().collect();
        Ok(Some(Task {
            program: program.clone(),
            env: vec![(MARK.into(), "1".into())],
            note,
            files: files.into_values().collect(),
            timeout: action.rule.timeout,
            platform: platform.into_iter().collect(),
            reads_cache,
            writes_cache: !self.settings.read_only,
        }))
    }
}

/// Adds the files that were looked for and exist here, and says whether any was new.
fn add_found(sources: &mut Sources, found: &Found, job: &Job) -> bool {
    let read = found.keys().filter(|(file, look)| *look == Look::Content && file.path.is_relative());
    let mut is_any_new = false;
    for path in read.filter_map(|(file, _)| found::source_path(job.action, file)) {
        if job.engine.files.stamp(&path).is_ok_and(|stamp| stamp.kind().is_file())
            && let Ok(node) = job.engine.files.snapshot(&path)
        {
            is_any_new |= sources.insert(path, node).is_none();
        }
    }
    is_any_new
}

/// The action with its paths made relative, after a stand-in for each action that it reads from.
fn actions(job: &Job) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut stand_ins = HashMap::new();
    let inputs = job.action.inputs.iter().map(|input| match input {
        Artifact::Source(path) => Artifact::Source(layout::from_project(path, &job.engine.options.project).into()),
        Artifact::Literal { .. } => input.clone(),
        Artifact::Output(maker, index) => {
            let stand_in = stand_ins.entry(maker).or_insert_with(|| {
                let rule = &job.plan.graph[*maker].rule;
                let rule = Rule { outputs: rule.outputs.clone(), ..Rule::new(&rule.op) };
                actions.push(Action { rule: rule.into(), inputs: Vec::new() });
                ActionId(actions.len() as u32 - 1)
            });
            Artifact::Output(*stand_in, *index)
        }
    });
    let inputs = inputs.collect();
    let searches = job
        .action
        .rule
        .searches
        .iter()
        .map(|folder| layout::from_project(folder, &job.engine.options.project))
        .collect();
    actions.push(Action { rule: Rule { searches, ..Rule::clone(&job.action.rule) }.into(), inputs });
    actions
}

/// As much of the action as names the user's files. Those in the project are relative, so that checkouts send the same.
fn spelled(job: &Job) -> Action {
    let shown = |path: &Path| layout::shown(path, &job.engine.options.project).into_owned();
    let inputs = job.action.inputs.iter().map(|input| match input {
        Artifact::Source(path) => Artifact::Source(shown(path).into()),
        _ => Artifact::Output(ActionId(0), 0),
    });
    let searches = job.action.rule.searches.iter().map(|folder| shown(folder)).collect();
    Action { rule: Rule { searches, ..Rule::new("") }.into(), inputs: inputs.collect() }
}
