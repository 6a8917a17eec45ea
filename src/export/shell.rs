//! Writes an action's commands as a shell would take them.

use std::path::PathBuf;

use fud3_executor::{Anchor, Command, Piece, Redirect, Rule, Stream, Value, Word, quote};

/// The paths by which the commands of one action know its files.
pub(crate) struct Places {
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
    pub tools: Vec<PathBuf>,
    pub searches: Vec<PathBuf>,
}

impl Places {
    /// One line for each command. A native, which no shell can run, is shown as a `.fud` file has it.
    pub fn commands(&self, rule: &Rule) -> Vec<String> {
        let assignments = rule.env.iter().map(|(name, value)| quote(format!("{name}={value}")) + " ");
        let env =
            if rule.env.is_empty() { String::new() } else { "env ".to_owned() + &assignments.collect::<String>() };
        let line = |command: &Command| match command {
            Command::Exec { words, redirects } => {
                let redirects = redirects.iter().map(|redirect| self.redirect(redirect));
                env.clone() + &words.iter().map(|word| self.word(word)).chain(redirects).collect::<Vec<_>>().join(" ")
            }
            Command::Shell { script, parameters } => {
                let parameters: String = parameters.iter().map(|word| format!(" {}", self.word(word))).collect();
                format!("{env}bash -e -o pipefail -c {} bash{parameters}", quote(script))
            }
            Command::Native { name, argument } => format!("native.{name} {}", self.value(argument)),
        };
        rule.commands.iter().map(line).collect()
    }

    fn word(&self, word: &Word) -> String {
        let pieces = word.iter().map(|piece| match piece {
            Piece::Text(text) => text.into(),
            Piece::Input(index) => self.inputs[*index].to_string_lossy(),
            Piece::Output(index) => self.outputs[*index].to_string_lossy(),
            Piece::Tool(index) => self.tools[*index].to_string_lossy(),
            Piece::Search(index) => self.searches[*index].to_string_lossy(),
        });
        quote(pieces.collect::<String>())
    }

    fn redirect(&self, redirect: &Redirect) -> String {
        let number = |stream: &Stream| if *stream == Stream::Stderr { "2" } else { "" };
        match redirect {
            Redirect::Read(file) => format!("< {}", self.word(file)),
            Redirect::Write(stream, file) => format!("{}> {}", number(stream), self.word(file)),
            Redirect::Append(stream, file) => format!("{}>> {}", number(stream), self.word(file)),
            Redirect::Merge(Stream::Stderr) => "2>&1".into(),
            Redirect::Merge(Stream::Stdout) => ">&2".into(),
        }
    }

    fn value(&self, value: &Value) -> String {
        match value {
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::String(text) => format!("{text:?}"),
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.value(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Record(fields) => {
                let fields = fields.iter().map(|(name, value)| format!("{name} = {}; ", self.value(value)));
                format!("{{ {}}}", fields.collect::<String>())
            }
            Value::File(file) => {
                let anchor = match file.anchor() {
                    Anchor::Input(index) => self.inputs[index].clone(),
                    Anchor::BesideInput(index) => self.inputs[index].with_file_name(""),
                    Anchor::Output(index) => self.outputs[index].clone(),
                    Anchor::Search(index) => self.searches[index].clone(),
                    Anchor::Project => ".".into(),
                };
                quote(anchor.join(file.path()).components().as_path())
            }
        }
    }
}
