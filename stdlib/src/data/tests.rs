//! The converter from end to end, around a simulator that changes nothing.

use std::fs;

use expect_test::expect;
use itertools::Itertools;
use serde_json::{Value, json};

use super::compare::compare;
use super::design::{Design, Memory, Shape};
use super::file::DataFile;
use super::format::Format;
use super::{load, result};

/// `u8`, `s200`, `f32`, or fixed point such as `s4.4`.
fn format_json(name: &str) -> Value {
    let signed = !name.starts_with('u');
    let size = |text: &str| text.parse::<u32>().unwrap();
    match name[1..].split_once('.') {
        Some((whole, fraction)) => {
            json!({"numeric_type": "fixed_point", "is_signed": signed, "int_width": size(whole), "frac_width": size(fraction)})
        }
        None => {
            let kind = if name.starts_with('f') { "ieee754_float" } else { "bitnum" };
            json!({"numeric_type": kind, "is_signed": signed, "width": size(&name[1..])})
        }
    }
}

/// The word for a value in a memory of `width` bits, and how it prints.
fn round_trip_in(format: &str, value: &str, width: Option<u32>) -> Result<(String, String), String> {
    let (format, _) = Format::from_json(&format_json(format))?;
    let width = width.unwrap_or(format.width);
    let mut hex = String::new();
    let mut json = String::new();
    format.encode(value, width, &mut hex)?;
    format.print(hex.trim(), width, &mut json).unwrap();
    Ok((hex.trim().into(), json))
}

#[test]
fn values_are_exact() {
    for (format, value, word, printed) in [
        ("u64", "18446744073709551615", "FFFFFFFFFFFFFFFF", "18446744073709551615"),
        ("s64", "-9223372036854775808", "8000000000000000", "-9223372036854775808"),
        ("u101", "1267650600228229401496703205376", "10000000000000000000000000", "1267650600228229401496703205376"),
        ("s72", "-2", "FFFFFFFFFFFFFFFFFE", "-2"),
        ("s1", "-1", "1", "-1"),
        ("u8", "3.0", "3", "3"),
        ("u8", "2500e-1", "FA", "250"),
        ("u8", "-0.0", "0", "0"),
        ("s8", "0xFE", "FE", "-2"),
        ("u8", "0b101", "5", "5"),
        ("s4.4", "-8", "80", "\"-8\""),
        ("s4.4", "0.03125", "0", "\"0\""),
        ("s4.4", "0.09375", "2", "\"0.125\""),
        ("s4.4", "-0.15625", "FE", "\"-0.125\""),
        ("s4.4", "0.031250000000000000000000001", "1", "\"0.0625\""),
        ("s4.4", "1e-999999999", "0", "\"0\""),
        ("s8.0", "-30", "E2", "\"-30\""),
        ("u0.8", "0.75", "C0", "\"0.75\""),
        ("u0.20", "9.5367431640625e-7", "1", "\"9.5367431640625E-7\""),
        ("u0.19", "0.000002", "1", "\"0.0000019073486328125\""),
        ("s32.32", "0.1", "1999999A", "\"0.1000000000931322574615478515625\""),
        ("f32", "15.1239", "4171FB7F", "15.1239"),
        ("f32", "16777217", "4B800000", "16777216.0"),
        ("f32", "1.00000005960464477539062500001", "3F800001", "1.0000001"),
        ("f32", "1e-7", "33D6BF95", "1e-07"),
        ("f32", "1e20", "60AD78EC", "1e+20"),
        ("f32", "-0.0", "80000000", "-0.0"),
        ("f32", "-inf", "FF800000", "\"-inf\""),
        ("f32", "nan", "7FC00000", "\"nan\""),
        ("f32", "0xffc00001", "FFC00001", "\"0xffc00001\""),
        ("f64", "0.1", "3FB999999999999A", "0.1"),
        ("f64", "1e300", "7E37E43C8800759C", "1e+300"),
    ] {
        assert_eq!(round_trip_in(format, value, None), Ok((word.into(), printed.into())), "{format} {value}");
    }
}

