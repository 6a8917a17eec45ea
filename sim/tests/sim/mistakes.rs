//! What elaboration refuses, and that each message names the culprit and its line.

use crate::compile;

/// Modules for the mistakes to use. They come after the one under test.
const PARTS: &str = "
    module part #(parameter WIDTH = 1, localparam FIXED = 2) (input [WIDTH-1:0] data, output done); endmodule
    module needy #(parameter SIZE) (); endmodule
    module twins; twins left (), right (); endmodule
    interface bus; logic valid, ready; modport sink (input valid); endinterface
    module reader (bus port); endmodule
    module both (inout [1:0] pad); endmodule
    package one; localparam N = 1; endpackage
    package two; localparam N = 2, M = 3; endpackage
    package relay; import two::*; export *::*; localparam TWICE = 2 * M; endpackage";

fn source(items: &str) -> String {
    format!("module t;\n{items}\nendmodule{PARTS}")
}

fn elaborate(items: &str) -> fud3_sim::Result<fud3_sim::Design> {
    fud3_sim::Sources::new().text("t.sv", source(items)).top("t").compile()
}

/// Each row is the items of a module, and some of the message that they must get on their line.
#[track_caller]
fn refuses(rows: &[(&str, &str)]) {
    for (items, wanted) in rows {
        let message = elaborate(items).err().unwrap_or_else(|| panic!("accepted: {items}")).to_string();
        assert!(message.contains(wanted) && message.contains("t.sv:2:"), "{items}\nwanted {wanted:?} in:\n{message}");
    }
}

#[test]
fn names() {
    refuses(&[
        ("wire counter; wire a = countr;", "did you mean `counter`?"),
        ("wire a; logic a;", "`a` is declared twice"),
        ("part p (); wire a = p.missing;", "`t.p` has no `missing`"),
        ("bus b [2] (); wire a = b.valid;", "needs an index before `.valid`"),
        ("part p [2] (); wire a = p.WIDTH;", "needs an index before `.WIDTH`"),
        ("wire a = one::M;", "package `one` has no `M`"),
        ("import three::*;", "there is no package `three`"),
        ("import one::*, two::*; wire a = N;", "imported from both `one` and `two`"),
        ("genvar i; wire a = i;", "`i` has a value only inside its generate loop"),
        ("if (0) begin : off wire w; end wire a = off.w;", "`off` is not declared"),
        ("for (genvar i = 0; i < 2; i++) begin : g wire w; end wire a = g[2].w;", "index 2"),
        ("task automatic k; int v; endtask initial k.v = 1;", "`k.v` is automatic"),
        ("localparam A = B, B = A;", "defined in terms of itself"),
        ("let f(x) = g(x); let g(x) = f(x); wire a = f(1);", "`f` is defined in terms of itself"),
        ("typedef int word; wire a = word;", "`word` is a type"),
        ("struct packed { logic ready; } s; wire a = s.redy;", "did you mean `ready`?"),
    ]);
}

#[test]
fn instances() {
    refuses(&[
        ("parts p ();", "did you mean `part`?"),
        ("part p;", "needs parentheses"),
        ("part p (.date(1));", "did you mean `data`?"),
        ("part p (1, a, b);", "`part` has only 2 ports"),
        ("part p (.data(1), .data(0));", "connected twice"),
        ("part p (.done(1'b0));", "cannot be assigned"),
        ("part p (.*);", "`data` is not declared"),
        ("part #(.FIXED(1)) p ();", "no parameter `FIXED` that can be overridden"),
        ("part p (); defparam p.WITH = 2;", "did you mean `WIDTH`?"),
        ("part p [3] (2'b0);", "needs 1 or 3 bits here, not 2"),
        ("reader r ();", "interface port `port` is not connected"),
        ("part p (); reader r (p);", "needs an interface `bus`"),
        ("bus b (); assign b.sink.valid = 1;", "cannot be assigned"),
        ("bus b (); wire a = b.sink.ready;", "does not list `ready`"),
        ("wire w; bind w part p ();", "needs a module or an instance"),
        ("if (1) $error(\"width %0d is odd\", 3);", "width 3 is odd"),
    ]);
    assert!(elaborate("needy n ();").unwrap_err().to_string().contains("`SIZE` of `t.n` is given no value"));
}

