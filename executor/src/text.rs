//! Text as people save it.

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

#[cfg(test)]
mod tests {
    use super::decode_text;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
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
    }
}
