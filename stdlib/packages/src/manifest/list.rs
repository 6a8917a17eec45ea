//! A file list, in the syntax that fud3, Verilator and the commercial simulators all take with `-f`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indexmap::{IndexMap, IndexSet};

#[derive(Default)]
pub(super) struct FileList {
    pub include_folders: IndexSet<PathBuf>,
    pub defines: IndexMap<String, Option<String>>,
    pub files: IndexSet<PathBuf>,
    pub tops: Vec<String>,
    /// Each value is a Verilog literal.
    pub parameters: Vec<(String, String)>,
}

impl FileList {
    pub fn text(&self) -> Result<String> {
        // After `+incdir+` or `+define+`, a `+` would start another value.
        let flag = |long: &str, short: &str, value: String| {
            format!("{}{}", if value.contains('+') { short } else { long }, escape(&value))
        };
        let mut lines = Vec::new();
        lines.extend(self.include_folders.iter().map(|folder| flag("+incdir+", "-I", spelling(folder))));
        lines.extend(self.defines.iter().map(|(name, value)| match value {
            Some(value) => flag("+define+", "-D", format!("{name}={value}")),
            None => flag("+define+", "-D", name.clone()),
        }));
        lines.extend(self.files.iter().map(|file| escape(&spelling(file))));
        lines.extend(self.tops.iter().map(|top| format!("--top-module {}", escape(top))));
        lines.extend(self.parameters.iter().map(|(name, value)| escape(&format!("-G{name}={value}"))));
        for line in &lines {
            ensure!(!line.contains(char::is_control), "a file list cannot hold {line:?}");
        }
        Ok(lines.into_iter().map(|line| line + "\n").collect())
    }
}

/// A path that passes for no flag and no comment.
fn spelling(path: &Path) -> String {
    match path.display().to_string() {
        text if text.is_empty() => ".".into(),
        text if text.starts_with(['-', '+', '#', '\'']) => format!("./{text}"),
        text => text,
    }
}

fn escape(word: &str) -> String {
    word.replace(' ', "\\ ").replace('"', "\\\"").replace('$', "\\$")
}
