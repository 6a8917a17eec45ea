//! Depfiles: the lists, in Make's syntax, in which compilers say what they read.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use crate::disk;

/// The files that a depfile in an action's folder lists.
pub(super) fn read(folder: &Path, name: &str) -> Result<Vec<PathBuf>, String> {
    match disk::if_present(disk::read(&folder.join(name))).map_err(|error| error.to_string())? {
        Some(text) => parse(&text).map_err(|line| format!("{name}:{line}: expected `TARGET: FILES`")),
        None => Err(format!("it did not write its depfile `{name}`")),
    }
}

/// The prerequisites of every rule, or the number of a line that is not a rule.
fn parse(text: &[u8]) -> Result<Vec<PathBuf>, usize> {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut paths = Vec::new();
    let mut word = Vec::new();
    let mut line = 1;
    let mut has_target = false;
    let mut past_colon = false;
    loop {
        let (taken, letter) = match rest {
            [b'\\', letter @ (b' ' | b'#' | b':'), ..] | [b'$', letter @ b'$', ..] => (2, Some(*letter)),
            [b'\\', b'\n', ..] => (2, None),
            [b'\\', b'\r', b'\n', ..] => (3, None),
            [b'#', ..] if word.is_empty() => (rest.iter().take_while(|&&byte| byte != b'\n').count(), None),
            [b':', ..] if !past_colon => (1, None),
            [] | [b' ' | b'\t' | b'\r' | b'\n', ..] => (rest.len().min(1), None),
            [letter, ..] => (1, Some(*letter)),
        };
        match letter {
            Some(letter) => word.push(letter),
            None if word.is_empty() => {}
            None if past_colon => paths.push(OsString::from_vec(std::mem::take(&mut word)).into()),
            None => has_target = !std::mem::take(&mut word).is_empty(),
        }
        match rest.first() {
            None | Some(b'\n') if has_target && !past_colon => return Err(line),
            None => return Ok(paths),
            Some(b'\n') => (has_target, past_colon) = (false, false),
            Some(b':') => past_colon = true,
            _ => {}
        }
        line += usize::from(rest[..taken].ends_with(b"\n"));
        rest = &rest[taken..];
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn reads_what_compilers_write() {
        let text = b"# made by cc\r\na.o b.o : a.c my\\ dir/x.h \\\r\n  c\\#$$.h d:e\n\nx.h:\nz: last";
        let wanted = ["a.c", "my dir/x.h", "c#$.h", "d:e", "last"];
        assert_eq!(parse(text), Ok(wanted.map(Into::into).into()));
        assert_eq!(parse(b""), Ok(Vec::new()));
    }

    #[test]
    fn a_bare_list_is_refused_and_not_taken_as_empty() {
        assert_eq!(parse(b"a: b \\\n c\nx.h y.h\n"), Err(3));
        assert_eq!(parse(b"x.h"), Err(1));
    }
}
