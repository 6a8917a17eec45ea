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

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(words: &[fud3_executor::Word]) -> Vec<String> {
        let text = |piece: &Piece| Fragment::Piece(piece.clone()).plain().unwrap().into_owned();
        words.iter().map(|word| word.iter().map(text).collect()).collect()
    }

    #[test]
    fn words_read_without_a_shell_are_those_that_bash_reads() {
        let code = ["a", "2", " ", " ", "\t", "'", "\"", "''", "=", ",", "%", "é", "\\\n", "\\", "#", "*", "{", "!"];
        let mut random = fastrand::Rng::with_seed(1);
        let mut compared = 0;
        while compared < 100 {
            let mut fragments = vec![Fragment::Code("env printf '[%s]' first ".into())];
            for _ in 0..random.usize(2..9) {
                match (random.usize(0..8), fragments.last_mut().unwrap()) {
                    (0, _) => {
                        fragments.push(Fragment::Piece(Piece::Text(["", "a 'b\" $c"][random.usize(0..2)].into())))
                    }
                    (1, _) => fragments.extend([Fragment::Int(2), Fragment::Space, Fragment::Int(-1)]),
                    (_, Fragment::Code(text)) => text.to_mut().push_str(random.choice(code).unwrap()),
                    _ => fragments.push(Fragment::Code(random.choice(code).unwrap().into())),
                }
            }
            let Some([Command::Exec { words, .. }]) =
                &direct::commands(&fragments).and_then(|it| <[_; 1]>::try_from(it).ok())
            else {
                continue;
            };
            let Ok(Command::Shell { script, parameters }) = script::command(&fragments) else {
                panic!("{fragments:?}")
            };
            let mut bash = std::process::Command::new("bash");
            let printed = bash.args(["-c", &script, "bash"]).args(texts(&parameters)).output().unwrap().stdout;
            let expected: String = texts(&words[3..]).iter().map(|word| format!("[{word}]")).collect();
            assert_eq!(String::from_utf8_lossy(&printed), expected, "{script}");
            compared += 1;
        }
    }
}
