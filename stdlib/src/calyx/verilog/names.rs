//! Legal and distinct Verilog names.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use calyx_ir::RESERVED_NAMES;
use rustc_hash::FxHashSet;

/// The names that Calyx reserves, but Verilog does not.
const ONLY_CALYX: &[&str] = &["clk", "component", "done", "go", "invoke", "par", "process", "seq"];

/// The keywords of SystemVerilog that Calyx does not reserve.
const KEYWORDS: &[&str] = &[
    "alias",
    "assert",
    "assume",
    "before",
    "bind",
    "bins",
    "bit",
    "break",
    "byte",
    "checker",
    "class",
    "clocking",
    "const",
    "constraint",
    "context",
    "continue",
    "cover",
    "cross",
    "dist",
    "do",
    "enum",
    "expect",
    "export",
    "extends",
    "final",
    "force",
    "foreach",
    "global",
    "iff",
    "implies",
    "import",
    "inside",
    "int",
    "interface",
    "intersect",
    "let",
    "local",
    "longint",
    "matches",
    "nand",
    "new",
    "null",
    "package",
    "packed",
    "priority",
    "program",
    "property",
    "protected",
    "pure",
    "rand",
    "ref",
    "restrict",
    "return",
    "sequence",
    "shortint",
    "soft",
    "solve",
    "static",
    "string",
    "strong",
    "struct",
    "super",
    "tagged",
    "this",
    "type",
    "typedef",
    "union",
    "unique",
    "until",
    "virtual",
    "void",
    "wait",
    "weak",
    "wildcard",
    "within",
];

fn is_keyword(name: &str) -> bool {
    static ALL: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        RESERVED_NAMES.iter().filter(|name| !ONLY_CALYX.contains(name)).chain(KEYWORDS).copied().collect()
    });
    ALL.contains(name)
}

/// Calyx also allows `-` and `'` in a name.
pub(super) fn escape(name: &str) -> Cow<'_, str> {
    if name.contains(['-', '\'']) || is_keyword(name) { format!("\\{name} ").into() } else { name.into() }
}

/// The names of one module. Port `c` of cell `a_b` and port `b_c` of cell `a` must not meet.
#[derive(Default)]
pub(super) struct Scope(HashSet<String>);

impl Scope {
    pub fn fresh(&mut self, mut name: String) -> String {
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        match escape(&name) {
            Cow::Owned(escaped) => escaped,
            Cow::Borrowed(_) => name,
        }
    }
}
