//! Checks that a design keeps the promises that the IR's types make in their documentation.
//!
//! It checks ids, types and widths, the arguments of calls, that a block encloses each exit from it, and that only
//! threads suspend. It does not look for loops in logic or for variables with several drivers, which are legal.

mod builtin;
mod code;
mod foreign;
mod hierarchy;

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::builtin::{admits_argument, admits_result};
use self::code::Checker;
use crate::{
    Bits, Class, Design, Edge, Instance, Label, Location, Module, Node, Process, ProcessKind, Routine, Scope, ScopeId,
    Stmt, Type, Var, VarId,
};

/// The first thing found wrong with a design.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub(crate) kind: &'static str,
    pub(crate) index: usize,
    /// As `file:line`.
    source: Option<String>,
    pub(crate) problem: String,
}

const MAX_DEPTH: usize = 10_000;

type Check = Result<(), String>;

impl Design {
    /// Engines may count on all that this checks.
    pub fn verify(&self) -> Result<(), Malformed> {
        crate::with_stack(|| {
            let mut verifier = Verifier::new(self, &self.modules);
            for (index, module) in self.modules.iter().enumerate() {
                let checked = hierarchy::module(module, &self.modules[..index]);
                checked.map_err(|problem| Malformed { kind: "module", index, source: None, problem })?;
            }
            verifier.all()
        })
    }
}

struct Verifier<'a> {
    design: &'a Design,
    /// Those that it may instantiate.
    modules: &'a [Module],
    /// By routine.
    suspends: Vec<bool>,
    /// Those that have been defined.
    labels: FxHashSet<Label>,
    /// The position and the type of each property, by the variable that stands for it.
    properties: FxHashMap<VarId, (u32, &'a Type)>,
}

impl<'a> Verifier<'a> {
    fn new(design: &'a Design, modules: &'a [Module]) -> Self {
        Self {
            design,
            modules,
            suspends: design.routines_reaching(Stmt::is_timing),
            labels: FxHashSet::default(),
            properties: FxHashMap::default(),
        }
    }

    fn all(&mut self) -> Result<(), Malformed> {
        let design = self.design;
        self.each("scope", &design.scopes, |_| None, Self::scope)?;
        self.each("class", &design.classes, |_| None, Self::class)?;
        self.each("variable", &design.vars, |var| Some(var.location), Self::var)?;
        self.each("routine", &design.routines, |routine| Some(routine.location), Self::routine)?;
        self.each("process", &design.processes, |process| Some(process.location), Self::process)?;
        self.each("instance", &design.instances, |instance| Some(instance.location), Self::instance)
    }

    fn instance(&mut self, instance: &Instance) -> Check {
        hierarchy::instance(instance, find(self.modules, instance.module.0, "module")?, self.design)
    }

