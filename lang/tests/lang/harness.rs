//! Checks a whole file, as the evaluator would, with a few built-in names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;

use fud3_lang::ast::{Decl, Namespace};
use fud3_lang::types::{Scheme, Signature};
use fud3_lang::{Diagnostic, Item, Name, Scope, Source, check_body, components, infer, parse};

const BUILT_IN: [(Namespace, &str, &str); 7] = [
    (Namespace::Value, "map", "(a -> b) -> [a] -> [b]"),
    (Namespace::Value, "length", "[a] -> Int"),
    (Namespace::Value, "range", "Int -> Int -> [Int]"),
    (Namespace::Value, "readFile", "Readable -> String"),
    (Namespace::Value, "toInt", "String -> Int"),
    (Namespace::Value, "throw", "String -> a"),
    (Namespace::Native, "pack", "{ src : Readable; out : File; level? : Int; } -> Command"),
];

/// Declarations for other code to use, all on the first line.
pub const PRELUDE: &str = "state src { extensions = [\"c\"]; } state obj { tags = { debug = false; }; } \
    option cc.level : Int = 1; tool cc { } \
    op compile (src : src) -> (out : obj { debug = any; }) { run = `cp ${src} ${out}`; }\n";

#[derive(Default)]
pub struct Names(RefCell<HashMap<(Namespace, Name), Signature>>);

impl Scope for Names {
    fn lookup(&self, namespace: Namespace, name: &str) -> Option<Signature> {
        self.0.borrow().get(&(namespace, name.into())).cloned().or_else(|| {
            let (.., text) = BUILT_IN.iter().find(|known| (known.0, known.1) == (namespace, name))?;
            Some(Signature::Value(Scheme::parse(text).unwrap()))
        })
    }

    fn names(&self, namespace: Namespace) -> Vec<Name> {
        let declared = self.0.borrow();
        let all = declared.keys().cloned().chain(BUILT_IN.iter().map(|known| (known.0, known.1.into())));
        let mut names: Vec<_> = all.filter(|key| key.0 == namespace).map(|key| key.1).collect();
        names.sort();
        names
    }

    fn origin(&self) -> u64 {
        1
    }
}

pub struct Checked {
    pub items: Vec<Item>,
    pub names: Names,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn check(text: &str) -> Checked {
    let source = Source::new("test.fud", text);
    let parsed = parse(text);
    let names = Names::default();
    let mut diagnostics: Vec<_> =
        parsed.diagnostics.into_iter().map(|found| found.map(|span| source.at(span))).collect();
    let items = parsed.items;
    let key = |decl: &Decl| Some((decl.namespace()?, decl.name.text.clone()));
    let index: HashMap<_, _> = items.iter().zip(0..).filter_map(|(item, at)| Some((key(&item.decl)?, at))).collect();
    let needs = |item: &Item| -> Vec<usize> {
        let references = item.decl.references.iter().filter(|reference| reference.in_signature);
        references.filter_map(|reference| index.get(&(reference.namespace, reference.name.clone())).copied()).collect()
    };
    let mut keep = |item: &Item, found: Vec<Diagnostic<_>>| {
        diagnostics.extend(
            found.into_iter().map(|found| found.map(|site: fud3_lang::ast::Site| source.at(item.spans.get(site)))),
        );
    };
    // Options come first, since `derive` may set one that it does not refer to.
    let mut groups = components(&items.iter().map(needs).collect::<Vec<_>>());
    groups.sort_by_key(|group| items[group[0]].decl.namespace() != Some(Namespace::Option));
    for group in groups {
        let decls: Vec<&Decl> = group.iter().map(|&at| &*items[at].decl).collect();
        for (&at, inferred) in group.iter().zip(infer(&decls, &names)) {
            names.0.borrow_mut().extend(key(&items[at].decl).map(|key| (key, inferred.signature)));
            keep(&items[at], inferred.diagnostics);
        }
    }
    for item in &items {
        keep(item, check_body(&item.decl, &names));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.labels[0].place.span);
    Checked { items, names, diagnostics }
}

/// Each line of `cases` is checked by itself after the prelude, and is followed by its mistakes.
pub fn mistakes_by_line(cases: &str) -> String {
    let lines = cases.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| format!("{line}\n{}", mistakes(&format!("{PRELUDE}{line}")))).collect()
}

/// The mistakes in a file, each with the text that its labels point at.
pub fn mistakes(text: &str) -> String {
    let mut report = String::new();
    for diagnostic in check(text).diagnostics {
        writeln!(report, "  {}", diagnostic.message).unwrap();
        for label in &diagnostic.labels {
            writeln!(report, "    «{:.60}» {}", &text[label.place.span.range()], label.message).unwrap();
        }
        for remark in diagnostic.notes.iter().chain(&diagnostic.help) {
            writeln!(report, "    = {remark}").unwrap();
        }
    }
    report
}
