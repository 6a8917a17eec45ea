//! One run reports each mistake once, and nothing that only follows from one.

use fud3_sim_verilog_syntax::{Options, Parsed, parse};
use fud3_source::Sources;

use crate::{Folder, modules};

fn read(files: &[(&str, &str)]) -> (Parsed, Vec<String>) {
    let options = Options { files: files.iter().map(|(name, _)| name.into()).collect(), ..Options::default() };
    let mut sources = Sources::default();
    let folder = Folder::of(files);
    let parsed = parse(&options, &folder, &mut sources);
    assert_eq!(folder.asked.take().len(), files.len(), "each file is read once");
    let places = parsed.mistakes.iter().filter_map(|mistake| sources.place(mistake.span()?));
    let places = places.map(|place| format!("{}:{}", place.file, place.line)).collect();
    (parsed, places)
}

/// Each line that ends in `//!` has a mistake, and no other does.
#[track_caller]
fn marked(text: &str) {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("//!"));
    let wanted: Vec<_> = lines.map(|(number, _)| format!("t.sv:{number}")).collect();
    let (parsed, places) = read(&[("t.sv", text)]);
    assert_eq!(places, wanted, "{:#?}", parsed.mistakes);
}

#[test]
fn items_and_statements_are_read_past() {
    marked(
        "module a (input x, output 3); //!
           wire p = ; //!
           wire q = 1 +; //!
           wire r = 1 //!
           wire s = 4'b12; //!
           assign s = `NOWHERE; //!
           always @(posedge x begin //!
             if (p) begin q <= 1; end else q <= 0;
           end
           initial begin
             if p) begin //!
               q = 1;
             end else begin
               q = 0;
             end
             for (int i = ; i < 3; i++) begin //!
               q = i;
             end
             fork q = ; join_any //!
           end
         endmodule
         module b; assign = 3; endmodule //!",
    );
}

#[test]
fn a_construct_with_a_wrong_head_is_skipped_whole() {
    marked(
        "module a;
           function int f(int 3); //!
             f = 1;
           endfunction : f
           typedef struct {
             int a b; //!
             int c;
           } t;
           always_comb case (a b) //!
             0: begin case (c) 1: x = 1; endcase end
             default: x = 0;
           endcase
           always_comb case (a)
             0: x = ; //!
             1 x = 1; //!
             default: x = 0;
           endcase
         endmodule",
    );
}

#[test]
fn a_missing_or_spare_end_is_one_mistake() {
    marked("module a;\ninitial begin\nif (x) begin\ny = 1;\nalways y = 0; //!\nwire w;\nendmodule");
    marked("module a;\ninitial begin y = 1; end\nend //!\nwire w;\nendmodule");
    marked("module a;\ninitial begin\n/* open //!\nend\nendmodule");
}

#[test]
fn the_tree_keeps_what_is_sound_and_marks_what_is_not() {
    let (parsed, _) = read(&[("t.sv", "module a; wire = 1; wire w; endmodule\nmodule b; endmodule")]);
    let found: Vec<_> = modules(&parsed.tree).iter().map(|it| (it.items.len(), it.refusal.is_some())).collect();
    assert_eq!(found, [(1, true), (0, false)]);
    assert!(!parsed.has_gaps);
    assert!(read(&[("t.sv", "typedef 3 t;\nmodule b; endmodule")]).0.has_gaps);
}

#[test]
fn a_refused_feature_waits_in_its_module() {
    let text = "module a; checker c; rand bit free; endchecker endmodule\nmodule b; covergroup g @@(begin f); endgroup endmodule\nmodule c; wire = 1; endmodule";
    let (parsed, places) = read(&[("t.sv", text)]);
    assert_eq!(places, ["t.sv:3"]);
    assert!(modules(&parsed.tree)[..2].iter().all(|module| module.refusal.as_ref().unwrap().is_unsupported()));
}

#[test]
fn each_dot_v_file_has_its_own_keywords() {
    let old = "module old; reg bit, sequence; endmodule";
    let new = "module young; logic a; always_comb a = 0; endmodule";
    assert!(read(&[("old.v", old), ("new.v", new)]).1.is_empty());
    let wrong = "module wrong;\nreg bit;\nwire = 1;\nendmodule";
    assert_eq!(read(&[("wrong.v", wrong), ("new.v", &new.replace("= 0", "=\n"))]).1, ["wrong.v:3", "new.v:2"]);
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    let (parsed, places) = read(&[("t.sv", &format!("module a;\n{}endmodule", "wire = 1;\n".repeat(5000)))]);
    assert_eq!(places.len(), 100);
    assert_eq!(parsed.mistakes[100].message, "reading stops after 100 mistakes");
}
