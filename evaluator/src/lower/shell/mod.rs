//! Turns shell text with values in it into commands in which each value stays one argument.

mod direct;
mod programs;
mod script;

use std::borrow::Cow;

use fud3_executor::{Command, Piece};

#[derive(Clone, Debug)]
pub(super) enum Fragment<'a> {
    /// What is written in a command literal.
    Code(Cow<'a, str>),
    Piece(Piece),
    /// Kept apart from text, since arithmetic admits nothing else.
    Int(i64),
    /// What stands between two elements of a list.
    Space,
}

impl Fragment<'_> {
    /// Its text, unless it is a file or a tool.
    pub(super) fn plain(&self) -> Option<Cow<'_, str>> {
        Some(match self {
            Fragment::Code(text) => Cow::Borrowed(text),
            Fragment::Piece(Piece::Text(text)) => text.into(),
            Fragment::Piece(_) => return None,
            Fragment::Int(value) => value.to_string().into(),
            Fragment::Space => " ".into(),
        })
    }
}

/// The commands, and the programs that they may look up on `PATH` by themselves.
pub(super) fn lower(fragments: &[Fragment<'_>]) -> Result<(Vec<Command>, Vec<String>), String> {
    // Shell syntax may straddle the edge of a spliced command, so readers get each run of text whole.
    let mut joined: Vec<Fragment<'_>> = Vec::with_capacity(fragments.len());
    for fragment in fragments {
        match (joined.last_mut(), fragment) {
            (Some(Fragment::Code(text)), Fragment::Code(more)) => text.to_mut().push_str(more),
            _ => joined.push(fragment.clone()),
        }
    }
    match direct::commands(&joined) {
        Some(commands) if commands.iter().any(programs::starts_another) => Ok((commands, programs::named_in(&joined))),
        Some(commands) => Ok((commands, Vec::new())),
        None => Ok((vec![script::command(&joined)?], programs::named_in(&joined))),
    }
}
