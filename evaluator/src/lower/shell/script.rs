//! Writes a script for bash, which gets the values as parameters and so never reads them as code.

use fud3_executor::{Command, Piece, SAVE_PARAMETERS, Word};
use fud3_lang::shell::{Quoting, Scanner};

use super::Fragment;

/// Text with any of these may read, change or hide the positional parameters.
const DISTURBANCES: [&str; 9] = ["()", "( )", "function", "shift", "set ", "$@", "$*", "$#", "trap"];

/// A list of more values is written as one slice of the parameters, since Linux limits a script to 128 KiB.
const LONG_LIST: usize = 100;

pub(super) fn command(fragments: &[Fragment<'_>]) -> Result<Command, String> {
    let disturbs = |fragment: &Fragment| matches!(fragment, Fragment::Code(text) if DISTURBANCES.iter().any(|it| text.contains(it)));
    let saved = fragments.iter().any(disturbs);
    let mut script = Script { saved, text: String::new(), parameters: Vec::new(), scanner: Scanner::default() };
    if saved {
        script.text.push_str(SAVE_PARAMETERS);
    }
    let mut rest = fragments;
    while let Some(fragment) = rest.first() {
        let length = if script.scanner.quoting() == Quoting::Arithmetic { 0 } else { list(rest).count() };
        if length > LONG_LIST {
            script.values(list(rest).filter_map(piece))?;
            rest = &rest[2 * length - 1..];
            continue;
        }
        rest = &rest[1..];
        match fragment {
            Fragment::Code(text) => script.code(text),
            Fragment::Space => script.space(),
            Fragment::Int(value) if script.scanner.quoting() == Quoting::Arithmetic => {
                script.code(&format!("({value})"));
            }
            Fragment::Int(_) | Fragment::Piece(_) => script.values(piece(fragment))?,
        }
    }
    Ok(Command::Shell { script: script.text, parameters: script.parameters })
}

/// The values at the start of `fragments`, for as long as only spaces part them.
fn list<'f, 'a>(fragments: &'f [Fragment<'a>]) -> impl Iterator<Item = &'f Fragment<'a>> {
    let fits = |(at, fragment): &(usize, &Fragment)| match fragment {
        Fragment::Code(_) => false,
        Fragment::Space => at % 2 == 1,
        Fragment::Int(_) | Fragment::Piece(_) => at % 2 == 0,
    };
    fragments.iter().enumerate().take_while(fits).step_by(2).map(|(_, fragment)| fragment)
}

fn piece(fragment: &Fragment<'_>) -> Option<Piece> {
    match fragment {
        Fragment::Int(value) => Some(Piece::Text(value.to_string())),
        Fragment::Piece(piece) => Some(piece.clone()),
        Fragment::Code(_) | Fragment::Space => None,
    }
}

struct Script {
    /// Whether the parameters are moved to an array before anything else happens.
    saved: bool,
    text: String,
    parameters: Vec<Word>,
    scanner: Scanner,
}

impl Script {
    fn code(&mut self, text: &str) {
        self.scanner.text(text);
        self.text.push_str(text);
    }

    /// Ends one argument and starts the next, inside quotes too.
    fn space(&mut self) {
        match self.scanner.quoting() {
            Quoting::Single => self.text.push_str("' '"),
            Quoting::Double => self.text.push_str("\" \""),
            Quoting::Escaped => self.text.push_str("' $'"),
            _ => self.code(" "),
        }
    }

    fn values(&mut self, pieces: impl IntoIterator<Item = Piece>) -> Result<(), String> {
        let quoting = self.scanner.argument();
        let (open, close) = match quoting {
            Quoting::Bare => ("\"", "\""),
            Quoting::Double => ("", ""),
            Quoting::Single => ("'\"", "\"'"),
            Quoting::Escaped => ("'\"", "\"$'"),
            Quoting::Comment => return Ok(()),
            Quoting::Arithmetic => return Err("only an Int can stand inside shell arithmetic".into()),
            Quoting::HereDocument => return Err("a value cannot stand inside a here-document".into()),
            Quoting::Backticks => return Err("a value cannot stand inside the shell's backticks; use `$( )`".into()),
        };
        if quoting != Quoting::Single {
            self.defuse_ending(quoting);
        }
        let first = self.parameters.len() + 1;
        self.parameters.extend(pieces.into_iter().map(|piece| vec![piece]));
        self.text += &match (self.saved, self.parameters.len() + 1 - first) {
            (true, 1) => format!("{open}${{fud_values[{first}]}}{close}"),
            (false, 1) => format!("{open}${{{first}}}{close}"),
            (true, count) => format!("{open}${{fud_values[@]:{first}:{count}}}{close}"),
            (false, count) => format!("{open}${{@:{first}:{count}}}{close}"),
        };
        Ok(())
    }

    /// Escapes a last `\` or `$` of the text, which would otherwise act on what comes next.
    fn defuse_ending(&mut self, quoting: Quoting) {
        let run = |text: &str, end: char| text.chars().rev().take_while(|&c| c == end).count();
        let dollars = run(&self.text, '$');
        let escaped = dollars > 0 && run(&self.text[..self.text.len() - dollars], '\\') % 2 == 1;
        let dangling_dollar = quoting != Quoting::Escaped && (dollars - usize::from(escaped)) % 2 == 1;
        if dangling_dollar || run(&self.text, '\\') % 2 == 1 {
            self.text.insert(self.text.len() - 1, '\\');
        }
    }
}
