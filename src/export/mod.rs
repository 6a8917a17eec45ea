//! A plan in the forms that people and other programs read.

mod dot;
mod names;
pub(crate) mod ninja;
pub(crate) mod saved;
mod shell;
pub(crate) mod step;

use std::collections::HashMap;
use std::path::PathBuf;

use fud3_evaluator::{Build, Plan};
use fud3_executor::Artifact;

pub(crate) use self::dot::dot;
pub(crate) use self::names::Names;
use self::shell::Places;

/// A line for each step: `op: inputs -> outputs`.
pub(crate) fn steps(plan: &Plan, names: &Names) -> String {
    let lines = plan.steps.iter().zip(&names.made).map(|(step, made)| {
        let inputs: Vec<_> = step.call.inputs.iter().map(|&file| names.file(file)).collect();
        let outputs: Vec<_> = made.iter().map(|name| name.text.as_str()).collect();
        format!("{}: {} -> {}\n", step.call.op, inputs.join(", "), outputs.join(", "))
    });
    lines.collect()
}

/// A line for each command, with files called as the plan calls them.
pub(crate) fn commands(build: &Build, names: &Names) -> Vec<String> {
    let named: HashMap<_, _> = names.by_artifact(build).into_iter().collect();
    let path = |artifact: &Artifact| -> PathBuf {
        match (artifact, named.get(artifact)) {
            (_, Some(name)) => name.text.clone().into(),
            (Artifact::Source(path), _) => path.to_path_buf(),
            (Artifact::Literal { name, .. }, _) => name.to_string().into(),
            (Artifact::Output(action, port), _) => {
                let rule = &build.graph[*action].rule;
                format!("{}/{}", rule.op, rule.outputs[*port].name).into()
            }
        }
    };
    let lines = build.graph.iter().flat_map(|(id, action)| {
        let rule = &action.rule;
        let places = Places {
            inputs: action.inputs.iter().map(path).collect(),
            outputs: (0..rule.outputs.len()).map(|port| path(&Artifact::Output(id, port))).collect(),
            tools: rule.tools.iter().map(|tool| tool.program.clone().into()).collect(),
            searches: rule.searches.clone(),
        };
        places.commands(rule)
    });
    lines.collect()
}
