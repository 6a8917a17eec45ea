//! A plan as JSON. The format is fud2's with fields added, so a plan of fud2's reads as version 0.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fud3_evaluator::{Call, FileRef, Input, Output, Plan, Steps};
use fud3_executor::Artifact;
use serde::{Deserialize, Serialize};

use super::Names;

const VERSION: u64 = 1;

/// Equal names connect the steps.
#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(default)]
    version: u64,
    /// Those of `inputs` that are standard input.
    #[serde(default)]
    stdins: Vec<String>,
    /// Those of `outputs` that go to standard output.
    #[serde(default)]
    stdouts: Vec<String>,
    inputs: Vec<String>,
    outputs: Vec<String>,
    ast: Ast,
    /// The state of each input, with its tags.
    #[serde(default)]
    states: BTreeMap<String, String>,
    /// The outputs that are a file with another name among the steps.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    copies: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Ast {
    assigns: Vec<Assign>,
}

#[derive(Serialize, Deserialize)]
struct Assign {
    vars: Vec<String>,
    value: Function,
}

#[derive(Serialize, Deserialize)]
struct Function {
    name: String,
    args: Vec<String>,
    /// The value of each `any` that was chosen, by `PORT.TAG`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    choices: BTreeMap<String, String>,
}

pub(crate) fn write(plan: &Plan, names: &Names) -> Result<String> {
    let assigns = plan.steps.iter().zip(&names.made).map(|(step, made)| Assign {
        vars: made.iter().map(|name| name.text.clone()).collect(),
        value: Function {
            name: step.call.op.clone(),
            args: step.call.inputs.iter().map(|&file| names.file(file).into()).collect(),
            choices: step.call.choices.iter().cloned().collect(),
        },
    });
    let mut saved = Saved {
        version: VERSION,
        stdins: Vec::new(),
        stdouts: Vec::new(),
        inputs: names.inputs.clone(),
        outputs: Vec::new(),
        ast: Ast { assigns: assigns.collect() },
        states: BTreeMap::new(),
        copies: BTreeMap::new(),
    };
    for (input, name) in plan.inputs.iter().zip(&names.inputs) {
        saved.states.extend(input.state.clone().map(|state| (name.clone(), state)));
        saved.stdins.extend(matches!(input.artifact, Artifact::Literal { .. }).then(|| name.clone()));
    }
    for (output, name) in plan.outputs.iter().zip(&names.outputs) {
        let is_also_a_file = plan.outputs.iter().any(|other| other.file == output.file && other.path.is_some());
        let name = if output.path.is_none() && is_also_a_file { format!("{name} (stdout)") } else { name.clone() };
        let source = names.file(output.file);
        saved.copies.extend((name != source).then(|| (name.clone(), source.into())));
        saved.stdouts.extend(output.path.is_none().then(|| name.clone()));
        saved.outputs.push(name);
    }
    Ok(serde_json::to_string_pretty(&saved)? + "\n")
}

pub(crate) fn read(json: &str) -> Result<Steps> {
    parse(json).and_then(Saved::into_steps).context("cannot replay the plan on standard input")
}

fn parse(json: &str) -> Result<Saved> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(default)]
        version: u64,
    }
    let Versioned { version } = serde_json::from_str(json)?;
    ensure!(version <= VERSION, "it has version {version}, and this fud3 reads up to version {VERSION}");
    Ok(serde_json::from_str(json)?)
}

impl Saved {
    fn into_steps(self) -> Result<Steps> {
        ensure!(self.stdins.is_empty(), "it reads standard input itself; save it with a file as its input");
        let mut steps = Steps::default();
        let mut files = HashMap::new();
        for name in &self.inputs {
            files.insert(name, FileRef::Input(steps.inputs.len()));
            let artifact = Artifact::Source(Path::new(name).into());
            steps.inputs.push(Input { artifact, state: self.states.get(name).cloned() });
        }
        let find = |files: &HashMap<&String, FileRef>, name: &String| {
            files.get(name).copied().with_context(|| format!("`{name}` is not an input, and no step before makes it"))
        };
        for (step, Assign { vars, value }) in self.ast.assigns.iter().enumerate() {
            let inputs = value.args.iter().map(|name| find(&files, name)).collect::<Result<_>>()?;
            steps.calls.push(Call {
                op: value.name.clone(),
                inputs,
                choices: value.choices.clone().into_iter().collect(),
            });
            files.extend(vars.iter().zip((0..).map(|port| FileRef::Output { step, port })));
        }
        for name in &self.outputs {
            let file = find(&files, self.copies.get(name).unwrap_or(name))?;
            steps.outputs.push(Output { file, path: (!self.stdouts.contains(name)).then(|| name.into()) });
        }
        Ok(steps)
    }
}
