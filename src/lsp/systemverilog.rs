//! The errors and warnings in the SystemVerilog files that are open.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fud3_lang::Span;
use fud3_sim::{Diagnostic, Disk, Files, Label, Sources};
use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, PublishDiagnosticsParams,
    Range, Uri,
};

use super::document::Document;
use super::uri;
use crate::config::Config;
use crate::files;

/// The open files, whose text is the editor's and not the disk's.
pub(super) struct SystemVerilog {
    pub documents: BTreeMap<Uri, Document>,
    /// The project's folder, from which the paths in its config start.
    folder: PathBuf,
    /// The options on the server's command line.
    set: Vec<(String, String)>,
}

pub(super) fn is_source(path: &Path) -> bool {
    has_extension(path, ["sv", "v"]) || is_header(path)
}

/// A header makes sense only where it is included, and is checked there.
fn is_header(path: &Path) -> bool {
    has_extension(path, ["svh", "vh"])
}

fn has_extension(path: &Path, extensions: [&str; 2]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}

impl Files for SystemVerilog {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match self.document_at(path) {
            Some((_, document)) => Ok(Some(document.lines.text().into())),
            None => Disk.read(&self.folder.join(path)),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        Disk.list(&self.folder.join(folder))
    }
}

impl SystemVerilog {
    pub fn new(folder: PathBuf, set: Vec<(String, String)>) -> Self {
        Self { documents: BTreeMap::new(), folder, set }
    }

    /// What to show in each open file.
    #[expect(clippy::mutable_key_type, reason = "a `Uri` is ordered by its text, which never changes")]
    pub fn check(&self) -> Vec<PublishDiagnosticsParams> {
        let mut shown: BTreeMap<&Uri, Vec<lsp_types::Diagnostic>> = BTreeMap::new();
        let mut show = |uri, diagnostic| shown.entry(uri).or_default().push(diagnostic);
        let mut checked = BTreeSet::new();
        let mut seen = BTreeSet::new();
        for (uri, document) in self.documents.iter().filter(|(_, document)| !is_header(&document.path)) {
            let sources = self.design_of(&document.path).unwrap_or_else(|error| {
                show(uri, at_top(format!("`sim.flags` and `sim.sources` are left out: {error:#}")));
                alone(Sources::new(), &document.path)
            });
            if !checked.insert(sources.to_flags()) {
                continue;
            }
            for diagnostic in sources.lint_from(self) {
                let place = diagnostic.labels.first();
                match place.and_then(|label| Some((self.document_at(label.file.as_ref())?.0, label))) {
                    Some((uri, label)) if seen.insert((uri, label.range.start, diagnostic.message.clone())) => {
                        show(uri, self.translate(&diagnostic));
                    }
                    // An error elsewhere may be why this file is not checked.
                    None if diagnostic.is_error() => {
                        let place = place.map_or(String::new(), |label| format!("{}:{}: ", label.file, label.line));
                        show(uri, at_top(place + &diagnostic.message));
                    }
                    _ => {}
                }
            }
        }
        let publish = |(uri, document): (&Uri, &Document)| {
            PublishDiagnosticsParams::new(uri.clone(), shown.remove(uri).unwrap_or_default(), Some(document.version))
        };
        self.documents.iter().map(publish).collect()
    }

    /// The project's design, with the file in it.
    fn design_of(&self, file: &Path) -> Result<Sources> {
        let config = Config::load(&self.set)?;
        let sources = self.sources(&[config.words("sim.flags")?, config.words("sim.sources")?].concat())?;
        if sources.files().iter().any(|named| self.is_same(named, file)) {
            return Ok(sources);
        }
        // The project's top does not lead to this file, which would then go unchecked.
        let mut words = sources.to_flags();
        while let Some(at) = words.iter().position(|word| word == "--top") {
            words.drain(at..=at + 1);
        }
        Ok(alone(self.sources(&words)?, file))
    }

    fn sources(&self, words: &[String]) -> Result<Sources> {
        let mut sources = Sources::new();
        sources.read_flags(words, self, &|name| std::env::var(name).ok())?;
        Ok(sources)
    }

    fn document_at(&self, path: &Path) -> Option<(&Uri, &Document)> {
        self.documents.iter().find(|(_, document)| self.is_same(&document.path, path))
    }

    fn is_same(&self, a: &Path, b: &Path) -> bool {
        a.file_name() == b.file_name() && files::real(&self.folder.join(a)) == files::real(&self.folder.join(b))
    }

    fn locate(&self, label: &Label) -> Option<Location> {
        if let Some((uri, document)) = self.document_at(label.file.as_ref()) {
            let span = Span::new(label.range.start, label.range.end);
            return Some(Location::new(uri.clone(), document.lines.range(span)));
        }
        let start = Position::new(label.line - 1, label.column - 1);
        Some(Location::new(uri::from_path(&self.folder.join(&label.file))?, Range::new(start, start)))
    }

    fn translate(&self, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
        let related = |label: &Label| {
            Some(DiagnosticRelatedInformation { location: self.locate(label)?, message: label.message.clone() })
        };
        let help = diagnostic.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
        let place = diagnostic.labels.first().and_then(|label| self.locate(label));
        lsp_types::Diagnostic {
            range: place.map(|place| place.range).unwrap_or_default(),
            severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
            code: diagnostic.name.map(|name| NumberOrString::String(name.into())),
            related_information: Some(diagnostic.labels.iter().skip(1).filter_map(related).collect()),
            ..at_top(diagnostic.message.clone() + &help)
        }
    }
}

/// Adds a file that the project does not name. What it needs is looked for beside it.
fn alone(sources: Sources, file: &Path) -> Sources {
    sources.include_dir(file.parent().map_or(PathBuf::new(), Path::to_owned)).file(file)
}

fn at_top(message: String) -> lsp_types::Diagnostic {
    let severity = Some(DiagnosticSeverity::ERROR);
    lsp_types::Diagnostic { severity, source: Some("fud3".into()), message, ..lsp_types::Diagnostic::default() }
}
