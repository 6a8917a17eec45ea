//! The second phase: makes a typed body for each module and set of parameter values.
//!
//! `hierarchy` opens the bodies and their generate blocks, and then `body` checks what is in each. A name gets its
//! meaning (`declare`) when something first asks for it, which is how parameters, constant functions and hierarchical
//! names may depend on one another in any order. Where the work stands is all in one small value, a [`Context`].
//!
//! Equal instances share a body, unless that could show:
//!
//! - A `defparam` or a `bind` that reaches through the hierarchy changes one instance only. The instances on its path
//!   have private bodies, and so have the modules at and above it.
//! - A name that is found further up the hierarchy, and `%m` in a constant, depend on where the instance stands. That
//!   shows only as a body is checked. If the body turns out to be shared, the phase starts again with it private.

mod assertion;
mod body;
mod call;
mod checker;
mod class;
mod clocking;
mod compilation;
mod context;
mod declare;
mod dpi;
mod draft;
mod expr;
mod gate;
mod hierarchy;
mod lookup;
mod specify;
mod stmt;
mod subroutine;

use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::SyntaxTree;
use fud3_source::Sources;
use rustc_hash::FxHashSet;

use self::compilation::Compilation;
use self::context::Context;
use crate::Options;
use crate::error::Report;
use crate::scope::Survey;
use crate::typed::Design;

pub(crate) fn design(tree: &SyntaxTree, sources: &Sources, options: &Options) -> (Design, Report) {
    let survey = Survey::of(tree);
    let mut private = FxHashSet::default();
    let mut newly_private = survey.reaching.clone();
    // A plain event is a variable, which can be compiled and traced. The phase starts again if that will not do.
    let has_event_handles = std::cell::Cell::new(survey.has_classes);
    loop {
        survey.add_with_ancestors(newly_private, &mut private);
        let report = Report::default();
        let had_event_handles = has_event_handles.get();
        let (design, wrongly_shared) =
            attempt(&Compilation::new(tree, sources, options, &survey, &private, &has_event_handles, &report));
        if wrongly_shared.is_empty() && had_event_handles == has_event_handles.get() {
            return (design, report);
        }
        newly_private = wrongly_shared;
    }
}

/// Also gives the modules that should not have been shared.
fn attempt<'a>(compilation: &'a Compilation<'a>) -> (Design, Vec<Symbol>) {
    compilation.survey.mistakes.iter().for_each(|mistake| compilation.report.error(mistake.clone()));
    let packages = hierarchy::build(compilation);
    // Checking a body may open another.
    let drafts = (0..).map_while(|index| compilation.draft_at(index)).take_while(|_| !compilation.has_stopped());
    let checked: Vec<_> = drafts.inspect(|draft| body::check(compilation, draft)).collect();
    // One body may add to another, by giving a class there new parameters.
    checked.into_iter().for_each(|draft| body::complete(compilation, draft));
    (compilation.finish(&packages), compilation.wrongly_shared())
}
