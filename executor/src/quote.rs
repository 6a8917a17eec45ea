//! Words as a shell takes them.

use std::ffi::OsStr;

/// The word, in single quotes if a shell would otherwise change it.
///
/// People read these commands, and `shlex` would also quote every `-DNAME=1` and `a,b`.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-+./:,=@%".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
