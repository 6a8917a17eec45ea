//! The passes by name, and the order in which they run.

use calyx_ir::Context;
use calyx_opt::pass_manager::PassManager;
use calyx_opt::passes::StaticInliner;
use calyx_opt::traversal::Visitor;
use calyx_utils::{CalyxResult, Error};

use crate::calyx::{NEWER_COMPILER, checks, defaults, empties, fast, invokes};

type Pass = fn(&mut Context) -> CalyxResult<()>;

/// Our own passes. Each hides the crates' pass of the same name.
const PASSES: &[(&str, Pass)] = &[
    ("compile-fast", fast::compile),
    ("compile-invoke", invokes::compile),
    ("default-assigns", defaults::assign),
    ("papercut", checks::papercut),
    ("synthesis-papercut", checks::synthesis_papercut),
    ("well-formed", checks::well_formed),
    ("static-inline", |context| {
        empties::remove(context);
        StaticInliner::do_pass_default(context).map(drop)
    }),
];

/// The options of our passes, as `-x` spells them.
const OPTIONS: &[&str] = &[checks::AS_ERRORS];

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
         infer-share inline comb-prop dead-cell-removal cell-share simplify-with-control compile-invoke
         static-inference static-promotion compile-repeat dead-group-removal collapse-control",
    ),
    (
        "compile",
        "static-inline merge-assigns dead-group-removal simplify-static-guards add-guard compile-static-interface
         dead-group-removal compile-static compile-fast tdcc",
    ),
    ("post-opt", "dead-group-removal comb-prop dead-assign-removal dead-cell-removal"),
    ("lower", "wrap-main go-insertion wire-inliner clk-insertion reset-insertion merge-assigns default-assigns"),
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
