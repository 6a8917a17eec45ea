//! Telling the user how a build goes: a live display on a terminal, and elsewhere only what the
//! steps print and what was asked for.

mod display;
mod trace;

use std::collections::{BTreeMap, HashSet};
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::time::Instant;

use display::Display;
use fud3_evaluator::Build;
use fud3_executor::{ActionId, Artifact, Event, Graph};
use trace::Trace;

use crate::report;

#[derive(Default)]
pub struct Settings {
    /// Print each step's commands as it starts.
    pub verbose: bool,
    /// Show neither progress nor what successful steps print.
    pub quiet: bool,
    pub why: bool,
    /// Keep a Chrome trace.
    pub trace: bool,
}

/// A step that is running.
struct Step {
    label: String,
    since: Instant,
    progress: Option<(u64, &'static str)>,
    console: bool,
}

/// How far the build has come.
#[derive(Default)]
struct Tally {
    total: usize,
    /// Of the total; a build with late tags is planned again and again.
    done: usize,
    cached: usize,
    failed: usize,
    running: BTreeMap<ActionId, Step>,
}

pub struct Reporter {
    settings: Settings,
    tally: Tally,
    ran: HashSet<ActionId>,
    display: Option<Display>,
    trace: Option<Trace>,
    /// What waits to be printed until a `console` step gives the terminal back.
    withheld: Vec<u8>,
    /// The round that is being built, which knows what each action is for.
    build: Option<Arc<Build>>,
    shows_logs: bool,
}

impl Reporter {
    pub fn new(settings: Settings) -> Self {
        Self {
            tally: Tally::default(),
            ran: HashSet::new(),
            display: (io::stderr().is_terminal() && !settings.quiet).then(Display::new),
            trace: settings.trace.then(Trace::new),
            withheld: Vec::new(),
            build: None,
            shows_logs: !settings.quiet,
            settings,
        }
    }

    pub fn begin_round(&mut self, build: Arc<Build>) {
        self.build = Some(build);
    }

    /// Keeps back what successful steps print, unless each step is to be shown.
    pub fn hide_logs(&mut self) {
        self.shows_logs = self.settings.verbose;
    }

    /// Prints a line above the display.
    pub fn line(&mut self, text: &str) {
        self.print(format!("{text}\n").as_bytes());
    }

    pub fn event(&mut self, graph: &Graph, event: &Event<'_>) {
        match *event {
            Event::Planned { actions } => self.tally = Tally { total: actions, ..Tally::default() },
            Event::Cached { action, log } => {
                self.tally.done += 1;
                self.tally.cached += usize::from(!self.ran.contains(&action));
                self.show_log(log);
            }
            Event::Started { action, why } => self.start(graph, action, why),
            Event::Progress { action, count, unit } => {
                self.tally.running.entry(action).and_modify(|step| step.progress = Some((count, unit)));
            }
            Event::Finished { action, log } => {
                self.end(action, "done");
                self.tally.done += 1;
                self.show_log(log);
            }
            Event::Failed(failure) => {
                self.end(failure.action, "failed");
                self.tally.failed += 1;
            }
            Event::Cancelled { action, .. } => self.end(action, "cancelled"),
            Event::Warning(warning) => {
                self.hide();
                report::warning(warning);
            }
            Event::Tick if !self.is_console_taken() => {
                self.display.iter_mut().for_each(|display| display.draw(&self.tally));
            }
            _ => {}
        }
    }

    /// Clears the display, and gives the trace if one was kept.
    pub fn finish(&mut self) -> Option<String> {
        self.hide();
        self.trace.take().map(Trace::text)
    }

    fn start(&mut self, graph: &Graph, action: ActionId, why: &[String]) {
        let label = self.label(graph, action);
        if self.settings.why {
            let more = if why.len() > 8 { format!("; and {} more", why.len() - 8) } else { String::new() };
            self.print(format!("{label} runs because {}{more}\n", why[..why.len().min(8)].join("; ")).as_bytes());
        }
        if self.settings.verbose && !self.settings.quiet {
            let Tally { total, done, failed, running, .. } = &self.tally;
            let number = done + failed + running.len() + 1;
            self.print(format!("[{number}/{total}] {label}: {}\n", graph.commands(action)).as_bytes());
        }
        let console = graph[action].rule.console;
        if console {
            self.hide();
        }
        self.trace.iter_mut().for_each(|trace| trace.begin(action));
        self.ran.insert(action);
        self.tally.running.insert(action, Step { label, since: Instant::now(), progress: None, console });
    }

    fn end(&mut self, action: ActionId, outcome: &str) {
        if let (Some(step), Some(trace)) = (self.tally.running.remove(&action), &mut self.trace) {
            trace.end(action, &step, outcome);
        }
        self.print(b"");
    }

    /// The member that an action is for, its op, and the source that its first input comes from.
    pub fn label(&self, graph: &Graph, action: ActionId) -> String {
        let op = match self.build.as_ref().and_then(|build| build.purpose(action)) {
            Some(member) => format!("{member}: {}", graph[action].rule.op),
            None => graph[action].rule.op.clone(),
        };
        let firsts = std::iter::successors(graph[action].inputs.first(), |input| match input {
            Artifact::Output(maker, _) => graph[*maker].inputs.first(),
            _ => None,
        });
        match firsts.take(32).last() {
            Some(Artifact::Source(path)) => {
                format!("{op} ({})", path.display())
            }
            _ => op,
        }
    }

    fn show_log(&mut self, log: &[u8]) {
        if !log.is_empty() && self.shows_logs {
            self.print(log);
            self.print(if log.ends_with(b"\n") { b"" } else { b"\n" });
        }
    }

    fn print(&mut self, text: &[u8]) {
        self.withheld.extend_from_slice(text);
        if !self.withheld.is_empty() && !self.is_console_taken() {
            self.hide();
            // With nowhere to complain to, the build may as well go on.
            let _ = io::stderr().write_all(&std::mem::take(&mut self.withheld));
        }
    }

    /// Clears the display until it is next drawn.
    pub fn hide(&mut self) {
        self.display.iter_mut().for_each(Display::hide);
    }

    fn is_console_taken(&self) -> bool {
        self.tally.running.values().any(|step| step.console)
    }
}
