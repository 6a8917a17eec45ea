//! Writes `docs/library.md` and `docs/natives.md` from the library, and checks that they are current.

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

const NATIVES_OPENING: &str = r#"# Natives

A native is a command that is written in Rust and runs inside fud3. [The library's ops](library.md) are made of them, and
yours can use them too. `native.NAME { … }` stands wherever a command in backticks can, and is cached in the same way:

```fud title="build.fud"
state cycle-count { extensions = ["cycles"]; }

op count-cycles (src : dat) -> (out : cycle-count) {
  run = native.jq { inherit src out; filter = ".cycles"; };
}
```

```console
$ fud3 examples/dot-product.futil --to cycle-count
33
```

A field that ends in `?` may be left out. `Readable` is a file or a path that the native reads, and `File` is an output
of the op. `:doc native.NAME` in [the REPL](repl.md) shows an entry, and [a crate of yours](backends.md#in-a-crate) can add more.
Two others, `native.bender` and `native.fusesoc`, stand behind the ops that read [manifests](manifests.md).

This page is generated from the natives' code.
"#;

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

#[test]
fn the_natives_are_current() {
    let mut page = NATIVES_OPENING.to_owned();
    for native in fud3_stdlib::natives().iter().sorted_by_key(|native| native.name()) {
        assert!(!native.doc().is_empty(), "`{}` has no text", native.name());
        let signature = native.signature().split_whitespace().join(" ");
        let argument = signature.trim_end_matches(" -> Command");
        page += &format!("\n## `{}`\n\n{}\n\n`{argument}`\n", native.name(), native.doc());
    }
    expect_test::expect_file!["../../../docs/natives.md"].assert_eq(&page);
}
