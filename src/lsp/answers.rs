//! Answers the editor's questions about an open file.

use std::path::{Path, PathBuf};

use fud3_evaluator::{Declaration, DeclarationKind};
use fud3_lang::ast::DeclKind;
use fud3_lang::cursor::{self, Candidate, CandidateKind, Meaning, Symbol};
use fud3_lang::{Item, Span};
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionParams, DocumentFormattingParams, DocumentSymbol,
    DocumentSymbolParams, Documentation, GotoDefinitionParams, Hover, HoverContents, HoverParams, Location,
    MarkupContent, MarkupKind, Range, SymbolKind, TextDocumentPositionParams, TextEdit,
};

use super::document::{Document, Lines};
use super::{Server, uri};
use crate::outline::outline;

/// The editor asks again as the word grows.
const MAX_COMPLETIONS: usize = 500;

impl Server {
    fn symbol(&self, at: &TextDocumentPositionParams) -> Option<(&Document, Symbol)> {
        let document = self.documents.get(&at.text_document.uri)?;
        let workspace = &self.project.workspace;
        let offset = document.lines.offset(at.position);
        let item = workspace.items(&document.path).iter().rfind(|item| item.spans.whole().touches(offset))?;
        let symbol = workspace.with_scope(Some(&document.path), |scope| cursor::symbol_at(item, offset, scope))?;
        Some((document, symbol))
    }

    pub(super) fn hover(&self, parameters: HoverParams) -> Option<Hover> {
        let (document, Symbol { span, meaning }) = self.symbol(&parameters.text_document_position_params)?;
        let (code, doc) = match meaning {
            Meaning::Global(namespace, name) => {
                let declaration = self.project.workspace.declaration(Some(&document.path), namespace, &name)?;
                (outline(&declaration), declaration.doc)
            }
            Meaning::Local { ty, .. } => (format!("{} : {}", document.lines.text().get(span.range())?, ty?), None),
            Meaning::Import(_) => return None,
        };
        let text = format!("```fud\n{code}\n```\n{}", doc.unwrap_or_default());
        Some(Hover { contents: HoverContents::Markup(markdown(text)), range: Some(document.lines.range(span)) })
    }

    pub(super) fn definition(&self, parameters: GotoDefinitionParams) -> Option<Location> {
        let at = parameters.text_document_position_params;
        let (document, symbol) = self.symbol(&at)?;
        match symbol.meaning {
            Meaning::Global(namespace, name) => {
                let declaration = self.project.workspace.declaration(Some(&document.path), namespace, &name)?;
                let place = declaration.location?;
                self.locate(&declaration.path.or_else(|| self.copy_from_library(&place.source))?, &place)
            }
            Meaning::Local { binder, .. } => Some(Location::new(at.text_document.uri, document.lines.range(binder?))),
            Meaning::Import(path) => {
                let path = document.path.parent()?.join(&*path).canonicalize().ok()?;
                let path = if path.is_dir() { path.join("build.fud") } else { path };
                Some(Location::new(uri::from_path(&path)?, Range::default()))
            }
        }
    }

    pub(super) fn locate(&self, path: &Path, place: &fud3_lang::Location) -> Option<Location> {
        // An open file goes by the editor's own name for it, which may lead through a link.
        let is_open =
            |(_, document): &(_, &Document)| self.project.workspace.source(&document.path).name == place.source.name;
        let uri = match self.documents.iter().find(is_open) {
            Some((uri, _)) => uri.clone(),
            None => uri::from_path(Some(path).filter(|path| path.exists())?)?,
        };
        Some(Location::new(uri, Lines::new(place.source.text.clone()).range(place.span)))
    }

    fn copy_from_library(&self, source: &fud3_lang::Source) -> Option<PathBuf> {
        let path = self.library.path().join(Path::new(&*source.name).file_name()?);
        std::fs::write(&path, &*source.text).ok()?;
        Some(path)
    }

