//! The shapes that elaboration gives the engines, on which their speed depends.

use std::fmt::Write;

use fud3_sim_ir::{Design, ExprKind, Node, ProcessKind, Stmt};
use fud3_sim_passes::Pass;
use fud3_source::Sources;

use crate::{compile, run_on_both};

/// The design, if the text is accepted. It must then be well formed.
fn try_lower(text: &str) -> Option<Design> {
    let lower = || {
        let mut sources = Sources::default();
        let tree = fud3_sim_verilog_syntax::parse_text("t.sv", text, &mut sources).ok()?;
        let mut design = fud3_sim_verilog::elaborate(&tree, &sources, &Default::default()).ok()?.design;
        design.verify().unwrap_or_else(|fault| panic!("{fault}"));
        let verify = |pass: &Pass, design: &Design| {
            design.verify().unwrap_or_else(|fault| panic!("after `{}`: {fault}", pass.name));
        };
        fud3_sim_passes::run(&mut design, &Default::default(), verify).unwrap();
        Some(design)
    };
    let thread = std::thread::Builder::new().stack_size(1 << 28);
    std::thread::scope(|scope| {
        thread.spawn_scoped(scope, lower).unwrap().join().unwrap_or_else(|_| panic!("in:\n{text}"))
    })
}

fn lowered(text: &str) -> Design {
    try_lower(text).expect("the design is accepted")
}

/// The first process of a module with some variables and these items.
fn first_process(items: &str) -> fud3_sim_ir::Process {
    lowered(&format!("module t; logic clk; logic [3:0] a, b, y; integer i; {items} endmodule")).processes[0].clone()
}

fn depth(node: Node) -> usize {
    let mut deepest = 0;
    node.for_each_child(&mut |child| deepest = deepest.max(depth(child)));
    deepest + 1
}

#[test]
fn blocks_that_are_plain_logic_are_combinational() {
    for block in [
        "always @* y = a + b;",
        "always @(a or b) y = a + b;",
        "always @(a[1:0], b) y = a[1:0] + b;",
        "always @(a) begin b = a + 1; y = b; end",
        "always @* if (a[0]) y <= b;",
        "always_latch if (a[0]) y <= b; else y <= y;",
        "always @* begin y = 0; for (i = 0; i < 4; i++) y += a[i]; end",
        "always @* begin y = ~a; if (0) $display(a); end",
        "always @* assert (a != b);",
    ] {
        let process = first_process(block);
        assert_eq!(process.kind, ProcessKind::Comb, "{block}");
        let is_late = |stmt| Node::Stmt(stmt).any(&mut |node| matches!(node, Node::Stmt(Stmt::NonBlocking { .. })));
        assert!(!process.body.iter().any(is_late), "{block}");
    }
}

#[test]
fn blocks_whose_runs_can_be_told_apart_wait_for_their_list() {
    for block in [
        "always @(a) y = a + b;",
        "always @(a) y = 1;",
        "always @* y = y + a;",
        "always @* $display(a);",
        "always @* y <= #1 a;",
        "always @* begin b <= a; y <= b; end",
        "always @* if (clk) y <= a; always @(posedge clk) b <= y;",
        "always @(posedge clk) y <= a;",
    ] {
        assert!(matches!(first_process(block).kind, ProcessKind::Clocked(_)), "{block}");
    }
}

#[test]
fn a_port_and_a_whole_variable_are_one() {
    let design = lowered(
        "module inner (input [3:0] d, output logic [3:0] q); always_comb q = ~d; endmodule
         module middle (input [3:0] d, output logic [3:0] q); inner i (.*); endmodule
         module t; logic [3:0] a; wire [3:0] b; middle m (a, b); endmodule",
    );
    assert_eq!((design.vars.len(), design.processes.len()), (2, 1));
    assert!(design.scopes.iter().all(|scope| scope.signals.len() == 2));
}

