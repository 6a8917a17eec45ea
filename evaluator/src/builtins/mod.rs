//! The functions that are always in scope. `docs/functions.md` is generated from these tables.

mod data;
mod files;
mod lists;
mod maps;
mod numbers;
mod records;
mod strings;

use std::sync::OnceLock;

use fud3_lang::types::{Scheme, Type};
use rustc_hash::FxHashMap;

use crate::machine::{Eval, Lazy, Machine, Value};

pub(crate) struct Builtin {
    pub(crate) name: &'static str,
    pub(crate) parameters: &'static [&'static str],
    pub(crate) signature: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) example: &'static str,
    /// Gets as many arguments as there are `parameters`.
    pub(crate) run: for<'db> fn(&mut Machine<'db>, &[Lazy<'db>]) -> Eval<Value<'db>>,
}

/// Declares a table of functions. A parameter with a Rust type is forced and converted to it, and
/// one without stays a [`Lazy`]. The body may give anything that converts to a [`Value`].
macro_rules! builtins {
    ($m:ident; $(
        $(#[doc = $doc:literal])+
        $name:literal : $signature:literal, $example:literal
        = |$($parameter:ident $(: $ty:ty)?),+| $body:expr;
    )*) => {
        pub(super) static ALL: &[$crate::builtins::Builtin] = &[$($crate::builtins::Builtin {
            name: $name,
            parameters: &[$(stringify!($parameter)),+],
            signature: $signature,
            doc: concat!($($doc),+),
            example: $example,
            run: |$m, arguments| {
                let [$($parameter),+] = arguments else { unreachable!("the machine counts arguments") };
                let strict = [$($({ let _: Option<$ty> = None; $parameter },)?)+];
                $crate::builtins::force_together($m, &strict)?;
                $($(let $parameter: $ty = $m.get($parameter)?;)?)+
                Ok($crate::machine::Value::from($body))
            },
        }),*];
    };
}
use builtins;

/// Forces the arguments that a function needs, so that the files which they wait for are built in one round.
fn force_together<'db>(m: &mut Machine<'db>, arguments: &[&Lazy<'db>]) -> Eval<()> {
    if arguments.len() > 1 {
        m.each(arguments, |m, argument| m.force(argument).map(drop))?;
    }
    Ok(())
}

pub(crate) static CHAPTERS: [(&str, &[Builtin]); 7] = [
    ("Lists", lists::ALL),
    ("Strings", strings::ALL),
    ("Numbers", numbers::ALL),
    ("Maps", maps::ALL),
    ("JSON and CSV", data::ALL),
    ("Records, functions and errors", records::ALL),
    ("Paths and files", files::ALL),
];

pub(crate) fn all() -> impl Iterator<Item = &'static Builtin> {
    CHAPTERS.iter().flat_map(|chapter| chapter.1)
}

pub(crate) fn find(name: &str) -> Option<&'static Builtin> {
    static BY_NAME: OnceLock<FxHashMap<&str, &Builtin>> = OnceLock::new();
    BY_NAME.get_or_init(|| all().map(|builtin| (builtin.name, builtin)).collect()).get(name).copied()
}

/// Whether a function looks at more of a file than its tags.
pub(crate) fn opens_files(name: &str) -> bool {
    find(name).is_some_and(|builtin| builtin.signature.contains("Readable") || builtin.name == "attempt")
}

impl Builtin {
    pub(crate) fn scheme(&self) -> Scheme {
        Scheme::parse(self.signature).unwrap_or_else(|_| Type::Error.into())
    }

    pub(crate) fn usage(&self) -> String {
        format!("{} {}", self.name, self.written_parameters().join(" "))
    }

    /// Whether its first parameter is a schema, which evaluation passes.
    pub(crate) fn decodes(&self) -> bool {
        self.signature.starts_with("Decodable")
    }

    pub(crate) fn written_parameters(&self) -> &'static [&'static str] {
        &self.parameters[usize::from(self.decodes())..]
    }

    pub(crate) fn help(&self) -> String {
        format!("`{}`:{}\n\nFor example: `{}`", self.usage(), self.doc, self.example)
    }
}
