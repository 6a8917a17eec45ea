//! One action of an exported Ninja file, saved so that `fud3 run-step` can run it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fud3_executor::{Action, Artifact, Executor, Goal, Graph, Options};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::{Plugins, files, interrupt, report};

/// The executor's types are saved as they are, so a step is only good for the release that wrote it.
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub(super) struct SavedStep {
    version: String,
    /// From the build folder. Every other path is from here.
    project: PathBuf,
    /// Its inputs are all sources and literals.
    action: Action,
    outputs: Vec<PathBuf>,
}

impl SavedStep {
    pub fn new(project: PathBuf, action: Action, outputs: Vec<PathBuf>) -> Self {
        Self { version: VERSION.into(), project, action, outputs }
    }

    fn read(file: &Path) -> Result<Self> {
        let json: serde_json::Value = serde_json::from_slice(&std::fs::read(file)?)?;
        ensure!(json["version"] == VERSION, "another version of fud3 exported it; export it again");
        let step: Self = serde_json::from_value(json)?;
        let reads_outputs = step.action.inputs.iter().any(|input| matches!(input, Artifact::Output(..)));
        ensure!(!reads_outputs && step.outputs.len() == step.action.rule.outputs.len(), "it is damaged");
        Ok(step)
    }
}

/// Runs the step in `file`, and lists what it read in `depfile`.
pub(crate) fn run(plugins: &Plugins, file: &Path, depfile: &Path) -> Result<()> {
    let step = SavedStep::read(file).with_context(|| format!("cannot read the step {}", file.display()))?;
    let mut options = Options::new(files::real(&step.project));
    options.natives = plugins.natives();
    options.cancel = interrupt::cancel();
    (options.cache, options.cache_limit) = Config::load(&[])?.cache()?;
    let _catching = interrupt::catch()?;
    let mut graph = Graph::default();
    let action = graph.add(step.action);
    let goal = |(index, path)| Goal { artifact: Artifact::Output(action, index), destination: Some(path) };
    let goals: Vec<_> = step.outputs.into_iter().enumerate().map(goal).collect();

    let mut executor = Executor::new(options)?;
    executor.build(&graph, &goals, &mut |event| match event {
        fud3_executor::Event::Cached { log, .. } | fud3_executor::Event::Finished { log, .. } if !log.is_empty() => {
            report::line(String::from_utf8_lossy(log).trim_end());
        }
        fud3_executor::Event::Warning(warning) => report::warning(warning),
        _ => {}
    })?;

    let escape = |path: &PathBuf| {
        format!(" {}", path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$"))
    };
    let read: String = executor.sources().iter().filter(|path| path.is_file()).map(escape).collect();
    files::write(depfile, format!("step:{read}\n"))
}
