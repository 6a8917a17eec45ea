//! Includes, libraries and encodings.

use fud3_sim_verilog_syntax::Options;

use crate::{Folder, last_value, modules, shape};

fn value(folder: &Folder, options: Options) -> String {
    let tree = folder.parse(options).unwrap();
    shape(last_value(&tree), &tree.names)
}

#[test]
fn every_place_tried_is_asked_for_once() {
    let top = "`include \"n.svh\"\n`include <n.svh>\nlocalparam P = `N;";
    let folder = Folder::of(&[("rtl/t.sv", top), ("rtl/n.svh", "`define N 1"), ("b/n.svh", "`define N 2")]);
    assert_eq!(value(&folder, Options { include_dirs: vec!["a".into(), "b".into()], ..Options::default() }), "2");
    assert_eq!(folder.asked.take(), ["rtl/t.sv", "n.svh", "a/n.svh", "b/n.svh"]);
    assert_eq!(value(&folder, Options::default()), "1");
}

#[test]
fn a_macro_may_name_the_file() {
    for include in ["`include `FILE", "`include `IN(n)", "`include `\"`STEM.svh`\""] {
        let macros = "`define STEM n\n`define FILE \"n.svh\"\n`define IN(x) `\"x.svh`\"";
        let top = format!("{macros}\n{include} localparam P = `N;");
        assert_eq!(value(&Folder::of(&[("t.sv", &top), ("n.svh", "`define N 3")]), Options::default()), "3");
    }
}

#[test]
fn a_file_that_includes_itself_is_stopped() {
    let mistake = Folder::of(&[("t.sv", "`include \"t.sv\"")]).parse(Options::default()).unwrap_err();
    assert!(mistake.contains("`include \"t.sv\" never ends"), "{mistake}");
}

#[test]
fn missing_modules_come_from_libraries() {
    let folder = Folder::of(&[
        ("t.sv", "module t; a x (); b y (); endmodule module b; endmodule"),
        ("cells.v", "module b; endmodule module spare; endmodule"),
        ("lib/a.vl", "module a; c z (); endmodule"),
        ("lib/c.sv", "module c; endmodule"),
    ]);
    let options = Options {
        library_files: vec!["cells.v".into()],
        library_dirs: vec!["lib".into()],
        library_extensions: vec![".vl".into()],
        ..Options::default()
    };
    let tree = folder.parse(options).unwrap();
    let found: Vec<_> = modules(&tree).iter().map(|module| (&tree.names[module.name.name], module.library)).collect();
    assert_eq!(found, [("t", false), ("b", false), ("spare", true), ("a", true), ("c", true)]);
}

#[test]
fn older_verilog_may_use_newer_keywords_as_names() {
    let text = "module t; reg bit, logic; endmodule";
    assert!(Folder::of(&[("t.v", text)]).parse(Options::default()).is_ok());
    assert!(Folder::of(&[("t.sv", text)]).parse(Options::default()).is_err());
    assert!(crate::parsed(&format!("`begin_keywords \"1364-2001\"\n{text}\n`end_keywords\nlogic a;")).is_ok());
}

#[test]
fn files_are_read_as_editors_save_them() {
    let text = "// caf\u{e9}\r\nlocalparam P = \"\u{e9}\";\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let latin1 = text.chars().map(|c| c as u8).collect();
    let encodings: [(Vec<u8>, &str); 5] = [
        (text.replace('\n', "").into_bytes(), r"<\xc3\xa9>"),
        (format!("\u{feff}{text}").into_bytes(), r"<\xc3\xa9>"),
        (utf16(u16::to_le_bytes), r"<\xc3\xa9>"),
        (utf16(u16::to_be_bytes), r"<\xc3\xa9>"),
        (latin1, r"<\xe9>"),
    ];
    for (bytes, wanted) in encodings {
        let folder = Folder { files: vec![("t.sv", &bytes)], ..Folder::default() };
        assert_eq!(value(&folder, Options::default()), wanted);
    }
}
