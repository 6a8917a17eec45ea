//! The natives that merge and export coverage, and how `fud3 test` makes a build's runs count it.

mod instrument;

use fud3_executor::{Context, File, NativeResult, Value};
use fud3_sim::coverage::Coverage;

pub use self::instrument::{FILE_VARIABLE, instrument, output_of};
use crate::builtin::{Builtin, words};
pub use crate::pages::coverage_page as page;

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "merge-coverage",
        doc: "Adds up `runs`, as the tests with these `names`.",
        signature: "{ runs : [Readable]; names : [String]; out : File; }",
        run: merge,
    },
    Builtin {
        name: "coverage-lcov",
        doc: "Writes the lines and the branches of coverage as LCOV.",
        signature: "{ src : Readable; out : File; }",
        run: export_lcov,
    },
    Builtin {
        name: "coverage-page",
        doc: "Makes a page of coverage, with the project's sources.",
        signature: "{ src : Readable; out : File; }",
        run: export_page,
    },
];

fn load(file: &File, context: &Context<'_>) -> NativeResult<Coverage> {
    Ok(Coverage::from_bytes(&context.read(file)?).map_err(|problem| format!("{}: {problem}", context.name(file)))?)
}

fn merge(argument: &Value, context: &Context<'_>) -> NativeResult {
    let runs = argument.field("runs")?.list()?;
    let names = words(argument.field("names")?)?;
    if !names.is_empty() && names.len() != runs.len() {
        return Err(format!("there are {} names for {} runs", names.len(), runs.len()).into());
    }
    let mut merged = Coverage::default();
    for (index, run) in runs.iter().enumerate() {
        let file = run.file()?;
        merged.merge(&names.get(index).cloned().unwrap_or_else(|| context.name(file)), load(file, context)?);
    }
    Ok(context.write(argument.field("out")?.file()?, merged.to_bytes())?)
}

fn export_lcov(argument: &Value, context: &Context<'_>) -> NativeResult {
    let coverage = load(argument.field("src")?.file()?, context)?;
    Ok(context.write(argument.field("out")?.file()?, coverage.to_lcov())?)
}

fn export_page(argument: &Value, context: &Context<'_>) -> NativeResult {
    let coverage = load(argument.field("src")?.file()?, context)?;
    let html = page(&coverage, |path| context.find(&File::project().join(path)).ok().flatten());
    Ok(context.write(argument.field("out")?.file()?, html)?)
}
