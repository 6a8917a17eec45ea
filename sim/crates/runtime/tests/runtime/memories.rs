//! Memory files as people save them.

use crate::harness::{Output, start};

/// Returns the words that were read, and the warning.
fn read(bytes: &[u8]) -> (String, String) {
    let text = r#"(var m#0 "m" (array 8 2)) (process thread
        (eval (builtin unit (ReadMemory (radix 16 first 0)) @0:3 "m.hex" (ref m#0)))
        (show (element m#0 1'd0)) (show (element m#0 1'd1)))"#;
    let folder = tempfile::tempdir().unwrap();
    let warnings = Output::default();
    std::fs::write(folder.path().join("m.hex"), bytes).unwrap();
    let (mut simulation, output) = start(text, |options| {
        (options.folder, options.err) = (folder.path().into(), Box::new(warnings.clone()));
    });
    simulation.run().unwrap();
    (output.take(), warnings.take())
}

#[test]
fn line_ends_and_encodings_do_not_matter() {
    let wide: Vec<u8> = "\u{feff}// é\r\n1\r\nA".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&b"// c\r1\ra\r"[..], b"\xef\xbb\xbf1 /* \xe9 */ xa", &wide] {
        assert_eq!(read(bytes), ("1 10".into(), String::new()));
    }
}

#[test]
fn a_wrong_size_is_a_warning_and_a_wrong_word_an_error() {
    let cases = [
        ("", "warning", ": it has no words"),
        ("1\n2,3", "error", ":2: `2,3` is not a number in base 16"),
        ("1\n2\n3", "warning", ":3: `3` is outside the addresses 0 to 1"),
        ("1ff", "warning", ": some words have more than the memory's 8 bits"),
    ];
    for (text, kind, problem) in cases {
        assert_eq!(read(text.as_bytes()).1, format!("t.sv:3: {kind}: reading a memory from m.hex{problem}"));
    }
}
