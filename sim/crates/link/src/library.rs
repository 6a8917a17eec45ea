//! The modules of all the parsed files, by name.

use std::collections::BTreeMap;
use std::rc::Rc;

use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;

use super::{Definition, External, Module, Unit};
use fud3_sim_ir::{self as ir, ScopeId, ScopeKind, Signal, SignalKind};

/// Lowers each module when it is first asked for.
#[derive(Default)]
pub struct Library {
    units: Vec<Box<dyn Unit>>,
    /// Each with the number of its unit.
    definitions: BTreeMap<String, (Definition, usize)>,
    lowered: BTreeMap<String, Rc<Lowered>>,
}

/// A module that keeps the promises of [`Module`].
#[derive(Debug)]
pub struct Lowered {
    pub definition: Definition,
    pub module: Module,
    /// The scope that is the module.
    pub root: ScopeId,
}

impl Library {
    /// Adds the modules of a file. Those of a file that is only `consulted` are never main.
    pub fn add(&mut self, unit: Box<dyn Unit>, consulted: bool) -> Result<(), Diagnostic> {
        for mut definition in unit.definitions() {
            definition.is_main &= !consulted;
            match self.definitions.get(&definition.name) {
                Some(_) if !definition.is_main => {}
                Some((first, _)) if first.is_main => {
                    let twice = Diagnostic::error(definition.span, format!("`{}` is declared twice", definition.name));
                    return Err(twice.label(first.span, "first declared here"));
                }
                _ => drop(self.definitions.insert(definition.name.clone(), (definition, self.units.len()))),
            }
        }
        self.units.push(unit);
        Ok(())
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.values().map(|(definition, _)| definition)
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.get(name).map(|(definition, _)| definition)
    }

    /// The module of this name, if any file defines one.
    pub fn lower(&mut self, name: &str, sources: &Sources) -> Result<Option<Rc<Lowered>>, Vec<Diagnostic>> {
        if !self.lowered.contains_key(name)
            && let Some((definition, unit)) = self.definitions.get(name)
        {
            let module = self.units[*unit].lower(name, sources)?;
            let lowered = Lowered::new(definition.clone(), module).map_err(|mistake| [mistake])?;
            self.lowered.insert(name.to_owned(), Rc::new(lowered));
        }
        Ok(self.lowered.get(name).cloned())
    }
}

impl Lowered {
    fn new(definition: Definition, mut module: Module) -> Result<Self, Diagnostic> {
        let Definition { name, span, .. } = &definition;
        let design = &mut module.design;
        design.verify().map_err(|malformed| Diagnostic::error(*span, malformed.to_string()))?;
        // Other languages may name any signal in it.
        fud3_sim_passes::flatten(design).map_err(|error| Diagnostic::error(*span, error.message))?;
        let root = design.top().ok_or_else(|| Diagnostic::error(*span, format!("`{name}` has no scope")))?;
        let lowered = Self { root, definition: definition.clone(), module };
        check_ports(lowered.ports(), *span)?;
        let mut inputs = FxHashSet::default();
        if let Some(port) = lowered.ports().find(|port| port.kind == SignalKind::Input && !inputs.insert(port.var)) {
            return Err(Diagnostic::error(*span, format!("the input `{}` shares a variable with another", port.name)));
        }
        let parents: FxHashSet<_> = lowered.module.design.scopes.iter().filter_map(|scope| scope.parent).collect();
        lowered.module.externals.iter().try_for_each(|external| lowered.check_external(external, &parents))?;
        Ok(lowered)
    }

    /// As a design that has instances of it states it.
    pub fn to_ir(&self) -> ir::Module {
        let Module { design, externals, has_timescale, .. } = &self.module;
        ir::Module {
            name: self.definition.name.clone(),
            design: design.clone(),
            has_timescale: *has_timescale,
            black_boxes: externals.iter().map(|external| external.scope).collect(),
        }
    }

    pub fn ports(&self) -> impl Iterator<Item = &Signal> {
        let signals = &self.module.design.scopes[self.root.index()].signals;
        signals.iter().filter(|signal| matches!(signal.kind, SignalKind::Input | SignalKind::Output))
    }

    fn check_external(&self, external: &External, parents: &FxHashSet<ScopeId>) -> Result<(), Diagnostic> {
        let scopes = &self.module.design.scopes;
        let mut ancestors = std::iter::successors(Some(external.scope), |scope| scopes.get(scope.index())?.parent);
        match scopes.get(external.scope.index()) {
            Some(scope)
                if matches!(scope.kind, ScopeKind::Instance(_))
                    && !parents.contains(&external.scope)
                    && ancestors.nth(1).into_iter().chain(ancestors).any(|scope| scope == self.root) =>
            {
                check_ports(scope.signals.iter(), external.span)
            }
            _ => {
                let message = format!("an external `{}` needs an empty scope inside the module", external.module);
                Err(Diagnostic::error(external.span, message))
            }
        }
    }
}

fn check_ports<'a>(mut ports: impl Iterator<Item = &'a Signal>, span: Span) -> Result<(), Diagnostic> {
    let mut names = FxHashSet::default();
    match ports.find(|port| !names.insert(&port.name)) {
        Some(port) => Err(Diagnostic::error(span, format!("there are two ports named `{}`", port.name))),
        None => Ok(()),
    }
}
