//! Scopes, and what the names in them stand for.
//!
//! A [`Table`] lists the names that a piece of syntax declares, and is made once however often that syntax is
//! instantiated. A [`Scope`] is one instance, with a slot for each name. A slot is filled when it is first asked
//! for, so declarations may refer to one another in any order, and across the hierarchy in both directions.

mod collect;
mod lookup;
mod table;

use std::rc::Rc;

use fud3_sim_ir::{self as ir, VarId};
use fud3_sim_verilog_syntax::{Symbol, ast};
use fud3_source::Span;
use rustc_hash::FxHashMap;

pub(crate) use collect::Collector;
pub(crate) use table::{Declaration, Entry, Port, PortTarget, Table, VariableSyntax};

use crate::call::Actual;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Constant;
use crate::hierarchy::Site;
use crate::limits;
use crate::types::{Range, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(u32);

impl ScopeId {
    /// The compilation unit, `$unit`.
    pub const UNIT: Self = Self(0);
}

pub(crate) struct Scope<'a> {
    pub kind: ScopeKind<'a>,
    pub name: Option<Symbol>,
    pub table: Rc<Table<'a>>,
    pub slots: Vec<Slot<'a>>,
    /// The scope above it in the hierarchy.
    pub parent: Option<ScopeId>,
    /// The scope around it in the source text.
    pub outer: Option<ScopeId>,
    /// The module or package whose text it is part of.
    pub module: Option<&'a ast::Module>,
    /// Whether its variables are automatic unless they say otherwise.
    pub automatic: bool,
    pub depth: u32,
    /// Its level in the design. A scope without a name shares that of its parent.
    pub level: ir::ScopeId,
    /// The label of a block or a task, once something needs it.
    pub label: Option<ir::Label>,
}

pub(crate) enum ScopeKind<'a> {
    /// A package or the compilation unit.
    Package,
    Instance(Box<Site<'a>>),
    Generate,
    /// The view of its parent, an interface, through a modport.
    Modport,
    /// A block of statements.
    Block,
    Subroutine(&'a ast::Subroutine),
    /// A `let`, or one use of it, whose parent is the scope of that use.
    Let(&'a ast::Let),
}

#[derive(Clone)]
pub(crate) enum Slot<'a> {
    Pending,
    /// A parameter that takes the value of an expression in another scope.
    Overridden(&'a ast::Expr, ScopeId),
    /// Being filled. To ask for it now is to go in a circle.
    Busy,
    Done(Entity),
}

#[derive(Clone)]
pub(crate) enum Entity {
    Constant(Rc<Constant>),
    Variable(Variable),
    Type(Type),
    /// An instance, a block, a function or a task.
    Scope(ScopeId),
    Scopes(Rc<ScopeArray>),
    /// A formal of a `let`.
    Actual(Rc<Actual>),
    /// A genvar outside its loop.
    Genvar,
    /// A generate construct that chose no block.
    Absent,
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub ty: Type,
    pub storage: Storage,
    pub access: Access,
}

#[derive(Clone)]
pub(crate) enum Storage {
    Var(VarId),
    /// Declared among statements. An index into [`Elaborator::procedurals`].
    Procedural(u32),
    /// Another name for an expression, such as part of another variable.
    View(Rc<ir::Expr>),
}

/// How something may be assigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    ReadOnly,
    Net,
    Variable,
    Automatic,
}

/// An array of instances, or the blocks of a generate loop.
#[derive(Default)]
pub(crate) struct ScopeArray {
    /// From left to right.
    pub elements: Vec<Entity>,
    positions: FxHashMap<i64, usize>,
}

impl ScopeArray {
    pub fn push(&mut self, index: i64, element: Entity) {
        self.positions.insert(index, self.elements.len());
        self.elements.push(element);
    }

    /// Two indices as a range that runs the way the array does.
    pub fn between(&self, a: i32, b: i32) -> Range {
        let position = |index: i32| self.positions.get(&index.into());
        if position(a) <= position(b) { Range { left: a, right: b } } else { Range { left: b, right: a } }
    }

    pub fn get(&self, index: i64) -> Option<&Entity> {
        self.positions.get(&index).map(|&position| &self.elements[position])
    }
}

impl Entity {
    /// Adds the scopes that this stands for.
    pub fn collect_scopes(&self, scopes: &mut Vec<ScopeId>) {
        match self {
            Self::Scope(scope) => scopes.push(*scope),
            Self::Scopes(array) => array.elements.iter().for_each(|element| element.collect_scopes(scopes)),
            _ => {}
        }
    }
}

impl<'a> Scope<'a> {
    /// The compilation unit, or a package if it has an outer scope.
    pub fn root(table: Rc<Table<'a>>, module: Option<&'a ast::Module>, level: ir::ScopeId) -> Self {
        Self {
            kind: ScopeKind::Package,
            name: module.map(|module| module.name.name),
            slots: vec![Slot::Pending; table.entries.len()],
            table,
            parent: None,
            outer: module.map(|_| ScopeId::UNIT),
            module,
            automatic: module.is_some_and(|module| module.lifetime == Some(ast::Lifetime::Automatic)),
            depth: 0,
            level,
            label: None,
        }
    }
}

impl<'a> std::ops::Index<ScopeId> for Elaborator<'a> {
    type Output = Scope<'a>;

    fn index(&self, scope: ScopeId) -> &Scope<'a> {
        &self.scopes[scope.0 as usize]
    }
}

