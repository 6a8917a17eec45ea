//! Places in a text, for messages.

use anyhow::{Result, bail};

/// The line and column of a byte offset, both counted from 1.
pub(crate) fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (before.matches('\n').count() + 1, before[start..].chars().count() + 1)
}

/// The start of a text that may be too long for a message.
pub(crate) fn shorten(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Refuses brackets nested deeper than `limit`, before a recursive parser meets them.
pub(crate) fn check_nesting(name: &str, text: &str, limit: usize) -> Result<()> {
    let mut depth = 0usize;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limit {
            let (line, column) = line_and_column(text, offset);
            bail!("{name}:{line}:{column}: brackets are nested more than {limit} deep");
        }
    }
    Ok(())
}

/// Why clap refused a command line, without its usage text.
pub(crate) fn clap_reason(error: &clap::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
