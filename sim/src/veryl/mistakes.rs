//! Veryl's diagnostics, as ours.

use fud3_source::{Diagnostic, Severity, Sources, Span};
use miette::LabeledSpan;
use veryl_analyzer::AnalyzerError;
use veryl_parser::ParserError;

pub(super) fn of_syntax(error: &ParserError, file: u32, sources: &Sources) -> Diagnostic {
    let place = |label: &LabeledSpan| Some(span(file, label.offset(), label));
    let mut diagnostic = convert(error, place);
    if diagnostic.labels.is_empty() {
        diagnostic.message = format!("{}: {}", sources.files[file as usize].name, diagnostic.message);
    }
    diagnostic
}

pub(super) fn of_analysis(error: &AnalyzerError, sources: &Sources) -> Diagnostic {
    // Its offsets count through several excerpts of files, one after another.
    let place = |label: &LabeledSpan| {
        let mut offset = label.offset();
        for excerpt in &error.input_sources().sources {
            if offset < excerpt.text.len() {
                let file = sources.files.iter().position(|file| file.name == excerpt.path)?;
                let above = sources.files[file].text.split_inclusive('\n').take(excerpt.line_offset);
                return Some(span(file as u32, above.map(str::len).sum::<usize>() + offset, label));
            }
            offset -= excerpt.text.len();
        }
        None
    };
    Diagnostic { severity: if error.is_error() { Severity::Error } else { Severity::Warning }, ..convert(error, place) }
}

fn span(file: u32, start: usize, label: &LabeledSpan) -> Span {
    Span { file, start: start as u32, end: (start + label.len()) as u32 }
}

fn convert(error: &dyn miette::Diagnostic, place: impl Fn(&LabeledSpan) -> Option<Span>) -> Diagnostic {
    let labels = error.labels().into_iter().flatten().filter_map(|label| {
        Some((place(&label)?, label.label().filter(|&text| text != "Error location").unwrap_or_default().to_owned()))
    });
    let help = error.help().map(|help| help.to_string()).filter(|help| !help.is_empty());
    Diagnostic { labels: labels.collect(), help, ..Diagnostic::unplaced(error.to_string()) }
}
