//! What `-Wall` finds, and the look-alikes that it must let be.

use fud3_sim::Sources;

const PORTS: &str = "input logic clk, en, input logic [1:0] sel, input logic [7:0] d, output logic [7:0] q";

/// The messages of one warning about the items of a module with the ports above.
#[track_caller]
fn messages(name: &str, items: &str) -> Vec<String> {
    let text = format!("module t ({PORTS}); {items} endmodule");
    let found = Sources::new().text("t.sv", text).warning_flag("-Wall").lint();
    assert!(!found.iter().any(|it| it.is_error()), "{items}: {found:?}");
    found.into_iter().filter(|it| it.name == Some(name)).map(|it| it.message).collect()
}

/// Each of `wrong` gets one warning with its text, and none of `right` gets any.
#[track_caller]
fn check(name: &str, wrong: &[(&str, &str)], right: &[&str]) {
    for (items, wanted) in wrong {
        let found = messages(name, items);
        assert!(matches!(&found[..], [only] if only.contains(wanted)), "{items}: {found:?}");
    }
    for items in right {
        assert_eq!(messages(name, items), [""; 0], "{items}");
    }
}

#[test]
fn latches() {
    let wrong = [
        ("always_comb if (en) q = d;", "`q`"),
        ("always @* begin q[3:0] = 0; if (en) q[7:4] = 1; end", "`q`"),
        ("always @(sel) case (sel) 0, 1, 2: q = 1; endcase", "`q`"),
        ("always_comb case (1'b1) sel[0]: q = 0; sel[1]: q = 1; endcase", "`q`"),
        ("always_comb q[sel] = en;", "`q`"),
        ("always_comb for (int i = 0; i < 8; i++) if (d[i]) q[i] = 1;", "`q`"),
        ("logic [7:0] held; always_comb begin if (en) held = d; q = held; end", "`held`"),
    ];
    let right = [
        "always_latch if (en) q = d;",
        "always_comb begin q = 0; if (en) q = d; end",
        "always_comb if (en) q = d; else {q[7:4], q[3:0]} = 0;",
        "always_comb casez (sel) 2'b1?: q = 0; 2'b0?: q = 1; endcase",
        "always_comb unique case (1'b1) sel[0]: q = 0; sel[1]: q = 1; endcase",
        "always @* (* parallel_case, full_case *) case (sel) 0, 1: q = 1; endcase",
        "localparam ON = 1; always_comb if (ON) q = d;",
        "always_comb for (int i = 0; i < 8; i++) if (i < 4) q[i] = 0; else if (i >= 4) q[i] = 1;",
        "integer i; always_comb begin q = 0; if (en) for (i = 0; i < 8; i++) q[i] = d[i]; end",
        "task clear; q = 0; endtask always_comb begin clear; if (en) q = d; end",
    ];
    check("LATCH", &wrong, &right);
}

#[test]
fn values_that_are_cut() {
    let wrong = [
        ("assign q = {d, en};", "9 bits is cut to 8"),
        ("assign q = 256;", "9 bits is cut to 8"),
        ("wire [1:0] w = d + 1;", "8 bits is cut to 2"),
        ("function f(bit [1:0] a); return 0; endfunction wire w = f(d);", "8 bits is cut to 2"),
        ("module leaf (input a); endmodule leaf u (~sel);", "2 bits is cut to 1"),
    ];
    let right = [
        "always_ff @(posedge clk) q <= en ? q + 1 : '0;",
        "localparam int N = 200; assign q = N - 1;",
        "assign q = -1;",
        "assign q = 8'({d, en});",
        "wire [1:0] w = d >> 6;",
        "wire [3:0] w = $countones(d);",
        "localparam WIDE = 0; assign q = WIDE ? {d, d} : d;",
    ];
    check("WIDTHTRUNC", &wrong, &right);
}

#[test]
fn values_that_are_padded() {
    let wrong = [("assign q = sel;", "2 bits is padded to 8"), ("wire w = sel == d;", "compared with one of 8")];
    let right = ["assign q = 1'b1;", "wire [8:0] sum = d + d;", "assign q = $signed(sel);", "assign q = 1 << sel;"];
    check("WIDTHEXPAND", &wrong, &right);
}

#[test]
fn selects_out_of_range() {
    let wrong = [
        ("wire w = d[8];", "the index 8 is outside the range [7:0]"),
        ("assign q[1-:4] = 0;", "the index -2"),
        ("logic m [1:4]; initial m[0] = 0;", "the range [1:4]"),
        ("for (genvar i = 0; i < 8; i++) assign q[i] = d[i + 4];", "the index 8"),
    ];
    let right = [
        "for (genvar i = 0; i < 8; i++) assign q[i] = i == 0 ? en : d[i - 1];",
        "for (genvar i = 0; i < 8; i++) assign q[i] = i > 0 && d[i - 1];",
        "localparam N = 8; initial if (N < 8) q[N] = 0;",
    ];
    check("SELRANGE", &wrong, &right);
}

#[test]
fn signals_that_nothing_reads() {
    let with_ports_read = |items| format!("assign q = {{clk, en, sel, d}}; {items}");
    for (items, wanted) in [
        ("wire w = en;", &["nothing reads `w`"][..]),
        ("wire [1:8] w = d; initial $display(w[3:4], w[8]);", &["nothing reads the bits [1:2, 5:7] of `w`"]),
        ("function f(a, b); return a; endfunction", &["nothing reads `b`"]),
        ("wire unused_bits = en;", &[]),
        ("wire probe /* verilator public */;", &[]),
        ("wire [7:0] w = d; initial $display(w[sel]);", &[]),
        ("wire w = en; localparam LOUD = 0; initial if (LOUD) $display(w);", &[]),
        ("module leaf; wire w = 1; endmodule leaf u (); initial $display(u.w);", &[]),
    ] {
        assert_eq!(messages("UNUSEDSIGNAL", &with_ports_read(items)), wanted, "{items}");
    }
}

