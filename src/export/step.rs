//! One action of an exported Ninja file, saved so that `fud3 run-step` can run it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fud3_executor::{Action, Artifact, Executor, Goal, Graph, Options};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::{Plugins, files, interrupt, packages, report};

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
    /// The files that the build will replace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spared: Vec<PathBuf>,
}

impl SavedStep {
    pub fn new(project: PathBuf, action: Action, outputs: Vec<PathBuf>) -> Self {
        Self { version: VERSION.into(), project, action, outputs, spared: Vec::new() }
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
    let project = files::real(&step.project);
    let mut options = Options::new(&project);
    options.natives = plugins.natives();
    options.cancel = interrupt::cancel();
    let config = Config::load(&[])?;
    (options.cache, options.cache_limit) = config.cache()?;
    let settings = packages::settings(&config, &project, Path::new(""), fud3_packages::Mode::Open)?;
    packages::equip(&mut options, &packages::open(settings));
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

    let spared: Vec<_> = step.spared.iter().map(|path| files::real(&project.join(path))).collect();
    if let Some(input) =
        executor.inputs().iter().find(|input| !spared.is_empty() && spared.contains(&files::real(input)))
    {
        bail!("this build would replace its input {}", input.display());
    }

    let mut text = String::from("step:");
    for (number, path) in executor.sources().iter().filter(|path| path.is_file()).enumerate() {
        text += " ";
        text += &in_depfile(path, &depfile.with_file_name(format!("read-{number}")))?;
    }
    files::write(depfile, text + "\n")
}

/// Ninja splits a name at `;` and other marks, and has no escape for them. Such a file is named through a `link`.
fn in_depfile(path: &Path, link: &Path) -> Result<String> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "+,-./=@_~".contains(letter);
    if let Some(text) = path.to_str().filter(|text| text.chars().all(is_plain)) {
        return Ok(text.into());
    }
    // An earlier run may have left one.
    let _ = std::fs::remove_file(link);
    std::os::unix::fs::symlink(path, link).with_context(|| format!("cannot write {}", link.display()))?;
    Ok(link.to_string_lossy().into())
}
