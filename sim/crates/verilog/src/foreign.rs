//! Modules that other front ends define.
//!
//! Each joins the syntax tree as a stub: a module with its ports, the signals that the sources might name, and its
//! instances of modules from elsewhere. So it is instantiated, connected and named as any other is. Once the stubs
//! are elaborated, each is an instance in the design.

mod fill;
mod stub;
mod syntax;

use fud3_sim_link::Library;
use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{Item, ItemKind, SyntaxTree};
use fud3_source::{Diagnostic, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

use self::stub::Stub;
use crate::survey::{Survey, declared_twice};

/// The modules that [`import`] has added to a syntax tree.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    stubs: FxHashMap<Symbol, Stub>,
    /// The modules that they instantiate and that nothing defines.
    pub missing: Vec<String>,
}

/// Adds to the tree each module of the library that the design may need, given these tops.
pub fn import(
    tree: &mut SyntaxTree,
    library: &mut Library,
    tops: &[String],
    sources: &mut Sources,
) -> Result<Imported, Vec<Diagnostic>> {
    let mut imported = Imported::default();
    if library.definitions().next().is_none() {
        return Ok(imported);
    }
    let survey = Survey::of(tree).map_err(|mistake| [*mistake])?;
    let own: FxHashMap<_, _> = survey.modules.iter().map(|(&name, it)| (name, (it.library, it.name.span))).collect();
    let mut wanted: Vec<_> = survey.instantiated.iter().map(|&name| tree.names[name].to_owned()).collect();
    wanted.extend(tops.iter().cloned());
    wanted.extend(library.definitions().filter(|it| it.is_main && tops.is_empty()).map(|it| it.name.clone()));
    wanted.sort_unstable();

    let (mut seen, mut externals) = (FxHashSet::default(), Vec::new());
    while let Some(name) = wanted.pop() {
        let symbol = tree.names.intern(&name);
        match (own.get(&symbol), library.definition(&name)) {
            _ if !seen.insert(symbol) => continue,
            (Some(&(false, first)), Some(other)) if other.is_main => {
                return declared_twice(&name, other.span, first).map_err(|mistake| vec![*mistake]);
            }
            (Some(_), Some(other)) if !other.is_main => continue,
            _ => {}
        }
        let Some(lowered) = library.lower(&name, sources)? else { continue };
        externals.extend(lowered.module.externals.iter().map(|external| external.module.clone()));
        wanted.extend(lowered.module.externals.iter().map(|external| external.module.clone()));
        let (stub, module) = Stub::new(lowered, &mut tree.names, sources).map_err(|mistake| [*mistake])?;
        tree.items.push(Item { span: module.name.span, kind: ItemKind::Module(Box::new(module)) });
        imported.stubs.insert(symbol, stub);
    }
    externals.retain(|name| library.definition(name).is_none() && !own.contains_key(&tree.names.intern(name)));
    externals.sort_unstable();
    externals.dedup();
    imported.missing = externals;
    Ok(imported)
}
