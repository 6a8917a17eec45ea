//! Turns a build into one whose simulations also give their coverage, as a further output that caches keep.

use std::collections::HashMap;
use std::sync::Arc;

use fud3_executor::{Action, ActionId, Artifact, Command, File, Graph, Output, Piece, Rule, Value};

/// Where `fud3 sim --as-step` saves its coverage.
pub const FILE_VARIABLE: &str = "FUD3_COVERAGE_FILE";

const PORT: &str = "fud3-coverage";
const FLAG: &str = "--coverage";

/// Each action keeps its id and its outputs.
pub fn instrument(graph: &Graph) -> Graph {
    let mut changed = HashMap::new();
    for (id, action) in graph.iter() {
        // A Calyx program counts its own statements, and not the Verilog that it becomes.
        let compilers = if calls(action, "run-if-native") {
            let designs = makers(graph, id, "sim-compile").into_iter();
            designs.flat_map(|design| makers(graph, design, "calyx")).collect()
        } else if calls(action, "sim-run") || action.rule.commands.iter().any(runs_a_step) {
            makers(graph, id, "sim-compile")
        } else {
            continue;
        };
        if let Some(rule) = saving_coverage(&action.rule).filter(|_| !compilers.is_empty()) {
            changed.insert(id, Arc::new(rule));
            for compiler in compilers {
                changed.entry(compiler).or_insert_with(|| Arc::new(counting(&graph[compiler].rule)));
            }
        }
    }
    let mut covered = Graph::default();
    for (id, action) in graph.iter() {
        let rule = changed.remove(&id).unwrap_or_else(|| action.rule.clone());
        covered.add(Action { rule, inputs: action.inputs.clone() });
    }
    covered
}

/// The coverage that an action of an [instrumented](instrument) graph gives.
pub fn output_of(graph: &Graph, action: ActionId) -> Option<Artifact> {
    let index = graph[action].rule.outputs.iter().position(|output| output.port == PORT)?;
    Some(Artifact::Output(action, index))
}

fn calls(action: &Action, native: &str) -> bool {
    action.rule.commands.iter().any(|command| matches!(command, Command::Native { name, .. } if name == native))
}

fn runs_a_step(command: &Command) -> bool {
    matches!(command, Command::Shell { script, .. } if script.contains(" sim --as-step "))
}

/// The actions that make an input of `action` by calling `native`.
fn makers(graph: &Graph, action: ActionId, native: &str) -> Vec<ActionId> {
    let maker = |input: &Artifact| match *input {
        Artifact::Output(maker, _) if calls(&graph[maker], native) => Some(maker),
        _ => None,
    };
    graph[action].inputs.iter().filter_map(maker).collect()
}

/// `None` if the rule saves its coverage already, as its result.
fn saving_coverage(rule: &Rule) -> Option<Rule> {
    let mut rule = rule.clone();
    let output = rule.outputs.len();
    rule.outputs.push(Output::file(PORT, "fud3-coverage.cov"));
    for command in &mut rule.commands {
        let is_step = runs_a_step(command);
        match command {
            Command::Native { name, argument: Value::Record(fields) }
                if name == "sim-run" || name == "run-if-native" =>
            {
                let earlier = fields.insert("coverage".into(), Value::File(File::output(output)));
                if earlier.is_some() {
                    return None;
                }
            }
            Command::Shell { script, .. } if script.contains(FILE_VARIABLE) => return None,
            Command::Shell { script, parameters } if is_step => {
                parameters.push(vec![Piece::Output(output)]);
                script.insert_str(0, &format!("export {FILE_VARIABLE}=\"${{{}}}\"\n", parameters.len()));
            }
            _ => {}
        }
    }
    Some(rule)
}

/// The user's narrower choice, such as `--coverage-line`, stands.
fn counting(rule: &Rule) -> Rule {
    let mut rule = rule.clone();
    for command in &mut rule.commands {
        if let Command::Native { name, argument: Value::Record(fields) } = command
            && let Some(Value::List(flags)) = fields.get_mut(if name == "calyx" { "args" } else { "flags" })
            && !flags.iter().any(|flag| flag.string().is_ok_and(|flag| flag.starts_with(FLAG)))
        {
            flags.push(Value::String(FLAG.into()));
        }
    }
    rule
}
