//! Opens the tops, and every body and generate block below them.

pub(super) mod generate;
pub(super) mod instance;
pub(super) mod interface;
pub(super) mod port;

use std::collections::VecDeque;

use fud3_sim_verilog_syntax::ast::{self, ExprKind, Ident, ItemKind, ModuleKind};
use fud3_source::Diagnostic;
use rustc_hash::FxHashMap;

pub(super) use self::instance::Key;
pub(super) use self::port::Share;
use super::declare::resolve;
use super::draft::{Definition, Draft, Override, Progress, Scope, ScopeKind};
use super::expr::name::{self, Meaning};
use super::lookup::{self, Found};
use super::{Compilation, Context};
use crate::error::{Result, Rule};
use crate::limits;
use crate::scope::{self, Declaration};
use crate::typed::BodyId;

/// Gives the packages and the compilation unit, in the order in which their variables are initialized.
pub(super) fn build<'a>(compilation: &'a Compilation<'a>) -> Vec<&'a Scope<'a>> {
    let unit = Draft::open(compilation, Definition::Unit, None, None).expect("the unit is the first scope");
    compilation.roots.unit.get_or_init(|| unit);
    // A package that the parser has refused is an error only where it is used.
    let packages = scope::modules(&compilation.tree.items).filter(|module| module.kind == ModuleKind::Package);
    let mut packages: Vec<_> = packages.filter_map(|it| lookup::package(compilation, it.name).ok()).collect();
    compilation.id_of(unit.body);
    packages.push(unit);

    let cx = Context::new(compilation, unit);
    for definition in cx.recover(choose_tops(compilation)).into_iter().flatten() {
        if definition.name().and_then(|name| compilation.top(name)).is_none()
            && let Some(top) = cx.recover(Draft::open(compilation, definition, Some(unit), None))
        {
            compilation.id_of(top.body);
            compilation.roots.tops.borrow_mut().push(top);
        }
    }
    let tops = compilation.roots.tops.borrow().clone();
    if !tops.is_empty() {
        for (name, value) in &compilation.options.parameters {
            cx.recover(override_top_parameter(cx, &tops, name, value));
        }
    }
    expand(compilation, &[&[unit], &tops[..]].concat());
    check_size(compilation, &tops);
    packages
}

fn choose_tops<'a>(compilation: &'a Compilation<'a>) -> Result<Vec<Definition<'a>>> {
    let Compilation { options, survey, names, .. } = compilation;
    if !options.tops.is_empty() {
        // Some simulators keep only the packages that are used or named as tops. Here each is a part of the design.
        let is_package = |name: &str| {
            names.find(name).is_some_and(|name| {
                survey.packages.contains_key(&name) && instance::definition(compilation, name).is_none()
            })
        };
        return options.tops.iter().filter(|name| !is_package(name)).map(|name| named_top(compilation, name)).collect();
    }
    let is_set = |parameter: &ast::Declarator| {
        let is_given = |(name, _): &(String, _)| name.rsplit('.').next() == Some(&names[parameter.name.name]);
        parameter.init.is_some() || options.parameters.iter().any(is_given)
    };
    let modules = survey.modules.values().filter(|module| {
        matches!(module.kind, ModuleKind::Module | ModuleKind::Program)
            && !module.library
            && module.params.iter().flat_map(|decl| &decl.names).all(is_set)
    });
    let foreign = options.imported.modules.values().filter(|foreign| foreign.lowered.definition.is_main);
    let mut tops: Vec<_> = modules.map(|it| Definition::Module(it)).chain(foreign.map(Definition::Foreign)).collect();
    let is_used = |name| survey.is_instantiated(name) || options.imported.instantiated.contains(&name);
    tops.retain(|top| !top.name().is_some_and(is_used));
    // Icarus starts them in this order.
    tops.sort_by_key(|top| top.name().map(|name| &names[name]));
    match no_top(compilation) {
        Some(error) if tops.is_empty() => Err(error.into()),
        _ => Ok(tops),
    }
}

/// Sources without any module, such as a package alone, can still be checked.
fn no_top(compilation: &Compilation) -> Option<Diagnostic> {
    let modules = scope::modules(&compilation.tree.items).filter(|it| it.kind == ModuleKind::Module && !it.library);
    let foreign = compilation.options.imported.modules.values().filter(|it| it.lowered.definition.is_main);
    let name = modules.map(|it| it.name).chain(foreign.map(|it| it.root.name)).min_by_key(|it| it.span)?;
    let text = &compilation.names[name.name];
    let message = format!("there is no top module: `{text}` and every other is instantiated, or lacks a parameter");
    Some(Rule::Hierarchy.at(name.span, message).help("name the top with `--top`"))
}

