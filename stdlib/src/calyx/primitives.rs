//! The built-in library of Calyx primitives: their declarations, and their Verilog.

mod memories;
mod tcam;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

/// The passes instantiate these whether or not a program imports them.
pub(super) const ALWAYS_IMPORTED: &str = "primitives/core.futil";

macro_rules! files {
    ($extension:literal: $($name:literal),*) => {
        &[$((
            concat!("primitives/", $name, $extension),
            include_str!(concat!("../../primitives/", $name, $extension)),
        )),*]
    };
}

const DECLARATIONS: &[(&str, &str)] = files!(".futil":
    "compile", "core", "binary_operators", "math", "pipelined", "stallable", "sync",
    "unsynthesizable", "float", "float/addFN", "float/mulFN", "float/divSqrtFN",
    "float/compareFN", "float/fpToInt", "float/intToFp"
);

const VERILOG: &[(&str, &str)] = files!(".sv":
    "compile", "core", "binary_operators", "math", "pipelined", "stallable", "sync",
    "float/common", "float/addFN", "float/mulFN", "float/divSqrtFN",
    "float/compareFN", "float/fpToInt", "float/intToFp"
);

/// The text of a library file such as `primitives/core.futil`.
pub(super) fn declarations(path: &Path) -> Option<Cow<'static, str>> {
    if path == "primitives/tcam.futil" {
        return Some(tcam::components().into());
    }
    match memory_kind(path, "futil") {
        Some(kind) => Some(kind.declarations().into()),
        None => DECLARATIONS.iter().find(|(name, _)| path == *name).map(|&(_, text)| text.into()),
    }
}

/// A program that imports every primitive but the memories.
pub(super) fn import_all() -> String {
    DECLARATIONS.iter().flat_map(|&(name, _)| ["import \"", name, "\";\n"]).collect()
}

pub(super) fn is_verilog(path: &Path) -> bool {
    memory_kind(path, "sv").is_some() || VERILOG.iter().any(|(name, _)| path == *name)
}

fn memory_kind(path: &Path, extension: &str) -> Option<memories::Kind> {
    let name = path.to_str()?.strip_prefix("primitives/memories/")?;
    memories::Kind::named(name.strip_suffix(extension)?.strip_suffix('.')?)
}

/// The library's Verilog modules, so that a design can take just those that it uses.
pub(super) struct Modules(HashMap<&'static str, &'static str>);

impl Modules {
    pub fn index() -> Modules {
        let texts = VERILOG.iter().flat_map(|(_, file)| file.split_inclusive("\nendmodule\n"));
        let named = texts.filter_map(|text| {
            let module = &text[text.find("\nmodule ")? + 1..];
            Some((module.split(' ').nth(1)?, module))
        });
        Modules(named.collect())
    }

    pub fn get(&self, name: &str) -> Option<Cow<'static, str>> {
        match self.0.get(name) {
            Some(&module) => Some(module.into()),
            None => memories::module(name).map(Cow::from),
        }
    }
}
