//! Veryl, which its own compiler checks and translates into SystemVerilog.

mod bench;
mod emit;
mod expose;
mod mistakes;
mod project;
mod survey;

use std::path::PathBuf;

use fud3_sim_verilog_syntax::Files;
use fud3_source::{Diagnostic, Severity, Sources};
use veryl_analyzer::{Analyzer, AnalyzerError, Context, ir::Ir};
use veryl_parser::Parser;

use self::project::{Project, Role, Source};
use crate::sources::translation::{Given, Translation};
use crate::stack;

pub(crate) fn translate(
    given: &[Given],
    files: &dyn Files,
    sources: &mut Sources,
) -> Result<Translation, Vec<Diagnostic>> {
    let project = Project::gather(given, files, sources).map_err(|mistake| [mistake])?;
    // Veryl's compiler keeps its tables in its thread, and panics at some of what its checks let through.
    let mut included = Vec::new();
    let translation = stack::apart(|| compile(&project, &mut included, sources));
    // It has read these itself, and a build must know that.
    included.iter().for_each(|path| drop(files.read(path)));
    translation.unwrap_or_else(|| Err(vec![Diagnostic::unplaced("Veryl's compiler has failed on these sources")]))
}

fn compile(
    project: &Project,
    included: &mut Vec<PathBuf>,
    sources: &mut Sources,
) -> Result<Translation, Vec<Diagnostic>> {
    let analyzer = Analyzer::new(&project.metadata);
    let mut findings = Findings { project, sources, warnings: Vec::new() };
    let mut trees = Vec::new();
    for source in &project.sources {
        let parsed = Parser::parse(&findings.sources.files[source.file as usize].text, &source.path);
        let tree = parsed.map_err(|error| [mistakes::of_syntax(&error, source.file, findings.sources)])?.veryl;
        findings.take(analyzer.analyze_pass1(&source.project, &tree))?;
        trees.push((source, tree));
    }
    findings.take(Analyzer::analyze_post_pass1())?;

    let needed = project.needed();
    trees.retain(|(source, _)| source.role != Role::Dependency || needed.contains(&source.path));
    let mut context = Context::default();
    let mut ir = Ir::default();
    for (source, tree) in &trees {
        context.set_project_name(&source.project);
        findings.take(analyzer.analyze_pass2(tree, &mut context, Some(&mut ir)))?;
    }
    findings.take(Analyzer::analyze_post_pass2(&ir))?;

    let mut translation = Translation { warnings: findings.warnings, modules: project.modules(), ..Default::default() };
    let surveys: Vec<_> = trees.iter().map(|(source, tree)| survey::of(tree, source, &project.metadata)).collect();
    translation.tests.extend(surveys.iter().flat_map(|survey| survey.tests.iter().cloned()));
    expose::tests(&translation.tests, project);
    for ((source, tree), survey) in trees.iter().zip(surveys) {
        included.extend(survey.included.iter().cloned());
        translation.texts.push(emit::generate(tree, source, &survey, &project.metadata, sources));
    }
    translation.texts.push(bench::generator());
    Ok(translation)
}

struct Findings<'a> {
    project: &'a Project,
    sources: &'a Sources,
    warnings: Vec<Diagnostic>,
}

impl Findings<'_> {
    /// Fails on any error, since each pass counts on those before it. Only the named sources are warned of.
    fn take(&mut self, found: Vec<AnalyzerError>) -> Result<(), Vec<Diagnostic>> {
        let found = found.iter().map(|error| mistakes::of_analysis(error, self.sources));
        let (errors, warnings): (Vec<_>, Vec<_>) = found.partition(|found| found.severity == Severity::Error);
        let is_named = |file| self.project.sources.iter().any(|it: &Source| it.file == file && it.role == Role::Named);
        self.warnings.extend(warnings.into_iter().filter(|it| it.labels.first().is_none_or(|it| is_named(it.0.file))));
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}