#[test]
fn signals_that_nothing_drives() {
    let wrong =
        [("", "nothing drives `q`"), ("assign q[5:0] = 0;", "the bits [7:6] of `q`"), ("wire w; assign q = w;", "`w`")];
    let right = [
        "tri1 w; logic v = 0; assign q = {w, v};",
        "logic [7:0] m [4]; initial $readmemh(\"m.hex\", m); assign q = m[sel];",
        "task set(output [7:0] v); v = 1; endtask initial set(q);",
        "module leaf (output [7:0] y); assign y = 0; endmodule leaf u (q);",
    ];
    check("UNDRIVEN", &wrong, &right);
}

#[test]
fn several_drivers() {
    let wrong = [("always_ff @(posedge clk) q <= d; always_comb q[0] = en;", "`q` is assigned in more than one")];
    let right = [
        "always_ff @(posedge clk) q[7:1] <= 0; always_comb q[0] = en;",
        "initial q = 0; always @(posedge clk) q <= d;",
        "logic m [4]; always @(posedge clk) m[sel] <= 0; always @(posedge en) m[d] <= 1;",
        "integer i; always @* for (i = 0; i < 4; i++) q[i] = 0; always @* for (i = 4; i < 8; i++) q[i] = 1;",
    ];
    check("MULTIDRIVEN", &wrong, &right);
}

#[test]
fn cases_that_lack_a_value() {
    let wrong = [
        ("initial case (sel) 0, 1, 3: ; endcase", "`2'h2`"),
        ("initial case (sel) 2'b0x, 2'b10, 2'b11, 4: ; endcase", "`2'h0`"),
        ("initial case (d) inside [0:99], [101:$]: ; endcase", "`8'h64`"),
        ("enum {A, B, C} e; initial unique case (e) A, C: ; endcase", "`B`"),
    ];
    let right = [
        "initial case (sel) 0: ; default: ; endcase",
        "localparam N = 2; initial case (sel) 0, 1, N, N + 1: ; endcase",
        "initial casex (sel) 2'b0x, 2'b10, '1: ; endcase",
        "initial case ($signed(sel)) -2, -1, 0, 1: ; endcase",
        "initial case (d) inside [0:100], [101:255]: ; endcase",
        "enum {A, B, C} e; initial case (e) A, B, C: ; endcase",
        "initial unique0 case (sel) 0: ; endcase",
    ];
    check("CASEINCOMPLETE", &wrong, &right);
}

#[test]
fn sensitivity_lists_that_lack_a_signal() {
    let wrong = [
        ("always @(d) q = en ? d : sel;", "lacks `en`, `sel`"),
        ("always @(d[3:0]) q = d;", "lacks `d`"),
        ("function f(a); return a & en; endfunction always @(d) q = f(d);", "lacks `en`"),
    ];
    let right = [
        "always @(d or en) q = d + en;",
        "logic [7:0] v; always @(d) begin v = d; q = v; end",
        "always @(en) $display(d);",
        "event go; always @(go) q = d;",
    ];
    check("SENSINCOMPLETE", &wrong, &right);
}

#[test]
fn the_wrong_kind_of_assignment() {
    let wrong =
        [("always_ff @(posedge clk) q = d;", "`q`"), ("int n; always @(posedge clk) begin n++; q <= n; end", "`n`")];
    let right = [
        "logic [7:0] next; always @(posedge clk) begin next = d + 1; q <= next; end",
        "always @(posedge clk) for (int i = 0; i < 8; i++) q[i] <= en;",
        "always @(posedge clk) begin #1 q = d; end",
    ];
    check("BLKSEQ", &wrong, &right);
    check("COMBDLY", &[("always_comb q <= d;", "`<=`")], &["always_latch if (en) q <= d;", "always @(d) q <= #2 d;"]);
}

#[test]
fn a_warning_is_shown_only_when_asked_for_and_the_design_has_no_error() {
    let names = |text: &str, flag| {
        let found = Sources::new().text("t.sv", text).warning_flag(flag).lint();
        Vec::from_iter(found.iter().filter_map(|it| it.name))
    };
    let latch = "module t (input en, d, spare, output logic q); always_comb if (en) q = d; endmodule";
    assert_eq!(names(latch, "-Wall"), ["UNUSEDSIGNAL", "LATCH"]);
    assert_eq!(names(latch, "-Wwarn-LATCH"), ["LATCH"]);
    assert_eq!(names(latch, "-Wno-fatal"), [""; 0]);
    assert_eq!(names(&latch.replace("= d", "= dd"), "-Wall"), ["UNDECLARED"]);
}

#[test]
fn a_dropped_assertion_counts_as_a_reader() {
    let text = "module t (input clk, valid, spare); assert property (@(posedge clk) valid |=> !valid); endmodule";
    let mut sources = Sources::new().text("t.sv", text).warning_flag("-Wall");
    sources.read_flags(&["-gno-assertions".to_owned()], &fud3_sim::Disk, &|_| None).unwrap();
    let found: Vec<_> = sources.lint().into_iter().map(|it| it.message).collect();
    assert_eq!(found, ["nothing reads `spare`"]);
}
