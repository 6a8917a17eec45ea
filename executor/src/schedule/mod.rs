//! The coordinator: one loop that owns every action's state. Workers run actions and report.

mod remote;
mod results;
mod slots;
mod workers;

use std::cmp::Reverse;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use remote::{Call, Report};
pub(crate) use results::Results;
use rustc_hash::FxHashMap;
use slots::Slots;
use workers::Workers;

use crate::digest::Digest;
use crate::engine::{Engine, Stale};
use crate::plan::{Keyed, Plan};
use crate::remote::Link;
use crate::run::{Ending, Job, STACK, Signals};
use crate::store::Entry;
use crate::{ActionId, Artifact, Event, Failure, Native, history};

/// How often cancellation, timeouts and progress are looked at.
const TICK: Duration = Duration::from_millis(25);

enum Message {
    Ended(ActionId, Ending),
    Returned(Report),
    Token(Option<jobserver::Acquired>),
}

/// How one pass over the graph went.
#[derive(Default)]
pub(crate) struct Pass {
    /// By action; `None` for one that is not needed or was not finished.
    pub entries: Vec<Option<Arc<Entry>>>,
    pub failures: Vec<Failure>,
    /// What calls for another pass.
    pub stale: Option<Stale>,
}

struct Running {
    key: Digest,
    signals: Arc<Signals>,
    deadline: Option<Instant>,
}

/// An action, and the first of its inputs that may not be ready.
type Waiting = (ActionId, usize);

struct Coordinator<'scope, 'env> {
    engine: &'env Engine,
    natives: &'env [Arc<dyn Native>],
    link: Option<&'env Link>,
    plan: &'env Plan<'env>,
    results: &'env mut Results,
    observer: &'env mut dyn FnMut(Event<'_>),
    pass: Pass,
    /// Each unfinished action is in exactly one of the next six, or is being looked up remotely.
    unexamined: VecDeque<Waiting>,
    behind_maker: FxHashMap<ActionId, Vec<Waiting>>,
    /// Behind a ready or running action with the same key.
    behind_twin: FxHashMap<Digest, Vec<Waiting>>,
    /// The longest remaining path comes first.
    ready: BTreeMap<(Reverse<u32>, ActionId), Keyed>,
    calls: VecDeque<Call>,
    running: BTreeMap<ActionId, Running>,
    slots: Slots<'env>,
    workers: Workers<'scope, 'env>,
    callers: Workers<'scope, 'env>,
    /// The key of each action that has failed.
    failed: Vec<(Digest, ActionId)>,
    /// A failure has ended the build.
    aborted: bool,
}

