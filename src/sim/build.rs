//! The cached steps behind `fud3 sim`, which tell of their failures as a simulator would.

use anyhow::{Result, bail};
use fud3_executor::{Artifact, Event, Executor, Failure, Goal, Graph, Options};
use fud3_sim::Sources;
use fud3_stdlib::{CLibrary, Run, compile_step};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::config::Config;
use crate::report::{self, Exit};
use crate::{Plugins, files, interrupt};

/// It opens the cache only once there is something to build.
pub(super) struct Build<'p> {
    plugins: &'p Plugins,
    force_rebuild: bool,
    executor: Option<Executor>,
}

impl<'p> Build<'p> {
    pub fn new(plugins: &'p Plugins, force_rebuild: bool) -> Self {
        Self { plugins, force_rebuild, executor: None }
    }

    /// Gives the graph so far, the compiled bench in it, and the bytes of that.
    pub fn compile(&mut self, sources: &Sources) -> Result<(Graph, Artifact, Vec<u8>)> {
        let mut graph = Graph::default();
        let bench = Artifact::Output(graph.add(compile_step(sources, report::color())), 0);
        let bytes = self.run(&graph, &[Goal { artifact: bench.clone(), destination: None }])?.swap_remove(0);
        Ok((graph, bench, bytes))
    }

    /// Gives the bytes of each goal that has no destination.
    pub fn run(&mut self, graph: &Graph, goals: &[Goal]) -> Result<Vec<Vec<u8>>> {
        let executor = match &mut self.executor {
            Some(executor) => executor,
            absent => absent.insert(executor(self.plugins, self.force_rebuild)?),
        };
        let built = match executor.build(graph, goals, &mut show) {
            Err(fud3_executor::Error::Failed(failures)) => bail!(Exit(failures.iter().map(explain).max().unwrap_or(1))),
            built => built?,
        };
        let kept = goals.iter().zip(&built).filter(|(goal, _)| goal.destination.is_none());
        Ok(kept.map(|(_, built)| executor.read(built)).collect::<Result<_, _>>()?)
    }
}

fn executor(plugins: &Plugins, force_rebuild: bool) -> Result<Executor> {
    let mut options = Options::new(files::current_folder()?);
    options.natives = plugins.natives();
    options.force_rebuild = force_rebuild;
    // Nothing declares the headers that a C file includes.
    options.sandbox = false;
    (options.cache, options.cache_limit) = Config::load(&[])?.cache()?;
    options.cancel = interrupt::cancel();
    Ok(Executor::new(options)?)
}

/// Shows the compiler's warnings, which the cache keeps too.
fn show(event: Event<'_>) {
    match event {
        Event::Cached { log, .. } | Event::Finished { log, .. } if !log.is_empty() => {
            report::line(String::from_utf8_lossy(log).trim_end());
        }
        Event::Warning(warning) => report::warning(warning),
        _ => {}
    }
}

/// Tells of a failure as a simulator would, with no word of ops, and gives the exit code.
fn explain(failure: &Failure) -> u8 {
    if failure.op == CLibrary::OP {
        report::line(String::from_utf8_lossy(&failure.log).trim_end());
        report::line(format_args!("error: the C code does not compile: {}", failure.problem));
    } else if failure.op != Run::OP {
        report::line(&failure.problem);
    } else if is_stdout_closed() {
        return 141;
    } else {
        report::line(format_args!("error: {}", failure.problem));
    }
    1
}

/// Whether the reader of the design's output has had enough, as `head` does.
fn is_stdout_closed() -> bool {
    let stdout = std::io::stdout();
    let mut polled = [PollFd::new(&stdout, PollFlags::empty())];
    poll(&mut polled, Some(&Timespec::default())).is_ok()
        && polled[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}
