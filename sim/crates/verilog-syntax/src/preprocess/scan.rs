//! Finds the ends of the pieces of text that the preprocessor and the lexer must both step over whole.

pub(crate) fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[inline]
pub(crate) fn continues_name(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The first offset from `at` on whose byte fails `test`, or the end.
#[inline]
pub(crate) fn end_while(text: &str, mut at: usize, test: impl Fn(u8) -> bool) -> usize {
    let bytes = text.as_bytes();
    while at < bytes.len() && test(bytes[at]) {
        at += 1;
    }
    at
}

pub(crate) fn end_of_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

/// The end of the comment at `at`, if a whole one is there.
pub(crate) fn end_of_comment(text: &str, at: usize) -> Option<usize> {
    match text.as_bytes().get(at..at + 2)? {
        b"//" => Some(end_of_line(text, at)),
        b"/*" => text[at + 2..].find("*/").map(|length| at + length + 4),
        _ => None,
    }
}

/// The offset after the string that opens at `at`; as an error, that of the line's end if it comes first.
pub(crate) fn end_of_string(text: &str, mut at: usize) -> Result<usize, usize> {
    let bytes = text.as_bytes();
    at += 1;
    loop {
        match bytes[at.min(bytes.len())..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            [] | [b'\n', ..] => return Err(at.min(bytes.len())),
            _ => at += 1,
        }
    }
}

/// The end of the string, comment or escaped name at `at`, or else of the one character there.
pub(crate) fn end_of_atom(text: &str, at: usize) -> usize {
    match text.as_bytes()[at..] {
        [b'"', ..] => end_of_string(text, at).unwrap_or_else(|end| end),
        [b'/', b'/' | b'*', ..] => end_of_comment(text, at).unwrap_or(text.len()),
        [b'\\', ..] => end_while(text, at, |byte| !is_space(byte)),
        _ => text.ceil_char_boundary(at + 1),
    }
}

/// The first offset from `at` on that is in neither white space nor a comment.
#[inline]
pub(crate) fn end_of_trivia(text: &str, mut at: usize) -> usize {
    loop {
        at = end_while(text, at, is_space);
        if text.as_bytes().get(at) != Some(&b'/') {
            return at;
        }
        match end_of_comment(text, at) {
            Some(end) => at = end,
            None => return at,
        }
    }
}
