//! JSON and CSV, decoded to the types that their uses imply.

use super::{Project, assert_mentions};
use crate::Format;

fn project() -> Project {
    let mut project = Project::new(
        r#"
        let report = readJSON ./r.json;
        let load = file: (readJSON file).result;
        let annotated : Decodable a => Int -> a = n: if n == 0 then fromJSON "3" else annotated (n - 1);
        let even = n: if n == 0 then fromJSON "3" else odd (n - 1);
        let odd = n: even (n - 1);
        let rows : [{ name : String; area : Float; note? : String; }] = readCSV ./t.csv;
        "#,
    );
    project.write(
        "r.json",
        r#"{"result": {"area": 3, "tag": null, "cells": {"lut": 4, "dff": 2}}, "odd": [1, "x", null]}"#,
    );
    project.write("t.csv", "\u{feff}name, area,note,more\r\n007,3,\"a, \"\"b\"\"\",\r\n\r\nb, 1.5 ,,x\r\n");
    project
}

#[test]
fn each_use_decodes_to_its_own_type() {
    let project = project();
    for (expression, value) in [
        ("report.result.area / 2", "1"),
        ("report.result.area / 2.0", "1.5"),
        ("(load ./r.json).area / 2.0", "1.5"),
        ("sum (values report.result.cells) + 0.0", "6.0"),
        (r#"report.result.tag or "none""#, r#""none""#),
        (r#""${report.result.area}""#, r#""3""#),
        ("let r = load ./r.json; in [r.area * 1.0, r.cells.lut]", "[3.0, 4.0]"),
        ("[annotated 2 / 2.0, even 2 / 2.0, odd 1 / 2.0]", "[1.5, 1.5, 1.5]"),
        ("load ./r.json", "{ area = 3; cells = { dff = 2; lut = 4; }; }"),
        ("length report.odd", "3"),
        ("rows", r#"[{ area = 3.0; name = "007"; note = "a, \"b\""; }, { area = 1.5; name = "b"; }]"#),
        ("map (r: r.name) (sortOn (r: r.area) (readCSV ./t.csv))", r#"["b", "007"]"#),
        (r#"map sum (fromCSV "1,2\n3,4") ++ [0]"#, "[3, 7, 0]"),
        (r#"map (get "b") (fromCSV "a,b\n1,0") ++ [true]"#, "[false, true]"),
        (r#"fromCSV """#, "[]"),
    ] {
        assert_eq!(project.eval(expression), value, "{expression}");
    }
}

#[test]
fn a_mistake_is_shown_where_the_data_has_it() {
    let project = project();
    let deep = format!("fromJSON \"{}{}\"", "[".repeat(500), "]".repeat(500));
    for (expression, words) in [
        (r#"report.result.area + "x""#, &["`result.area` in the JSON is a number", "a `String`", "r.json:1:21"][..]),
        ("report.result.aera + 1", &["`result` in the JSON has no field `aera`", "did you mean `area`?"]),
        ("sum report.odd + 1", &["`odd[1]` in the JSON is a string", "r.json:1:"]),
        (r#"fromJSON "1.5" + 1"#, &["a fraction", "an `Int`"]),
        (r#"fromJSON "9007199254740993e9" + 1"#, &["out of range"]),
        (r#"length (fromJSON "[1,\n 2,]")"#, &["not valid JSON", "<JSON>:2:4"]),
        (r#"fromJSON """#, &["not valid JSON"]),
        (&deep, &["128 levels"]),
        ("map (r: r.area + 1) (readCSV ./t.csv)", &["the `area` of this row is ` 1.5 `", "t.csv:4:3"]),
        ("map (r: r.areas) (readCSV ./t.csv)", &["no column `areas`", "did you mean `area`?"]),
        (r#"fromCSV "a,b\n1,2,3""#, &["3 cells", "<CSV>:2:1"]),
        (r#"fromCSV "a,b\n1,\"2\n3,4""#, &["never closed", "<CSV>:2:3"]),
        (r#"map (r: r.a) (fromCSV "a;b\n1;2")"#, &["separated by commas"]),
        (r#"map (r: r.a) (fromCSV "a,a\n1,2")"#, &["two columns `a`"]),
        (r#"fromJSON "1" 2"#, &["is given more"]),
        (r#"let f : Decodable a => a = fromJSON "1"; in f"#, &["only a `let` at the top"]),
        (r#"toCSV ["b"] [{ a = 1; }]"#, &["no row has a field `b`"]),
    ] {
        assert_mentions(&project.workspace.eval(expression, Format::Text).unwrap_err().to_string(), words);
    }
}

#[test]
fn text_stays_text_in_a_table() {
    let rows = r#"map (s: { inherit s; n = -1; }) ["=1+1", "@x", "-cmd", toFixed 1 (-1.5), "a\n\"b\""]"#;
    let table = r#""s,n\n'=1+1,-1\n'@x,-1\n'-cmd,-1\n-1.5,-1\n\"a\n\"\"b\"\"\",-1\n""#;
    assert_eq!(project().eval(&format!(r#"toCSV ["s", "n"] ({rows})"#)), table);
}
