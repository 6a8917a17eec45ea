//! What each pass makes of a small design. `UPDATE_EXPECT=1` rewrites the snapshots.

mod copies;
mod counters;
mod flatten;
mod sensitivity;

use fud3_sim_ir::Design;
use fud3_sim_passes::{Options, PASSES, Role, run};

fn parse(text: &str) -> Design {
    format!("(fud3-ir 2) {text}").parse().unwrap()
}

/// The design after a pass. It must be well formed after every one.
fn after_with(name: &str, options: &Options, text: &str) -> Design {
    let mut found = None;
    run(&mut parse(text), options, |pass, design| {
        design.verify().unwrap_or_else(|fault| panic!("after `{}`: {fault}", pass.name));
        if pass.name == name {
            found = Some(design.clone());
        }
    })
    .unwrap();
    found.expect("there is such a pass")
}

/// The text of a design after a pass, less its variables. Without the pass, the text must differ.
fn after(name: &'static str, traced: bool, text: &str) -> String {
    let design = after_with(name, &Options { skipped: Vec::new(), traced }, text);
    if PASSES.iter().any(|pass| pass.name == name && pass.role != Role::Lowering) {
        assert_ne!(after_with(name, &Options { skipped: vec![name], traced }, text), design);
    }
    let text = design.to_string();
    text.lines().skip(1).filter(|line| !line.starts_with("(var ")).map(|line| format!("{line}\n")).collect()
}

/// Variables of one width, numbered in order.
fn vars(names: &str, width: u32) -> String {
    names.split(' ').enumerate().map(|(id, name)| format!("(var {name}#{id} \"{name}\" {width})")).collect()
}
