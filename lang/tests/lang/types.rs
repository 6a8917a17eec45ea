//! The types that inference finds.

use fud3_lang::ast::{Namespace, Site};
use fud3_lang::types::{Scheme, Signature};
use fud3_lang::{Scope, type_at};

use crate::harness::{PRELUDE, check, mistakes};

/// Asserts the type of each expression, and that the printed type reads back as itself.
#[track_caller]
fn assert_types(cases: &[(&str, &str)]) {
    for (expression, wanted) in cases {
        let text = format!("{PRELUDE}let it = {expression};");
        assert_eq!(mistakes(&text), "", "in {expression}");
        let found = check(&text).names.lookup(Namespace::Value, "it").unwrap().to_string();
        assert_eq!(found, *wanted, "in {expression}");
        let declared = format!("{PRELUDE}let it : {found} = throw \"unused\";");
        assert_eq!(check(&declared).names.lookup(Namespace::Value, "it").unwrap().to_string(), found);
    }
}

#[test]
fn operators() {
    assert_types(&[
        ("1 + 2 * 3", "Int"),
        ("1 + 2.5", "Float"),
        (r#""a" + "b""#, "String"),
        (r#"./a + "/b""#, "Path"),
        ("x: y: x + y", "Addable a => a -> a -> a"),
        ("x: y: x + y - y", "Number a => a -> a -> a"),
        ("x: y: x < y -> x != y", "Ordered a => a -> a -> Bool"),
        (r#"x: x ++ ["a"]"#, "[String] -> [String]"),
        ("[{ a = 1; }] == []", "Bool"),
        ("range 0 3 |> map (n: -n > 1)", "[Bool]"),
    ]);
}

#[test]
fn let_is_polymorphic_and_recursive() {
    assert_types(&[
        (r#"let id = x: x; in { a = id 1; b = id "s"; }"#, "{ a : Int; b : String; }"),
        (r#"let both = [(id 1), length (id ["s"])]; id = x: x; in both"#, "[Int]"),
        ("let even = n: n == 0 || odd (n - 1); odd = n: n != 0 && even (n - 1); in odd", "Int -> Bool"),
        (r#"let show = x: "${x}"; in [show 1, show true]"#, "[String]"),
        ("x: let y = x; in y", "a -> a"),
        ("x: let inherit x; in x", "a -> a"),
        (r#"rec { id = x: x; n = id 1; s = id ""; }.s"#, "String"),
        ("let twice : Number a => a -> a = n: n + n; in { a = twice 1; b = twice 1.0; }", "{ a : Int; b : Float; }"),
        ("let f : a -> a = x: g x; g : b -> b = y: f y; in f", "a -> a"),
    ]);
}

#[test]
fn records() {
    assert_types(&[
        ("r: r.x", "{ x : a; ... } -> a"),
        ("r: r.a.b or 1", "{ a? : { b? : Int; ... }; ... } -> Int"),
        ("{ a, b ? 10 }: a + b", "{ a : Int; b? : Int; } -> Int"),
        ("let f = { a, b ? 10 }: a + b; in [f { a = 1; }, f { a = 1; b = 2; }]", "[Int]"),
        ("all @ { a, ... }: all", "{ a : a; ...b } -> { a : a; ...b }"),
        (r#"{ a = 1; b = 2; } // { b = "two"; c.d = 3; }"#, "{ a : Int; b : String; c : { d : Int; }; }"),
        ("r: r // { n = 1; }", "Record b => { n? : a; ...b } -> { n : Int; ...b }"),
        ("(given @ { n ? 0 }: { n = 1; } // given) { }", "{ n : Int; }"),
        ("map (r: { a = 1; } // r) [{ b = true; }]", "[{ a : Int; b : Bool; }]"),
        ("{ a = 1; } ? b", "Bool"),
        ("r: if r ? a then r.a else 0", "{ a? : Int; ... } -> Int"),
        ("r: if !(r ? a.b) then 0 else (x: r.a.b.c) 1", "{ a? : { b? : { c : Int; ... }; ... }; ... } -> Int"),
        ("r: r ? a && r.a || !(r ? b) || r.b", "{ a? : Bool; b? : Bool; ... } -> Bool"),
        ("r: if r ? a then 0 else r.a", "{ a : Int; ... } -> Int"),
        ("r: if r ? a || true then r.a else 0", "{ a : Int; ... } -> Int"),
        ("r: s: if r ? a then s.a else 0", "{ a? : a; ... } -> { a : Int; ... } -> Int"),
        (r#"{ a.b = 1; a = { c = 2; }; "x y" = 3; }"#, r#"{ a : { b : Int; c : Int; }; "x y" : Int; }"#),
        ("let inherit ({ a = 1; b = true; }) a b; in b", "Bool"),
    ]);
}

#[test]
fn files_and_commands() {
    assert_types(&[
        ("obj", "Path -> obj"),
        ("ops.compile", "{ src : src; } -> { out : obj; }"),
        ("(f: f.debug) (obj ./a.o)", "Bool"),
        ("({ debug, ... }: debug) (obj ./a.o)", "Bool"),
        ("x: `cat ${x}`", "Argument a => a -> Command"),
        ("f: if f.debug then `cat ${f}` else `true`", "File a => { debug : Bool; ...a } -> Command"),
        ("n: `echo $(( ${n} + $(cat ${./a}) ))`", "Int -> Command"),
        ("`${tools.cc} ${[[1], []]} ${`-c`}`", "Command"),
        ("native.pack { src = ./a; out = obj ./b; }", "Command"),
        ("derive { from = src ./a.c; to = obj { debug = true; }; set = { cc.level = 2; }; }", "obj"),
        ("let set = { cc.level = 2; }; in derive { from = [src ./a.c, obj ./b.o]; to = obj; inherit set; }", "obj"),
        ("map (op: derive { from = src ./a.c; to = obj; through = [op]; }) [ops.compile]", "[obj]"),
        ("from: to: derive { inherit from to; }", "File a, File b => a -> (Path -> b) -> b"),
    ]);
}

#[test]
fn declarations_check_in_any_order() {
    let text = r#"
        target all = { one = built; many = [built]; };
        let built = (ops.debug-compile { src = src ./a.c; }).out;
        op debug-compile = compile { debug = true; } { cost = 2; };
        state debug-obj = obj { debug = true; } { extensions = ["dbg"]; };
        option ld.flags : [String] = if config ? cc.level then ["-O${config.cc.level or 0}"] else [];
        tool ld { exe = ./bin/ld; version = ["-v"]; install = { apt = "binutils"; }; }
        op strip (src : debug-obj) -> (out : obj { debug = toInt (readFile out) > 0; }) {
          when = src.debug;
          needs = [./lib, src];
          env = { LEVEL = config.cc.level; };
          timeout = 0.5;
          run = [`${tools.ld} ${config.ld.flags}`, native.pack { inherit src out; level = 9; }];
        }
        let ping = n: if n == 0 then 0 else pong (n - 1);
        let pong = n: ping n;
    "#;
    assert_eq!(mistakes(&format!("{PRELUDE}{text}")), "");
}

#[test]
fn a_variable_is_not_named_like_a_state() {
    let checked = check("state a { } let it = x: { inherit x; file = a ./f; };");
    let found = checked.names.lookup(Namespace::Value, "it").unwrap();
    assert_eq!(found.to_string(), "b -> { file : a; x : b; }");
}

#[test]
fn equal_types_have_equal_schemes() {
    let inferred = check("let it = f: x: [f x];").names.lookup(Namespace::Value, "it");
    assert_eq!(inferred, Some(Signature::Value(Scheme::parse("(x -> y) -> x -> [y]").unwrap())));
    assert_eq!(Scheme::parse("Nmber a => a").unwrap_err().help.unwrap(), "did you mean `Number`?");
}

#[test]
fn a_part_of_a_declaration_has_a_type() {
    let text = "let it = map (row: row.width) [{ width = 1; }];";
    let checked = check(text);
    let item = &checked.items[0];
    let (id, _) = item.decl.exprs().find(|(id, _)| &text[item.spans.get(*id).range()] == "row").unwrap();
    assert_eq!(type_at(&item.decl, Site::Expr(id), &checked.names).unwrap().to_string(), "{ width : Int; }");
}
