//! Sends the editor the mistakes in its open files.

use std::path::Path;

use anyhow::Result;
use fud3_lang::{Diagnostic, Label, Location};
use lsp_types::notification::PublishDiagnostics;
use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Uri};

use super::Server;
use super::document::Document;

impl Server {
    /// An edit to one file can break or mend any other, so all are checked.
    pub(super) fn publish_diagnostics(&mut self) -> Result<()> {
        self.is_stale = false;
        self.project.workspace.refresh();
        for (uri, document) in &self.documents {
            // A copy of one of the library's files clashes with the original.
            if !document.path.starts_with(self.library.path()) {
                let mistakes = self.project.workspace.check_file(&document.path);
                let diagnostics = mistakes.iter().map(|mistake| self.translate(uri, document, mistake)).collect();
                self.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(
                    uri.clone(),
                    diagnostics,
                    Some(document.version),
                ))?;
            }
        }
        let checked = self.systemverilog.check();
        checked.into_iter().try_for_each(|diagnostics| self.notify::<PublishDiagnostics>(diagnostics))
    }

    fn translate(&self, uri: &Uri, document: &Document, mistake: &Diagnostic) -> lsp_types::Diagnostic {
        let first = mistake.labels.first();
        let related = |Label { place, message }: &Label<Location>| {
            let location = match first.is_some_and(|first| first.place.source.name == place.source.name) {
                true => lsp_types::Location::new(uri.clone(), document.lines.range(place.span)),
                false => self.locate(Path::new(&*place.source.name), place)?,
            };
            Some(DiagnosticRelatedInformation { location, message: message.clone() })
        };
        let mut lines = vec![mistake.message.clone()];
        lines.extend(first.map(|label| label.message.clone()));
        lines.extend(mistake.notes.iter().map(|note| format!("note: {note}")));
        lines.extend(mistake.help.iter().map(|help| format!("help: {help}")));
        lsp_types::Diagnostic {
            range: first.map(|label| document.lines.range(label.place.span)).unwrap_or_default(),
            severity: Some(if mistake.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
            source: Some("fud3".into()),
            message: lines.join("\n"),
            related_information: Some(mistake.labels.iter().skip(1).filter_map(related).collect()),
            ..lsp_types::Diagnostic::default()
        }
    }
}
