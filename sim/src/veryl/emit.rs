//! Emits one file, amends it, and notes where each piece of it stems from.

use std::path::Path;

use fud3_sim_verilog_syntax::Disk;
use fud3_source::{Sources, Span};
use rustc_hash::FxHashMap;
use veryl_emitter::Emitter;
use veryl_metadata::Metadata;
use veryl_parser::TokenCollector;
use veryl_parser::veryl_grammar_trait::Veryl;
use veryl_parser::veryl_token::Token;
use veryl_parser::veryl_walker::VerylWalker;

use super::project::{Role, Source};
use super::survey::Survey;
use crate::sources::read;
use crate::sources::translation::Generated;

/// Changes to what is emitted for tokens, by the offsets of those.
#[derive(Default)]
pub(super) struct Edits(FxHashMap<u32, Vec<(Option<String>, String)>>);

impl Edits {
    /// Replaces the first occurrence of a text, from the token on.
    pub fn replace(&mut self, token: &Token, old: &str, new: impl Into<String>) {
        self.0.entry(token.pos).or_default().push((Some(old.to_owned()), new.into()));
    }

    /// Replaces the token, whatever it has become.
    pub fn instead(&mut self, token: &Token, new: impl Into<String>) {
        self.0.entry(token.pos).or_default().push((None, new.into()));
    }

    pub fn prefix(&mut self, token: &Token, new: &str) {
        self.replace(token, "", new);
    }

    fn apply(&self, token: &Token, emitted: &str) -> String {
        self.0.get(&token.pos).into_iter().flatten().fold(emitted.to_owned(), |text, (old, new)| {
            text.replacen(old.as_deref().or(text.split_whitespace().next()).unwrap_or_default(), new, 1)
        })
    }
}

/// The tokens of whatever `walk` visits.
pub(super) fn tokens(walk: impl FnOnce(&mut TokenCollector)) -> Vec<Token> {
    let mut collector = TokenCollector::new(false);
    walk(&mut collector);
    collector.tokens
}

pub(super) fn span(file: u32, token: &Token) -> Span {
    Span { file, start: token.pos, end: token.pos + token.length }
}

pub(super) fn generate(
    tree: &Veryl,
    source: &Source,
    survey: &Survey,
    metadata: &Metadata,
    sources: &mut Sources,
) -> Generated {
    let mut emitter = Emitter::new(metadata, &source.project, &source.path, Path::new("a.sv"), Path::new("a.sv.map"));
    emitter.emit(tree, &sources.files[source.file as usize].text);
    let anchors = anchors(&mut emitter, tree);
    let emitted = emitter.as_str();

    let mut generated = Generated {
        name: format!("{} (in SystemVerilog, for {})", source.path.display(), source.project),
        text: emitted[..anchors.first().map_or(emitted.len(), |&(start, _)| start)].to_owned(),
        stems: Vec::new(),
        is_library: source.role != Role::Named,
    };
    let mut included: Vec<_> =
        survey.included.iter().filter_map(|path| Some((path, read(&Disk, path).ok()?))).collect();
    let ends = anchors.iter().skip(1).map(|&(start, _)| start).chain([emitted.len()]);
    for ((start, token), end) in anchors.iter().zip(ends) {
        let piece = survey.edits.apply(token, &emitted[*start..end]);
        let stem = span(source.file, token);
        let at = generated.text.len();
        generated.stems.push((at as u32, stem));
        // Embedded and included SystemVerilog is copied, with no anchors inside it.
        let own = sources.text(stem);
        if own.contains(char::is_whitespace) && piece.starts_with(own) {
            generated.stems.extend(words(own, at, stem));
        }
        if let Some((index, offset)) = included.iter().enumerate().find_map(|(i, it)| Some((i, piece.find(&it.1)?))) {
            let (path, text) = included.remove(index);
            let file = sources.add_included(path.display().to_string(), text.as_str().into(), Some(stem));
            generated.stems.extend(words(&text, at + offset, Span { file, ..Span::default() }));
        }
        generated.text.push_str(&piece);
    }
    generated
}

/// Where in the emitted text each token of the source went, in order.
fn anchors(emitter: &mut Emitter, tree: &Veryl) -> Vec<(usize, Token)> {
    let tokens = tokens(|collector| collector.veryl(tree));
    let tokens: FxHashMap<_, _> = tokens.into_iter().map(|token| ((token.line, token.column), token)).collect();
    let map = emitter.source_map().to_bytes().ok().and_then(|bytes| sourcemap::SourceMap::from_slice(&bytes).ok());
    let text = emitter.as_str();
    let lines: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let anchors = map.iter().flat_map(|map| map.tokens()).filter_map(|anchor| {
        let line = *lines.get(anchor.get_dst_line() as usize)?;
        let (column, _) = text[line..].char_indices().nth(anchor.get_dst_col() as usize)?;
        let token = tokens.get(&(anchor.get_src_line() + 1, anchor.get_src_col() + 1))?;
        anchor.get_name().is_some_and(|name| !name.is_empty()).then_some((line + column, *token))
    });
    let mut anchors: Vec<_> = anchors.collect();
    anchors.sort_by_key(|&(start, _)| start);
    anchors
}

/// The stem of each word and each mark of a text that was copied to `at` from the start of `from`.
fn words(text: &str, at: usize, from: Span) -> impl Iterator<Item = (u32, Span)> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii();
    let mut end = 0;
    text.as_bytes().chunk_by(move |a, b| is_word(a) && is_word(b)).filter_map(move |word| {
        let start = end;
        end += word.len() as u32;
        let stem = Span { file: from.file, start: from.start + start, end: from.start + end };
        (!word[0].is_ascii_whitespace()).then_some((at as u32 + start, stem))
    })
}
