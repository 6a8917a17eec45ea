//! What the files of a plan are called: by the user's paths, or else `STATE_N.EXTENSION`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use fud3_evaluator::{Build, FileRef, Made, Plan};
use fud3_executor::Artifact;

pub(crate) struct Names {
    pub inputs: Vec<String>,
    /// For each step, the file of each output port.
    pub made: Vec<Vec<Name>>,
    pub outputs: Vec<String>,
}

pub(crate) struct Name {
    pub text: String,
    /// The user gave this path.
    pub is_destination: bool,
}

impl Names {
    pub fn of(plan: &Plan) -> Self {
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        let inputs = plan.inputs.iter().map(|input| match &input.artifact {
            Artifact::Source(path) => shown(path),
            Artifact::Literal { name, .. } => name.to_string(),
            Artifact::Output(..) => unreachable!("a plan's inputs are not made"),
        });
        let inputs: Vec<_> = inputs.collect();
        let destinations: HashMap<_, _> =
            plan.outputs.iter().rev().filter_map(|it| Some((it.file, it.path.as_deref()?))).collect();

        // The kept folder may be one that holds the user's files, so none of their names is used.
        let users = inputs.iter().map(Path::new).chain(plan.outputs.iter().filter_map(|it| it.path.as_deref()));
        let taken: HashSet<_> = users.filter_map(|path| path.file_name()?.to_str()).collect();
        let mut counts: HashMap<String, usize> = HashMap::new();
        let mut fresh = |made: &Made| loop {
            let count = counts.entry(made.state.clone()).or_default();
            *count += 1;
            let extension: String = made.extension.iter().map(|extension| format!(".{extension}")).collect();
            let name = format!("{}_{count}{extension}", made.state);
            if !taken.contains(&*name) {
                break name;
            }
        };
        let mut made = Vec::new();
        for (step, ports) in plan.steps.iter().map(|step| &step.outputs).enumerate() {
            let name = |(port, made)| match destinations.get(&FileRef::Output { step, port }) {
                Some(path) => Name { text: shown(path), is_destination: true },
                None => Name { text: fresh(made), is_destination: false },
            };
            made.push(ports.iter().enumerate().map(name).collect());
        }

        let mut names = Self { inputs, made, outputs: Vec::new() };
        let outputs =
            plan.outputs.iter().map(|it| it.path.as_deref().map_or_else(|| names.file(it.file).into(), shown));
        names.outputs = outputs.collect();
        names
    }

    pub fn file(&self, file: FileRef) -> &str {
        match file {
            FileRef::Input(input) => &self.inputs[input],
            FileRef::Output { step, port } => &self.made[step][port].text,
        }
    }

    /// The made files as the actions of the same goal know them.
    pub fn by_artifact(&self, build: &Build) -> Vec<(Artifact, &Name)> {
        let steps = build.steps.iter().zip(&self.made);
        steps.flat_map(|(&action, names)| (0..).map(move |port| Artifact::Output(action, port)).zip(names)).collect()
    }
}
