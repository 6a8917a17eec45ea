//! What a script means to find when it lists a folder.
//!
//! A glob or a Python import picks names from a listing, so no system call names the file that it misses. Only the
//! script's text does. A wrong guess would fail a sound step, so whatever is doubtful is left out.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::{Command, Piece};

/// A larger file is data.
const MAX_SCRIPT: u64 = 1 << 20;

/// Stands in a word for text that is known only when the script runs.
const COMPUTED: char = '\0';

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Glob {
    /// From the folder in which the script runs, or `None` if it is computed.
    pub folder: Option<PathBuf>,
    /// A file's name, with `*` or `?` in it.
    pub pattern: String,
}

#[derive(Default)]
pub(super) struct Sought {
    pub globs: BTreeSet<Glob>,
    /// Python's modules, such as `a/b` for `a.b`.
    pub modules: BTreeSet<PathBuf>,
    /// Whether a script may run elsewhere than in the step's folder.
    pub changes_folder: bool,
}

impl Sought {
    pub fn add_command(&mut self, command: &Command) {
        match command {
            Command::Shell { script, .. } => {
                self.add_shell(script);
                script.split(['\'', '"']).for_each(|quoted| self.add_imports(quoted));
            }
            Command::Exec { words, .. } => {
                for pair in words.windows(2) {
                    match (&pair[0][..], &pair[1][..]) {
                        ([Piece::Text(flag)], [Piece::Text(code)]) if flag == "-c" => self.add_python(code),
                        ([Piece::Text(flag)], [Piece::Text(name)]) if flag == "-name" => self.add_glob(name, false),
                        _ => {}
                    }
                }
            }
            Command::Native { .. } => {}
        }
    }

    /// Passes over a file that is no script.
    pub fn add_file(&mut self, path: &Path) {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        if !matches!(&*extension, "" | "py" | "sh" | "bash") || !path.is_file() {
            return;
        }
        let mut bytes = Vec::new();
        let _ = std::fs::File::open(path).and_then(|file| file.take(MAX_SCRIPT).read_to_end(&mut bytes));
        let text = crate::decode_text(bytes);
        let interpreter = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        if extension == "py" || interpreter.contains("python") {
            self.add_python(&text);
        } else if !extension.is_empty() || interpreter.split_whitespace().any(|word| word.ends_with("sh")) {
            self.add_shell(&text);
        }
    }

    /// Adds the modules that Python's errors name.
    pub fn add_log(&mut self, log: &str) {
        let names = log.split("No module named '").skip(1).filter_map(|rest| rest.split_once('\''));
        names.for_each(|(name, _)| self.add_module(name));
    }

    fn add_glob(&mut self, path: &str, starts_here: bool) {
        let (folder, pattern) = path.rsplit_once('/').unwrap_or(("", path));
        let is_known = starts_here && !folder.contains(COMPUTED);
        let is_plain =
            !pattern.contains(['[', '{', COMPUTED]) && !folder.contains(['*', '?']) && !path.starts_with('/');
        // A bare `*` means whatever the step has.
        let is_bare = pattern.trim_matches(['*', '.']).is_empty() && (!is_known || matches!(folder, "" | "."));
        if pattern.contains(['*', '?']) && is_plain && !is_bare {
            self.globs.insert(Glob { folder: is_known.then(|| folder.into()), pattern: pattern.into() });
        }
    }

    fn add_shell(&mut self, script: &str) {
        let words = shell_words(script);
        let mut before = "";
        for word in &words {
            self.changes_folder |= word.text == "cd" || word.text == "pushd";
            if before == "-name" {
                self.add_glob(&word.text, false);
            } else if word.is_expanded && !matches!(before, "=" | "==" | "!=") {
                self.add_glob(&word.text, true);
            }
            before = &word.text;
        }
    }