#[test]
fn types_and_expressions() {
    refuses(&[
        ("int n; logic [n:0] v;", "`n` is not a constant"),
        ("int n; function int f(); return n; endfunction localparam P = f();", "`n` is not a constant"),
        ("logic [7:0] v; wire [3:0] a = v[0:3];", "runs the other way"),
        ("int a [2], b [3]; initial a = b;", "3-element array of 32-bit values cannot be assigned"),
        ("int a [2] = '{1, 2, 3};", "has 2 elements, and 3 are given"),
        ("struct packed { logic a, b; } s = '{a: 1};", "no value to `b`"),
        ("real r; wire a = r & 1;", "does not work on a real"),
        ("enum {A = 1, B = 1} e;", "`B` has the same value as `A`"),
        ("enum logic [1:0] {A = 4} e;", "does not fit in 2 bits"),
        ("wire a = {0{1'b1}};", "has no bits"),
        ("enum logic [1:0] {A = 3, B} e;", "`B` does not fit in 2 bits"),
        ("enum byte {A = 127, B} e;", "`B` does not fit in 8 bits"),
        ("real r; wire [3:0] v; wire a = v[r];", "an index cannot be a real"),
        ("logic [7:0] v; logic [3:0] n; initial {>>{v}} = n;", "needs 8 bits, and is given 4"),
        ("logic b; wire a = b[0];", "`b` is a single bit"),
        ("union packed { byte a; int b; } u;", "`a` has 8 bits and `b` 32"),
        ("string s; initial s.shout();", "no field or method `shout`"),
    ]);
}

#[test]
fn statements() {
    refuses(&[
        ("wire w; initial w = 1;", "`w` is a net"),
        ("const int c = 1; initial c = 2;", "`c` cannot be assigned"),
        ("initial break;", "not inside a loop"),
        ("initial return;", "must be in a function or a task"),
        ("logic a; always_comb #1 a = 0;", "`always_comb` cannot wait"),
        ("logic a; always a = ~a;", "never waits"),
        ("logic a; always_ff #1 a <= 0;", "must start with an event control"),
        ("function f(int x, y); endfunction wire a = f(.y(1), 2);", "cannot follow one by name"),
        ("function f; #1 f = 0; endfunction wire a = f();", "a function cannot wait"),
        ("task k; endtask wire a = k();", "`k` is a task"),
        ("function f(int x); endfunction wire a = f();", "no value for `x`"),
        ("function f(int x); endfunction wire a = f(.y(1));", "no argument `y`"),
        ("initial for (int i = 0; i < 1; i++) i <= 1;", "automatic variable cannot take a non-blocking"),
        ("initial $fclose();", "`$fclose` takes 1 argument, not 0"),
        ("initial $display(\"%y\");", "`%y` is not a format"),
    ]);
}

#[test]
fn what_is_not_supported() {
    refuses(&[
        ("trireg #(1, 2, 3) n;", "charge decays"),
        ("class c; rand real r; endclass c o = new; initial if (o.randomize());", "a random real"),
    ]);
}

#[test]
fn what_has_no_end_or_is_absurdly_large() {
    refuses(&[
        ("logic [2000000000:0] huge;", "`huge` is too large"),
        ("int huge [100000][100000];", "`huge` is too large"),
        ("int huge [64'd1 << 40];", "`huge` is too large"),
        ("part many [1000000] ();", "`many` is too large"),
        ("wire a = {1000000000{1'b1}};", "too large"),
        ("for (genvar i = 0; i < 4; i = i) begin end", "`i` takes the value 0 twice"),
        ("function automatic int f(int n); return f(n); endfunction localparam P = f(0);", "cannot be worked out"),
    ]);
    assert!(elaborate("twins x ();").unwrap_err().to_string().contains("the hierarchy of `twins` never ends"));
}

#[test]
fn several_mistakes_are_shown_at_once_and_each_only_once() {
    let text = "module leaf; wire a = first; wire b = second; endmodule module t; leaf x (), y (); endmodule";
    let message = compile(text).unwrap_err().to_string();
    assert_eq!(message.matches("is not declared").count(), 2, "{message}");
    assert!(message.contains("in `t.x`"), "{message}");
}

#[test]
fn a_second_driver_is_a_warning() {
    let design = elaborate("wire [3:0] w; assign w[2:0] = 0; assign w[3:2] = 0;").unwrap();
    assert!(matches!(design.warnings(), [only] if only.contains("`t.w` has more than one driver")));
    assert!(elaborate("wire [3:0] w; assign w[1:0] = 0; assign w[3:2] = 0;").unwrap().warnings().is_empty());
}

