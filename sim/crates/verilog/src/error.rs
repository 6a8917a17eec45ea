//! How elaboration gives up on a construct.

use fud3_sim_ir::source::{Diagnostic, Span};
use fud3_sim_verilog_syntax::WAY_ROUND;

/// The diagnostic is boxed to keep the results of the hot paths small.
pub(crate) type Result<T> = std::result::Result<T, Box<Diagnostic>>;

#[cold]
pub(crate) fn error<T>(span: Span, message: impl Into<String>) -> Result<T> {
    fail(Diagnostic::error(span, message.into()))
}

#[cold]
pub(crate) fn fail<T>(diagnostic: Diagnostic) -> Result<T> {
    Err(Box::new(diagnostic))
}

/// Refuses something that the standard allows.
#[cold]
pub(crate) fn unsupported<T>(span: Span, what: &str) -> Result<T> {
    fail(Diagnostic::error(span, format!("{what} is not supported")).help(WAY_ROUND))
}

/// Offers the candidate that is nearest to a misspelled name, if one is near.
pub(crate) fn suggest<'n>(diagnostic: Diagnostic, name: &str, candidates: impl Iterator<Item = &'n str>) -> Diagnostic {
    let nearest = candidates
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= 2)
        .map(|candidate| (strsim::damerau_levenshtein(name, candidate), candidate))
        .filter(|&(distance, _)| (1..=(name.len() / 3).min(2)).contains(&distance))
        .min();
    match nearest {
        Some((_, candidate)) => diagnostic.help(format!("did you mean `{candidate}`?")),
        None => diagnostic,
    }
}
