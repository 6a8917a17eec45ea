//! Puts a copy of its module in the place of each instance.

mod renumber;

use fud3_sim_ir::{Design, Instance, Label, Location, Module, Node, Scope, ScopeId, Stmt, VarId, walk};
use rustc_hash::FxHashMap;

use self::renumber::Numbers;
use crate::Error;
use crate::aliases::Aliases;

/// The most variables, processes and scopes that flattening may copy.
const MAX_ITEMS: usize = 1 << 25;

/// Leaves a design with no modules and no instances. Nothing that was there changes its id.
pub fn flatten(design: &mut Design) -> Result<(), Error> {
    check_size(design)?;
    let mut flat = Vec::new();
    for mut module in std::mem::take(&mut design.modules) {
        let aliases = fill(&mut module.design, &flat);
        flat.push(Flat { module, aliases });
    }
    fill(design, &flat);
    Ok(())
}

/// A module whose own instances have been flattened.
struct Flat {
    module: Module,
    aliases: Aliases,
}

/// Refuses instances that are too large together, before any is copied.
fn check_size(top: &Design) -> Result<(), Error> {
    let mut sizes: Vec<usize> = Vec::new();
    let mut copied = 0;
    for design in top.modules.iter().map(|module| &module.design).chain([top]) {
        let mut size = design.vars.len() + design.processes.len() + design.scopes.len();
        for instance in &design.instances {
            size += sizes[instance.module.index()];
            copied += sizes[instance.module.index()];
            if copied > MAX_ITEMS {
                let name = &top.modules[instance.module.index()].name;
                let message = format!("`{name}` takes the design past {MAX_ITEMS} variables and processes");
                return Err(Error::at(design, instance.location, message));
            }
        }
        sizes.push(size);
    }
    Ok(())
}

/// Returns which of the design's variables have given way to those of its instances.
fn fill(design: &mut Design, modules: &[Flat]) -> Aliases {
    let instances = std::mem::take(&mut design.instances);
    if instances.is_empty() {
        return Aliases::new(design.vars.len());
    }
    let copied: usize = instances.iter().map(|it| modules[it.module.index()].module.design.vars.len()).sum();
    let mut filler = Filler::new(design, copied);
    instances.iter().for_each(|instance| filler.add(&modules[instance.module.index()], instance));
    let aliases = filler.aliases;
    design.rename_vars(|var| aliases.resolve(var));
    aliases
}

struct Filler<'a> {
    design: &'a mut Design,
    aliases: Aliases,
    files: FxHashMap<String, u32>,
    /// The first that is free.
    label: Label,
}

impl<'a> Filler<'a> {
    /// The instances have `copied` variables in all.
    fn new(design: &'a mut Design, copied: usize) -> Self {
        let mut label = Label(0);
        for body in design.bodies() {
            walk(body, &mut |node| {
                if let Node::Stmt(Stmt::Block(used, _) | Stmt::Disable(used)) = node {
                    label = label.max(Label(used.0.saturating_add(1)));
                }
            });
        }
        let files = design.files.iter().cloned().zip(0..).collect();
        Self { aliases: Aliases::new(design.vars.len() + copied), design, files, label }
    }

    fn add(&mut self, flat: &Flat, instance: &Instance) {
        let module = &flat.module;
        let root = module.design.top().expect("a module has a top");
        let mut part = module.design.clone();
        let first_var = self.design.vars.len();
        let mut vars: Vec<_> = (first_var as u32..).take(part.vars.len()).map(VarId).collect();
        instance.inputs.iter().for_each(|&(own, outer)| vars[flat.aliases.resolve(own).index()] = outer);
        let scopes = self.place_scopes(&part, instance);
        let files: Vec<_> = part.files.iter().map(|name| self.file(name)).collect();
        let home = scopes[root.index()];

        part.rename_vars(|var| vars[var.index()]);
        part.relocate(|location| match files.get(location.file as usize) {
            Some(&file) => location.file = file,
            None => *location = Location::default(),
        });
        let routines = self.design.routines.len() as u32;
        let classes = self.design.classes.len() as u32;
        renumber::ids(&mut part, Numbers { scopes: &scopes, routines, classes, label: &mut self.label });
        renumber::paths(&mut part, &module.design.scopes[root.index()].name, || self.design.scope_path(home));
        renumber::times(&mut part, module.has_timescale, self.design.precision);

        self.add_scopes(module, part.scopes, &scopes, home);
        self.design.prototypes.append(&mut part.prototypes);
        self.design.vars.append(&mut part.vars);
        self.design.routines.append(&mut part.routines);
        self.design.classes.append(&mut part.classes);
        self.design.processes.append(&mut part.processes);

        // Nothing is connected to the inputs of a top, so they start as the module says.
        if self.design.scopes[home.index()].parent.is_none() {
            for (own, outer) in &instance.inputs {
                self.design.vars[outer.index()].initial = self.design.vars[first_var + own.index()].initial.take();
            }
        }
        for &(own, stand_in) in &instance.stand_ins {
            self.replace(stand_in, vars[flat.aliases.resolve(own).index()]);
        }
    }

    fn place_scopes(&self, part: &Design, instance: &Instance) -> Vec<ScopeId> {
        let given: FxHashMap<_, _> = instance.scopes.iter().copied().collect();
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

    /// `places` has the design's id for each of the module's scopes, and `home` is that of its top.
    fn add_scopes(&mut self, module: &Module, scopes: Vec<Scope>, places: &[ScopeId], home: ScopeId) {
        // A module's other roots, such as packages, stay roots only beside a top.
        let above_roots = self.design.scopes[home.index()].parent.map(|_| home);
        let mut is_black_box = vec![false; scopes.len()];
        module.black_boxes.iter().for_each(|scope| is_black_box[scope.index()] = true);
        for ((mut scope, place), is_black_box) in scopes.into_iter().zip(places).zip(is_black_box) {
            match self.design.scopes.get_mut(place.index()) {
                None => self.design.scopes.push(Scope { parent: scope.parent.or(above_roots), ..scope }),
                Some(there) if is_black_box => there.name = scope.name,
                Some(there) => {
                    if *place != home {
                        there.name = scope.name;
                    }
                    let outer: FxHashMap<_, _> = there.signals.drain(..).map(|it| (it.name, it.var)).collect();
                    for signal in &mut scope.signals {
                        signal.var = outer.get(&signal.name).copied().unwrap_or(signal.var);
                    }
                    there.kind = scope.kind;
                    there.signals = scope.signals;
                    there.parameters = scope.parameters;
                }
            }
        }
    }

    fn replace(&mut self, stand_in: VarId, own: VarId) {
        let stand_in = self.aliases.resolve(stand_in);
        let own = self.aliases.resolve(own);
        self.aliases.replace(stand_in, own);
        // The output of a black box may start with a value.
        if let Some(initial) = self.design.vars[stand_in.index()].initial.take() {
            self.design.vars[own.index()].initial = Some(initial);
        }
    }
}