#[test]
fn what_other_tools_let_pass_is_an_error_that_a_flag_can_excuse() {
    for (items, name, wanted) in [
        ("enum {A, B} e; initial e = 1;", "ENUMVALUE", "is no enum"),
        ("enum {A} e; enum {B} f; initial e = B;", "ENUMVALUE", "belongs to another enum"),
        ("logic [1:0] at; wire [3:0] w; assign w[at] = 1;", "NETSELECT", "must be constant"),
        ("logic [3:0] v; assign v[1:0] = 0; initial v[1] = 1;", "MULTIDRIVEN", "no statement can assign it"),
        ("logic v; assign v = 0, v = 1;", "MULTIDRIVEN", "only one continuous driver"),
        ("logic v = 0; assign v = 1;", "MULTIDRIVEN", "cannot have a first value"),
        ("part p (0); localparam N = p.WIDTH;", "HIERPARAM", "inside another module"),
        ("int n; (* keep, depth = n + 1 *) wire w;", "NONSTD", "an attribute must be constant"),
        ("task k; input [3:0] a; reg [0:3] a; endtask", "NONSTD", "another range than its port"),
        ("logic [1:0] v; both b (v);", "NONSTD", "needs a net"),
        ("int n; wire w = n[3:0][1];", "NONSTD", "a range has selected"),
        ("int n; wire [1:0] w = n[1.0:0];", "NONSTD", "not a real"),
        ("wire [1:0] w = {2.0{1'b1}};", "NONSTD", "not a real"),
        ("initial case (1) endcase", "NONSTD", "at least one item"),
        ("initial $display(relay::N);", "NONSTD", "`relay` never uses `N`"),
    ] {
        refuses(&[(items, wanted)]);
        let excused =
            fud3_sim::Sources::new().text("t.sv", source(items)).top("t").warning_flag(&format!("-Wno-{name}"));
        assert_eq!(excused.compile().unwrap().warnings(), [""; 0], "{items}");
    }
}

#[test]
fn only_a_statement_may_write_in_passing() {
    refuses(&[
        ("int n; wire w = n++;", "cannot write this"),
        ("int n; wire w; assign w = (n = 1);", "cannot write this"),
        ("int n; always @(n--);", "cannot write this"),
        ("int n; function f(output int o); endfunction part p (f(n));", "cannot write this"),
    ]);
}

#[test]
fn what_stands_in_the_wrong_place() {
    refuses(&[
        ("(* depth = 1 + *) wire w;", "expected an expression, found `)`"),
        ("generate generate endgenerate endgenerate", "cannot hold a `generate` region"),
        ("initial begin input a; end", "a block cannot have ports"),
        ("initial begin specparam S = 1; end", "cannot hold a `specparam`"),
        ("task k; $display; input a; endtask", "after a statement"),
        ("task k(int a); input b; endtask", "the header has the arguments"),
        ("task k; input a = 1; reg a; endtask", "only that may give it a value"),
        ("task k; input a [2]; reg a; endtask", "`a` is an array as a port"),
        ("module m (inout a = 1); endmodule m u ();", "cannot have a default"),
        ("wire [1:0] a; both b (~a);", "`~a` cannot be assigned"),
        ("interface i; modport m (import f); endinterface i u ();", "`f` is not declared"),
        ("function f; endfunction initial disable f;", "only a named block or a task"),
        ("int n = void'(1);", "cannot be assigned"),
        ("event e; initial e = 1;", "cannot be assigned to"),
        ("real r; wire w = r ==? 1;", "does not work on a real"),
        ("int a [2][3]; initial a = 0;", "array of 3-element arrays of 32-bit values\n"),
    ]);
}

#[test]
fn their_legal_neighbours_are_taken() {
    for items in [
        "localparam N = 2; (* depth = N + 1, keep = true, logic = 1, note = \"a = b\" *) wire w;",
        "initial $display(relay::M);",
        "part p (0); localparam N = $bits(p.data);",
        "task k; input [3:0] a; reg [4 - 1:0] a; endtask",
        "task k; input a; reg [3:0] a; input [3:0] b; reg b; endtask",
        "function f; disable f; endfunction",
        "int n; initial void'($cast(n, 1));",
    ] {
        assert_eq!(elaborate(items).unwrap().warnings(), [""; 0], "{items}");
    }
}

