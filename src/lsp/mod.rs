//! `fud3 lsp`: the language server's conversation with an editor, over standard input and output.

mod answers;
mod diagnostics;
mod document;
mod systemverilog;
mod uri;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{MessageType, ShowMessageParams, Uri};
use serde_json::{Value, json};

use crate::Plugins;
use crate::args::SourceArgs;
use crate::project::Project;
use document::Document;
use systemverilog::SystemVerilog;

/// How long typing must pause before the mistakes are looked for.
const PAUSE: Duration = Duration::from_millis(20);

struct Server {
    connection: Connection,
    project: Project,
    /// The open files, whose text is the editor's and not the disk's.
    documents: BTreeMap<Uri, Document>,
    systemverilog: SystemVerilog,
    /// Copies of the library's files, for an editor to jump to.
    library: tempfile::TempDir,
    /// Whether the editor's diagnostics may be out of date.
    is_stale: bool,
}

pub(crate) fn run(plugins: &Plugins, sources: &SourceArgs) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let (id, parameters) = connection.initialize_start().context("the editor did not start with `initialize`")?;
    let project = match open_project(plugins, sources, &parameters) {
        Ok(project) => project,
        Err(error) => {
            let refusal = Response::new_err(id, ErrorCode::InternalError as i32, format!("{error:#}"));
            connection.sender.send(refusal.into())?;
            return Err(error);
        }
    };
    connection.initialize_finish(id, introduction())?;
    let library = tempfile::Builder::new().prefix("fud3-library-").tempdir()?;
    let systemverilog = SystemVerilog::new(project.folder.clone(), sources.set.clone());
    let mut server =
        Server { connection, project, documents: BTreeMap::new(), systemverilog, library, is_stale: false };
    server.watch_files(&parameters)?;
    let was_shut_down = server.serve()?;
    drop(server);
    threads.join().context("the connection to the editor broke")?;
    if !was_shut_down {
        bail!("the editor left without `shutdown`");
    }
    Ok(())
}

/// The project is the editor's first folder.
fn open_project(plugins: &Plugins, sources: &SourceArgs, parameters: &Value) -> Result<Project> {
    let roots = [&parameters["workspaceFolders"][0]["uri"], &parameters["rootUri"]];
    let root = roots.into_iter().find_map(|root| uri::to_path(&root.as_str()?.parse().ok()?));
    if let Some(root) = root.filter(|root| root.is_dir()) {
        std::env::set_current_dir(&root).with_context(|| format!("cannot enter `{}`", root.display()))?;
    }
    Project::open(plugins, &SourceArgs { offline: true, ..sources.clone() })
}

fn introduction() -> Value {
    json!({
        "serverInfo": { "name": "fud3", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": { "triggerCharacters": ["."] },
            "documentFormattingProvider": true,
            "documentSymbolProvider": true,
        },
    })
}

impl Server {
    fn send(&self, message: impl Into<Message>) -> Result<()> {
        self.connection.sender.send(message.into()).context("the editor has stopped listening")
    }

    fn notify<N: notification::Notification>(&self, parameters: N::Params) -> Result<()> {
        self.send(Notification::new(N::METHOD.into(), parameters))
    }

    /// Asks to hear of descriptions that change outside the editor.
    fn watch_files(&self, parameters: &Value) -> Result<()> {
        if parameters["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] != true {
            return Ok(());
        }
        let registration = json!({
            "id": "descriptions",
            "method": notification::DidChangeWatchedFiles::METHOD,
            "registerOptions": { "watchers": [{ "globPattern": "**/*.fud" }] },
        });
        self.send(Request::new(
            0.into(),
            request::RegisterCapability::METHOD.into(),
            json!({ "registrations": [registration] }),
        ))
    }