#[test]
fn values_that_do_not_fit_are_refused() {
    for (format, value) in [
        ("u8", "256"),
        ("u8", "-1"),
        ("s8", "128"),
        ("s8", "-129"),
        ("u8", "2.5"),
        ("u8", "true"),
        ("u8", "1e999999999"),
        ("u8", "0x100"),
        ("s8", "0x-1"),
        ("s4.4", "7.99"),
        ("s4.4", "-9"),
        ("u4.4", "-1.5"),
        ("f32", "1e40"),
        ("f64", "1,5"),
    ] {
        let error = round_trip_in(format, value, None).unwrap_err();
        assert!(error.starts_with(value), "{error}");
    }
}

#[test]
fn a_format_of_another_width_keeps_the_value() {
    assert_eq!(round_trip_in("s8", "-2", Some(16)), Ok(("FFFE".into(), "-2".into())));
    assert_eq!(round_trip_in("s128", "-2", Some(4)), Ok(("E".into(), "-2".into())));
    assert_eq!(round_trip_in("u32", "256", Some(8)), Err("256 does not fit the memory's 8 bits".into()));
}

#[test]
fn any_word_survives_printing_and_reading() {
    let mut random = fastrand::Rng::with_seed(7);
    for name in ["u7", "s64", "s65", "s3.61", "u0.90", "f32", "f64"] {
        let (format, _) = Format::from_json(&format_json(name)).unwrap();
        for _ in 0..500 {
            let word = format!("{:X}", random.u128(..) >> (128 - random.u32(1..=format.width)));
            let mut json = String::new();
            format.print(&word, format.width, &mut json).unwrap();
            assert_eq!(round_trip_in(name, json.trim_matches('"'), None), Ok((word, json)), "{name}");
        }
    }
}

