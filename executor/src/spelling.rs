//! Commands with their files filled in: as words for a helper, and as text for people.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::command::{SAVE_PARAMETERS, SHELL};
use crate::sandbox::Redirection;
use crate::{ActionId, Anchor, Artifact, Command, File, Graph, Piece, Redirect, Rule, Stream, Value, Word, quote};

pub(crate) type Fill<'a> = &'a dyn Fn(&Piece) -> OsString;

pub(crate) fn spell(command: &Command, fill: Fill) -> (Vec<OsString>, Vec<Redirection>) {
    let word = |word: &Word| word.iter().map(fill).collect::<OsString>();
    let redirection = |redirect: &Redirect| match redirect {
        Redirect::Read(path) => Redirection::Read(word(path)),
        Redirect::Write(stream, path) => Redirection::Write { stream: *stream, path: word(path), append: false },
        Redirect::Append(stream, path) => Redirection::Write { stream: *stream, path: word(path), append: true },
        Redirect::Merge(stream) => Redirection::Merge(*stream),
    };
    match command {
        Command::Exec { words, redirects } => {
            (words.iter().map(word).collect(), redirects.iter().map(redirection).collect())
        }
        Command::Shell { script, parameters } => {
            let shell = [SHELL, "-e", "-o", "pipefail", "-c", script, SHELL].map(OsString::from);
            (shell.into_iter().chain(parameters.iter().map(word)).collect(), Vec::new())
        }
        Command::Native { name, argument } => {
            (vec![format!("native.{name}").into(), value(argument, &|_| "FILE".into()).into()], Vec::new())
        }
    }
}

/// A command as its op has it, with the arguments in.
pub(crate) fn as_written(command: &Command, fill: Fill, quote: fn(&OsStr) -> String) -> String {
    if let Command::Shell { script, parameters } = command {
        let arguments: Vec<OsString> = parameters.iter().map(|word| word.iter().map(fill).collect()).collect();
        if let Some(text) = put_in(script, &arguments, quote) {
            return text;
        }
    }
    line(command, fill, quote)
}

/// Puts each argument where the script refers to it, unless it reaches some in another way.
fn put_in(script: &str, arguments: &[OsString], quote: fn(&OsStr) -> String) -> Option<String> {
    let (mut rest, array) = script.strip_prefix(SAVE_PARAMETERS).map_or((script, ""), |rest| (rest, "fud_values"));
    let mut text = String::new();
    let mut used = 0;
    while let Some((before, after)) = rest.split_once("${") {
        text += before;
        let reference =
            after.split_once('}').and_then(|(name, after)| Some((referred(name, array, arguments)?, after)));
        let Some((values, after)) = reference else {
            text += "${";
            rest = after;
            continue;
        };
        used += values.len();
        rest = after;
        let words = values.iter().map(|value| quote(value)).collect::<Vec<_>>().join(" ");
        let is_plain = values.len() == 1 && values[0] == *words;
        if is_plain && text.ends_with("'\"") && rest.starts_with("\"'") {
            text.truncate(text.len() - 2);
            text += &words;
            rest = &rest[2..];
        } else if text.ends_with('"') && !text.ends_with("\\\"") && rest.starts_with('"') {
            text.pop();
            text += &words;
            rest = &rest[1..];
        } else if is_plain {
            text += &words;
        } else {
            // The reference stands among other text in double quotes.
            text += &format!("\"{words}\"");
        }
    }
    (used >= arguments.len()).then(|| (text + rest).trim().into())
}

/// The arguments that the text between `${` and `}` stands for: `2` or `@:2:3`, or the same of the `array`.
fn referred<'a>(name: &str, array: &str, arguments: &'a [OsString]) -> Option<&'a [OsString]> {
    let name = if array.is_empty() { name.into() } else { name.strip_prefix(array)?.replace(['[', ']'], "") };
    let (first, count) = match name.strip_prefix("@:") {
        Some(range) => range.split_once(':')?,
        None => (name.as_str(), "1"),
    };
    arguments.get(first.parse::<usize>().ok()?.checked_sub(1)?..)?.get(..count.parse().ok()?)
}

