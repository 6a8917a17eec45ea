//! Text in files and logs.

/// A text file in the encoding that its byte-order mark names, or else in UTF-8, with `\n` for each line end.
pub fn decode_text(bytes: Vec<u8>) -> String {
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if !text.contains('\r') {
        text.into_owned()
    } else if text.contains('\n') {
        text.replace("\r\n", "\n")
    } else {
        text.replace('\r', "\n")
    }
}

/// Replaces each `from`, or gives `None` if there is none.
pub(crate) fn replace(bytes: &[u8], from: &[u8], to: &[u8]) -> Option<Vec<u8>> {
    let mut replaced = Vec::new();
    let mut copied = 0;
    for start in memchr::memmem::find_iter(bytes, from) {
        replaced.extend_from_slice(&bytes[copied..start]);
        replaced.extend_from_slice(to);
        copied = start + from.len();
    }
    if copied == 0 {
        return None;
    }
    replaced.extend_from_slice(&bytes[copied..]);
    Some(replaced)
}

#[cfg(test)]
mod tests {
    use super::decode_text;

    #[test]
    fn a_mark_decides_the_encoding_and_any_line_ending_will_do() {
        let units = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let saved: [Vec<u8>; 6] = [
            "aé\nb\n".into(),
            "\u{feff}aé\r\nb\r\n".into(),
            "aé\rb\r".into(),
            units("\u{feff}aé\r\nb\r\n", u16::to_le_bytes),
            units("\u{feff}aé\nb\n", u16::to_be_bytes),
            "aé\r\nb\n".into(),
        ];
        for bytes in saved {
            assert_eq!(decode_text(bytes), "aé\nb\n");
        }
        assert_eq!(decode_text(b"a\xe9\n".into()), "a\u{fffd}\n");
    }
}
