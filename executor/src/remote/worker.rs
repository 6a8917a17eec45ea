//! The far end: this program, started by a worker to run one action.

use std::path::{Component, Path};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};

use super::Task;
use super::request::{MARK, Reply, Request};
use crate::digest::encode;
use crate::engine::{Engine, Setback};
use crate::node::{Blob, Node};
use crate::plan::{Keyed, Plan};
use crate::run::{Ending, Job, STACK, Signals};
use crate::{Artifact, Error, Failure, Goal, Graph, Native, Options, disk, layout};

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Call this early in `main`, after [`run_helper_if_asked`](crate::run_helper_if_asked), in a
/// program whose actions may run remotely. On a worker, it does not return.
pub fn work_if_asked(natives: impl FnOnce() -> Vec<Arc<dyn Native>>) {
    if std::env::var_os(MARK).is_none() {
        return;
    }
    let natives = natives();
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(|| work(natives));
    let reply = match thread.map(|thread| thread.join()) {
        Ok(Ok(Ok(reply))) => reply,
        Ok(Ok(Err(error))) => Reply::Unfit(error.to_string()),
        Ok(Err(_)) | Err(_) => Reply::Unfit("it crashed there".into()),
    };
    let written = std::fs::write(Task::REPLY, encode(&reply));
    // The server must not take anything but a result for a success.
    std::process::exit(i32::from(written.is_err() || !matches!(reply, Reply::Done(_))));
}

fn work(natives: Vec<Arc<dyn Native>>) -> Outcome<Reply> {
    let root = std::env::current_dir()?;
    let request: Request = postcard::from_bytes(&disk::read(Task::REQUEST.as_ref())?)?;
    let engine = set_up(&root, &request, &natives)?;
    let mut graph = Graph::default();
    let id = request.actions.into_iter().map(|action| graph.add(action)).last().ok_or("there is no action")?;
    let goals = [Goal { artifact: Artifact::Output(id, 0), destination: None }];
    let plan = Plan::new(&graph, &goals, &engine)?;
    if let Some((name, _)) = difference(&request.parts, &plan.recipe(id).parts) {
        return Ok(Reply::Unfit(format!("{name} is not the same there")));
    }
    let key = plan.key(id, &request.inputs, &engine.options.project);
    let keyed = Keyed { id, key, inputs: request.inputs };
    let signals = Signals::default();
    match run_in_time(&Job { spelled: &request.spelled, ..Job::new(&keyed, &signals, &plan, &engine, &natives) }) {
        Ending::Done { entry, .. } if entry.is_fleeting => Err("a file that it read changed there meanwhile".into()),
        Ending::Done { entry, .. } => {
            let place = |blob: &Blob| root.join(Task::FILES).join(blob.digest.to_string());
            disk::make_folder(Task::FILES.as_ref())?;
            let hand_over = |blob: &Blob| {
                blob.inline.is_some()
                    || place(blob).exists()
                    || disk::rename(&engine.store.blob_path(blob), &place(blob)).is_ok()
            };
            Ok(entry
                .all_blobs(hand_over)
                .then(|| Reply::Done(Arc::unwrap_or_clone(entry)))
                .ok_or("an output was lost")?)
        }
        Ending::Failed(failure) if !failure.outputs.is_empty() => {
            Err("it failed there, and what it made until then is wanted".into())
        }
        Ending::Failed(Failure { problem, command, log, found, .. }) => {
            Ok(Reply::Failed { problem, command, log, found })
        }
        Ending::Stale(_) | Ending::Cancelled(_) => Err("an input is damaged there".into()),
    }
}

/// Makes a project and a store that hold what was sent.
fn set_up(root: &Path, request: &Request, natives: &[Arc<dyn Native>]) -> Outcome<Engine> {
    let climb = |path: &Path| path.components().take_while(|part| *part == Component::ParentDir).count();
    let searches = request.actions.iter().flat_map(|action| &action.rule.searches);
    let depth = request.sources.iter().map(|(path, _)| path).chain(searches).map(|path| climb(path)).max();
    let project = (0..=depth.unwrap_or(0)).fold(root.join("scratch"), |folder, _| folder.join("_"));
    disk::make_folder(&project)?;
    let installer = Some(super::bundle::unpack_all(&request.environments, root)?);
    let options =
        Options { cache: root.join("scratch/cache"), natives: natives.into(), installer, ..Options::new(&project) };
    let engine =
        Engine::new(Options { path: request.path.clone(), sandbox: request.sandbox, ..options }.settings(), None)?;
    let link = &mut |blob: &Blob| {
        let stored = engine.store.blob_path(blob);
        let sent = root.join(blob.digest.to_string());
        blob.inline.is_some() || stored.exists() || !sent.exists() || disk::link(&stored, &sent).is_ok()
    };
    let nodes = || request.sources.iter().map(|(_, node)| node).chain(&request.inputs);
    nodes().all(|node: &Node| node.all_blobs(link)).then_some(()).ok_or("the inputs cannot be staged there")?;
    for (path, node) in &request.sources {
        engine.materialize(node, None, &layout::tidy(&project.join(path))).map_err(|setback| match setback {
            Setback::Error(error) => error,
            Setback::Stale(_) => Error::Unsettled(path.display().to_string()),
        })?;
    }
    Ok(engine)
}

fn difference<'a, T: PartialEq>(ours: &'a [T], theirs: &'a [T]) -> Option<&'a T> {
    ours.iter().find(|part| !theirs.contains(part)).or_else(|| theirs.iter().find(|part| !ours.contains(part)))
}

fn run_in_time(job: &Job) -> Ending {
    let (_running, ended) = mpsc::channel::<()>();
    std::thread::scope(move |scope| {
        let _running = _running;
        let signals = job.signals;
        if let Some(timeout) = job.action.rule.timeout {
            scope.spawn(move || {
                if ended.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                    signals.time_out();
                }
            });
        }
        job.run()
    })
}
