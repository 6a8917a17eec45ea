//! `fud3 lsp`, over standard input and output, as an editor drives it.

use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, ChildStdout};

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::space::{Space, assert_names};

struct Editor {
    space: Space,
    server: Child,
    replies: BufReader<ChildStdout>,
    /// The text of each open file.
    texts: HashMap<&'static str, String>,
}

impl Editor {
    /// The server starts in another folder, and learns of the project from `rootUri`.
    fn start(space: Space) -> Editor {
        let mut server = space.fud3("lsp").current_dir(space.file("../home")).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Editor { space, server, replies, texts: HashMap::new() };
        let introduction = editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        assert_eq!(introduction.unwrap()["capabilities"]["hoverProvider"], true);
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.space.file(name).display()).replace(' ', "%20")
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    fn receive<T>(&mut self, pick: impl Fn(Message) -> Option<T>) -> T {
        std::iter::from_fn(|| Message::read(&mut self.replies).unwrap()).find_map(pick).expect("the server has ended")
    }

    fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        self.send(Request::new(1.into(), method.into(), parameters));
        self.receive(
            |message| if let Message::Response(response) = message { Some(response.response_result) } else { None },
        )
    }

    fn open(&mut self, name: &'static str, text: &str) {
        self.texts.insert(name, text.into());
        let document = json!({ "uri": self.uri(name), "languageId": "fud", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// The next diagnostics that are published for a file.
    fn diagnostics(&mut self, name: &str) -> Value {
        let uri = self.uri(name);
        self.receive(|message| match message {
            Message::Notification(notice) if notice.params["uri"] == uri => Some(notice.params["diagnostics"].clone()),
            _ => None,
        })
    }

    /// Asks about the place just after the first `after` in a file.
    fn ask(&mut self, method: &str, name: &str, after: &str) -> Value {
        let text = &self.texts[name];
        let before = &text[..text.find(after).unwrap() + after.len()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        let parameters = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        self.request(&format!("textDocument/{method}"), parameters).unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn diagnostics_follow_the_typing() {
    let mut editor = Editor::start(Space::with("let saved = 1;"));
    editor.open("build.fud", "let width = 1;\r\nlet a = { s = \"😀\"; w = widht; };");
    let found = editor.diagnostics("build.fud");
    assert_eq!(found[0]["range"], range(1, 24, 29));
    assert_names(found[0]["message"].as_str().unwrap(), &["unknown name `widht`", "did you mean `width`?"]);
    let document = json!({ "uri": editor.uri("build.fud"), "version": 2 });
    let changes = json!([{ "range": range(1, 27, 29), "text": "th" }]);
    editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    assert_eq!(editor.diagnostics("build.fud"), json!([]));
    assert_eq!(editor.space.read("build.fud"), "let saved = 1;");
}

#[test]
fn an_unsaved_import_counts_until_it_is_closed() {
    let space = Space::new();
    space.write("my lib/a.fud", "let n = 1;");
    let mut editor = Editor::start(space);
    editor.open("my lib/b.fud", "import ./a.fud;\nlet even = k: k == n || odd (k - 1);\nlet odd = k: !(even k);");
    assert_eq!(editor.diagnostics("my lib/b.fud"), json!([]));
    editor.open("my lib/a.fud", "let n = \"one\";");
    assert_names(&editor.diagnostics("my lib/b.fud").to_string(), &["String"]);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("my lib/a.fud") } }));
    assert_eq!(editor.diagnostics("my lib/b.fud"), json!([]));
}

const PROJECT: &str = "import ./common.fud as c;
op copy (src : c.note) -> (out : verilog) { run = `head -n ${c.size} ${src} > ${out}`; }
let sizes = map (row: row.size) [{ size = 1; }];
";

fn project() -> Editor {
    let space = Space::with(PROJECT);
    space.write("common.fud", "state note { tags = { signed = false; }; }\n## How many lines.\nlet size = 3;");
    let mut editor = Editor::start(space);
    editor.open("build.fud", PROJECT);
    editor
}

#[test]
fn hover_shows_types_and_docs() {
    let mut editor = project();
    let mut hover = |after| editor.ask("hover", "build.fud", after)["contents"]["value"].clone();
    assert_eq!(hover("${c.si"), "```fud\nc.size : Int\n```\nHow many lines.");
    assert_eq!(hover("${sr"), "```fud\nsrc : note\n```\n");
    assert_eq!(hover("(ro"), "```fud\nrow : { size : Int; }\n```\n");
    assert_names(hover("= ma").as_str().unwrap(), &["map : (a -> b) -> [a] -> [b]"]);
    assert_eq!(hover("`he"), Value::Null);
}

#[test]
fn definitions_are_found_here_in_imports_and_in_the_library() {
    let mut editor = project();
    let here = editor.uri("build.fud");
    let common = editor.uri("common.fud");
    let mut definition = |after| editor.ask("definition", "build.fud", after);
    assert_eq!(definition("${sr"), json!({ "uri": here, "range": range(1, 9, 12) }));
    assert_eq!(definition("${c.si"), json!({ "uri": common, "range": range(2, 4, 8) }));
    assert_eq!(definition("./com")["uri"], common);
    let built_in = definition(": veri");
    let copy = std::fs::read_to_string(built_in["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap();
    let line = copy.lines().nth(built_in["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line.starts_with("state verilog "), "{line}");
}

#[test]
fn completion_works_in_unfinished_code() {
    let mut editor = project();
    editor.open("new.fud", "import ./common.fud as c;\nlet a = c.s\nop o (src : c.note) -> () { when = src.");
    let items = editor.ask("completion", "new.fud", "= c.s")["items"].clone();
    assert_eq!((&items[0]["detail"], &items[1]), (&json!("c.size : Int"), &Value::Null));
    assert_eq!(items[0]["textEdit"], json!({ "range": range(1, 10, 11), "newText": "size" }));
    assert_eq!(editor.ask("completion", "new.fud", "src.")["items"][0]["label"], "signed");
}

#[test]
fn formatting_and_the_outline() {
    let mut editor = Editor::start(Space::new());
    editor.open("a.fud", "let a={b=1;};");
    let parameters =
        json!({ "textDocument": { "uri": editor.uri("a.fud") }, "options": { "tabSize": 2, "insertSpaces": true } });
    let edits = editor.request("textDocument/formatting", parameters.clone()).unwrap();
    assert_eq!(edits, json!([{ "range": range(0, 0, 13), "newText": "let a = { b = 1; };\n" }]));
    assert_eq!(editor.request("textDocument/documentSymbol", parameters).unwrap()[0]["selectionRange"], range(0, 4, 5));
}

#[test]
fn bad_requests_are_refused_and_the_server_goes_on() {
    let mut editor = project();
    assert_eq!(editor.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.request("textDocument/hover", json!({ "position": 1 })).unwrap_err().code, -32602);
    editor.notify("textDocument/didChange", json!(7));
    for name in ["build.fud", "never-opened.fud"] {
        let far = json!({ "textDocument": { "uri": editor.uri(name) }, "position": { "line": 99, "character": 99 } });
        assert_eq!(editor.request("textDocument/hover", far).unwrap(), Value::Null);
    }
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn systemverilog_is_checked_as_it_is_typed() {
    let space = Space::new();
    space.write("rtl/leaf.sv", "module leaf (input sizes::word p); endmodule");
    space.write("rtl/sizes.sv", "package sizes; typedef logic [`WIDTH-1:0] word; endpackage");
    space.write("rtl/other.sv", "module other; endmodule");
    space.write("fud3.toml", "sim.flags = \"-DWIDTH=8 --top other\"\nsim.sources = [\"rtl/other.sv\"]");
    let mut editor = Editor::start(space);
    editor.open("rtl/t.sv", "module t; reg [3:0] y;\r\n/* 😀 */ leaf u (y y);\r\nendmodule");
    let found = editor.diagnostics("rtl/t.sv");
    assert_eq!((&found[0]["range"], &found[0]["severity"], &found[1]), (&range(1, 19, 20), &json!(1), &Value::Null));

    let document = json!({ "uri": editor.uri("rtl/t.sv"), "version": 2 });
    let changes = json!([{ "range": range(1, 18, 20), "text": "" }]);
    editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    let found = editor.diagnostics("rtl/t.sv");
    assert_eq!((&found[0]["range"], &found[0]["code"]), (&range(1, 17, 18), &json!("PORTWIDTH")));
}

#[test]
fn the_project_chooses_the_warnings_for_systemverilog() {
    let space = Space::new();
    space.write("fud3.toml", "sim.flags = \"-Wall\"");
    let mut editor = Editor::start(space);
    editor.open("t.sv", "module t (input d,\noutput q); assign q = d; wire spare; endmodule");
    let found = editor.diagnostics("t.sv");
    assert_eq!((&found[0]["range"], &found[0]["code"]), (&range(1, 30, 35), &json!("UNUSEDSIGNAL")));
}
