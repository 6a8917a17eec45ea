//! The built-in functions, and their reference page.

use std::fmt::Write;
use std::path::Path;

use fud3_lang::types::{Scheme, Type};

use super::{Project, assert_mentions};
use crate::{Format, builtins};

const INTRODUCTION: &str = "\
# Built-in functions

These are always in scope, also with `--no-std`; a declaration of the same name hides one. `:doc NAME` in the REPL
shows an entry. [The language reference](language.md) explains the types.

The examples run in a project that declares a state `sv` and holds `src/a.sv`, `src/sub/b.sv`, `area.json` and
`runs.csv`. A list may have 16,777,216 elements, and a string 256 MiB. Evaluation may nest 400,000 levels deep, of which
a recursive call takes one to three; `foldl` and `map` do not nest.
";

#[test]
fn each_type_has_an_argument_for_each_parameter() {
    for builtin in builtins::all() {
        let scheme = Scheme::parse(builtin.signature).unwrap_or_else(|error| panic!("{}: {error:?}", builtin.name));
        let results = std::iter::successors(Some(&scheme.ty), |ty| match ty {
            Type::Function(_, result) => Some(result),
            _ => None,
        });
        assert_eq!(results.count() - 1, builtin.written_parameters().len(), "{}", builtin.name);
        assert!(std::ptr::eq(builtins::find(builtin.name).unwrap(), builtin), "{} stands twice", builtin.name);
    }
}

/// `UPDATE_EXPECT=1` writes the page anew. The results on it are this test's expected values.
#[test]
fn the_reference_page_is_current() {
    let mut project = Project::new("state sv { }");
    project.write("src/a.sv", "module a;\n");
    project.write("src/sub/b.sv", "");
    project.write("area.json", r#"{"luts": 40, "mhz": 95}"#);
    project.write("runs.csv", "size,cycles\n4,90\n8,170\n");
    let mut page = String::from(INTRODUCTION);
    for (title, functions) in builtins::CHAPTERS {
        let _ = write!(page, "\n## {title}\n\n| Function and type | Meaning | Example |\n|---|---|---|\n");
        for it in functions {
            let usage = it.usage();
            let result = project.eval(it.example);
            let _ = writeln!(
                page,
                "| `{usage}`<br>`{}` |{} | `{}`<br>gives `{result}` |",
                it.signature, it.doc, it.example
            );
        }
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/functions.md");
    // A packaged crate has no docs beside it, and still evaluates every example.
    if path.with_file_name("").is_dir() {
        expect_test::expect_file![path].assert_eq(&page);
    }
}

#[test]
fn edges_give_values_or_clear_errors() {
    let project = Project::new("");
    for (expression, value) in [
        ("[take (-1) [1], drop 5 [1], range 3 1, replicate (-1) 0]", "[[], [], [], []]"),
        (r#"[split "" "aé", split "," "", lines ""]"#, r#"[["a", "é"], [""], []]"#),
        ("map clog2 [0, 1, 2, 1024, 1025]", "[0, 0, 1, 10, 11]"),
        ("[pow (-1) 9223372036854775807, pow 0 0]", "[-1, 1]"),
        ("length (sort (a: b: true) (range 0 50))", "50"),
        (r#"jsonAt ["n"] ''{"n": 123456789012345678901234567890}''"#, r#""123456789012345678901234567890""#),
        ("[dirOf ./a, dirOf ./a/b]", "[./., ./a]"),
    ] {
        assert_eq!(project.eval(expression), value, "{expression}");
    }
    for (expression, word) in [
        ("head []", "not empty"),
        ("last []", "not empty"),
        ("elemAt [1] 1", "index 1"),
        (r#"toInt "1.5""#, "\"1.5\""),
        (r#"toFloat "nan""#, "\"nan\""),
        (r#"matches "(" """#, "unclosed"),
        ("readFile ./absent", "`absent`"),
        ("tryOr 0 (1 / 0)", "division by zero"),
        (r#"toFile "../x" """#, "name of a file"),
    ] {
        assert_mentions(&project.workspace.eval(expression, Format::Text).unwrap_err().to_string(), &[word]);
    }
}