    /// Serves until the editor leaves, and tells whether it said `shutdown` first.
    fn serve(&mut self) -> Result<bool> {
        let mut is_shut_down = false;
        loop {
            let receiver = &self.connection.receiver;
            let message = if self.is_stale { receiver.recv_timeout(PAUSE).ok() } else { receiver.recv().ok() };
            match message {
                None if self.is_stale => self.publish_diagnostics()?,
                None => return Ok(is_shut_down),
                Some(Message::Request(request)) if is_shut_down => {
                    self.send(Response::new_err(request.id, ErrorCode::InvalidRequest as i32, "shut down".into()))?;
                }
                Some(Message::Request(request)) => {
                    is_shut_down = request.method == request::Shutdown::METHOD;
                    if is_shut_down && self.is_stale {
                        self.publish_diagnostics()?;
                    }
                    let response = self.answer(request);
                    self.send(response)?;
                }
                Some(Message::Notification(notice)) => {
                    if let Err(error) = self.take_notice(notice) {
                        self.show_error(&error)?;
                    }
                }
                Some(Message::Response(_)) => {}
            }
        }
    }

    fn show_error(&self, error: &anyhow::Error) -> Result<()> {
        self.notify::<notification::ShowMessage>(ShowMessageParams {
            typ: MessageType::ERROR,
            message: format!("{error:#}"),
        })
    }

    fn answer(&mut self, request: Request) -> Response {
        self.project.workspace.refresh();
        match &*request.method {
            request::Shutdown::METHOD => Response::new_ok(request.id, ()),
            request::HoverRequest::METHOD => self.reply(request, Self::hover),
            request::GotoDefinition::METHOD => self.reply(request, Self::definition),
            request::Completion::METHOD => self.reply(request, Self::completion),
            request::Formatting::METHOD => self.reply(request, Self::formatting),
            request::DocumentSymbolRequest::METHOD => self.reply(request, Self::symbols),
            method => {
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported"))
            }
        }
    }

    fn reply<P: serde::de::DeserializeOwned, R: serde::Serialize>(
        &self,
        request: Request,
        work: fn(&Self, P) -> R,
    ) -> Response {
        match serde_json::from_value(request.params) {
            Ok(parameters) => Response::new_ok(request.id, work(self, parameters)),
            Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) -> Result<()> {
        let malformed = || format!("the editor sent a malformed `{method}`");
        match &*method {
            notification::DidOpenTextDocument::METHOD => {
                self.open(serde_json::from_value(params).with_context(malformed)?)
            }
            notification::DidChangeTextDocument::METHOD => {
                self.change(serde_json::from_value(params).with_context(malformed)?)
            }
            notification::DidCloseTextDocument::METHOD => {
                self.close(serde_json::from_value(params).with_context(malformed)?)?
            }
            notification::DidSaveTextDocument::METHOD | notification::DidChangeWatchedFiles::METHOD => {}
            _ => return Ok(()),
        }
        self.is_stale = true;
        Ok(())
    }

    fn open(&mut self, parameters: lsp_types::DidOpenTextDocumentParams) {
        let lsp_types::TextDocumentItem { uri, version, text, .. } = parameters.text_document;
        // A buffer that was never saved counts as a file in the project's folder.
        let path = uri::to_path(&uri).unwrap_or_else(|| uri.as_str().replace('/', "-").into());
        if systemverilog::is_source(&path) {
            self.systemverilog.documents.insert(uri, Document::new(path, version, text));
            return;
        }
        self.project.workspace.overlay(&path, Some(&text));
        self.documents.insert(uri, Document::new(path, version, text));
    }

    fn change(&mut self, parameters: lsp_types::DidChangeTextDocumentParams) {
        let uri = &parameters.text_document.uri;
        let Some(document) = self.documents.get_mut(uri).or(self.systemverilog.documents.get_mut(uri)) else { return };
        document.version = parameters.text_document.version;
        parameters.content_changes.into_iter().for_each(|change| document.apply(change));
        if !systemverilog::is_source(&document.path) {
            self.project.workspace.overlay(&document.path, Some(document.lines.text()));
        }
    }

    fn close(&mut self, parameters: lsp_types::DidCloseTextDocumentParams) -> Result<()> {
        let uri = parameters.text_document.uri;
        self.systemverilog.documents.remove(&uri);
        if let Some(document) = self.documents.remove(&uri) {
            self.project.workspace.overlay(&document.path, None);
        }
        self.notify::<notification::PublishDiagnostics>(lsp_types::PublishDiagnosticsParams::new(uri, Vec::new(), None))
    }
}
