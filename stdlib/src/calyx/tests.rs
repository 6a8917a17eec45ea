//! The compiler on programs that are held in memory.

use expect_test::expect;
use fud3_executor::File;

use super::compiler::compile;
use super::flags::Flags;
use super::messages::Source;
use super::sources::Files;

struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl Files for Folder<'_> {
    fn find(&self, file: &File) -> std::io::Result<Option<Vec<u8>>> {
        Ok(self.0.iter().find(|(name, _)| *name == self.name(file)).map(|&(_, text)| text.into()))
    }

    fn name(&self, file: &File) -> String {
        path_clean::clean(file.path()).display().to_string()
    }
}

/// The warnings and the output for the first of `files`, or the error.
fn run(args: &str, files: &[(&str, &str)]) -> Result<String, String> {
    compiled(args, files).map(|(warnings, output)| warnings + &output)
}

pub(super) fn compiled(args: &str, files: &[(&str, &str)]) -> Result<(String, String), String> {
    let flags = Flags::from_words(&args.split_whitespace().map(String::from).collect::<Vec<_>>());
    let (name, text) = files[0];
    let root = Source::new(File::project().join(name), name.into(), text.into());
    let out = tempfile::NamedTempFile::new().unwrap();
    let warnings = flags.and_then(|flags| compile(root, &flags, &Folder(files), out.path()));
    Ok((warnings.map_err(|error| error.to_string())?.concat(), std::fs::read_to_string(out).unwrap()))
}

