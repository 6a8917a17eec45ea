//! `fud3 list`.

use anyhow::Result;
use clap::ValueEnum;
use fud3_evaluator::{Declaration, DeclarationKind, Port};
use fud3_lang::Diagnostic;

use crate::Plugins;
use crate::args::SourceArgs;
use crate::project::Project;
use crate::report::{self, Mistakes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only these
    sections: Vec<Section>,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    States,
    Ops,
    Options,
    Tools,
    Targets,
    Tests,
}

impl Section {
    fn heading_and_kinds(self) -> (&'static str, &'static [DeclarationKind]) {
        match self {
            Section::States => ("States", &[DeclarationKind::State, DeclarationKind::StateAlias]),
            Section::Ops => ("Operations", &[DeclarationKind::Op, DeclarationKind::OpAlias]),
            Section::Options => ("Options", &[DeclarationKind::Option]),
            Section::Tools => ("Tools", &[DeclarationKind::Tool]),
            Section::Targets => ("Targets", &[DeclarationKind::Target]),
            Section::Tests => ("Tests", &[DeclarationKind::Test]),
        }
    }
}

pub(super) fn run(plugins: &Plugins, args: &Args) -> Result<()> {
    let declarations = declarations(&Project::open(plugins, &args.sources)?)?;
    let sections = if args.sections.is_empty() { Section::value_variants() } else { &args.sections };
    let texts = sections.iter().filter_map(|section| {
        let (heading, kinds) = section.heading_and_kinds();
        let entries: String =
            declarations.iter().filter(|declared| kinds.contains(&declared.kind)).map(entry).collect();
        (!entries.is_empty()).then(|| format!("{heading}:\n{entries}"))
    });
    report::print(texts.collect::<Vec<_>>().join("\n"))
}

/// All of them, unless a mistake may have hidden some.
pub(super) fn declarations(project: &Project) -> Result<Vec<Declaration>, Mistakes> {
    let mistakes: Vec<_> = project.workspace.check().into_iter().filter(Diagnostic::is_error).collect();
    if mistakes.is_empty() { Ok(project.workspace.declarations()) } else { Err(Mistakes(mistakes)) }
}

/// The first line is as fud2 has it. The rest are indented further.
fn entry(declared: &Declaration) -> String {
    let states = |ports: &[Port]| ports.iter().map(|port| port.state.as_str()).collect::<Vec<_>>().join(", ");
    let summary = match declared.kind {
        DeclarationKind::State | DeclarationKind::StateAlias => {
            declared.extensions.iter().fold(":".into(), |text, extension| format!("{text} .{extension}"))
        }
        DeclarationKind::Op | DeclarationKind::OpAlias => {
            format!(": {} -> {}", states(&declared.inputs), states(&declared.outputs))
        }
        DeclarationKind::Option => {
            let default = declared.default.iter().map(|text| format!(" = {}", on_one_line(text)));
            format!(": {}{}", option_type(declared), default.collect::<String>())
        }
        _ => String::new(),
    };
    let tags: String = declared.tags.iter().map(|(tag, value)| format!("{tag} = {value}; ")).collect();
    let detail = match (&declared.base, tags.is_empty()) {
        (Some(base), true) => Some(format!("A form of `{base}`.")),
        (Some(base), false) => Some(format!("The same as `{base} {{ {tags}}}`.")),
        (None, false) => Some(format!("Tags: {{ {tags}}}")),
        (None, true) => None,
    };
    let lines = declared.doc.iter().flat_map(|doc| doc.lines()).chain(detail.as_deref());
    lines.fold(format!("  {}{summary}\n", declared.name), |text, line| text + format!("      {line}").trim_end() + "\n")
}

fn option_type(declared: &Declaration) -> String {
    match &declared.signature {
        fud3_lang::types::Signature::Option(ty) => ty.to_string(),
        _ => String::new(),
    }
}

fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
}
