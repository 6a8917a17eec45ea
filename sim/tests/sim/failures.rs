//! What makes a run fail, beside the design's own reports.

use fud3_sim::{Engine, Settings};

use crate::{compile, run, run_on_both};

/// The error of a thread that goes on to print a word, if it gets that far.
fn error_of(statements: &str) -> (String, Option<String>) {
    let text =
        format!("module t; logic [7:0] m [4]; bit c; int f;\ninitial begin {statements} $write(\"on\"); end endmodule");
    let run = run_on_both(&compile(&text).unwrap());
    (run.printed, run.error)
}

fn reading(contents: &str) -> String {
    format!(r#"f = $fopen("m.hex", "w"); $fwrite(f, "{contents}"); $fclose(f); $readmemh("m.hex", m);"#)
}

#[test]
fn stop_fails_unless_it_is_allowed() {
    let design = compile("module t;\ninitial $stop; endmodule").unwrap();
    assert!(run_on_both(&design).error.unwrap().starts_with("t.sv:2: $stop was called"));
    assert_eq!(run(&design, Settings::new().stop_ok(true)).error, None);
}

#[test]
fn a_memory_file_that_does_not_work_fails_the_run_in_the_end() {
    let cases = [
        (r#"$readmemh("absent.hex", m);"#.to_owned(), "reading a memory from absent.hex"),
        (reading("1 2 oops"), "m.hex:1: `oops` is not a number"),
        (reading("@9 1"), "`@9` is outside the addresses 0 to 3"),
        (r#"$writememh("absent/m.hex", m);"#.to_owned(), "writing a memory to absent/m.hex"),
    ];
    for (statements, message) in cases {
        let (printed, error) = error_of(&statements);
        assert_eq!(printed, "on");
        assert!(
            error.as_ref().is_some_and(|error| error.starts_with("t.sv:2") && error.contains(message)),
            "{error:?}"
        );
    }
}

#[test]
fn a_memory_file_of_another_size_only_warns() {
    for contents in ["", "1 2", "1 2 3 4 5", "123"] {
        assert_eq!(error_of(&reading(contents)), ("on".into(), None), "{contents}");
    }
}

#[test]
fn a_loop_that_only_puts_work_off_is_stopped_before_memory_runs_out() {
    for statement in ["wide <= ~wide;", "wide <= #5 ~wide;", "$strobe(c);"] {
        let text = format!("module t; bit c; bit [4095:0] wide;\ninitial forever {statement} endmodule");
        let error = run(&compile(&text).unwrap(), Settings::new().engine(Engine::Interpreter)).error.unwrap();
        assert!(error.starts_with("t.sv:2: this loop never lets time pass"), "{statement}: {error}");
    }
}