#[test]
fn floats_as_python_writes_them() {
    let quoted = super::file::quote_non_finite(r#"{"a\"NaN": [NaN, -Infinity, "Infinity"]}"#.into());
    assert_eq!(quoted, r#"{"a\"NaN": ["NaN", "-Infinity", "Infinity"]}"#);
    assert_eq!(round_trip_in("f32", "-Infinity", None), Ok(("FF800000".into(), "\"-inf\"".into())));
}

fn design() -> Design {
    let memory = |name: &str, sizes: &[usize]| Memory {
        name: name.into(),
        shape: Some(Shape { width: 8, sizes: sizes.into() }),
    };
    Design { memories: vec![memory("m", &[2, 2]), memory("answer", &[1])], complete: true, files: Vec::new() }
}

/// The warnings and the result, or the error. `U8` in the data stands for a format.
fn simulate(design: &Design, data: Option<&str>, run: impl Fn(String) -> String) -> String {
    let folder = tempfile::tempdir().unwrap();
    let text = data.map(|data| data.replace("U8", &format!("\"format\": {}", format_json("u8"))));
    let data = text.as_ref().map(|text| DataFile { name: "d.json", text });
    let outcome = load::write_folder(design, data.as_ref(), folder.path()).and_then(|warnings| {
        for memory in &design.memories {
            let file = folder.path().join(&memory.name);
            fs::write(file.with_extension("out"), run(fs::read_to_string(file.with_extension("dat"))?))?;
        }
        let (json, more) = result::read_folder(folder.path(), 3)?;
        Ok(warnings.into_iter().chain(more).chain([json]).join("\n"))
    });
    outcome.unwrap_or_else(|error| error.to_string())
}

#[test]
fn the_result_has_the_nesting_of_the_data() {
    let data = r#"{"m": {"data": [[1], ["2"], [3], [4]], U8}, "answer": {U8, "data": 5}}"#;
    let result = simulate(&design(), Some(data), |hex| format!("// 0x0\n{hex}"));
    let expected = json!({"cycles": 3, "memories": {"answer": 5, "m": [[1], [2], [3], [4]]}});
    assert_eq!(result, serde_json::to_string_pretty(&expected).unwrap() + "\n");
}

#[test]
fn memories_start_as_zeros() {
    let zeros = json!({"cycles": 3, "memories": {"answer": [0], "m": [[0, 0], [0, 0]]}});
    assert_eq!(simulate(&design(), None, |hex| hex), serde_json::to_string_pretty(&zeros).unwrap() + "\n");
    expect![[r#"
        d.json leaves out the memory `m`, which starts as zeros
        d.json leaves out the memory `answer`, which starts as zeros
        {
          "cycles": 3,
          "memories": {}
        }
    "#]]
    .assert_eq(&simulate(&design(), Some("{}"), |hex| hex));
}

#[test]
fn unknown_bits_spoil_only_their_memory() {
    let data = r#"{"m": {"data": [1, 17, 3, 4], U8}, "answer": {"data": [5], U8}}"#;
    let result = simulate(&design(), Some(data), |hex| hex.replace("11", "1x").replace('3', "zX"));
    expect![[r#"
        the memory `m` has unknown bits in 2 of its 4 words, which are shown as hex
        {
          "cycles": 3,
          "memories": {
            "answer": [
              5
            ],
            "m": [
              "1",
              "1x",
              "zX",
              "4"
            ]
          }
        }
    "#]]
    .assert_eq(&result);
}

#[test]
fn mistakes_name_the_file_line_and_memory() {
    let errors = [
        "{\"m\": {\"data\": [1, 2,\n 3, 256], U8}}",
        "{\"m\": {\"data\": [1, 2, 3], U8}}",
        "{\"m\": {\"data\": [[1, 2], [3]], U8}}",
        "{\"m\": {\"data\": [1, [2], 3, 4], U8}}",
        "{\"m\": {\"data\": [[1, 2], 3, 4], U8}}",
        "{\"m\": {\"data\": [], U8}}",
        "{\"m\": {\"data\": [1, null, 3, 4], U8}}",
        "{\"m\": {\"data\": [1, \"a\\\"]\", 3, 4], U8}}",
        "{\"m\": {\"data\": [{}], U8}}",
        "{\"m\": [1, 2, 3, 4]}",
        "{\"m\": {\"data\": 1, \"format\": {\"numeric_type\": \"bignum\"}}}",
        "{\"m\": {\"data\": 1, \"format\": {\"numeric_type\": \"bitnum\", \"width\": 8}}}",
        "{\"anwser\": {\"data\": 1, U8}}",
        "{\"answer\": {\"data\": 1, U8},\n \"answer\": {\"data\": 2, U8}}",
        "{\"m\": {\"data\": [1 2], U8}}",
        "[]",
        "",
        &format!("{{\"m\": {{\"data\": {}1{}, U8}}}}", "[".repeat(100_000), "]".repeat(100_000)),
    ];
    let errors = errors.map(|data| simulate(&design(), Some(data), |hex| hex) + "\n");
    expect![[r#"
        d.json:2:5: memory `m`: 256 does not fit the format: unsigned 8-bit integer, from 0 to 255
        d.json:1:7: memory `m`: 3 values are given, and the design's memory holds 2 by 2
        d.json:1:27: memory `m`: this row has a length of 1, and the first of 2
        d.json:1:20: memory `m`: a list and a number stand side by side
        d.json:1:25: memory `m`: a list and a number stand side by side
        d.json:1:17: memory `m`: a list is empty
        d.json:1:20: memory `m`: null is not a number
        d.json:1:20: memory `m`: a"] is not a number
        d.json:1:17: memory `m`: an object is not a number
        d.json:1:7: memory `m`: `data` is missing: an entry is {"data": [...], "format": {...}}
        d.json:1:29: memory `m`: `numeric_type` is "bignum", and must be "bitnum", "fixed_point" or "ieee754_float"
        d.json:1:29: memory `m`: the format needs `is_signed`, true or false
        d.json:1:12: memory `anwser`: the design has no such @external memory; it has `answer`, `m`
        d.json:2:12: memory `answer`: it is given twice
        d.json:1:19: invalid JSON: expected `,` or `]`
        d.json:1:1: invalid JSON: invalid type: sequence, expected an object with an entry for each memory
        d.json:1:1: invalid JSON: EOF while parsing a value
        d.json:1:48: memory `m`: lists are nested more than 32 deep
    "#]]
    .assert_eq(&errors.concat());
}

#[test]
fn a_memory_of_unknown_shape_is_checked_after_the_run() {
    let design =
        Design { memories: vec![Memory { name: "m".into(), shape: None }], complete: false, files: Vec::new() };
    let run = |data| simulate(&design, Some(data), |_| "1\n2\n".into());
    expect!["d.json:1:7: memory `m`: 1 value is given, and the design's memory holds 2"]
        .assert_eq(&run(r#"{"m": {"data": [1], U8}}"#));
    expect!["d.json:1:7: memory `n`: the design did not write n.out"].assert_eq(&run(r#"{"n": {"data": [1], U8}}"#));
    expect![[r#"d.json:1:10: memory `../n`: "../n" cannot be the name of a memory"#]]
        .assert_eq(&run(r#"{"../n": {"data": [1], U8}}"#));
}

#[test]
fn memories_are_found_in_verilog() {
    let verilog = r#"
module main;
  initial begin
    $readmemh({DATA, "/m.dat"}, m.mem.mem);
    // $readmemh({DATA, "/old.dat"}, old);
    $readmemh({DATA, "/answer.dat"}, words);
    $readmemh("rom.hex", rom);
  end
  seq_mem_d2 # (
    .D0_IDX_SIZE(1), .D0_SIZE(2), .D1_IDX_SIZE(1), .D1_SIZE(2), .WIDTH(8)
  ) m (.clk(clk));
  logic [7:0] words [0:0];
endmodule"#;
    assert_eq!(Design::scan(verilog), Design { files: vec!["rom.hex".into()], ..design() });
    assert_eq!(Design::scan(&verilog.replace("[0:0]", "[N]")).memories[1].shape, None);
    assert!(!Design::scan(&verilog.replace("\"rom.hex\"", "name")).complete);

    let simulator = [b"\x7fELF\n\0".to_vec(), design().note().unwrap()].concat();
    assert_eq!(Design::of_simulator(&simulator).unwrap(), design());
    assert_eq!(Design::of_simulator(b"\x7fELF\n\0").unwrap(), Design::default());
}

#[test]
fn the_first_differing_word_is_reported() {
    let result = |cycles: u8, m: &str| format!(r#"{{"cycles": {cycles}, "memories": {{"m": {m}}}}}"#);
    let wide = result(4, "[[1, 2], [3, 18446744073709551616]]");
    let report = |other: String| {
        compare([("a", &wide), ("b", &other)]).map_or_else(|error| error.to_string(), |()| "same".into())
    };
    assert_eq!(
        report(wide.replace("616", "617")),
        "the simulators differ at word 3 of the memory `m`: a gives 18446744073709551616, and b gives 18446744073709551617"
    );
    assert!(
        report(result(4, r#"[["1", "x"], ["3", "0"]]"#))
            .ends_with("word 1 of the memory `m`: a gives 2, and b gives x")
    );
    assert!(report(result(4, "[1]")).ends_with("b gives nothing"));
    assert_eq!(report(wide.replace(": 4", ": 5")), "the memories agree, but a takes 4 cycles, and b takes 5");
    assert_eq!(report(wide.replace(' ', "")), "same");
}