    fn add_python(&mut self, code: &str) {
        let outside_docstrings = code.split("\"\"\"").step_by(2).flat_map(|part| part.split("'''").step_by(2));
        let lines = outside_docstrings.flat_map(str::lines).filter_map(|line| line.split('#').next());
        let code = lines.collect::<Vec<_>>().join("\n");
        self.add_imports(&code);
        self.changes_folder |= code.contains("chdir(") || code.contains("cwd=") || code.contains("root_dir=");
        for (start, call) in code.match_indices("glob(") {
            let argument = &code[start + call.len()..];
            if let Some(quoted) = argument.strip_prefix(['\'', '"'])
                && let Some((pattern, _)) = quoted.split_once(['\'', '"'])
            {
                let callee = code[..start].trim_end_matches(char::is_alphabetic);
                let is_of_a_path = callee.ends_with('.') && !callee.ends_with("glob.");
                self.add_glob(pattern, !is_of_a_path);
            }
        }
    }

    /// Takes the imports that always run, and those in a `try`. Any other fails aloud if it runs at all.
    fn add_imports(&mut self, code: &str) {
        // The indentation of each open block, and whether it is a `try`.
        let mut blocks: Vec<(usize, bool)> = Vec::new();
        for line in code.lines().filter(|line| !line.trim().is_empty()) {
            let depth = line.len() - line.trim_start().len();
            let line = line.trim();
            blocks.retain(|(outer, _)| *outer < depth);
            if line.starts_with("try:") || line.ends_with(':') {
                blocks.push((depth, line.starts_with("try:")));
            }
            if blocks.last().is_none_or(|(_, is_try)| *is_try) {
                line.trim_start_matches("try:").split(';').for_each(|statement| self.add_import(statement.trim()));
            }
        }
    }

    fn add_import(&mut self, statement: &str) {
        let first_words = |list| str::split(list, ',').filter_map(|item| item.split_whitespace().next());
        if let Some(modules) = statement.strip_prefix("import ") {
            first_words(modules).for_each(|module| self.add_module(module));
        } else if let Some((module, names)) = statement.strip_prefix("from ").and_then(|it| it.split_once(" import ")) {
            self.add_module(module);
            first_words(names).for_each(|name| self.add_module(&format!("{module}.{name}")));
        }
    }

    fn add_module(&mut self, name: &str) {
        let is_word = |part: &str| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || it == '_');
        if name.split('.').all(is_word) {
            let path = PathBuf::from_iter(name.split('.'));
            self.modules.extend(path.ancestors().filter(|above| above.file_name().is_some()).map(PathBuf::from));
        }
    }
}

#[derive(Default)]
struct ShellWord {
    /// Without its quotes.
    text: String,
    /// Whether it has a wildcard outside quotes.
    is_expanded: bool,
}

fn shell_words(script: &str) -> Vec<ShellWord> {
    let mut words = Vec::new();
    let mut word = ShellWord::default();
    let mut quote = None;
    let mut open_parentheses = 0;
    let mut letters = script.chars().peekable();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (Some(closing), _) if letter == closing => quote = None,
            (None, '\'' | '"') => quote = Some(letter),
            (None | Some('"'), '\\') => word.text.extend(letters.next().filter(|next| *next != '\n')),
            (None | Some('"'), '$') => {
                word.text.push(COMPUTED);
                if letters.next_if_eq(&'{').is_some() {
                    letters.find(|next| *next == '}');
                }
            }
            (None, '#') if word.text.is_empty() => drop(letters.find(|next| *next == '\n')),
            (None, '(') => {
                open_parentheses += 1;
                words.push(std::mem::take(&mut word));
            }
            // This ends the pattern of a `case`.
            (None, ')') if open_parentheses == 0 => word = ShellWord::default(),
            (None, ')' | '`') => {
                open_parentheses -= usize::from(letter == ')');
                words.push(std::mem::replace(&mut word, ShellWord { text: COMPUTED.into(), is_expanded: false }));
            }
            (None, ' ' | '\t' | '\n' | ';' | '|' | '&' | '<' | '>') => words.push(std::mem::take(&mut word)),
            _ => {
                word.is_expanded |= quote.is_none() && matches!(letter, '*' | '?');
                word.text.push(letter);
            }
        }
    }
    words.push(word);
    words.retain(|word| !word.text.is_empty());
    words
}
