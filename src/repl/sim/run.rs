//! Finds the step of a build that would run the built-in simulator, and reads its arguments.

use anyhow::{Context, Result};
use fud3_evaluator::Build;
use fud3_executor::{Action, Anchor, Artifact, Command, Value};
use fud3_sim::Settings;

use crate::files;

pub(super) struct Made {
    pub design: Vec<u8>,
    /// Whether it is a Calyx program under the harness.
    pub has_harness: bool,
    /// The data file's name and bytes.
    pub data: Option<(String, Vec<u8>)>,
    pub settings: Settings,
}

/// The last run of the built-in simulator: its design and its data if it has any, and all else about it.
pub(super) fn find_run(build: &Build) -> Result<(Vec<Artifact>, Made)> {
    let runs = build.graph.iter().rev().find_map(|(_, action)| {
        let bench = native(action, "sim-run").map(|run| (run, "bench"));
        let harness =
            ["run-if-native", "sim-profile"].into_iter().find_map(|name| Some((native(action, name)?, "sim")));
        Some((action, bench.or(harness)?))
    });
    let (action, (run, field)) = runs.context("this does not lead to the built-in simulator")?;
    let input = |file: &Value| match file.file().ok()?.anchor() {
        Anchor::Input(index) => action.inputs.get(index).cloned(),
        _ => None,
    };
    let list =
        |call: &'_ Value, field: &str| call.get(field).and_then(|it| it.list().ok()).unwrap_or_default().to_vec();
    let strings =
        |field| list(run, field).iter().filter_map(|it| Some(it.string().ok()?.to_owned())).collect::<Vec<_>>();
    let number = |field| run.get(field).and_then(|it| it.int().ok());

    let mut settings = strings("plusargs").into_iter().fold(Settings::new(), Settings::plusarg);
    settings = strings("disable").into_iter().fold(settings, Settings::without);
    settings = settings.seed(number("seed").unwrap_or(0).try_into().context("a seed is from 0 to 4294967295")?);
    if let Some(limit) = number("limit") {
        settings = settings.plusarg(format!("CYCLE_LIMIT={limit}"));
    }
    if let Some(Value::String(engine)) = run.get("engine") {
        settings = settings.engine(engine.parse()?);
    }
    let design = run.get(field).and_then(input).context("the design is not an input of the step that runs it")?;
    let data = native(action, "data-to-hex").and_then(|call| input(list(call, "data").first()?));
    let name = data.as_ref().map(|data| match data {
        Artifact::Source(path) => {
            path.strip_prefix(files::current_folder().unwrap_or_default()).unwrap_or(path).display().to_string()
        }
        _ => "the data that was made".into(),
    });
    let made =
        Made { design: Vec::new(), has_harness: field == "sim", data: name.map(|name| (name, Vec::new())), settings };
    Ok(([design].into_iter().chain(data).collect(), made))
}

fn native<'a>(action: &'a Action, wanted: &str) -> Option<&'a Value> {
    action.rule.commands.iter().find_map(|command| match command {
        Command::Native { name, argument } if name == wanted => Some(argument),
        _ => None,
    })
}
