//! Commands with their files filled in: as a helper runs them, and as people read them.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::Attempt;
use crate::node::Node;
use crate::plan::{SHELL, bare_program};
use crate::sandbox::{Launch, Redirection};
use crate::{ActionId, Anchor, Artifact, Command, File, Graph, Piece, Redirect, Rule, Stream, Value, Word, layout};

impl Attempt<'_> {
    pub(super) fn render(&self, command: &Command, folder: &Path) -> Launch {
        let tools = &self.job.recipe.tools;
        let (mut arguments, redirects) = spell(command, &|piece| self.piece(piece));
        let bare = match command {
            Command::Exec { words, .. } => bare_program(words),
            _ => Some(SHELL),
        };
        let program = match bare.map(|name| tools.get(name)) {
            Some(Some(tool)) => tool.path().into(),
            Some(None) => {
                arguments.splice(..0, [SHELL, "-c", r#""$@""#, SHELL].map(OsString::from));
                tools[SHELL].path().into()
            }
            None => Path::new(".").join(&arguments[0]).into(),
        };
        Launch { program, arguments, redirects, env: self.env(folder) }
    }

    pub(super) fn env(&self, folder: &Path) -> Vec<(OsString, OsString)> {
        let (_, path) = self.job.recipe.confinement(self.job.engine);
        let mut env: Vec<(OsString, OsString)> = vec![
            ("PATH".into(), path.clone()),
            ("HOME".into(), folder.join(layout::HOME).into()),
            ("TMPDIR".into(), folder.join(layout::TEMPORARY).into()),
            ("LC_ALL".into(), "C".into()),
        ];
        if self.job.action.rule.console {
            env.extend(std::env::var_os("TERM").map(|terminal| ("TERM".into(), terminal)));
        }
        env.extend(self.job.action.rule.env.iter().map(|(name, value)| (name.into(), value.into())));
        env
    }

    /// A command as a line of shell.
    pub(super) fn shell_line(&self, command: &Command) -> Option<String> {
        (!matches!(command, Command::Native { .. })).then(|| line(command, &|piece| self.piece(piece), quote))
    }

    fn piece(&self, piece: &Piece) -> OsString {
        let (rule, inputs) = (&self.job.action.rule, &self.job.keyed.inputs);
        let place = match piece {
            Piece::Text(text) => return text.into(),
            Piece::Output(index) => return layout::output(&rule.outputs[*index]).into(),
            Piece::Tool(index) => {
                let tool = &rule.tools[*index];
                let found = self.job.recipe.tools.get(&tool.handle());
                return found.map_or(tool.program.as_str().into(), |tool| tool.path().into());
            }
            Piece::Input(index) => *index,
            Piece::Search(index) => inputs.len() + index,
        };
        // A file must not be taken for a flag, nor a script be looked for on PATH.
        let name = self.places[place].as_os_str().as_encoded_bytes();
        let is_program = matches!(inputs.get(place), Some(Node::File { executable: true, .. }));
        if name.starts_with(b"-")
            || name.starts_with(b"+")
            || name.starts_with(b"@")
            || (is_program && !name.contains(&b'/'))
        {
            return Path::new(".").join(&self.places[place]).into();
        }
        self.places[place].as_os_str().into()
    }
}

type Fill<'a> = &'a dyn Fn(&Piece) -> OsString;

fn spell(command: &Command, fill: Fill) -> (Vec<OsString>, Vec<Redirection>) {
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

fn line(command: &Command, fill: Fill, quote: fn(&OsStr) -> String) -> String {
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

pub(super) fn quote(word: &OsStr) -> String {
    let word = word.to_string_lossy();
    let plain = |letter: char| letter.is_alphanumeric() || "_-+./:,=@%".contains(letter);
    if !word.is_empty() && word.chars().all(plain) { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// A rule's commands with no particular files in them, to compare with another's by eye.
pub(crate) fn outline(rule: &Rule) -> String {
    sketch(rule, |_| "INPUT".into(), |word| word.to_string_lossy().into())
}

impl Graph {
    /// An action's commands on one line, for people to read.
    pub fn commands(&self, id: ActionId) -> String {
        sketch(&self[id].rule, |index| self.input_name(id, index), |word| word.to_string_lossy().replace('\n', " "))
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
            quote(anchor.join(&file.path).components().as_path().as_os_str())
        };
        let full = |command: &Command| match command {
            Command::Native { name, argument } => format!("native.{name} {}", value(argument, &file)),
            _ => line(command, &fill, quote),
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
    let lines = rule.commands.iter().map(|command| line(command, &fill, show));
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