fn program(cells: &str, wires: &str, control: &str) -> String {
    format!(
        "import \"primitives/core.futil\"; import \"primitives/memories/comb.futil\";
component main() -> () {{
  cells {{ @external m = comb_mem_d1(8, 2, 1); {cells} }}
  wires {{
    group g {{ m.addr0 = 1'd0; m.write_data = 8'd1; m.write_en = 1'd1; g[done] = m.done; }}
    {wires}
  }}
  control {{ {control} }}
}} // the end"
    )
}

fn verilog(program: &str) -> Result<String, String> {
    run("-b verilog", &[("p.futil", program)])
}

#[test]
fn errors_have_a_file_and_a_line() {
    let errors = [
        program("r = std_rag(8);", "", "g;"),
        program("r = std_reg(8, 1);", "", "g;"),
        program("r = std_reg(0);", "", "g;"),
        program("m = std_reg(8);", "", "g;"),
        program("@external s = std_slice(4, 8);", "", "g;"),
        program("f = std_float_const(0, 16, 1.5);", "", "g;").replace("core", "float"),
        program("", "m.nothing = 1'd0;", "g;"),
        program("", "m.addr0 = 1;", "g;"),
        program("", "fsm f { 0: {} => 1, }", "g;"),
        program("", "", "seq { g; missing; }"),
        program("", "", "seq { g g }"),
        program("", "m.write_en = 1'd1;\nm.write_en = 1'd0;", "g;"),
        program("", "static<1> group s { m.write_en = 1'd0; }", "seq { g; static<2> seq { s; } }"),
        program("", "", &"seq { ".repeat(100_000)),
        program("", "", "g;").replace("core.futil", "kore.futil"),
        program("", "", "g;").replace("main", "other"),
    ];
    let errors = errors.map(|program| verilog(&program).unwrap_err() + "\n");
    expect![[r#"
        p.futil:3:51: there is no primitive or component `std_rag`; did you mean `std_reg`?
            cells { @external m = comb_mem_d1(8, 2, 1); r = std_rag(8); }
        p.futil:3:51: expected the parameters `std_reg(WIDTH)`
            cells { @external m = comb_mem_d1(8, 2, 1); r = std_reg(8, 1); }
        p.futil:3:47: Malformed Structure: the port `in` has 0 bits, and must have 1 to 1048576
            cells { @external m = comb_mem_d1(8, 2, 1); r = std_reg(0); }
        p.futil:3:47: `m` is already the name of a cell
            cells { @external m = comb_mem_d1(8, 2, 1); m = std_reg(8); }
        p.futil:3:47: Malformed Structure: std_slice cannot widen
            cells { @external m = comb_mem_d1(8, 2, 1); @external s = std_slice(4, 8); }
        p.futil:3:67: std_float_const takes the representation 0, and 32 or 64 bits
            cells { @external m = comb_mem_d1(8, 2, 1); f = std_float_const(0, 16, 1.5); }
        p.futil:6:7: `m` has no port `nothing`
            m.nothing = 1'd0;
        p.futil:6:15: this number needs a width, as in `32'd1`
            m.addr0 = 1;
        p.futil:6:22: there is no state 1
            fsm f { 0: {} => 1, }
        p.futil:8:22: there is no group `missing`
            control { seq { g; missing; } }
        p.futil:8:21: expected `;`, found `g`
            control { seq { g g } }
        p.futil:7:1: `m.write_en` is already driven at this time, by a continuous assignment
            m.write_en = 1'd0;
        p.futil:8:22: this is `static<2>`, but its latency is 1
            control { seq { g; static<2> seq { s; } } }
        p.futil:8:6005: brackets are nested more than 1000 deep
            control { seq { seq { seq { seq { seq { seq { seq { seq { seq { seq { seq { seq ...
        p.futil:1:8: `primitives/kore.futil` is neither beside this file nor in the Calyx library
            import "primitives/kore.futil"; import "primitives/memories/comb.futil";
        p.futil: No entry point for the program. Program needs to be either mark a component with the "toplevel" attribute or define a component named `main`
    "#]].assert_eq(&errors.concat());
}

#[test]
fn an_error_in_an_import_names_that_file() {
    let root = format!("import \"lib/a.futil\";\n{}", program("", "", "g;"));
    let a = "import \"../b.futil\"; import \"./a.futil\";";
    let b = "import \"lib/a.futil\";\n\ncomponent b<\"pos\"={7}>() -> () { cells { x = nope(); } wires {} control {} }";
    let error = run("", &[("p.futil", &root), ("lib/a.futil", a), ("b.futil", b)]).unwrap_err();
    assert!(error.starts_with("b.futil:3:46: there is no primitive or component `nope`"), "{error}");
}

#[test]
fn empty_statements_compile() {
    for control in [
        "seq { g; par { } g; };",
        "par { seq { g; }; seq { } }",
        "seq { repeat 0 { g; } g; }",
        "seq { g; while m.done { seq { } } }",
        "if m.done { seq { } } else { g; }",
        "seq { g; while m.done { if m.done { ; } else { g; } } }",
    ] {
        assert_eq!(verilog(&program("", "", control)).err(), None, "{control}");
    }
}

#[test]
fn flags_are_checked() {
    let with = |args| run(args, &[("p.futil", &program("", "", "g;"))]);
    assert!(with("--fast").unwrap_err().starts_with("calyx.args: unexpected argument '--fast'"));
    assert!(with("-p fsm-builder").unwrap_err().contains("unknown pass \"fsm-builder\""));
    assert_eq!(with("-b none -d fsm-builder").unwrap(), "");
    assert!(with("-b none -p fsm-opt -p lower").unwrap().contains("lacks `fsm-opt`, and runs `-p pre-opt -p compile`"));
    assert_eq!(with("-b none -x tdcc:dump=1").unwrap(), "calyx.args: the built-in compiler ignores `-x tdcc:dump=1`");
    assert_eq!(with("-b none --nested -x tdcc:early-transitions").unwrap(), "");
}

#[test]
fn cells_are_shared_only_on_request() {
    let disabled = |args: &[&str]| {
        Flags::from_words(&args.iter().map(|&w| w.into()).collect::<Vec<_>>()).unwrap().disabled_passes()
    };
    assert_eq!(disabled(&["-d", "papercut"]), ["papercut", "cell-share"]);
    assert!(disabled(&["-p", "cell-share", "-p", "all"]).is_empty());
}

#[test]
fn ref_cells_compile_the_same_every_time() {
    let inner = "component inner() -> () {
        cells { ref a = std_reg(8); }
        wires { group w { a.in = 8'd1; a.write_en = 1'd1; w[done] = a.done; } } control { w; } }
      component outer() -> () {
        cells { ref i = inner(); ref b = std_reg(8); } wires {} control { invoke i[a = b]()(); } }";
    let cells = "r = std_reg(8); i = inner(); o = outer();";
    let text = program(cells, "", "seq { g; invoke o[i = i, b = r]()(); }") + "\n" + inner;
    let first = verilog(&text).unwrap();
    assert!((0..8).all(|_| verilog(&text).unwrap() == first));
}

#[test]
fn programs_that_compile_at_once_keep_their_own_places() {
    std::thread::scope(|scope| {
        for blank_lines in 0..4 {
            scope.spawn(move || {
                let text = "\n".repeat(blank_lines) + &program("", "", "if m.done { g; }");
                let first = verilog(&text).unwrap();
                assert!(first.starts_with(&format!("p.futil:{}:13: the condition", 8 + blank_lines)), "{first}");
                assert!((0..4).all(|_| verilog(&text).unwrap() == first));
            });
        }
    });
}

#[test]
fn names_that_verilog_would_confuse_stay_apart() {
    let cells = "@external refs = std_reg(1); @external refs_in = std_reg(1); @external int = std_reg(1); @external a-b = std_reg(1);";
    let text = verilog(&program(cells, "", "g;")).unwrap();
    for part in [") refs (.in(refs_in_),", ") refs_in (", ") \\int  (", ") \\a-b  (.in(\\a-b_in )"] {
        assert!(text.contains(part), "{part} is not in:\n{text}");
    }
}

#[test]
fn a_design_takes_only_the_modules_that_it_uses() {
    let own = "extern \"own.sv\" { primitive own(@clk clk: 1) -> (); }\n";
    let text = program("@external o = own();", "", "g;").replacen("component", &format!("{own}component"), 1);
    let module = "module own(input clk);\n  std_mult_pipe #(8) inner(.clk(clk));\nendmodule\n";
    let text = run("-b verilog", &[("p.futil", &text), ("own.sv", module)]).unwrap();
    let modules: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("module ")?.split([' ', '(']).next()).collect();
    assert_eq!(modules, ["own", "std_mult_pipe", "fud3_multiplier", "std_wire", "comb_mem_d1", "main"]);
}

#[test]
fn a_printed_program_compiles_to_the_same_verilog() {
    let text = format!(
        "import \"primitives/float.futil\";{}",
        program("@external f = std_float_const(0, 64, -2.5);", "", "g;")
    );
    for mode in ["project", "file"] {
        let printed = run(&format!("-p none -m {mode}"), &[("p.futil", &text)]).unwrap();
        assert_eq!(verilog(&printed), verilog(&text));
    }
    assert!(verilog(&text).unwrap().contains(&format!(".VALUE(64'd{})", (-2.5f64).to_bits())));
}

#[test]
fn interfaces_are_described() {
    let text =
        format!("import \"primitives/memories/dyn.futil\";{}", program("ref d = dyn_mem_d2(4, 2, 3, 1, 2);", "", "g;"));
    let json = |args| run(args, &[("p.futil", &text)]).unwrap().split_whitespace().collect::<String>();
    expect![[r#"{"toplevel":"main","memories":[{"name":"m","memory_type":"Combinational","data_width":8,"dimensions":1,"dimension_sizes":[2],"total_size":2,"idx_sizes":[1]},{"name":"d","memory_type":"Dynamic","data_width":4,"dimensions":2,"dimension_sizes":[2,3],"total_size":6,"idx_sizes":[1,2]}]}"#]].assert_eq(&json("-b yxi -p none"));
    expect![[r#"[{"name":"comb_mem_d1","params":[{"param_name":"WIDTH","param_value":8},{"param_name":"SIZE","param_value":2},{"param_name":"IDX_SIZE","param_value":1}]},{"name":"dyn_mem_d2","params":[{"param_name":"WIDTH","param_value":4},{"param_name":"D0_SIZE","param_value":2},{"param_name":"D1_SIZE","param_value":3},{"param_name":"D0_IDX_SIZE","param_value":1},{"param_name":"D1_IDX_SIZE","param_value":2}]}]"#]].assert_eq(&json("-b primitive-uses -p none"));
}

#[test]
fn the_compilers_warnings_are_passed_on_with_their_place() {
    let text = verilog(&program("", "", "if m.done { g; }")).unwrap();
    assert!(text.starts_with("p.futil:8:13: the condition `m.done` is not @stable"), "{text}");
}