fn named_top<'a>(compilation: &'a Compilation<'a>, name: &str) -> Result<Definition<'a>> {
    compilation.names.find(name).and_then(|name| instance::definition(compilation, name)).ok_or_else(|| {
        let missing = Rule::Hierarchy.unplaced(format!("there is no module `{name}` to be the top"));
        missing.suggest(name, instance::module_names(compilation)).into()
    })
}

fn override_top_parameter<'a>(cx: Context<'a>, tops: &[&'a Scope<'a>], name: &str, value: &'a ast::Expr) -> Result<()> {
    let (owner, own_name) = name.split_once('.').map_or((None, name), |(top, name)| (Some(top), name));
    let mut is_used = false;
    for top in tops.iter().filter(|top| owner.is_none_or(|owner| owner == top.path())) {
        if let Some(slot) = cx.compilation.names.find(own_name).and_then(|name| top.table.parameter(name)) {
            top.overrides.borrow_mut().insert(slot, Override::Syntax(value, cx.scope));
            is_used = true;
        }
    }
    if is_used {
        return Ok(());
    }
    let known = tops.iter().flat_map(|top| instance::parameter_names(cx, top.table));
    Err(Rule::Parameter.unplaced(format!("no top module has a parameter `{name}`")).suggest(name, known).into())
}

/// What waits until the `defparam`s around it have been applied (IEEE 1800-2017 23.10.4).
#[derive(Default)]
struct Pending<'a> {
    defparams: Vec<(&'a Scope<'a>, &'a ast::Expr, &'a ast::Expr)>,
    /// Generate constructs, and arrays of private instances.
    blocks: VecDeque<Found<'a>>,
    /// Instances that may share a body. Choosing that needs the values of their parameters.
    shared: Vec<Found<'a>>,
    /// Those that name an instance, and not a module.
    binds: Vec<(&'a Scope<'a>, &'a ast::Expr, &'a ast::Instances)>,
}

/// Opens every scope below these.
fn expand<'a>(compilation: &'a Compilation<'a>, roots: &[&'a Scope<'a>]) {
    let mut pending = Pending::default();
    roots.iter().for_each(|root| gather(compilation, root, &mut pending));
    loop {
        apply_defparams(compilation, std::mem::take(&mut pending.defparams));
        let Some(found) = pending.blocks.pop_front() else { break };
        open(compilation, found).into_iter().for_each(|scope| gather(compilation, scope, &mut pending));
    }
    for found in pending.shared {
        for root in open(compilation, found) {
            let progress = &root.body.progress;
            match progress.get() {
                Progress::New => {
                    progress.set(Progress::Opening);
                    expand(compilation, &[root]);
                    progress.set(Progress::Open);
                }
                Progress::Opening => {
                    let name = root.body.typed.borrow().name.clone();
                    let message =
                        format!("the hierarchy of `{name}` never ends: it holds an instance just like itself");
                    compilation.report.error(Rule::Circular.at(found.entry().span, message));
                }
                Progress::Open => {}
            }
        }
    }
    for (scope, target, instances) in pending.binds {
        let cx = Context::new(compilation, scope);
        cx.recover(bind_to_instance(cx, target, instances));
    }
}

/// The scopes of an instance, an array of them or a generate construct.
fn open<'a>(compilation: &'a Compilation<'a>, found: Found<'a>) -> Vec<&'a Scope<'a>> {
    let mut scopes = Vec::new();
    if !compilation.has_stopped()
        && let Some(entity) = Context::new(compilation, found.scope).recover(resolve(compilation, found))
    {
        entity.for_each_scope(&mut |scope, _| scopes.push(scope));
    }
    scopes
}