#[test]
fn equal_instances_share_one_checked_body() {
    let text = "module leaf #(parameter int WIDTH = 4) (input [WIDTH-1:0] d); wire [WIDTH-1:0] q = ~d; endmodule
        module t;
          for (genvar i = 0; i < 1000; i++) leaf #(.WIDTH(i - i + 8)) equal (i);
          leaf #(9) other (0);
        endmodule";
    let mut sources = Sources::default();
    let tree = fud3_sim_verilog_syntax::parse_text("t.sv", text, &mut sources).unwrap();
    let design = fud3_sim_verilog::check(&tree, &sources, &Default::default()).design;
    assert_eq!(design[design.tops[0]].instances.len(), 1001);
    assert_eq!(design.bodies.iter().filter(|body| body.name == "leaf").count(), 2);
    assert_eq!(lowered(text).vars.iter().filter(|var| var.name == "q").count(), 1001);
}

#[test]
fn temporaries_are_locals() {
    let design = lowered(
        "module t; logic clk; logic [3:0] a, y, z; integer i;
           function [3:0] twice(input [3:0] v); reg [3:0] sum; begin sum = v + v; twice = sum; end endfunction
           always @(posedge clk) begin : step reg [3:0] next; next[1:0] = a; next[3:2] = 0; y <= twice(next); end
           always @* for (i = 0; i < 4; i = i + 1) z[i] = a[3-i];
         endmodule",
    );
    let names: Vec<_> = design.vars.iter().map(|var| &var.name).collect();
    assert_eq!(names, ["clk", "a", "y", "z", "i"]);
    let writes = fud3_sim_ir::Usage::of_process(&design, &design.processes[1]).writes;
    assert_eq!(writes, [fud3_sim_ir::VarId(3)]);
}

#[test]
fn constants_fold_and_literals_widen_nothing() {
    let process = first_process("localparam N = 2; always_comb case (a) N + 1: y = b[N+:2] + 1; endcase");
    let [Stmt::Case { subject, arms, .. }] = &process.body[..] else { panic!("{process:?}") };
    assert!(matches!(subject.kind, ExprKind::Var(_)) && arms[0].0[0].value.to_u64() == Some(3));
    let is_slow =
        |node| matches!(node, Node::Expr(expr) if expr.width() > 4 || matches!(expr.kind, ExprKind::Select(..)));
    assert!(!Node::Stmt(&process.body[0]).any(&mut { is_slow }), "{process:?}");
}

#[test]
fn long_chains_are_shallow() {
    let mut choice = String::new();
    let mut any = String::new();
    for n in 0..3000 {
        write!(choice, "a == {n} ? {} : ", 2 * n).unwrap();
        write!(any, "a == {} | ", 3 * n).unwrap();
    }
    let text = format!(
        "module t; logic [15:0] a; wire [15:0] y = {choice} 0; wire z = {any} 1'b0;
           initial begin a = 2997; #1 $display(\"%0d %b\", y, z); end endmodule"
    );
    assert!(lowered(&text).processes.iter().flat_map(|it| &it.body).all(|stmt| depth(Node::Stmt(stmt)) < 30));
    assert_eq!(run_on_both(&compile(&text).unwrap()).printed, "5994 1\n");
}

/// Swaps words about in the designs under `tests/cases`. Most results parse, and so reach elaboration.
#[test]
fn a_damaged_design_is_refused_or_well_formed() {
    let rounds = std::env::var("MUTATIONS").map_or(8, |rounds| rounds.parse().unwrap());
    let mut paths: Vec<_> = std::fs::read_dir("tests/cases/language").unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    let mut random = fastrand::Rng::with_seed(1800);
    let mut accepted = 0;
    for path in paths {
        let source = std::fs::read_to_string(path).unwrap();
        let code = source.lines().filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join("\n");
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let pieces: Vec<_> = code.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
        let words: Vec<_> = (0..pieces.len()).filter(|&at| is_word(&pieces[at][0])).collect();
        for _ in 0..rounds {
            let mut damaged = pieces.clone();
            damaged[*random.choice(&words).unwrap()] = pieces[*random.choice(&words).unwrap()];
            let text = String::from_utf8(damaged.concat()).unwrap();
            accepted += usize::from(try_lower(&text).is_some());
        }
    }
    assert!(accepted > 0);
}
