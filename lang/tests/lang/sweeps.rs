//! Tests, packages, list ports, parameters and maps.

use expect_test::expect;

use crate::harness::{PRELUDE, check};

fn messages(text: &str) -> String {
    check(&format!("{PRELUDE}{text}")).diagnostics.iter().map(|found| format!("{}\n", found.message)).collect()
}

#[test]
fn they_are_formatted() {
    let text = r#"import packages . lib as lib ;
package lib{git="https://example.com/lib.git";tag="v1";}
environment eda{conda=["yosys"];}
op link(objects:[obj{debug=true;}],script:Path,flags:[String]=["-s"])->(out:obj){run=`ld`;}
let sizes:[String:Int]=["small":1,"n${2}":2,];
test  smoke=[
"a":x, # first
"b":y];
"#;
    expect![[r#"
        import packages.lib as lib;
        package lib { git = "https://example.com/lib.git"; tag = "v1"; }
        environment eda { conda = ["yosys"]; }
        op link (objects : [obj { debug = true; }], script : Path, flags : [String] = ["-s"])
          -> (out : obj) { run = `ld`; }
        let sizes : [String : Int] = ["small": 1, "n${2}": 2];
        test smoke = [
          "a": x, # first
          "b": y,
        ];
    "#]]
    .assert_eq(&fud3_lang::format(text).unwrap());
}

#[test]
fn their_mistakes_are_named() {
    expect![[r#"
        an output is one file
        a port cannot have a default
        a parameter has no tags
        the default of the parameter `n` has the wrong type
        `[obj]` has no fields
        the keys of a map are strings
        the values of this map have different types
        the keys of a map are strings
        this cannot be a test
        a package has no field `gti`
        the field `environment` has the wrong type
    "#]]
    .assert_eq(&messages(
        r#"
        op a (src : src) -> (out : [obj]) { run = `true`; }
        op b (src : src = 1) -> (out : obj) { run = `true`; }
        op c (n : Int { debug = true; }) -> (out : obj) { run = `true`; }
        op d (n : Int = "one") -> (out : obj) { run = `true`; }
        op e (all : [obj]) -> (out : obj) { when = all.debug; run = `true`; }
        let f : [Int : Int] = ["a": 1];
        let g = ["a": 1, "b": true];
        let h = [./a: 1];
        test i = ["a": 1];
        package j { gti = "x"; }
        tool k { environment = "eda"; }
        "#,
    ));
}