/// Opens the private instances below a scope, which needs the value of no parameter, and notes the rest.
fn gather<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>, pending: &mut Pending<'a>) {
    let mut private = Vec::new();
    for (slot, entry) in scope.table.entries.iter().enumerate() {
        let found = Found { scope, slot };
        let (module, name, is_array) = match entry.declaration {
            Declaration::Generate(..) | Declaration::Level(_) => {
                pending.blocks.push_back(found);
                continue;
            }
            Declaration::Instance(all, _)
                if super::checker::find(Context::new(compilation, scope), all.module).is_some() =>
            {
                pending.blocks.push_back(found);
                continue;
            }
            Declaration::Instance(all, one) => (all.module, one.name, !one.dimensions.is_empty()),
            Declaration::Nested(module) => (module.name, module.name, false),
            Declaration::External(external) => (external.module, external.name, false),
            _ => continue,
        };
        match (instance::is_private(compilation, module.name, name.name), is_array) {
            (true, false) => private.push(found),
            (true, true) => pending.blocks.push_back(found),
            (false, _) => pending.shared.push(found),
        }
    }
    for found in private {
        open(compilation, found).into_iter().for_each(|root| gather(compilation, root, pending));
    }
    pending.defparams.extend(scope.table.defparams.iter().map(|&(target, value)| (scope, target, value)));
    for item in scope.table.items {
        if let ItemKind::Bind(target, instances) = &item.kind
            && compilation.survey.bound_module(target).is_none()
        {
            pending.binds.push((scope, target, instances));
        }
    }
}

fn apply_defparams<'a>(compilation: &'a Compilation<'a>, mut all: Vec<(&'a Scope<'a>, &'a ast::Expr, &'a ast::Expr)>) {
    fn levels(name: &ast::Expr) -> u32 {
        match &name.kind {
            ExprKind::Member(base, _) => levels(base) + 1,
            ExprKind::Index(base, _) => levels(base),
            _ => 0,
        }
    }
    // A name that goes through a generate block needs the parameters above that block to be final. Of two that set
    // one parameter, the later or the higher wins.
    all.sort_by_key(|(scope, target, _)| scope.depth + levels(target));
    for (scope, target, value) in all {
        let cx = Context::new(compilation, scope);
        cx.recover(apply_defparam(cx, target, value));
    }
}

fn apply_defparam<'a>(cx: Context<'a>, target: &'a ast::Expr, value: &'a ast::Expr) -> Result<()> {
    let (owner, name) = match &target.kind {
        &ExprKind::Name(name) => (cx.scope, Ident { name, span: target.span }),
        ExprKind::Member(owner, name) if let Meaning::Scope(owner) = name::prefix(cx, owner)? => (owner.scope, *name),
        _ => return Rule::Parameter.fail(target.span, "`defparam` needs the hierarchical name of a parameter"),
    };
    let slot = instance::defparam_slot(cx, owner.body.definition, owner.table, name)?;
    if owner.slots[slot].get().is_some() {
        let message = format!("`{}` has already shaped the hierarchy, so it cannot be changed", cx.name(name.name));
        return Rule::Parameter.fail(target.span, message);
    }
    owner.overrides.borrow_mut().insert(slot, Override::Syntax(value, cx.scope));
    Ok(())
}

/// Puts the instances in a block without a name, inside the target (IEEE 1800-2017 23.11). What is bound to a module
/// is simply part of its table.
fn bind_to_instance<'a>(cx: Context<'a>, target: &'a ast::Expr, instances: &'a ast::Instances) -> Result<()> {
    let host = match name::meaning(cx, target)? {
        Meaning::Scope(host) if matches!(host.scope.kind, ScopeKind::Root) => host.scope,
        _ => return Rule::Hierarchy.fail(target.span, "`bind` needs a module or an instance"),
    };
    let table = cx.compilation.table(instances, |collector| collector.instances(instances));
    let block = host.inner(ScopeKind::Generate, table).add(cx.compilation, None, target.span)?;
    host.bound.borrow_mut().push(block);
    expand(cx.compilation, &[block]);
    Ok(())
}

/// A few bodies can make a vast design, since each may have many instances of the next.
fn check_size<'a>(compilation: &'a Compilation<'a>, tops: &[&'a Scope<'a>]) {
    fn size<'a>(compilation: &'a Compilation<'a>, body: &'a Draft<'a>, sizes: &mut FxHashMap<BodyId, usize>) -> usize {
        let id = compilation.id_of(body);
        if let Some(&size) = sizes.get(&id) {
            return size;
        }
        sizes.insert(id, 0);
        let mut total = body.scopes.borrow().len();
        for (site, child) in body.instances.borrow().iter() {
            total = total.saturating_add(size(compilation, child, sizes));
            if total > limits::SCOPES {
                let name = child.typed.borrow().name.clone();
                let message = format!("`{name}` takes the design past {} instances and blocks", limits::SCOPES);
                _ = compilation.stop::<()>(Rule::Limit.at(site.span, message));
            }
        }
        sizes.insert(id, total);
        total
    }
    let mut sizes = FxHashMap::default();
    tops.iter().for_each(|top| _ = size(compilation, top.body, &mut sizes));
}
