//! The passes by name, and the order in which they run.

use calyx_ir::{Component, Context, LibrarySignatures};
use calyx_opt::pass_manager::PassManager;
use calyx_utils::{CalyxResult, Error};

use super::{barriers, collapse, conditions, counters, data_path, dead_assignments, dead_cells, inline};
use super::{defaults, fast, invokes, machines, promotion, sharing, split, static_control, to_invokes, wires};
use crate::calyx::{NEWER_COMPILER, checks};

type Pass = fn(&mut Context) -> CalyxResult<()>;

/// Our own passes. Each hides the crates' pass of the same name.
const PASSES: &[(&str, Pass)] = &[
    ("cell-share", |context| each_component(context, sharing::run)),
    ("collapse-control", |context| each_component(context, collapse::run)),
    ("comb-prop", |context| each_component(context, wires::run)),
    ("compile-fast", fast::compile),
    ("compile-invoke", invokes::compile),
    ("compile-repeat", collapse::compile_repeat),
    ("compile-static", counters::run),
    ("compile-static-interface", static_control::compile_interface),
    ("compile-sync-without-sync-reg", barriers::run),
    ("dead-assign-removal", |context| each_component(context, dead_assignments::run)),
    ("dead-cell-removal", |context| each_component(context, dead_cells::run)),
    ("default-assigns", defaults::assign),
    ("group2invoke", |context| each_component(context, to_invokes::run)),
    ("group2seq", |context| each_component(context, split::run)),
    ("infer-data-path", |context| each_component(context, data_path::run)),
    ("inline", inline::run),
    ("papercut", checks::papercut),
    ("simplify-with-control", |context| each_component(context, conditions::run)),
    ("static-inline", static_control::inline),
    ("static-promotion", promotion::run),
    ("synthesis-papercut", checks::synthesis_papercut),
    ("tdcc", machines::run),
    ("well-formed", checks::well_formed),
];

/// The options of our passes, as `-x` spells them.
const OPTIONS: &[&str] = &[
    checks::AS_ERRORS,
    "cell-share",
    "inline:always",
    "inline:new-fsms",
    "static-promotion:compaction",
    "static-promotion:cycle-limit",
    "static-promotion:if-diff-limit",
    "static-promotion:threshold",
    "tdcc:early-transitions",
];

/// The names that stand for several passes, or for none.
const ALIASES: &[(&str, &str)] = &[
    ("all", "validate pre-opt compile post-opt lower"),
    ("external", "validate synthesis-papercut pre-opt compile post-opt lower externalize"),
    ("no-opt", "validate compile-repeat compile-sync simplify-with-control compile-invoke compile lower"),
    ("none", ""),
    ("validate", "well-formed papercut canonicalize"),
    (
        "pre-opt",
        "infer-data-path collapse-control compile-sync-without-sync-reg group2seq dead-assign-removal group2invoke
         inline comb-prop dead-cell-removal cell-share simplify-with-control compile-invoke
         static-promotion compile-repeat dead-group-removal collapse-control",
    ),
    (
        "compile",
        "static-inline merge-assigns dead-group-removal simplify-static-guards add-guard compile-static-interface
         dead-group-removal compile-static compile-fast tdcc",
    ),
    ("post-opt", "dead-group-removal comb-prop dead-assign-removal dead-cell-removal"),
    ("lower", "wrap-main go-insertion wire-inliner clk-insertion reset-insertion merge-assigns default-assigns"),
    // `cell-share` and `static-promotion` do their own analyses.
    ("infer-share", ""),
    ("static-inference", ""),
    // Elaboration does the work of these.
    ("external-to-ref", ""),
    ("propagate-protected", ""),
];

pub(super) struct Pipeline {
    /// The passes of the Calyx crates.
    published: PassManager,
}

fn own(name: &str) -> Option<Pass> {
    PASSES.iter().find(|(own, _)| *own == name).map(|&(_, pass)| pass)
}

fn each_component(context: &mut Context, run: fn(&mut Component, &LibrarySignatures)) -> CalyxResult<()> {
    context.components.iter_mut().for_each(|component| run(component, &context.lib));
    Ok(())
}

impl Pipeline {
    pub fn new() -> CalyxResult<Self> {
        Ok(Self { published: PassManager::default_passes()? })
    }

    /// The passes that some names and aliases stand for.
    pub fn expand(&self, names: &[impl AsRef<str>]) -> CalyxResult<Vec<String>> {
        let mut passes = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            if let Some((_, members)) = ALIASES.iter().find(|(alias, _)| *alias == name) {
                passes.extend(self.expand(&members.split_whitespace().collect::<Vec<_>>())?);
            } else if own(name).is_some() || self.published.specific_help(name).is_some() {
                passes.push(name.to_owned());
            } else {
                return Err(Error::misc(format!("calyx.args names the unknown pass \"{name}\"\n{NEWER_COMPILER}")));
            }
        }
        Ok(passes)
    }

    pub fn run(&self, pass: &str, context: &mut Context) -> CalyxResult<()> {
        match own(pass) {
            Some(run) => run(context),
            None => self.published.execute_plan(context, &[pass.to_owned()], &[], false),
        }
    }

    /// Whether a pass reads this `PASS:OPTION[=VALUE]`.
    pub fn takes(&self, option: &str) -> bool {
        let key = option.split('=').next().unwrap_or_default();
        let (pass, name) = key.split_once(':').unwrap_or((key, ""));
        if own(pass).is_some() {
            return OPTIONS.contains(&key);
        }
        self.published.specific_help(pass).is_some_and(|help| help.contains(&format!("* {name}:")))
    }
}
