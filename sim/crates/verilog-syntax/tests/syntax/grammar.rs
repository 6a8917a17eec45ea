//! The shape of the tree.

use fud3_sim_verilog_syntax::ast::{AnsiPort, Direction, ItemKind, Ports, StmtKind, Timescale};

use crate::{modules, tree, value};

#[test]
fn every_construct_parses() {
    let tree = tree(include_str!("everything.sv"));
    let names: Vec<_> = modules(&tree).iter().map(|module| &tree.names[module.name.name]).collect();
    assert_eq!(names, ["shapes", "bus", "toggle", "old_style", "everything"]);
}

#[test]
fn operators_bind_as_the_standard_says() {
    for (text, wanted) in [
        (
            "a || b && c | d ^ e & f == g < h << i + j * k ** l",
            "(LogicalOr a (LogicalAnd b (Or c (Xor d (And e (Eq f (Lt g (Shl h (Add i (Mul j (Pow k l)))))))))))",
        ),
        ("a - b - c", "(Sub (Sub a b) c)"),
        ("-a ** b ** c", "(Pow (Pow (Minus a) b) c)"),
        ("a ? b : c ? d : e", "(? a b (? c d e))"),
        ("a ? b ? c : d : e", "(? a (? b c d) e)"),
        ("a -> b ? c : d -> e", "(Implies a (Implies (? b c d) e))"),
        ("a + b inside {1, [2:3]} == c", "(Eq (inside (Add a b) of 2) c)"),
        ("a & &b ^~ ~c", "(Xnor (And a (And b)) (Not c))"),
        ("(w + 1)'(a.b[2]) + {2{c, d}}", "(Add (cast (Add w 1) a.b[2]) {2 of c d})"),
        ("(1:2:3) + (* note *) a", "(Add 2 a)"),
    ] {
        assert_eq!(value("", text), wanted);
    }
}

#[test]
fn a_port_inherits_from_the_one_before() {
    let tree = tree("module m (input [3:0] a, b, logic c, output d, [1:0] e); endmodule");
    let Ports::Ansi(ports) = &modules(&tree)[0].ports else { panic!("the ports are declared in the header") };
    let summary = |port: &AnsiPort| match port {
        AnsiPort::Data(port) => (port.direction, port.ty.packed.len(), port.names.len()),
        AnsiPort::Interface { .. } => panic!("no port is an interface"),
    };
    let wanted =
        [(Direction::Input, 1, 2), (Direction::Input, 0, 1), (Direction::Output, 0, 1), (Direction::Output, 1, 1)];
    assert_eq!(ports.iter().map(summary).collect::<Vec<_>>(), wanted);
}

#[test]
fn time_units_come_from_the_nearest_declaration() {
    let tree = tree(
        "module a; endmodule
         timeunit 1ms; module b; endmodule
         `timescale 10 ns / 1 ps
         module c; endmodule module d; timeunit 100ps; endmodule module e; endmodule",
    );
    let found: Vec<_> = modules(&tree).iter().map(|module| module.timescale).collect();
    let scale = |unit, precision| Some(Timescale { unit, precision });
    assert_eq!(found, [None, scale(-3, -3), scale(-8, -12), scale(-10, -12), scale(-8, -12)]);
    assert_eq!(tree.timescale, scale(-3, -3));
    assert_eq!(crate::tree("`timescale 1ns/1ps\ntask t; endtask `timescale 1s/1s").timescale, scale(-9, -12));
}

#[test]
fn a_chain_of_else_if_is_flat() {
    let tree = tree(&format!("module m; initial {} x = 0; endmodule", "if (a) x = 1; else ".repeat(5000)));
    let ItemKind::Process(_, body) = &modules(&tree)[0].items[0].kind else { panic!("not a process") };
    assert!(matches!(&body.kind, StmtKind::If(chain) if chain.arms.len() == 5000 && chain.otherwise.is_some()));
}