pub(crate) fn run(
    plan: &Plan,
    engine: &Engine,
    natives: &[Arc<dyn Native>],
    link: Option<&Link>,
    results: &mut Results,
    observer: &mut dyn FnMut(Event<'_>),
) -> Pass {
    observer(Event::Planned { actions: plan.needed.len() });
    let entries = results.recall(plan, engine);
    let (recalled, unknown): (Vec<ActionId>, Vec<_>) = plan.needed.iter().partition(|id| entries[id.index()].is_some());
    recalled.into_iter().for_each(|action| observer(Event::Cached { action, log: &[] }));
    let (sender, messages) = crossbeam_channel::unbounded();
    std::thread::scope(|scope| {
        let remote_jobs = link.map_or(0, |link| link.settings.jobs.clamp(1, 4096));
        let coordinator = Coordinator {
            engine,
            natives,
            link,
            plan,
            results,
            observer,
            pass: Pass { entries, ..Pass::default() },
            unexamined: unknown.into_iter().map(|id| (id, 0)).collect(),
            behind_maker: FxHashMap::default(),
            behind_twin: FxHashMap::default(),
            ready: BTreeMap::new(),
            calls: VecDeque::new(),
            running: BTreeMap::new(),
            slots: Slots::new(&engine.jobs, plan.starts_programs(), sender.clone()),
            workers: Workers::new(scope, sender.clone(), STACK, usize::MAX),
            callers: Workers::new(scope, sender, remote::STACK, remote_jobs),
            failed: Vec::new(),
            aborted: false,
        };
        coordinator.coordinate(&messages)
    })
}

impl Coordinator<'_, '_> {
    fn coordinate(mut self, messages: &crossbeam_channel::Receiver<Message>) -> Pass {
        let mut next_tick = Instant::now() + TICK;
        while self.advance() {
            match messages.recv_deadline(next_tick) {
                Ok(Message::Ended(id, ending)) => {
                    self.workers.busy -= 1;
                    self.slots.release(self.plan.graph[id].rule.cpus);
                    self.end(id, ending);
                }
                Ok(Message::Returned(report)) => self.receive(report),
                Ok(Message::Token(token)) => self.slots.receive(token),
                Err(_) => {}
            }
            if Instant::now() >= next_tick {
                self.tick();
                next_tick = Instant::now() + TICK;
            }
        }
        for (key, twin) in self.failed {
            for (action, _) in self.behind_twin.remove(&key).into_iter().flatten() {
                (self.observer)(Event::FailedToo { action, twin });
            }
        }
        self.pass
    }

    /// Resolves and starts what it can, and says whether there is anything to wait for.
    fn advance(&mut self) -> bool {
        while !self.is_stopping()
            && let Some(waiting) = self.unexamined.pop_front()
        {
            self.examine(waiting);
        }
        self.make_calls();
        while !self.is_stopping()
            && let Some(action) = self.next_to_start()
        {
            self.start(action);
        }
        if self.ready.is_empty() {
            self.slots.return_spare_tokens();
        }
        self.workers.busy + self.callers.busy > 0
    }

    fn is_cancelled(&self) -> bool {
        self.aborted || self.engine.options.cancel.is_cancelled()
    }

    fn is_stopping(&self) -> bool {
        self.is_cancelled() || self.pass.stale.is_some()
    }

    fn examine(&mut self, (id, first): Waiting) {
        let Self { plan, engine, .. } = *self;
        let inputs = &plan.graph[id].inputs;
        let entries = &self.pass.entries;
        for (index, input) in inputs.iter().enumerate().skip(first) {
            if let Artifact::Output(maker, _) = input
                && entries[maker.index()].is_none()
            {
                return self.behind_maker.entry(*maker).or_default().push((id, index));
            }
        }
        let outputs = |maker: ActionId| Some(&entries[maker.index()].as_ref()?.outputs[..]);
        let inputs: Vec<_> =
            inputs.iter().map(|input| plan.node(input, outputs).expect("its maker has ended")).collect();
        let action = Keyed { id, key: plan.key(id, &inputs, &engine.options.project), inputs };
        if let Some((entry, log)) = self.results.find(&action, plan, engine) {
            (self.observer)(Event::Cached { action: id, log: &log });
            return self.resolve(id, entry);
        }
        match self.behind_twin.entry(action.key) {
            Occupied(twins) => twins.into_mut().push((id, action.inputs.len())),
            Vacant(first) => {
                first.insert(Vec::new());
                self.look_further(action);
            }
        }
    }

    fn resolve(&mut self, id: ActionId, entry: Arc<Entry>) {
        self.pass.entries[id.index()] = Some(entry);
        self.unexamined.extend(self.behind_maker.remove(&id).into_iter().flatten());
    }

    /// Takes in a result that the action's twins are waiting for too.
    fn conclude(&mut self, id: ActionId, key: Digest, entry: Arc<Entry>) {
        self.results.add(key, &entry);
        self.resolve(id, entry);
        self.unexamined.extend(self.behind_twin.remove(&key).into_iter().flatten());
    }

    fn make_ready(&mut self, action: Keyed) {
        self.ready.insert((Reverse(self.plan.remaining(action.id)), action.id), action);
    }

    fn next_to_start(&mut self) -> Option<Keyed> {
        let rule = |id: ActionId| &self.plan.graph[id].rule;
        let must_wait = |id| rule(id).console && self.running.keys().any(|&other| rule(other).console);
        let next = *self.ready.keys().find(|(_, id)| !must_wait(*id))?;
        self.slots.claim(rule(next.1).cpus).then(|| self.ready.remove(&next))?
    }

    fn start(&mut self, action: Keyed) {
        let Self { plan, engine, natives, .. } = *self;
        let signals = self.announce(&action, plan.graph[action.id].rule.timeout);
        self.workers.give(move || Message::Ended(action.id, Job::new(&action, &signals, plan, engine, natives).run()));
    }

    fn announce(&mut self, action: &Keyed, timeout: Option<Duration>) -> Arc<Signals> {
        let why = if self.engine.options.why { history::explain(action, self.plan, self.engine) } else { Vec::new() };
        (self.observer)(Event::Started { action: action.id, why: &why });
        let signals = Arc::new(Signals::default());
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        self.running.insert(action.id, Running { key: action.key, signals: Arc::clone(&signals), deadline });
        signals
    }

    fn end(&mut self, id: ActionId, ending: Ending) {
        let Running { key, .. } = self.running.remove(&id).expect("only a running action ends");
        match ending {
            Ending::Done { entry, log, unsteady } => {
                match unsteady {
                    Some(failure) => self.fail(failure),
                    None => {
                        (self.observer)(Event::Finished { action: id, log: &log });
                        self.share(id, key, &entry);
                    }
                }
                self.conclude(id, key, entry);
            }
            Ending::Failed(failure) => {
                if failure.outputs.is_empty() {
                    self.aborted |= !self.engine.options.keep_going;
                } else {
                    let entry = Entry { outputs: failure.outputs.clone(), ..Entry::default() };
                    self.resolve(id, Arc::new(entry));
                }
                self.failed.push((key, id));
                self.fail(failure);
                self.tick();
            }
            Ending::Stale(stale) => {
                self.results.wary |= matches!(stale, Stale::Store);
                self.pass.stale = Some(stale);
                (self.observer)(Event::Cancelled { action: id, log: b"" });
            }
            Ending::Cancelled(log) => (self.observer)(Event::Cancelled { action: id, log: &log }),
        }
    }

    fn fail(&mut self, failure: Failure) {
        (self.observer)(Event::Failed(&failure));
        self.pass.failures.push(failure);
    }

    fn tick(&mut self) {
        let now = Instant::now();
        let cancelled = self.is_cancelled();
        for (&action, Running { signals, deadline, .. }) in &self.running {
            if cancelled {
                signals.cancel.cancel();
            } else if deadline.is_some_and(|deadline| now >= deadline) {
                signals.time_out();
            }
            if let Some((count, unit)) = signals.take_progress() {
                (self.observer)(Event::Progress { action, count, unit });
            }
        }
        for warning in self.engine.new_warnings() {
            (self.observer)(Event::Warning(&warning));
        }
        (self.observer)(Event::Tick);
    }
}
