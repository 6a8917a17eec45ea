//! The standard's rules that need no scopes and no types.

use crate::{refused, tree};

#[test]
fn an_item_stands_only_where_the_grammar_has_it() {
    for (text, wanted) in [
        ("initial x = 1;", "a process must be inside a module"),
        ("package p; m u (); endpackage", "a package cannot hold an instance"),
        ("package p (input a); endpackage", "expected `;`"),
        ("program p; always #1; endprogram", "a program cannot hold an `always` block"),
        ("program p; module m; endmodule endprogram", "a program cannot hold a module"),
        ("interface i; and (a, b, c); endinterface", "an interface cannot hold a gate"),
        ("module m; modport p (input a); endmodule", "a module cannot hold a modport"),
        ("module m; if (1) specparam s = 1; endmodule", "a generate block cannot hold a `specparam`"),
        ("module m (a); generate input a; endgenerate endmodule", "a generate block cannot hold a port"),
        ("module m; export p::*; endmodule", "a module cannot hold an `export`"),
        ("package p; automatic int n; endpackage", "can be `automatic`"),
    ] {
        refused(text, &[wanted]);
    }
    tree("module m; module inner; endmodule program p; initial; endprogram if (1) begin task t; endtask end endmodule");
}

#[test]
fn declarations_and_blocks_are_whole() {
    for (text, wanted) in [
        ("module m; parameter P; endmodule", "`P` needs a value"),
        ("module m #(localparam P); endmodule", "`P` needs a value"),
        ("module m #(signed P = 1); endmodule", "needs `parameter`"),
        ("module m (inout var a); endmodule", "cannot be a `var`"),
        ("module m; initial a: begin : a end endmodule", "both a label and a name"),
        ("module m; task t; fork return; join endtask endmodule", "cannot leave a `fork`"),
        ("module m; initial for (int i; i < 2; i++); endmodule", "needs a first value"),
        ("module m; n u (.*, .*); endmodule", "only one `.*`"),
        ("module m; n u (a, .*); endmodule", "cannot be mixed"),
        ("module m (input wire var a); endmodule", "both a net and a `var`"),
        ("module m; initial for (i = 0; i < 2; i <= i + 1); endmodule", "assigns with `=`"),
        ("module m; initial a += #1 b; endmodule", "only `=` and `<=`"),
        ("module m; assert #1 (a); endmodule", "`#0` or `final`"),
        ("module m; wire class; endmodule", "found the keyword `class`"),
        ("module m; not #(1, 2, 3) (a, b); endmodule", "at most two delays"),
        ("module m; timeunit 1ns; timeunit 1ps; endmodule", "differs"),
        ("module m; timeunit 1ps / 1ns; endmodule", "coarser"),
        ("module m; wire w; timeunit 1ns; endmodule", "before any other item"),
    ] {
        refused(text, &[wanted]);
    }
    tree("module m #(P, int Q); timeunit 1ns; wire w; timeunit 1ns; endmodule");
}

#[test]
fn a_type_has_only_the_parts_that_fit_it() {
    for (text, wanted) in [
        ("real signed r;", "only an integral type"),
        ("struct signed { int a; } s;", "only an integral type"),
        ("int [1:0] i;", "cannot have packed dimensions"),
        ("struct { int a; } [1:0] s;", "cannot have packed dimensions"),
        ("logic [$] q;", "needs a range"),
        ("module m (input [] a); endmodule", "needs a range"),
        ("struct packed { int a = 1; } s;", "cannot have a default"),
    ] {
        refused(text, &[wanted]);
    }
    tree("int unsigned i; struct packed signed { int a; } [1:0] s; struct { int a = 1; } t; enum { A } [1:0] e;");
}

#[test]
fn directives_have_their_operands() {
    for (text, wanted) in [
        ("`pragma", "expected a name"),
        ("`line 3 \"a.sv\" 7", "0, 1 or 2"),
        ("`line 3 a.sv 0", "0, 1 or 2"),
        ("`nounconnected_drive pull0", "takes no strength"),
        ("`define include 1", "is a directive"),
        ("`define HALF \"open", "must end in it"),
        ("module m;\n`resetall\nendmodule", "inside a module"),
        ("`define WIDTH 8\nparameter P = `WIDHT;", "did you mean `WIDTH`?"),
        ("m\0o\0d\0", "byte-order mark"),
    ] {
        refused(text, &[wanted]);
    }
    tree("`line 3 \"a/b.sv\" 0 // generated\n`pragma once\n`include \"constants.vams\"\nparameter P = `M_PI;");
}

#[test]
fn a_primitive_agrees_with_its_table() {
    for (ports, table, wanted) in [
        ("(a, y); output y; input a;", "0 : 1;", "`a` must be declared once, as an output"),
        ("(y, a); output y;", "0 : 1;", "`a` must be declared once, as an input"),
        ("(y, a); output y; input a, b;", "0 : 1;", "`b` is not a port"),
        ("(output y, input [1:0] a);", "0 : 1;", "one bit"),
        ("(y, a); output y; input a; reg a;", "0 : 1;", "only a primitive's output"),
        ("(y, a); output y; input a; initial y = 0;", "0 : 1;", "is a `reg`"),
        ("(output reg y = 2, input a);", "0 : ? : 1;", "0, 1 or"),
        ("(output reg y, input a);", "0 : 1;", "has a state"),
        ("(output y, input a);", "0 : ? : 1;", "has a state"),
        ("(output y, input a);", "", "no rows"),
    ] {
        refused(&format!("primitive p {ports} table {table} endtable endprimitive"), &[wanted]);
    }
}