/// A command as one line that does the same in any shell.
pub(crate) fn line(command: &Command, fill: Fill, quote: fn(&OsStr) -> String) -> String {
    let (arguments, redirects) = spell(command, fill);
    let number = |stream: &Stream| if *stream == Stream::Stdout { "" } else { "2" };
    let redirects = redirects.iter().map(|redirection| match redirection {
        Redirection::Read(path) => format!("< {}", quote(path)),
        Redirection::Write { stream, path, append } => {
            format!("{}{} {}", number(stream), if *append { ">>" } else { ">" }, quote(path))
        }
        Redirection::Merge(Stream::Stdout) => ">&2".into(),
        Redirection::Merge(Stream::Stderr) => "2>&1".into(),
    });
    arguments.iter().map(|word| quote(word)).chain(redirects).collect::<Vec<_>>().join(" ")
}

/// A rule's commands with no particular files in them, to compare with another's by eye.
pub(crate) fn outline(rule: &Rule) -> String {
    sketch(rule, |_| "INPUT".into(), |word| word.to_string_lossy().into())
}

impl Graph {
    /// An action's commands on one line, for people to read.
    pub fn commands(&self, id: ActionId) -> String {
        sketch(&self[id].rule, |index| self.input_name(id, index), |word| word.to_string_lossy().into())
            .replace('\n', " ")
    }

    /// Each of an action's commands in full: a program's as a shell would take it, and a native's with its files.
    pub fn commands_in_full(&self, id: ActionId) -> Vec<String> {
        let fill = filling(&self[id].rule, |index| self.input_name(id, index));
        let file = |file: &File| {
            let anchor = match file.anchor {
                Anchor::Input(index) => fill(&Piece::Input(index)).into(),
                Anchor::BesideInput(index) => Path::new(&fill(&Piece::Input(index))).with_file_name(""),
                Anchor::Output(index) => fill(&Piece::Output(index)).into(),
                Anchor::Search(index) => fill(&Piece::Search(index)).into(),
                Anchor::Project => Path::new(".").to_owned(),
            };
            quote(anchor.join(&file.path).components().as_path())
        };
        let full = |command: &Command| match command {
            Command::Native { name, argument } => format!("native.{name} {}", value(argument, &file)),
            _ => as_written(command, &fill, |word| quote(word)),
        };
        self[id].rule.commands.iter().map(full).collect()
    }

    fn input_name(&self, id: ActionId, index: usize) -> OsString {
        match self[id].inputs.get(index) {
            Some(Artifact::Source(path)) => path.as_os_str().into(),
            Some(Artifact::Output(maker, index)) => self[*maker].rule.outputs[*index].name.as_str().into(),
            Some(Artifact::Literal { name, .. }) => name.as_ref().into(),
            None => OsString::new(),
        }
    }
}

fn filling(rule: &Rule, input: impl Fn(usize) -> OsString) -> impl Fn(&Piece) -> OsString {
    move |piece| match piece {
        Piece::Text(text) => text.into(),
        Piece::Input(index) => input(*index),
        Piece::Search(index) => rule.searches[*index].as_os_str().into(),
        Piece::Output(index) => rule.outputs[*index].name.as_str().into(),
        Piece::Tool(index) => rule.tools[*index].name.as_str().into(),
    }
}

fn sketch(rule: &Rule, input: impl Fn(usize) -> OsString, show: fn(&OsStr) -> String) -> String {
    let fill = filling(rule, input);
    let lines = rule.commands.iter().map(|command| as_written(command, &fill, show));
    lines.collect::<Vec<_>>().join("; ")
}

fn value(argument: &Value, file: &dyn Fn(&File) -> String) -> String {
    let value = |inner| value(inner, file);
    match argument {
        Value::Bool(truth) => truth.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::String(text) => format!("{text:?}"),
        Value::File(named) => file(named),
        Value::List(items) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
        Value::Record(fields) => {
            format!(
                "{{ {}}}",
                fields.iter().map(|(name, field)| format!("{name} = {}; ", value(field))).collect::<String>()
            )
        }
    }
}