    pub(super) fn completion(&self, parameters: CompletionParams) -> Option<CompletionList> {
        let at = parameters.text_document_position;
        let document = self.documents.get(&at.text_document.uri)?;
        let text = document.lines.text();
        let offset = document.lines.offset(at.position);
        let found = self
            .project
            .workspace
            .with_scope(Some(&document.path), |scope| cursor::complete(text, offset, None, scope));
        let range = document.lines.range(found.span);
        let items =
            found.candidates.iter().take(MAX_COMPLETIONS).map(|candidate| self.item(document, candidate, range));
        Some(CompletionList { is_incomplete: found.candidates.len() > MAX_COMPLETIONS, items: items.collect() })
    }

    fn item(&self, document: &Document, candidate: &Candidate, range: Range) -> CompletionItem {
        let (kind, detail, doc) = match &candidate.kind {
            CandidateKind::Global(namespace, name) => {
                let declaration = self.project.workspace.declaration(Some(&document.path), *namespace, name);
                let kind = declaration.as_ref().map_or(CompletionItemKind::VALUE, completion_kind);
                (kind, declaration.as_ref().map(outline), declaration.and_then(|declaration| declaration.doc))
            }
            CandidateKind::Local => (CompletionItemKind::VARIABLE, None, None),
            CandidateKind::Field(ty) => (CompletionItemKind::FIELD, ty.as_ref().map(ToString::to_string), None),
            CandidateKind::Keyword => (CompletionItemKind::KEYWORD, None, None),
        };
        CompletionItem {
            label: candidate.text.to_string(),
            kind: Some(kind),
            detail,
            documentation: doc.map(|doc| Documentation::MarkupContent(markdown(doc))),
            text_edit: Some(TextEdit::new(range, candidate.text.to_string()).into()),
            ..CompletionItem::default()
        }
    }

    /// A file with a syntax error gets no edits. Its diagnostics say why.
    pub(super) fn formatting(&self, parameters: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
        let lines = &self.documents.get(&parameters.text_document.uri)?.lines;
        let formatted = fud3_lang::format(lines.text()).ok()?;
        let whole = lines.range(Span::new(0, lines.text().len() as u32));
        Some(Vec::from_iter((formatted != lines.text()).then(|| TextEdit::new(whole, formatted))))
    }

    pub(super) fn symbols(&self, parameters: DocumentSymbolParams) -> Option<Vec<DocumentSymbol>> {
        let document = self.documents.get(&parameters.text_document.uri)?;
        let items = self.project.workspace.items(&document.path).iter();
        Some(items.map(|item| document_symbol(item, &document.lines)).collect())
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn completion_kind(declaration: &Declaration) -> CompletionItemKind {
    use DeclarationKind::*;
    match declaration.kind {
        State | StateAlias => CompletionItemKind::STRUCT,
        Op | OpAlias | Function | Native => CompletionItemKind::FUNCTION,
        Option => CompletionItemKind::PROPERTY,
        _ => CompletionItemKind::VALUE,
    }
}

#[expect(deprecated, reason = "the protocol's struct has a deprecated field, and no default")]
fn document_symbol(Item { decl, spans, .. }: &Item, lines: &Lines) -> DocumentSymbol {
    let kind = match decl.kind {
        DeclKind::Import { .. } => SymbolKind::MODULE,
        DeclKind::Package { .. } | DeclKind::Environment { .. } => SymbolKind::PACKAGE,
        DeclKind::State { .. } | DeclKind::StateAlias { .. } => SymbolKind::STRUCT,
        DeclKind::Op(_) | DeclKind::OpAlias { .. } => SymbolKind::FUNCTION,
        DeclKind::Option { .. } => SymbolKind::PROPERTY,
        _ => SymbolKind::CONSTANT,
    };
    DocumentSymbol {
        name: decl.name.text.to_string(),
        detail: None,
        kind,
        tags: None,
        deprecated: None,
        range: lines.range(spans.whole()),
        selection_range: lines.range(spans.get(decl.name.site)),
        children: None,
    }
}