    fn each<T>(
        &mut self,
        kind: &'static str,
        items: &'a [T],
        location: fn(&T) -> Option<Location>,
        check: fn(&mut Self, &'a T) -> Check,
    ) -> Result<(), Malformed> {
        items.iter().enumerate().try_for_each(|(index, item)| {
            check(self, item).map_err(|problem| {
                let source = location(item).map(|location| self.design.describe(location));
                Malformed { kind, index, source, problem }
            })
        })
    }

    fn scope(&mut self, scope: &Scope) -> Check {
        let scopes = &self.design.scopes;
        let ancestors = std::iter::successors(scope.parent, |parent| scopes.get(parent.index())?.parent);
        let depth = ancestors.take(scopes.len().min(MAX_DEPTH)).count();
        require(depth < scopes.len(), "it is inside itself")?;
        require(depth < MAX_DEPTH, "it is inside itself, or 10,000 levels deep")?;
        let mut ranges = scope.signals.iter().filter_map(|signal| signal.range);
        require(ranges.all(|(left, right)| left.abs_diff(right) < Bits::MAX_WIDTH), "a range is too wide")?;
        scope.parent.map_or(Ok(()), |parent| self.scope_id(parent))?;
        scope.signals.iter().try_for_each(|signal| find(&self.design.vars, signal.var.0, "variable").map(drop))
    }

    /// A design need have no scopes, and then all is in scope 0.
    fn scope_id(&self, scope: ScopeId) -> Check {
        if scope.0 == 0 { Ok(()) } else { find(&self.design.scopes, scope.0, "scope").map(drop) }
    }

    fn class(&mut self, class: &'a Class) -> Check {
        class.bases.iter().try_for_each(|base| find(&self.design.classes, base.0, "class").map(drop))?;
        for (index, property) in (0..).zip(&class.properties) {
            check_type(&property.ty)?;
            let changes = find(&self.design.vars, property.changes.0, "variable")?;
            require(changes.ty == Type::INT, "the variable of a property does not have 32 bits")?;
            let first = *self.properties.entry(property.changes).or_insert((index, &property.ty));
            require(first == (index, &property.ty), "one variable stands for two properties")?;
        }
        Ok(())
    }

    fn var(&mut self, var: &'a Var) -> Check {
        self.scope_id(var.scope)?;
        check_type(&var.ty)?;
        var.initial.as_ref().map_or(Ok(()), |initial| Checker::new(self, &[], false)?.typed(initial, &var.ty))
    }

    fn routine(&mut self, routine: &'a Routine) -> Check {
        routine.result.map_or(Ok(()), |result| find(&routine.locals, result.0, "local").map(drop))?;
        require(
            routine.overrides.is_sorted_by(|a, b| a.0 < b.0),
            "its overrides are not in the order of their classes",
        )?;
        let result_of = |routine: &'a Routine| routine.locals.get(routine.result?.index());
        for (class, target) in &routine.overrides {
            find(&self.design.classes, class.0, "class")?;
            let target = find(&self.design.routines, target.0, "routine")?;
            require(routine.locals.first() == Some(&Type::Handle), "a virtual routine takes no handle")?;
            let fits = target.locals.starts_with(&routine.locals) && result_of(target) == result_of(routine);
            require(fits && target.overrides.is_empty(), "an override is virtual, or lacks the locals of its routine")?;
        }
        Checker::new(self, &routine.locals, true)?.body(&routine.body)
    }

    fn process(&mut self, process: &'a Process) -> Check {
        self.scope_id(process.scope)?;
        let mut checker = Checker::new(self, &process.locals, process.kind == ProcessKind::Thread)?;
        let triggers = process.kind.triggers();
        checker.triggers(triggers)?;
        match &process.kind {
            ProcessKind::Always(_) | ProcessKind::Level(_) => {
                let are_changes = triggers.iter().all(|it| it.edge == Edge::Change && it.guard.is_none());
                require(are_changes, "a level-sensitive list has an edge or a guard")?;
            }
            ProcessKind::Comb => {
                let is_non_blocking = &mut |node| matches!(node, Node::Stmt(Stmt::NonBlocking { .. }));
                let has_any = process.body.iter().any(|stmt| Node::Stmt(stmt).any(is_non_blocking));
                require(!has_any, "combinational logic has a non-blocking assignment")?;
            }
            ProcessKind::Clocked(_) | ProcessKind::Thread | ProcessKind::Postponed | ProcessKind::Final => {}
        }
        checker.body(&process.body)
    }
}

fn check_type(ty: &Type) -> Check {
    match ty {
        Type::Bits(1..=Bits::MAX_WIDTH) | Type::Logic(1..=Bits::MAX_WIDTH) | Type::Real | Type::Text | Type::Handle => {
            Ok(())
        }
        Type::Bits(width) | Type::Logic(width) => Err(format!("a vector has {width} bits")),
        Type::Array(_, 0) => Err("an array has no elements".into()),
        Type::Array(element, _) | Type::List(element) => check_type(element),
        Type::Map(key, element) => check_type(key).and(check_type(element)),
        Type::Tuple(fields) => fields.iter().try_for_each(check_type),
    }
}

fn require(holds: bool, problem: &str) -> Check {
    if holds { Ok(()) } else { Err(problem.into()) }
}

fn find<'a, T>(items: &'a [T], id: u32, kind: &str) -> Result<&'a T, String> {
    items.get(id as usize).ok_or_else(|| format!("there is no {kind} {id}"))
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = self.source.as_ref().map(|source| format!("{source}: ")).unwrap_or_default();
        write!(f, "{source}{} {} of the design is malformed: {}", self.kind, self.index, self.problem)
    }
}

impl std::error::Error for Malformed {}
