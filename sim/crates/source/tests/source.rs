//! Decoding, places and drawing, through the crate's interface.

use expect_test::expect;
use fud3_source::{Diagnostic, Sources, Span, decode, decode_exact, nearest, push_exact};

fn one_file(text: &str, marked: &str) -> (Sources, Span) {
    let mut sources = Sources::default();
    let file = sources.add("t.sv", text);
    let start = text.find(marked).unwrap() as u32;
    (sources, Span { file, start, end: start + marked.len() as u32 })
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let units = |bytes: fn(u16) -> [u8; 2]| "\u{feff}aé".encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in ["aé".into(), "\u{feff}aé".into(), units(u16::to_le_bytes), units(u16::to_be_bytes)] {
        assert_eq!(decode(&bytes), "aé");
        assert_eq!(decode_exact(bytes), "aé");
    }
}

#[test]
fn without_a_mark_every_byte_comes_back() {
    let bytes = b"caf\xe9 \xc3\xa9 \xff\x80".to_vec();
    let mut again = Vec::new();
    decode_exact(bytes.clone()).chars().for_each(|character| push_exact(character, &mut again));
    assert_eq!(again, bytes);
}

#[test]
fn a_place_counts_characters() {
    let (sources, span) = one_file("a\r\n/* é */ b\r\n", "b");
    assert_eq!(sources.place(span).unwrap().to_string(), "t.sv:2:9");
}

#[test]
fn a_warning_is_drawn_with_its_name_and_without_control_codes() {
    let (sources, span) = one_file("\n/* \x1b é */ widht;\r\n", "widht");
    let warning = Diagnostic::warning(span, "no such net").named("IMPLICIT").suggest("widht", ["height", "width"]);
    expect![[r#"
        warning[IMPLICIT]: no such net
           ╭─[ t.sv:2:11 ]
           │
         2 │ /* � é */ widht;
           │           ──┬──
           │             ╰──── here
           │
           │ Help: did you mean `width`?
        ───╯
    "#]]
    .assert_eq(&sources.render(&warning, false));
}

#[test]
fn a_long_line_is_cited() {
    let (sources, span) = one_file(&format!("{}x", " ".repeat(5000)), "x");
    assert_eq!(sources.render(&Diagnostic::error(span, "wrong"), false), "error: wrong\n  t.sv:1:5001: here\n");
}

#[test]
fn only_a_near_name_is_suggested() {
    assert_eq!(nearest("cuont", ["count", "mount"]), Some("count"));
    assert_eq!(nearest("a", ["b"]), None);
}
