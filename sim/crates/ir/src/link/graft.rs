//! Copies lowered modules into the design that instantiates them.

use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Lowered;
use super::renumber::{self, Numbers};
use crate::copies::find;
use crate::{Design, Label, Node, Scope, ScopeId, Stmt, VarId, walk};

/// The most variables and processes in a linked design.
const MAX_ITEMS: usize = 1 << 25;

/// An instance that is yet to be filled. Each pair is an id in the module, and one in the design.
#[derive(Clone, Debug, Default)]
pub struct Hollow {
    /// The scopes that are there already: the module's root, each external, and any others.
    pub scopes: Vec<(ScopeId, ScopeId)>,
    /// The module reads the design's variable in place of its own.
    pub inputs: Vec<(VarId, VarId)>,
    /// The design's variable only stands for the module's, which has the same type and takes its place.
    pub stand_ins: Vec<(VarId, VarId)>,
    pub span: Span,
}

/// Fills the hollow instances of one design. Nothing that is there changes its id.
pub struct Linker<'a> {
    design: &'a mut Design,
    /// By variable, one that takes its place, or itself.
    replacements: Vec<VarId>,
    files: FxHashMap<String, u32>,
    /// The first that is free.
    label: Label,
}

impl<'a> Linker<'a> {
    /// The design's precision must be at least as fine as that of each module with a timescale.
    pub fn new(design: &'a mut Design) -> Self {
        let mut label = Label(0);
        let bodies = design.processes.iter().map(|it| &it.body).chain(design.routines.iter().map(|it| &it.body));
        for body in bodies {
            walk(body, &mut |node| {
                if let Node::Stmt(Stmt::Block(used, _) | Stmt::Disable(used)) = node {
                    label = label.max(Label(used.0 + 1));
                }
            });
        }
        let files = design.files.iter().cloned().zip(0..).collect();
        Self { design, replacements: Vec::new(), files, label }
    }

    /// Refuses instances that are too large together, before any is copied.
    pub fn check_size<'m>(instances: impl Iterator<Item = (&'m Lowered, &'m Hollow)>) -> Result<(), Diagnostic> {
        let mut items = 0;
        for (Lowered { definition, module, .. }, hollow) in instances {
            items += module.design.vars.len() + module.design.processes.len();
            if items > MAX_ITEMS {
                let message =
                    format!("`{}` takes the design past {MAX_ITEMS} variables and processes", definition.name);
                return Err(Diagnostic::error(hollow.span, message));
            }
        }
        Ok(())
    }

    pub fn fill(&mut self, lowered: &Lowered, hollow: &Hollow) {
        let mut part = lowered.module.design.clone();
        let vars = self.place_vars(&part, hollow);
        let scopes = self.place_scopes(&part, hollow);
        let files: Vec<_> = part.files.iter().map(|name| self.file(name)).collect();
        let instance = scopes[lowered.root.index()];

        part.rename_vars(|var| vars[var.index()]);
        part.relocate(|location| location.file = files.get(location.file as usize).copied().unwrap_or(u32::MAX));
        let routines = self.design.routines.len() as u32;
        renumber::ids(&mut part, Numbers { scopes: &scopes, routines, label: &mut self.label });
        renumber::paths(&mut part, &lowered.module.design.scopes[lowered.root.index()].name, || {
            self.design.scope_path(instance)
        });
        renumber::times(&mut part, lowered.module.has_timescale, self.design.precision);

        self.add_scopes(lowered, part.scopes, &scopes);
        self.design.vars.append(&mut part.vars);
        self.design.routines.append(&mut part.routines);
        self.design.processes.append(&mut part.processes);
        self.join(hollow, &vars, instance);
    }

    /// Puts the modules' variables in the places of their stand-ins.
    pub fn finish(mut self) {
        self.design.rename_vars(|var| find(&mut self.replacements, var));
    }

    fn place_vars(&self, part: &Design, hollow: &Hollow) -> Vec<VarId> {
        let mut vars: Vec<_> = (self.design.vars.len() as u32..).take(part.vars.len()).map(VarId).collect();
        hollow.inputs.iter().for_each(|&(own, outer)| vars[own.index()] = outer);
        vars
    }

    fn place_scopes(&self, part: &Design, hollow: &Hollow) -> Vec<ScopeId> {
        let given: FxHashMap<_, _> = hollow.scopes.iter().copied().collect();
        let mut next = self.design.scopes.len() as u32;
        let place = |own| {
            given.get(&ScopeId(own)).copied().unwrap_or_else(|| {
                next += 1;
                ScopeId(next - 1)
            })
        };
        (0..part.scopes.len() as u32).map(place).collect()
    }

    fn file(&mut self, name: &str) -> u32 {
        *self.files.entry(name.to_owned()).or_insert_with(|| {
            self.design.files.push(name.to_owned());
            self.design.files.len() as u32 - 1
        })
    }

    fn add_scopes(&mut self, lowered: &Lowered, scopes: Vec<Scope>, places: &[ScopeId]) {
        let instance = places[lowered.root.index()];
        // A module's other roots, such as packages, stay roots only beside a top.
        let above_roots = self.design.scopes[instance.index()].parent.map(|_| instance);
        let mut is_external = vec![false; scopes.len()];
        lowered.module.externals.iter().for_each(|external| is_external[external.scope.index()] = true);
        for ((mut scope, place), is_external) in scopes.into_iter().zip(places).zip(is_external) {
            match self.design.scopes.get_mut(place.index()) {
                None => self.design.scopes.push(Scope { parent: scope.parent.or(above_roots), ..scope }),
                Some(there) if is_external => there.name = scope.name,
                Some(there) => {
                    if *place != instance {
                        there.name = scope.name;
                    }
                    let outer: FxHashMap<_, _> = there.signals.drain(..).map(|it| (it.name, it.var)).collect();
                    for signal in &mut scope.signals {
                        signal.var = outer.get(&signal.name).copied().unwrap_or(signal.var);
                    }
                    (there.kind, there.signals) = (scope.kind, scope.signals);
                }
            }
        }
    }

    fn join(&mut self, hollow: &Hollow, vars: &[VarId], instance: ScopeId) {
        let all = &mut self.design.vars;
        self.replacements.extend((self.replacements.len() as u32..all.len() as u32).map(VarId));
        // Nothing is connected to the inputs of a top, so they start as the module says.
        if self.design.scopes[instance.index()].parent.is_none() {
            let first = all.len() - vars.len();
            for (own, outer) in &hollow.inputs {
                all[outer.index()].initial = all[first + own.index()].initial.take();
            }
        }
        for &(own, stand_in) in &hollow.stand_ins {
            let [own, stand_in] = [vars[own.index()], stand_in].map(|var| find(&mut self.replacements, var));
            self.replacements[stand_in.index()] = own;
            // The output of an external may start with a value.
            if let Some(initial) = all[stand_in.index()].initial.take() {
                all[own.index()].initial = Some(initial);
            }
        }
    }
}
