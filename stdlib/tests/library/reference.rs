//! Writes `docs/library.md` from the library, and checks that it is current.

use fud3_evaluator::{Declaration, DeclarationKind as Kind, Port};
use itertools::Itertools;

const OPENING: &str = "# The standard library

The states, ops, options and functions that are built into fud3. This page is generated from `stdlib/library/` by
`UPDATE_EXPECT=1 cargo test -p fud3-stdlib --test library`.
";

const ABOUT_OPS: &str =
    "`--through OP` makes a plan use an op. Each tool is found on `PATH`, or where the option `TOOL.exe` says.
An op marked *not run* needs a tool that fud3's tests do not have: its commands follow the tool's
documentation or fud2's, and are only compared with a snapshot.

";

/// The tools that the tests run.
const RUN: [&str; 9] = ["cc", "cxx", "verilator", "iverilog", "vvp", "yosys", "nextpnr-ice40", "icepack", "icetime"];
/// The tools that stand in for built-in ones only on request, or only run what another op built.
const OPTIONAL: [&str; 6] = ["fud3", "calyx", "yxi", "jq", "vcdump", "vvp"];

fn code<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("`{item}`")).join(", ")
}

fn table(title: &str, about: &str, headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let cell = |text: &String| text.split_whitespace().join(" ").replace('|', "\\|");
    let rows: String = rows.map(|row| format!("| {} |\n", row.iter().map(cell).join(" | "))).collect();
    format!("\n## {title}\n\n{about}| {} |\n|{}\n{rows}", headings.join(" | "), "---|".repeat(headings.len()))
}

fn doc(declaration: &Declaration) -> String {
    declaration.doc.clone().unwrap_or_else(|| panic!("`{}` has no `##` text", declaration.name))
}

fn state(state: &Declaration) -> Vec<String> {
    let tags = code(state.tags.iter().map(|(tag, value)| format!("{tag} = {value}")));
    let tags = state.base.as_ref().map_or(tags.clone(), |base| format!("`{base}` with {tags}"));
    vec![code([&state.name]), code(&state.extensions), tags, doc(state)]
}

fn op(op: &Declaration) -> Vec<String> {
    let states = |ports: &[Port]| code(ports.iter().map(|port| &port.state));
    let tools: Vec<_> = op.tools.iter().map(String::as_str).filter(|tool| !OPTIONAL.contains(tool)).collect();
    let needs = match tools.iter().all(|tool| RUN.contains(tool)) {
        true if tools.is_empty() => "built in".into(),
        true => code(tools),
        false => code(tools) + " (*not run*)",
    };
    vec![code([&op.name]), format!("{} → {}", states(&op.inputs), states(&op.outputs)), needs, doc(op)]
}

fn option(option: &Declaration) -> Vec<String> {
    // A long default is a rule, which the option's own text gives.
    let default = option.default.iter().filter(|default| !default.contains("if "));
    vec![code([&option.name]), code([&option.signature]), code(default), doc(option)]
}

#[test]
fn the_reference_is_current() {
    let declarations = crate::workspace().declarations();
    let of = |kinds: &'static [Kind]| declarations.iter().filter(|it| kinds.contains(&it.kind));
    let page = [
        OPENING.to_owned(),
        table(
            "States",
            "",
            &["State", "Extensions", "Tags", "Meaning"],
            of(&[Kind::State, Kind::StateAlias]).map(state),
        ),
        table("Ops", ABOUT_OPS, &["Op", "States", "Tools", "What it does"], of(&[Kind::Op, Kind::OpAlias]).map(op)),
        table(
            "Options",
            "",
            &["Option", "Type", "Default", "Meaning"],
            of(&[Kind::Option]).sorted_by_key(|option| &option.name).map(option),
        ),
        table("Functions", "", &["Name", "Meaning"], of(&[Kind::Let]).map(|it| vec![code([&it.name]), doc(it)])),
    ];
    expect_test::expect_file!["../../../docs/library.md"].assert_eq(&page.concat());
}
