//! Depfiles: the lists, in Make's syntax, in which compilers say what they read.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::{Attempt, Trouble};
use crate::found::{self, Look};
use crate::node::Node;
use crate::{File, disk, layout, lock};

impl Attempt<'_> {
    pub(super) fn read_depfile(&self, name: &str) -> Result<(), Trouble> {
        let folder = self.folder()?;
        let Some(text) = disk::if_present(disk::read(&folder.join(name)))? else {
            return Err(Trouble::Problem(format!("it did not write its depfile `{name}`")));
        };
        let paths =
            parse(&text).map_err(|line| Trouble::Problem(format!("{name}:{line}: expected `TARGET: FILES`")))?;
        for path in paths {
            let path = layout::normalize(&folder.join(path));
            match path.strip_prefix(&folder) {
                Ok(place) => self.depend_on_staged(place),
                Err(_) => {
                    let seen = found::look(&self.job.engine.files, &path, Look::Content)?;
                    lock(&self.found).insert((File::project().join(path), Look::Content), seen);
                }
            }
        }
        Ok(())
    }

    /// Depends on the copy that the command read, not on what the user's file holds by now.
    fn depend_on_staged(&self, place: &Path) {
        let action = self.job.action;
        let searches = action.rule.searches.iter().zip(&self.places[action.inputs.len()..]);
        for (index, (source, folder)) in searches.enumerate() {
            if let Ok(below) = place.strip_prefix(layout::normalize(folder))
                && let Some(Node::File { blob, .. }) = self.job.plan.source(source).at(below)
            {
                lock(&self.found).insert((File::search(index).join(below), Look::Content), Some(blob.digest));
            }
        }
    }
}

/// The prerequisites of every rule, or the number of a line that is not a rule.
fn parse(text: &[u8]) -> Result<Vec<PathBuf>, usize> {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let (mut paths, mut word) = (Vec::new(), Vec::new());
    let (mut line, mut has_target, mut past_colon) = (1, false, false);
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
