//! The commands of a rule. They name files by their place in the action, never by a path, so
//! the executor alone decides where things stand.

use serde::{Deserialize, Serialize};

use crate::Value;

pub(crate) const SHELL: &str = "bash";

/// How a script begins that might disturb its parameters. It then refers to them as `${fud_values[1]}` and so on.
pub const SAVE_PARAMETERS: &str = "fud_values=(\"\" \"$@\"); set --; ";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Command {
    /// Starts a program with no shell. A first word of bare text is a tool, found on `PATH`.
    Exec { words: Vec<Word>, redirects: Vec<Redirect> },
    /// Runs `bash -e -o pipefail -c SCRIPT`, with the parameters as `${1}`, `${2}` and so on.
    Shell { script: String, parameters: Vec<Word> },
    /// Calls a registered [`Native`](crate::Native).
    Native { name: String, argument: Value },
}

/// Exactly one argument: its pieces, joined.
pub type Word = Vec<Piece>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Piece {
    Text(String),
    /// The path of one of [`Action::inputs`](crate::Action::inputs).
    Input(usize),
    /// The path of one of [`Rule::outputs`](crate::Rule::outputs).
    Output(usize),
    /// The path of one of [`Rule::tools`](crate::Rule::tools).
    Tool(usize),
    /// The path of one of [`Rule::searches`](crate::Rule::searches).
    Search(usize),
}

/// A redirection. They apply from left to right, as in a shell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Redirect {
    /// `< FILE`
    Read(Word),
    /// `> FILE` or `2> FILE`
    Write(Stream, Word),
    /// `>> FILE` or `2>> FILE`
    Append(Stream, Word),
    /// Sends this stream where the other one goes: `2>&1` is `Merge(Stream::Stderr)`.
    Merge(Stream),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Stream {
    Stdout,
    Stderr,
}
