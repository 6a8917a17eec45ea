//! Checks sources without compiling them.

use fud3_executor::{Context, NativeResult, Value};
use fud3_sim::Diagnostic;

use super::{compile, optional_words};

/// The warnings are its output, and an error fails it.
pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let (sources, files) = compile::sources(argument, optional_words(argument, "flags")?, context)?;
    let diagnostics = sources.lint_from(&files);
    let report: String = diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect();
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(report.into());
    }
    Ok(context.write(argument.field("out")?.file()?, report)?)
}
