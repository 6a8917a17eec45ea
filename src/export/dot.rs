//! Every state and op as a Graphviz graph, with those of a plan marked.

use std::collections::{HashMap, HashSet};

use fud3_evaluator::{Declaration, DeclarationKind, Plan, Port};

use super::Names;

pub(crate) fn dot(declarations: &[Declaration], plan: &Plan, names: &Names) -> String {
    let aliases = declarations.iter().filter(|declared| declared.kind == DeclarationKind::StateAlias);
    let bases: HashMap<_, _> = aliases.filter_map(|alias| Some((&*alias.name, alias.base.as_deref()?))).collect();
    let node = |state: &str| {
        let state = state.split('{').next().unwrap_or(state).trim();
        quote(bases.get(state).unwrap_or(&state))
    };

    let given = plan.inputs.iter().zip(&names.inputs).filter_map(|(input, name)| Some((input.state.as_ref()?, name)));
    let made = plan.steps.iter().flat_map(|step| &step.outputs).zip(names.made.iter().flatten());
    let mut files: HashMap<String, String> = HashMap::new();
    for (state, name) in given.chain(made.map(|(made, name)| (&made.state, &name.text))) {
        files.entry(node(state)).or_default().extend(["\n", name]);
    }
    let used: HashSet<_> = plan.steps.iter().map(|step| &step.call.op).collect();

    let mut text = String::from("digraph plan {\n  rankdir=LR;\n  node [shape=box];\n");
    for declared @ Declaration { name, kind, .. } in declarations {
        match (kind, files.get(&quote(name))) {
            (DeclarationKind::State, Some(files)) => {
                let label = quote(&format!("{name}{files}"));
                text += &format!("  {} [label={label} penwidth=3 style=filled fillcolor=gray];\n", quote(name));
            }
            (DeclarationKind::State, None) => text += &format!("  {};\n", quote(name)),
            (DeclarationKind::Op | DeclarationKind::OpAlias, _) if used.contains(name) => {
                text += &op(declared, " penwidth=3", node);
            }
            (DeclarationKind::Op, _) => text += &op(declared, "", node),
            _ => {}
        }
    }
    text + "}\n"
}

/// An edge, or for an op with more ports a node with an edge for each.
fn op(op: &Declaration, style: &str, node: impl Fn(&str) -> String) -> String {
    let edge = |from: &str, to: &str, label: &str| format!("  {from} -> {to} [label={}{style}];\n", quote(label));
    if let ([from], [to]) = (&op.inputs[..], &op.outputs[..]) {
        return edge(&node(&from.state), &node(&to.state), &op.name);
    }
    let own = quote(&format!("op {}", op.name));
    let reads = op.inputs.iter().map(|Port { name, state, .. }| edge(&node(state), &own, name));
    let makes = op.outputs.iter().map(|Port { name, state, .. }| edge(&own, &node(state), name));
    format!("  {own} [label={} shape=ellipse{style}];\n{}", quote(&op.name), reads.chain(makes).collect::<String>())
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
