//! Builds the tree of instances and generate blocks.

mod bind;
mod defparam;
mod generate;
mod instance;
mod interface;
mod port;

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, ItemKind, ModuleKind};
use fud3_source::Diagnostic;

pub(crate) use generate::directly_nested;
pub(crate) use instance::{Connection, Share, Site};
pub(crate) use port::share_of;

use crate::elaborator::Elaborator;
use crate::error::{Result, fail, suggest};
use crate::scope::{Declaration, Entity, ScopeId, Slot};
use crate::survey;

/// What waits until the `defparam`s around it have been applied (IEEE 1800-2017 23.10.4).
#[derive(Default)]
struct Deferred<'a> {
    defparams: Vec<(ScopeId, &'a (ast::Expr, ast::Expr))>,
    tasks: Vec<(ScopeId, &'a ast::Expr)>,
    /// Those that name an instance, and not a module.
    binds: Vec<(ScopeId, &'a ast::Expr, &'a ast::Instances)>,
    /// The slots of generate constructs and arrays of instances.
    slots: Vec<(ScopeId, usize)>,
}

impl<'a> Elaborator<'a> {
    pub fn open_tops(&mut self, tree: &'a ast::SyntaxTree) -> Result<()> {
        let mut modules = self.options.tops.iter().map(|name| self.named_top(name)).collect::<Result<Vec<_>>>()?;
        if modules.is_empty() {
            modules.extend(survey::modules(&tree.items).filter(|module| self.is_top(module)));
            // Icarus starts them in this order.
            modules.sort_by_key(|module| &self.names[module.name.name]);
        }
        if modules.is_empty() {
            return fail(self.no_top(tree));
        }
        for module in modules {
            if self.top(module.name.name).is_none() {
                let top = self.open_alone(module, None)?;
                self.tops.push(top);
            }
        }
        self.options.parameters.iter().try_for_each(|(name, value)| self.override_top_parameter(name, value))
    }

    fn is_top(&self, module: &ast::Module) -> bool {
        matches!(module.kind, ModuleKind::Module | ModuleKind::Program)
            && !module.library
            && !self.survey.instantiated.contains(&module.name.name)
            && module.params.iter().flat_map(|decl| &decl.names).all(|parameter| {
                parameter.init.is_some()
                    || self
                        .options
                        .parameters
                        .iter()
                        .any(|(name, _)| name.rsplit('.').next() == Some(&self.names[parameter.name.name]))
            })
    }

    fn no_top(&self, tree: &ast::SyntaxTree) -> Diagnostic {
        match survey::modules(&tree.items).find(|module| module.kind == ModuleKind::Module && !module.library) {
            Some(module) => {
                let name = &self.names[module.name.name];
                let message =
                    format!("there is no top module: `{name}` and every other is instantiated, or lacks a parameter");
                Diagnostic::error(module.name.span, message).help("name the top with `--top`")
            }
            None => Diagnostic::unplaced("there is no module to simulate".to_owned()),
        }
    }

    fn named_top(&self, name: &str) -> Result<&'a ast::Module> {
        match self.names.find(name).and_then(|name| self.survey.modules.get(&name)) {
            Some(module) => Ok(module),
            None => fail(suggest(
                Diagnostic::unplaced(format!("there is no module `{name}` to be the top")),
                name,
                self.module_names(),
            )),
        }
    }

    fn module_names(&self) -> impl Iterator<Item = &str> {
        self.survey.modules.keys().map(|&name| &self.names[name])
    }

    fn override_top_parameter(&mut self, name: &str, value: &'a ast::Expr) -> Result<()> {
        let mut found = false;
        let (owner, own_name) = name.split_once('.').map_or((None, name), |(top, name)| (Some(top), name));
        for top in self.tops.clone() {
            if owner.is_none_or(|owner| owner == self.path(top))
                && let Some(slot) = self.names.find(own_name).and_then(|name| self[top].table.parameter(name))
            {
                self[top].slots[slot] = Slot::Overridden(value, ScopeId::UNIT);
                found = true;
            }
        }
        if found {
            return Ok(());
        }
        let known = self.tops.iter().flat_map(|&top| self.parameter_names(top));
        fail(suggest(Diagnostic::unplaced(format!("no top module has a parameter `{name}`")), name, known))
    }

    fn parameter_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let table = &self[scope].table;
        table.parameters.iter().filter_map(|&slot| Some(&self.names[table.entries[slot].name?]))
    }

    /// Makes every scope below these.
    pub fn expand(&mut self, roots: &[ScopeId]) -> Result<()> {
        let mut deferred = Deferred::default();
        roots.iter().try_for_each(|&root| self.expand_instances(root, &mut deferred))?;
        self.apply_defparams(deferred.defparams)?;
        for (scope, task) in deferred.tasks {
            self.apart(scope, |this| this.elaboration_task(task))?;
        }
        for (scope, slot) in deferred.slots {
            let mut scopes = Vec::new();
            self.resolve(scope, slot)?.collect_scopes(&mut scopes);
            self.expand(&scopes)?;
        }
        deferred
            .binds
            .into_iter()
            .try_for_each(|(scope, target, instances)| self.bind_to_instance(scope, target, instances))
    }

    /// Makes the scopes below one that depend on no parameter.
    fn expand_instances(&mut self, scope: ScopeId, deferred: &mut Deferred<'a>) -> Result<()> {
        let table = Rc::clone(&self[scope].table);
        for (slot, entry) in table.entries.iter().enumerate() {
            match entry.declaration {
                Declaration::Instance(_, instance) if !instance.dimensions.is_empty() => {
                    deferred.slots.push((scope, slot))
                }
                Declaration::Instance(..) | Declaration::Nested(_) => {
                    if let Entity::Scope(child) = self.resolve(scope, slot)? {
                        self.expand_instances(child, deferred)?;
                    }
                }
                Declaration::Generate(..) => deferred.slots.push((scope, slot)),
                _ => {}
            }
        }
        for item in table.items {
            match &item.kind {
                ItemKind::Defparam(defparams) => deferred.defparams.extend(defparams.iter().map(|it| (scope, it))),
                ItemKind::ElaborationTask(task) => deferred.tasks.push((scope, task)),
                ItemKind::Bind(target, instances) if !self.is_module_name(target) => {
                    deferred.binds.push((scope, target, instances))
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn is_module_name(&self, expr: &ast::Expr) -> bool {
        matches!(expr.kind, ast::ExprKind::Name(name) if self.survey.modules.contains_key(&name))
    }

    /// The generate blocks of a scope and then its instances, which is the order that Icarus starts them in.
    pub fn children(&self, scope: ScopeId) -> Vec<ScopeId> {
        let (mut blocks, mut instances) = (Vec::new(), Vec::new());
        for (entry, slot) in self[scope].table.entries.iter().zip(&self[scope].slots) {
            match (entry.declaration, slot) {
                (Declaration::Generate(..), Slot::Done(entity)) => entity.collect_scopes(&mut blocks),
                (Declaration::Instance(..) | Declaration::Nested(_), Slot::Done(entity)) => {
                    entity.collect_scopes(&mut instances)
                }
                _ => {}
            }
        }
        blocks.append(&mut instances);
        blocks.extend(self.bound.get(&scope).into_iter().flatten());
        blocks
    }
}
