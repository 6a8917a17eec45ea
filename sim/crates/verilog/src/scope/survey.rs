//! What must be known of the whole source text before any of it is elaborated.

use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{
    Expr, ExprKind, GenerateBlock, Ident, Instances, Item, ItemKind, Module, ModuleKind, SyntaxTree,
};
use fud3_source::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::declared_twice;

#[derive(Default)]
pub(crate) struct Survey<'a> {
    /// Modules, interfaces and programs.
    pub modules: FxHashMap<Symbol, &'a Module>,
    pub packages: FxHashMap<Symbol, &'a Module>,
    /// For each module that is instantiated, the modules that do so.
    pub parents: FxHashMap<Symbol, FxHashSet<Symbol>>,
    /// The instances that `bind` adds, by the name of their target.
    pub binds: FxHashMap<Symbol, Vec<&'a Instances>>,
    /// The modules with a `defparam` or a `bind` that reaches through the hierarchy, and those that declare a class,
    /// which is another type in each instance.
    pub reaching: Vec<Symbol>,
    /// The names on the paths of those.
    pub addressed: FxHashSet<Symbol>,
    /// The names of modules that an instance or a generate block has too.
    pub shadowed: FxHashSet<Symbol>,
    pub has_classes: bool,
    /// The name of the built-in package, if the sources have it.
    pub std: Option<Symbol>,
    pub mistakes: Vec<Diagnostic>,
}

impl<'a> Survey<'a> {
    pub fn of(tree: &'a SyntaxTree) -> Self {
        let mut survey = Self::default();
        for module in modules(&tree.items) {
            let name = module.name;
            let defined = match module.kind {
                ModuleKind::Package => &mut survey.packages,
                _ => &mut survey.modules,
            };
            match defined.get(&name.name) {
                Some(_) if module.library => {}
                Some(first) if !first.library => {
                    survey.mistakes.push(declared_twice(&tree.names[name.name], name.span, first.name.span));
                }
                _ => drop(defined.insert(name.name, module)),
            }
        }
        survey.std = tree.names.find("std").filter(|std| survey.packages.contains_key(std));
        survey.items(&tree.items, None);
        survey
    }

    /// Adds these modules to a set, with all that lie above them in the hierarchy.
    pub fn add_with_ancestors(&self, mut pending: Vec<Symbol>, set: &mut FxHashSet<Symbol>) {
        while let Some(module) = pending.pop() {
            if set.insert(module) {
                pending.extend(self.parents.get(&module).into_iter().flatten());
            }
        }
    }

    pub fn is_instantiated(&self, module: Symbol) -> bool {
        self.parents.contains_key(&module)
    }

    /// The module that a `bind` names, unless it names an instance.
    pub fn bound_module(&self, target: &Expr) -> Option<Symbol> {
        match target.kind {
            ExprKind::Name(name) if self.modules.contains_key(&name) => Some(name),
            _ => None,
        }
    }

    fn items(&mut self, items: &'a [Item], within: Option<Symbol>) {
        for defparam in defparams(items).iter().filter(|defparam| defparam.local.is_none()) {
            self.address(defparam.target, within);
        }
        for item in items {
            match &item.kind {
                // Its classes come with a mere mention of their names.
                ItemKind::Module(module) if Some(module.name.name) == self.std => {}
                ItemKind::Module(module) => self.items(&module.items, Some(module.name.name)),
                ItemKind::Class(_) => {
                    self.has_classes = true;
                    self.reaching.extend(within);
                }
                ItemKind::Instances(instances) => self.instances(instances, within),
                ItemKind::Bind(target, instances) => match self.bound_module(target) {
                    Some(host) => {
                        self.instances(instances, Some(host));
                        self.binds.entry(host).or_default().push(instances);
                    }
                    None => {
                        self.instances(instances, within);
                        self.address(target, within);
                    }
                },
                _ => for_each_branch(item, &mut |block| {
                    block.name.into_iter().for_each(|name| self.scope_name(name));
                    self.items(&block.items, within);
                }),
            }
        }
    }

    fn instances(&mut self, instances: &Instances, within: Option<Symbol>) {
        self.parents.entry(instances.module.name).or_default().extend(within);
        instances.instances.iter().for_each(|instance| self.scope_name(instance.name));
    }

    fn scope_name(&mut self, name: Ident) {
        if self.modules.contains_key(&name.name) {
            self.shadowed.insert(name.name);
        }
    }

    fn address(&mut self, mut path: &Expr, within: Option<Symbol>) {
        self.reaching.extend(within);
        loop {
            match &path.kind {
                ExprKind::Member(base, name) => {
                    self.addressed.insert(name.name);
                    path = base;
                }
                ExprKind::Index(base, _) => path = base,
                ExprKind::Name(name) => {
                    self.addressed.insert(*name);
                    return;
                }
                _ => return,
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Defparam<'a> {
    pub target: &'a Expr,
    pub value: &'a Expr,
    /// The instance and its parameter, if the instance stands among the same items. Such a `defparam` is only
    /// another way to write `#(…)`.
    pub local: Option<(Symbol, Ident)>,
}

pub(super) fn defparams(items: &[Item]) -> Vec<Defparam<'_>> {
    let mut found = Vec::new();
    for item in items {
        if let ItemKind::Defparam(all) = &item.kind {
            found.extend(all.iter().map(|(target, value)| Defparam { target, value, local: None }));
        }
    }
    if found.is_empty() {
        return found;
    }
    let mut single = FxHashSet::default();
    for item in items {
        if let ItemKind::Instances(all) = &item.kind {
            single.extend(all.instances.iter().filter(|it| it.dimensions.is_empty()).map(|it| it.name.name));
        }
    }
    for defparam in &mut found {
        if let ExprKind::Member(base, parameter) = &defparam.target.kind
            && let ExprKind::Name(instance) = base.kind
            && single.contains(&instance)
        {
            defparam.local = Some((instance, *parameter));
        }
    }
    found
}

pub(crate) fn modules(items: &[Item]) -> impl Iterator<Item = &Module> {
    items.iter().filter_map(|item| match &item.kind {
        ItemKind::Module(module) => Some(&**module),
        _ => None,
    })
}

/// Visits every block of a generate construct, chosen or not.
pub(super) fn for_each_branch<'a>(item: &'a Item, visit: &mut dyn FnMut(&'a GenerateBlock)) {
    match &item.kind {
        ItemKind::GenerateIf(it) => [&it.then].into_iter().chain(&it.otherwise).for_each(visit),
        ItemKind::GenerateCase(it) => it.items.iter().map(|(_, block)| block).chain(&it.default).for_each(visit),
        ItemKind::GenerateFor(it) => visit(&it.body),
        ItemKind::GenerateBlock(block) => visit(block),
        _ => {}
    }
}
