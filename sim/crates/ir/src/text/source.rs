//! The text as a source among others: a file is one module, which may have instances of modules from elsewhere.

use std::path::Path;

use super::parse::{self, Parsed, UNPLACED};
use super::tree::{self, Tree};
use crate::{Design, Parameter, Scope, ScopeId, ScopeKind};

/// A file of the IR's text.
pub struct Text {
    /// It has a [top](Design::top).
    pub design: Design,
    /// The name of the top's module, and the line that declares it.
    pub module: (String, u32),
    pub externals: Vec<External>,
    pub has_timescale: bool,
}

/// A scope that is an instance of a module from another file.
pub struct External {
    pub scope: ScopeId,
    pub module: String,
    pub parameters: Vec<Parameter>,
    pub line: u32,
}

impl Text {
    /// `name` is the file's. It recurses as deep as the text nests, so it needs a large stack.
    pub fn parse(name: &str, text: &str) -> Parsed<Self> {
        let trees = tree::read(text)?;
        let (externals, trees): (Vec<_>, Vec<_>) = trees.into_iter().partition(|item| item.head() == Some("external"));
        let mut design = parse::design(&trees)?;
        place_in(&mut design, name);
        design.modules.iter_mut().for_each(|module| place_in(&mut module.design, name));

        let root = design.top().unwrap_or_else(|| {
            let name = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
            design.scopes.push(Scope::new(&*name, None, ScopeKind::Instance(name.to_string())));
            ScopeId(design.scopes.len() as u32 - 1)
        });
        let ScopeKind::Instance(module) = design.scopes[root.index()].kind.clone() else {
            unreachable!("a top is one")
        };
        let declared = trees.iter().filter(|item| item.head() == Some("scope")).nth(root.index());
        Ok(Self {
            module: (module, declared.unwrap_or(&trees[0]).line),
            externals: externals.iter().map(|item| external(item, &design)).collect::<Parsed<_>>()?,
            has_timescale: trees.iter().any(|item| item.head() == Some("precision")),
            design,
        })
    }
}

/// What names no source of its own is reported at its line of the text.
fn place_in(design: &mut Design, name: &str) {
    let own = design.files.len() as u32;
    design.relocate(|location| {
        if location.file == UNPLACED {
            location.file = own;
        }
    });
    design.files.push(name.to_owned());
}

fn external(item: &Tree, design: &Design) -> Parsed<External> {
    item.open("an external", |_, items| {
        let number = items.next()?;
        let scope = ScopeId(number.read("a number", |word| word.parse().ok())?);
        let Some(Scope { kind: ScopeKind::Instance(module), .. }) = design.scopes.get(scope.index()) else {
            return number.expected("the number of a scope that is an instance");
        };
        let parameters = items.repeated("parameter", parse::parameter)?;
        Ok(External { scope, module: module.clone(), parameters, line: item.line })
    })
}
