//! Rust callers get diagnostics as values.

use fud3_sim::{Kind, Severity, Sources};

#[test]
fn an_error_has_its_diagnostics_and_their_places() {
    let text = "module a;\n  wire x = ;\nendmodule\nmodule b; covergroup g @@(begin f); endgroup endmodule";
    let error = Sources::new().text("t.sv", text).compile().unwrap_err();
    let found =
        error.diagnostics().iter().map(|it| (it.kind, &*it.labels[0].file, it.labels[0].line, it.labels[0].column));
    assert_eq!(Vec::from_iter(found), [(Kind::Mistake, "t.sv", 2, 12), (Kind::Unsupported, "t.sv", 4, 25)]);
}

#[test]
fn a_warning_has_its_name_and_the_severity_that_flags_give_it() {
    let text = "module leaf (input [7:0] p); endmodule module t; reg [3:0] y; leaf u (y); endmodule";
    let sources = Sources::new().text("t.sv", text);
    let found = |sources: Sources| Vec::from_iter(sources.lint().iter().map(|it| (it.name, it.severity)));
    assert_eq!(found(sources.clone()), [(Some("PORTWIDTH"), Severity::Warning)]);
    assert_eq!(found(sources.warning_flag("-Werror-WIDTH")), [(Some("PORTWIDTH"), Severity::Error)]);
}
