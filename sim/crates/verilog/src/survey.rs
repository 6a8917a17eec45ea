//! What must be known of the whole source text before any of it is elaborated.

use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{
    Expr, ExprKind, GenerateBlock, Instances, Item, ItemKind, Module, ModuleKind, Stmt, StmtKind, SyntaxTree,
};
use fud3_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Result, fail};

#[derive(Default)]
pub(crate) struct Survey<'a> {
    /// Modules, interfaces and programs.
    pub modules: FxHashMap<Symbol, &'a Module>,
    pub packages: FxHashMap<Symbol, &'a Module>,
    /// The modules that something instantiates.
    pub instantiated: FxHashSet<Symbol>,
    /// The last names of whatever is forced. A port of such a name stays apart from its connection.
    pub forced: FxHashSet<Symbol>,
    /// The last names of whatever is disabled. Other blocks need no label.
    pub disabled: FxHashSet<Symbol>,
    /// The instances that `bind` adds, by the name of their target.
    pub binds: FxHashMap<Symbol, Vec<&'a Instances>>,
}

impl<'a> Survey<'a> {
    pub fn of(tree: &'a SyntaxTree) -> Result<Self> {
        let mut survey = Self::default();
        for module in modules(&tree.items) {
            let defined = match module.kind {
                ModuleKind::Package => &mut survey.packages,
                _ => &mut survey.modules,
            };
            match defined.get(&module.name.name) {
                Some(_) if module.library => {}
                Some(first) if !first.library => {
                    return declared_twice(&tree.names[module.name.name], module.name.span, first.name.span);
                }
                _ => drop(defined.insert(module.name.name, module)),
            }
        }
        survey.items(&tree.items);
        Ok(survey)
    }

    fn items(&mut self, items: &'a [Item]) {
        for item in items {
            match &item.kind {
                ItemKind::Module(module) => self.items(&module.items),
                ItemKind::Instances(instances) => drop(self.instantiated.insert(instances.module.name)),
                ItemKind::Bind(target, instances) => {
                    self.instantiated.insert(instances.module.name);
                    if let ExprKind::Name(name) = target.kind {
                        self.binds.entry(name).or_default().push(instances);
                    }
                }
                ItemKind::Process(_, body) => self.stmt(body),
                ItemKind::Subroutine(routine) => routine.body.iter().for_each(|stmt| self.stmt(stmt)),
                _ => for_each_branch(item, &mut |block| self.items(&block.items)),
            }
        }
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Force(sides) => last_names(&sides[0], &mut self.forced),
            StmtKind::Disable(target) => last_names(target, &mut self.disabled),
            _ => for_each_child(stmt, &mut |child| self.stmt(child)),
        }
    }
}

pub(crate) fn declared_twice<T>(name: &str, again: Span, first: Span) -> Result<T> {
    fail(Diagnostic::error(again, format!("`{name}` is declared twice")).label(first, "first declared here"))
}

pub(crate) fn modules(items: &[Item]) -> impl Iterator<Item = &Module> {
    items.iter().filter_map(|item| match &item.kind {
        ItemKind::Module(module) => Some(&**module),
        _ => None,
    })
}

fn last_names(target: &Expr, names: &mut FxHashSet<Symbol>) {
    match &target.kind {
        ExprKind::Name(name) => drop(names.insert(*name)),
        ExprKind::Scoped(_, name) => drop(names.insert(name.name)),
        ExprKind::Member(base, name) => {
            // The member may be a field, and then the variable is the name before it.
            names.insert(name.name);
            last_names(base, names);
        }
        ExprKind::Index(base, _) => last_names(base, names),
        ExprKind::Slice(slice) => last_names(&slice.base, names),
        ExprKind::Concat(parts) => parts.iter().for_each(|part| last_names(part, names)),
        _ => {}
    }
}

/// Visits every block of a generate construct, chosen or not.
pub(crate) fn for_each_branch<'a>(item: &'a Item, visit: &mut dyn FnMut(&'a GenerateBlock)) {
    match &item.kind {
        ItemKind::GenerateIf(it) => [&it.then].into_iter().chain(&it.otherwise).for_each(visit),
        ItemKind::GenerateCase(it) => it.items.iter().map(|(_, block)| block).chain(&it.default).for_each(visit),
        ItemKind::GenerateFor(it) => visit(&it.body),
        ItemKind::GenerateBlock(block) => visit(block),
        _ => {}
    }
}

/// Visits the statements directly inside one.
pub(crate) fn for_each_child<'a>(stmt: &'a Stmt, visit: &mut dyn FnMut(&'a Stmt)) {
    match &stmt.kind {
        StmtKind::Block(block) => block.body.iter().for_each(visit),
        StmtKind::If(it) => it.arms.iter().map(|(_, arm)| arm).chain(&it.otherwise).for_each(visit),
        StmtKind::Case(it) => it.items.iter().map(|(_, arm)| arm).chain(&it.default).for_each(visit),
        StmtKind::Assert(it) => it.pass.iter().chain(&it.fail).for_each(visit),
        StmtKind::For(it) => visit(&it.body),
        StmtKind::Foreach(it) => visit(&it.body),
        StmtKind::While(_, body)
        | StmtKind::DoWhile(body, _)
        | StmtKind::Repeat(_, body)
        | StmtKind::Forever(body)
        | StmtKind::Timed(_, body)
        | StmtKind::Wait(_, body) => visit(body),
        _ => {}
    }
}
