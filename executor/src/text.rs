//! Text as people save it.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Decodes a text file, whatever editor wrote it, and ends its lines with `\n`.
///
/// A byte-order mark decides the encoding and is dropped. Without one, UTF-16 is known by its
/// zero bytes, and bytes that are not UTF-8 are taken as Windows-1252.
pub fn decode_text(bytes: Vec<u8>) -> String {
    let text = match Encoding::for_bom(&bytes).or_else(|| Some((bare_utf16(&bytes)?, 0))) {
        Some((encoding, mark)) => encoding.decode_without_bom_handling(&bytes[mark..]).0.into(),
        None => String::from_utf8(bytes)
            .unwrap_or_else(|error| WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into()),
    };
    if !text.contains('\r') {
        text
    } else if text.contains('\n') {
        text.replace("\r\n", "\n")
    } else {
        text.replace('\r', "\n")
    }
}

fn bare_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        _ if bytes.len() % 2 == 1 => None,
        [1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::decode_text;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let units = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let saved: [Vec<u8>; 9] = [
            "aé\nb\n".into(),
            "\u{feff}aé\r\nb\r\n".into(),
            "aé\rb\r".into(),
            b"a\xe9\r\nb\n".into(),
            units("\u{feff}aé\r\nb\r\n", u16::to_le_bytes),
            units("\u{feff}aé\nb\n", u16::to_be_bytes),
            units("aé\nb\n", u16::to_le_bytes),
            units("aé\nb\n", u16::to_be_bytes),
            "aé\r\nb\n".into(),
        ];
        for bytes in saved {
            assert_eq!(decode_text(bytes), "aé\nb\n");
        }
    }
}
