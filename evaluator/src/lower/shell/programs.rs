//! Finds the programs that shell text names bare, so that they can join the key.
//!
//! It errs towards too many: a word that is no program on `PATH` costs nothing.

use fud3_executor::{Command, Piece};

use super::Fragment;

/// The words after which a command may start.
const KEYWORDS: [&str; 13] =
    ["!", "{", "}", "coproc", "do", "done", "elif", "else", "fi", "if", "then", "until", "while"];

const BUILTINS: &str = ". : [ [[ alias bg bind break builtin caller case cd command compgen complete continue \
    declare dirs disown echo enable esac eval exec exit export false fc fg for function getopts hash help history \
    jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly return select set shift shopt \
    source suspend test time times trap true type typeset ulimit umask unalias unset wait";

/// Commands that run one of their arguments.
const WRAPPERS: [&str; 14] = [
    "bash", "command", "env", "eval", "exec", "find", "nice", "nohup", "setsid", "sh", "stdbuf", "time", "timeout",
    "xargs",
];

/// What stands before the quoted script of a shell within the shell.
const SCRIPT_OPENINGS: [&str; 4] = ["-c '", "-c \"", "eval '", "eval \""];

/// Stands for a value that is no plain word.
const OPAQUE: char = '?';

pub(super) fn belongs_to_bash(word: &str) -> bool {
    KEYWORDS.contains(&word) || BUILTINS.split(' ').any(|builtin| builtin == word)
}

pub(super) fn starts_another(command: &Command) -> bool {
    let Command::Exec { words, .. } = command else { return false };
    matches!(&words[0][..], [Piece::Text(program)] if WRAPPERS.contains(&&**program))
}

pub(super) fn named_in(fragments: &[Fragment<'_>]) -> Vec<String> {
    let mut text = String::new();
    for fragment in fragments {
        match (fragment, fragment.plain()) {
            (Fragment::Code(_) | Fragment::Space, Some(code)) => text.push_str(&code),
            (_, Some(value)) if is_program(&value) => text.push_str(&value),
            _ => text.push(OPAQUE),
        }
    }
    let text = text.replace("\\\n", " ");
    let mut found = Vec::new();
    // Each place where a command could start, whatever quotes it is in, and even after a `$(…)`.
    let starts = text.match_indices([';', '&', '|', '(', ')', '`', '\n']).map(|(at, _)| at + 1);
    let scripts = SCRIPT_OPENINGS.iter().flat_map(|it| text.match_indices(it)).map(|(at, it)| at + it.len());
    for start in std::iter::once(0).chain(starts).chain(scripts) {
        programs_at(&text[start..], &mut found);
    }
    found.sort_unstable();
    found.dedup();
    found
}

fn programs_at(mut text: &str, found: &mut Vec<String>) {
    let mut wrapped = false;
    while let Some((word, rest)) = next_word(text) {
        text = rest;
        if word.ends_with(['<', '>']) {
            text = next_word(text).map_or("", |(_, rest)| rest);
        } else if !KEYWORDS.contains(&&*word) && !word.contains(['=', '<', '>']) {
            wrapped |= WRAPPERS.contains(&&*word);
            if is_program(&word) && !belongs_to_bash(&word) {
                found.push(word);
            }
            if !wrapped {
                return;
            }
        }
    }
}

/// The next word of the same command without its quotes, and what follows it.
fn next_word(text: &str) -> Option<(String, &str)> {
    let text = text.trim_start_matches([' ', '\t']);
    let mut word = String::new();
    let mut quote = None;
    let mut length = text.len();
    for (at, c) in text.char_indices() {
        match c {
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => word.push(c),
            '\'' | '"' => quote = Some(c),
            '\\' => {}
            '<' | '>' if is_program(&word) => {
                length = at;
                break;
            }
            ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '`' => {
                length = at;
                break;
            }
            _ => word.push(c),
        }
    }
    (length > 0).then(|| (word, &text[length..]))
}

/// A name, or an absolute path. A relative path is in the command's own folder.
fn is_program(word: &str) -> bool {
    let plain = word.chars().all(|c| c.is_alphanumeric() || "_-+./".contains(c));
    let named = word.contains(char::is_alphabetic) && !word.starts_with('-');
    plain && named && (word.starts_with('/') || !word.contains('/'))
}