#[test]
fn code_that_nothing_calls_is_checked() {
    refuses(&[
        ("function int f(); return missing; endfunction", "`missing` is not declared"),
        ("task k; $dispaly(1); endtask", "`$dispaly` is an unknown system task"),
        ("initial if (0) missing = 1;", "`missing` is not declared"),
    ]);
}

#[test]
fn what_is_seldom_meant_is_a_warning() {
    for (items, wanted) in [
        ("wire [3:0] w; part #(8) p (.data(w));", "port `data` has 8 bits, and is connected to 4"),
        ("wire [3:0] w; part p (.data(), .done(w[1:0]));", "port `done` has 1 bit, and is connected to 2"),
        ("wire a; wire [1:0] w = {a, 1};", "takes 32 bits of the concatenation"),
        ("wire w; part p (.done(w));", "the input `data` of `p` is not connected"),
        ("wire ready; assign redy = 1;", "`redy` is not declared, so it is a net of one bit"),
        ("int n; always @(n) begin int twice = 2 * n; end", "`twice` gets this value only once"),
        ("initial repeat (2) begin int sum = 0; end", "`sum` gets this value only once"),
        ("task add; int sum = 0; endtask initial add;", "`sum` gets this value only once"),
    ] {
        let design = elaborate(items).unwrap();
        assert!(matches!(design.warnings(), [only] if only.contains(wanted)), "{items}: {:?}", design.warnings());
    }
    let fine = "typedef enum {A, B} kind; kind e; localparam N = 1; part #(8) p (N), q (0); wire [2:0] w = {3{1}};
        always @(e) begin static int runs = 0; automatic int next = runs + 1; const int ONE = 1; end
        initial begin int first = 1; e = e == A ? B : A; e = kind'(1); e = e.next; e = 'x; end";
    assert_eq!(elaborate(fine).unwrap().warnings(), [""; 0]);
}

#[test]
fn a_broken_promise_fails_the_run() {
    let error = |flags: &[String], statement: &str| {
        let text = format!(
            "module t; logic [1:0] a = 1, b = 1; logic y; always_comb {statement}
             initial begin #1 a = 2; b <= 2; #1 a = 3; #1 a = 0; end endmodule"
        );
        let mut sources = fud3_sim::Sources::new().text("t.sv", text);
        sources.read_flags(flags, &fud3_sim::Disk, &|_| None).unwrap();
        crate::run_on_both(&sources.compile().unwrap()).error.unwrap_or_default()
    };
    for (statement, wanted) in [
        ("unique case (a) 1, 2: y = 0; 3: y = 1; endcase", "t.sv:1: `unique` is violated: no branch matches"),
        (
            "unique0 casez (a) 2'b1?: y = 0; 2'b?1: y = 1; endcase",
            "t.sv:1: `unique0` is violated: several branches match",
        ),
        ("priority if (a[0]) y = 0; else if (a[1]) y = 1;", "t.sv:1: `priority` is violated: no branch matches"),
        ("priority case (1) a[0]: y = 0; a[1]: y = 1; default: y = 0; endcase", ""),
        // Both hold only until the non-blocking assignment is made.
        ("unique0 if (a == 2) y = 0; else if (b == 1) y = 1;", ""),
    ] {
        assert_eq!(error(&[], statement), wanted, "{statement}");
        assert_eq!(error(&["--no-assert-case".to_owned()], statement), "");
    }
}

#[test]
fn a_command_runs_only_where_that_is_allowed() {
    let text = r#"module t; initial begin
        $fdisplay($fopenw("note"), "noted"); $write("first "); $display($system("cat note; exit 3") == 3);
    end endmodule"#;
    let run = |allowed| crate::run(&compile(text).unwrap(), fud3_sim::Settings::new().shell(allowed));
    assert_eq!(run(true).printed, "first noted\n1\n");
    assert!(run(false).error.unwrap().contains("t.sv:2: `$system` runs commands only"));
}

#[test]
fn what_is_not_supported_matters_only_in_a_module_that_is_used() {
    let text = "module t; if (0) checks c (); endmodule
        module checks; trireg #(1, 2, 3) n; module inner; endmodule endmodule : checks
        interface link; clocking cb @(posedge a); endclocking endinterface
        module harness; checks c (); endmodule";
    let compile = |top| fud3_sim::Sources::new().text("t.sv", text).top(top).compile();
    assert!(compile("t").is_ok());
    let message = compile("harness").err().unwrap().to_string();
    assert!(message.contains("charge decays") && message.contains("t.sv:2:"), "{message}");
}
