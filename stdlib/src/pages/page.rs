//! Puts styles, JavaScript modules and data together as one file.

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;

/// The paths and texts of files in `stdlib/pages/`. A module stands after those that it imports.
pub(crate) type Assets = &'static [(&'static str, &'static str)];

macro_rules! assets {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/pages/", $path)))),*]
    };
}
pub(crate) use assets;

/// With it the browser itself sees to it that a page reaches nothing outside its file.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
    script-src 'unsafe-inline' 'wasm-unsafe-eval' blob:";

const OPENING: &str = "<!doctype html>\n<html lang=\"en\">\n<meta name=\"generator\" content=\"fud3\">\n";

/// Whether fud3 made the page that starts with these bytes. A hundred are enough.
pub fn is_page(start: &[u8]) -> bool {
    start.starts_with(OPENING.as_bytes())
}

pub(crate) struct Page {
    html: String,
    script: String,
}

impl Page {
    /// The modules run in order, once all the data is there.
    pub fn new(title: &str, assets: &[Assets]) -> Self {
        let ending = |end| assets.iter().copied().flatten().filter(move |(path, _)| path.ends_with(end));
        let style: String = ending(".css").map(|(_, text)| *text).collect();
        let script = ending(".js").map(|(path, text)| module(path, text)).collect();
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        let html = format!(
            "{OPENING}<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{style}</style>\n\
             <body>\n<noscript>This page needs JavaScript.</noscript>\n"
        );
        Self { html, script }
    }

    /// Adds what `pageJson(name)` gives.
    pub fn json(self, name: &str, value: &impl serde::Serialize) -> Self {
        // With no `<` in it, no text of the user's can end the block.
        let json = serde_json::to_string(value).expect("plain data").replace('<', "\\u003c");
        self.block(name, "application/json", &json)
    }

    /// Adds what `pageBytes(name)` gives.
    pub fn bytes(self, name: &str, bytes: &[u8]) -> Self {
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 3);
        self.block(name, "application/octet-stream", &BASE64_STANDARD.encode(packed))
    }

    fn block(mut self, name: &str, kind: &str, text: &str) -> Self {
        self.html.extend(["<script id=\"data-", name, "\" type=\"", kind, "\">", text, "</script>\n"]);
        self
    }

    pub fn finish(mut self) -> String {
        self.html.extend(["<script type=\"module\">\nconst modules = {};\n", &self.script, "</script>\n"]);
        self.html
    }
}

/// A module as a function, since the modules of one file cannot import each other. It knows two forms, each
/// at the start of a line: `import { … } from "./path.js";` and `export` before one declaration.
fn module(path: &str, text: &str) -> String {
    let folder = path.split('/').next().unwrap_or_default();
    let mut body = String::new();
    let mut exports = Vec::new();
    for line in text.lines() {
        if let Some(declaration) = line.strip_prefix("export ") {
            let words = declaration.trim_start_matches("async ").split([' ', '(']);
            exports.extend(words.skip(1).take(1));
            body += declaration;
        } else if line.starts_with("import {") || line.starts_with("} from \"") {
            let line = line.replacen("import {", "const {", 1).replace(" as ", ": ");
            let line = line.replace("from \"./", &format!("from \"../{folder}/"));
            body += &line.replace("from \"../", "= modules[\"").replace("\";", "\"];");
        } else {
            body += line;
        }
        body.push('\n');
    }
    format!(
        "\nmodules[\"{path}\"] = await (async () => {{\n{body}return {{ {} }};\n}})();\n",
        exports.iter().join(", ")
    )
}
