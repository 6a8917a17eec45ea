//! Completion, the name under the cursor, and phrases at a prompt. `§` is the cursor.

use fud3_lang::cursor::{Meaning, Phrase, classify, complete, symbol_at};

use crate::harness::{PRELUDE, check};

fn place(text: &str) -> (String, u32) {
    (text.replace('§', ""), text.find('§').unwrap() as u32)
}

#[test]
fn completion_in_a_file() {
    for (text, wanted) in [
        ("st§", "state"),
        ("let a = 1;\nt§\nlet b = 2;", "target test tool"),
        ("let a = length: le§", "length let"),
        ("let a = let x = wi§; width = 1; in x;", "width"),
        ("let a = 1-ra§ge;", "range"),
        ("let a = { b.wide = 1; b.deep = 2; }.b.§", "deep wide"),
        ("let a = map (row: row.§) [{ width = 1; }];", "width"),
        ("let a = (ops.§", "compile"),
        ("let a = native.pack { src = ./a; §", "level out"),
        ("let a : [o§", "obj"),
        ("op o (a : §", "obj src"),
        ("op o (a : obj { §", "debug"),
        ("op o (a : obj) -> (b : obj) { cost = 1; c§ }", "cache console cpus"),
        ("op o (a : obj) -> (b : obj) {\n  run = `cc ${if a.§\nlet next = 1;", "debug"),
        ("op o (a : obj) -> (b : obj) { run = `${tools.§}`; }", "cc"),
        ("op o (a : obj) -> (b : obj) { run = `-O${config.§}`; }", "cc.level"),
        ("op o (a : obj) -> (b : obj) { when = config ? cc.l§", "level"),
        ("tool t { v§ }", "version"),
        ("let a = \"ma§\";", ""),
        ("let a = # ma§", ""),
        ("let a = ./ma§", ""),
    ] {
        let (text, offset) = place(&format!("{PRELUDE}{text}"));
        let found = complete(&text, offset, None, &check(PRELUDE).names).candidates;
        assert_eq!(found.iter().map(|candidate| &*candidate.text).collect::<Vec<_>>().join(" "), wanted, "in {text}");
    }
}

#[test]
fn completion_at_a_prompt() {
    for (text, wanted) in [
        ("ran", "range"),
        ("a = ran", "range"),
        ("let a = ran", "range"),
        ("let wide = 1; in wi", "wide"),
        ("(obj ./a).", "debug"),
    ] {
        let found = complete(text, text.len() as u32, Some(&[]), &check(PRELUDE).names).candidates;
        assert_eq!(found.iter().map(|candidate| &*candidate.text).collect::<Vec<_>>(), [wanted], "in {text}");
    }
}

#[test]
fn the_name_under_the_cursor() {
    for (text, wanted) in [
        ("let a = ma§p;", "map: Value map"),
        ("let a : [obj§] = [];", "obj: Value obj"),
        ("op o (a : §obj) -> () { run = `a`; }", "obj: Value obj"),
        ("op o (a : obj) -> () { run = `${config.cc.le§vel}`; }", "config.cc.level: Option cc.level"),
        ("op o (a : obj) -> () { run = `${let b = 1; in a§}`; }", "a: obj, bound at 6"),
        ("op o (a : obj { de§bug = true; }) -> () { run = `a`; }", "debug: Bool"),
        ("let a = x: let y = x: x; in §x + y 1;", "x: Int, bound at 8"),
        ("let a = let i§d = x: x; in id 1;", "id: a -> a, bound at 12"),
        ("let a = { b.c = 1; }.b§.c;", "b: { c : Int; }"),
        ("import ./a§.fud;", "./a.fud: import ./a.fud"),
    ] {
        let (text, offset) = place(&format!("{PRELUDE}{text}"));
        let checked = check(&text);
        let symbol = symbol_at(checked.items.last().unwrap(), offset, &checked.names).unwrap();
        let meaning = match symbol.meaning {
            Meaning::Global(namespace, name) => format!("{namespace:?} {name}"),
            Meaning::Local { binder: Some(binder), ty } => {
                format!("{}, bound at {}", ty.unwrap(), binder.range().start - PRELUDE.len())
            }
            Meaning::Local { binder: None, ty } => ty.unwrap().to_string(),
            Meaning::Import(path) => format!("import {path}"),
        };
        assert_eq!(format!("{}: {meaning}", &text[symbol.span.range()]), wanted);
    }
}

#[test]
fn phrases() {
    let declarations = |text: &str| Phrase::Declarations(text.into());
    for (text, wanted) in [
        (" # nothing", Phrase::Empty),
        ("1 + 1", Phrase::Expression),
        ("1 + )", Phrase::Expression),
        ("let a = 1; in a", Phrase::Expression),
        ("let a = 1; in )", Phrase::Expression),
        ("let a = 1;", declarations("let a = 1;")),
        ("a = 1 # one", declarations("let a = 1; # one")),
        ("let a = );", declarations("let a = );")),
        ("tool cc { } import ./a.fud", declarations("tool cc { } import ./a.fud;")),
        ("1 +", Phrase::Unfinished { is_open: false }),
        ("## About.", Phrase::Unfinished { is_open: false }),
        ("let\n a = 1;", Phrase::Unfinished { is_open: false }),
        ("let a =\n 1", Phrase::Unfinished { is_open: false }),
        ("state s {", Phrase::Unfinished { is_open: true }),
        ("''a", Phrase::Unfinished { is_open: true }),
    ] {
        assert_eq!(classify(text, true), wanted, "in {text}");
    }
    assert_eq!(classify("let a =\n 1", false), declarations("let a =\n 1;"));
    assert_eq!(classify("[1,", false), Phrase::Expression);
}