impl<'a> std::ops::IndexMut<ScopeId> for Elaborator<'a> {
    fn index_mut(&mut self, scope: ScopeId) -> &mut Scope<'a> {
        &mut self.scopes[scope.0 as usize]
    }
}

impl<'a> Elaborator<'a> {
    pub fn add_scope(&mut self, scope: Scope<'a>, span: Span) -> Result<ScopeId> {
        let name = scope.module.map_or("$unit", |module| &self.names[module.name.name]);
        if scope.depth > limits::DEPTH {
            let limit = limits::DEPTH;
            return error(span, format!("the hierarchy of `{name}` never ends: it is over {limit} levels deep"));
        }
        if self.scopes.len() >= limits::SCOPES {
            let limit = limits::SCOPES;
            return error(span, format!("`{name}` takes the design past {limit} instances and blocks"));
        }
        self.scopes.push(scope);
        Ok(ScopeId(self.scopes.len() as u32 - 1))
    }

    /// A scope inside the current one, so far without a name.
    pub fn inner_scope(&self, kind: ScopeKind<'a>, table: Rc<Table<'a>>) -> Scope<'a> {
        let outer = &self[self.scope];
        Scope {
            kind,
            name: None,
            slots: vec![Slot::Pending; table.entries.len()],
            table,
            parent: Some(self.scope),
            outer: Some(self.scope),
            module: outer.module,
            automatic: outer.automatic,
            depth: outer.depth + 1,
            level: outer.level,
            label: None,
        }
    }

    /// Adds a level to the design's hierarchy.
    pub fn add_level(&mut self, name: String, parent: Option<ir::ScopeId>, kind: ir::ScopeKind) -> ir::ScopeId {
        self.design.scopes.push(ir::Scope::new(name, parent, kind));
        ir::ScopeId(self.design.scopes.len() as u32 - 1)
    }

    /// The hierarchical name of a scope.
    pub fn path(&self, scope: ScopeId) -> String {
        let levels = &self.design.scopes;
        let level = |id: ir::ScopeId| levels.get(id.index());
        let upward = std::iter::successors(level(self[scope].level), |below| level(below.parent?));
        let mut names: Vec<&str> = upward.map(|level| &*level.name).collect();
        names.reverse();
        names.join(".")
    }

    /// The table of a piece of syntax, which `collect` fills the first time.
    pub fn table<T>(
        &mut self,
        syntax: &'a T,
        collect: impl FnOnce(&mut Collector<'a, '_>) -> Result<()>,
    ) -> Result<Rc<Table<'a>>> {
        // A node can start at the address of its parent, but they differ in size.
        let key = (std::ptr::from_ref(syntax).addr(), size_of::<T>());
        if let Some(table) = self.tables.get(&key) {
            return Ok(Rc::clone(table));
        }
        let mut collector = Collector::new(self.names, &self.survey);
        collect(&mut collector)?;
        let table = Rc::new(collector.finish());
        self.tables.insert(key, Rc::clone(&table));
        Ok(table)
    }
}
