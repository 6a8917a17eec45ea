//! A body while it is being checked, its scopes, and what the names in them stand for.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::{Symbol, ast};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::Compilation;
use super::class::Class;
use super::hierarchy::Share;
use super::subroutine::Routine;
use crate::error::{Result, Rule};
use crate::foreign::{Foreign, Setting};
use crate::limits;
use crate::scope::Table;
use crate::typed::{self, BodyId, Expr, RouteId, ScopeId, Step, Timescale, Type, Variable, VariableId};

pub(super) struct Draft<'a> {
    pub definition: Definition<'a>,
    /// Its first instance. A top and a package have none.
    pub site: Option<&'a Site<'a>>,
    /// How many instances in other bodies it is the body of.
    pub sites: Cell<u32>,
    /// Whether something in it depends on where its first instance stands.
    pub looks_up: Cell<bool>,
    pub progress: Cell<Progress>,
    /// A body that turns out to equal another never gets one.
    pub id: OnceCell<BodyId>,
    pub typed: RefCell<typed::Body>,
    /// These three are by the ids of the typed body.
    pub scopes: RefCell<Vec<&'a Scope<'a>>>,
    pub subroutines: RefCell<Vec<&'a Scope<'a>>>,
    pub instances: RefCell<Vec<(&'a Site<'a>, &'a Draft<'a>)>>,
    pub ports: OnceCell<Vec<typed::Port>>,
    pub clockvars: super::clocking::Clockvars,
}

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Unit,
    /// A module, an interface, a program or a package.
    Module(&'a ast::Module),
    Foreign(&'a Foreign),
}

/// How far the hierarchy below a body has been opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    New,
    Opening,
    Open,
}

/// An instance, as it is written in the scope above it.
pub(super) struct Site<'a> {
    pub scope: &'a Scope<'a>,
    pub name: String,
    pub span: Span,
    /// One for each port.
    pub connections: Vec<Written<'a>>,
    pub share: Share,
    /// Whether a connection has been left out for a mistake in it.
    pub is_faulty: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Written<'a> {
    Absent,
    /// `.port()`.
    Open,
    Expr(&'a ast::Expr),
    /// By `.*`, to the name of the port.
    Name(ast::Ident),
    /// To a signal of the black box that the instance is part of.
    Signal(&'a ir::Signal),
}

/// One elaboration of a [`Table`], with a slot for each of its entries.
pub(super) struct Scope<'a> {
    pub body: &'a Draft<'a>,
    pub id: ScopeId,
    pub kind: ScopeKind<'a>,
    pub name: Option<Symbol>,
    pub table: &'a Table<'a>,
    pub slots: Box<[Lazy<Entity<'a>>]>,
    /// The scope around it in the source text.
    pub outer: Option<&'a Scope<'a>>,
    /// Whether its variables are automatic unless they say otherwise.
    pub automatic: bool,
    pub depth: u32,
    /// New values for its parameters, by slot.
    pub overrides: RefCell<FxHashMap<usize, Override<'a>>>,
    /// Its structs and enums, by the address of their syntax. Each is one type, however many names it declares.
    pub types: RefCell<FxHashMap<usize, Type>>,
    /// The blocks that `bind` has added.
    pub bound: RefCell<Vec<&'a Scope<'a>>>,
}

pub(super) enum ScopeKind<'a> {
    Root,
    Generate,
    /// The view of an interface through a modport. It has the id of the interface's own scope.
    Modport,
    Clocking(&'a ast::Clocking),
    /// A block of statements.
    Block,
    Subroutine(Box<Routine<'a>>),
    Class(Box<Class<'a>>),
}

#[derive(Clone, Copy)]
pub(super) enum Override<'a> {
    /// An expression in another scope.
    Syntax(&'a ast::Expr, &'a Scope<'a>),
    Value(&'a Expr),
}

#[derive(Clone)]
pub(super) enum Entity<'a> {
    Constant(Rc<Expr>),
    Variable(VariableId),
    Type(Type),
    /// An instance, a block, a function or a task. One of another body comes with the step that leads there.
    Scope(&'a Scope<'a>, Option<Step>),
    Scopes(Rc<ScopeArray<'a>>),
    /// A genvar outside its loop.
    Genvar,
    /// A generate construct that chose no block, or an implicit net that an outer scope has after all.
    Absent,
}

/// An array of instances, or the blocks of a generate loop.
#[derive(Default)]
pub(super) struct ScopeArray<'a> {
    /// From left to right.
    pub elements: Vec<Entity<'a>>,
    positions: FxHashMap<i64, usize>,
}

/// A scope, and the way to its instance from the body that is being checked.
#[derive(Clone, Copy)]
pub(super) struct Reached<'a> {
    pub scope: &'a Scope<'a>,
    pub route: Option<RouteId>,
}

/// What is worked out when it is first asked for, and then stays, even if it is an error.
pub(super) struct Lazy<T>(RefCell<State<T>>);

enum State<T> {
    Pending,
    Busy,
    Done(Result<T>),
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(RefCell::new(State::Pending))
    }
}

impl<T: Clone> Lazy<T> {
    /// `None` if it is being worked out, so that to ask is to go in a circle.
    pub fn get_or_init(&self, work_out: impl FnOnce() -> Result<T>) -> Option<Result<T>> {
        match &*self.0.borrow() {
            State::Done(result) => return Some(result.clone()),
            State::Busy => return None,
            State::Pending => {}
        }
        self.0.replace(State::Busy);
        let result = work_out();
        self.set(result.clone());
        Some(result)
    }

    pub fn get(&self) -> Option<Result<T>> {
        match &*self.0.borrow() {
            State::Done(result) => Some(result.clone()),
            State::Pending | State::Busy => None,
        }
    }

    pub fn set(&self, result: Result<T>) {
        self.0.replace(State::Done(result));
    }
}

impl<'a> Definition<'a> {
    pub fn ident(self) -> Option<ast::Ident> {
        match self {
            Self::Unit => None,
            Self::Module(module) => Some(module.name),
            Self::Foreign(foreign) => Some(foreign.root.name),
        }
    }

    pub fn name(self) -> Option<Symbol> {
        self.ident().map(|ident| ident.name)
    }

    pub fn module(self) -> Option<&'a ast::Module> {
        match self {
            Self::Module(module) => Some(module),
            Self::Unit | Self::Foreign(_) => None,
        }
    }

    pub fn is(self, kind: ast::ModuleKind) -> bool {
        self.module().is_some_and(|module| module.kind == kind)
    }

    pub fn is_package(self) -> bool {
        matches!(self, Self::Unit) || self.is(ast::ModuleKind::Package)
    }

    /// Fails for a module that the parser has refused.
    pub fn table(self, compilation: &'a Compilation<'a>) -> Result<&'a Table<'a>> {
        let tree = compilation.tree;
        Ok(match self {
            Self::Unit => compilation.table(tree, |collector| collector.items(&tree.items)),
            Self::Module(ast::Module { refusal: Some(refusal), .. }) => return Err(Rc::from(refusal.clone())),
            Self::Module(module) => compilation.table(module, |collector| collector.module(module)),
            Self::Foreign(foreign) => compilation.table(foreign, |collector| collector.black_box(foreign)),
        })
    }

    /// A body with nothing in it yet.
    fn blank(self, compilation: &Compilation) -> typed::Body {
        let (kind, timescale) = match self {
            Self::Unit => (typed::BodyKind::Package, compilation.tree.timescale),
            Self::Module(module) => {
                let kind = match module.kind {
                    ast::ModuleKind::Module => typed::BodyKind::Module,
                    ast::ModuleKind::Interface => typed::BodyKind::Interface,
                    ast::ModuleKind::Program => typed::BodyKind::Program,
                    ast::ModuleKind::Package => typed::BodyKind::Package,
                };
                (kind, module.timescale)
            }
            Self::Foreign(Foreign { lowered, root, .. }) => {
                let scopes = vec![(ScopeId::ROOT, root.scope)];
                let module = Rc::clone(lowered);
                let black_box = typed::BlackBox { module, scopes, variables: Vec::new(), instances: Vec::new() };
                let tick = lowered.module.design.precision;
                let timescale = lowered.module.has_timescale.then_some(Timescale { unit: tick, precision: tick });
                (typed::BodyKind::BlackBox(black_box), timescale)
            }
        };
        let name = self.name().map_or("$unit", |name| &compilation.names[name]).to_owned();
        let span = self.ident().map_or_else(Span::default, |ident| ident.span);
        let skipped = self.module().into_iter().flat_map(|module| &module.skipped);
        let skipped = skipped.map(|&name| compilation.names[name].to_owned()).collect();
        typed::Body { name, span, kind, timescale, skipped, ..typed::Body::default() }
    }
}

impl<'a> Draft<'a> {
    /// Starts a body, and gives its own scope. `outer` is the scope around its definition.
    pub fn open(
        compilation: &'a Compilation<'a>,
        definition: Definition<'a>,
        outer: Option<&'a Scope<'a>>,
        site: Option<&'a Site<'a>>,
    ) -> Result<&'a Scope<'a>> {
        let table = definition.table(compilation)?;
        let body = compilation.arenas.drafts.alloc(Self {
            definition,
            site,
            sites: Cell::new(0),
            looks_up: Cell::new(false),
            progress: Cell::new(Progress::New),
            id: OnceCell::new(),
            typed: RefCell::new(definition.blank(compilation)),
            scopes: RefCell::default(),
            subroutines: RefCell::default(),
            instances: RefCell::default(),
            ports: OnceCell::new(),
            clockvars: Default::default(),
        });
        let span = site.map_or(body.typed.borrow().span, |site| site.span);
        let scope = Scope {
            name: definition.name(),
            automatic: definition.module().is_some_and(|module| module.lifetime == Some(ast::Lifetime::Automatic)),
            depth: site.map_or(0, |site| site.scope.depth + 1),
            ..Scope::new(body, ScopeKind::Root, table, outer)
        };
        scope.add(compilation, None, span)
    }

    pub fn root(&self) -> &'a Scope<'a> {
        self.scopes.borrow()[0]
    }

    pub fn timescale(&self) -> Timescale {
        self.typed.borrow().timescale()
    }

    pub fn add_variable(&self, variable: Variable) -> VariableId {
        let variables = &mut self.typed.borrow_mut().variables;
        variables.push(variable);
        VariableId(variables.len() as u32 - 1)
    }

    /// Notes the ids that a black box has for parts of this body.
    pub fn note_foreign(&self, note: impl FnOnce(&mut typed::BlackBox)) {
        if let typed::BodyKind::BlackBox(black_box) = &mut self.typed.borrow_mut().kind {
            note(black_box);
        }
    }
}

impl<'a> Scope<'a> {
    fn new(body: &'a Draft<'a>, kind: ScopeKind<'a>, table: &'a Table<'a>, outer: Option<&'a Self>) -> Self {
        Self {
            body,
            id: ScopeId::ROOT,
            kind,
            name: None,
            table,
            slots: table.entries.iter().map(|_| Lazy::default()).collect(),
            outer,
            automatic: false,
            depth: 0,
            overrides: RefCell::default(),
            types: RefCell::default(),
            bound: RefCell::default(),
        }
    }

    /// A scope inside this one, which has yet to be [added](Self::add).
    pub fn inner(&'a self, kind: ScopeKind<'a>, table: &'a Table<'a>) -> Self {
        Self { automatic: self.automatic, depth: self.depth + 1, ..Self::new(self.body, kind, table, Some(self)) }
    }

    /// Makes it part of its body, under a name of the hierarchy or none.
    pub fn add(mut self, compilation: &'a Compilation<'a>, name: Option<String>, span: Span) -> Result<&'a Self> {
        let module = || self.body.typed.borrow().name.clone();
        if self.depth > limits::DEPTH {
            let message =
                format!("the hierarchy of `{}` never ends: it is over {} levels deep", module(), limits::DEPTH);
            return compilation.stop(Rule::Limit.at(span, message));
        }
        if compilation.arenas.scopes.len() >= limits::SCOPES {
            let message = format!("`{}` takes the design past {} instances and blocks", module(), limits::SCOPES);
            return compilation.stop(Rule::Limit.at(span, message));
        }
        let kind = match self.kind {
            ScopeKind::Modport => return Ok(compilation.arenas.scopes.alloc(self)),
            ScopeKind::Root => typed::ScopeKind::Root,
            ScopeKind::Block | ScopeKind::Class(_) => typed::ScopeKind::Block,
            ScopeKind::Generate | ScopeKind::Clocking(_) => typed::ScopeKind::Generate,
            ScopeKind::Subroutine(_) => typed::ScopeKind::Subroutine,
        };
        let body = self.body;
        self.name = self.name.or_else(|| compilation.names.find(name.as_ref()?));
        self.id = ScopeId(body.scopes.borrow().len() as u32);
        body.typed.borrow_mut().scopes.push(typed::Scope {
            name,
            kind,
            parent: self.parent().map(|parent| parent.id),
            parameters: Vec::new(),
            variables: Vec::new(),
            blocks: Vec::new(),
            instances: Vec::new(),
            processes: Vec::new(),
        });
        let scope = compilation.arenas.scopes.alloc(self);
        body.scopes.borrow_mut().push(scope);
        Ok(scope)
    }

    /// The scope around it in the same body.
    pub fn parent(&self) -> Option<&'a Self> {
        if matches!(self.kind, ScopeKind::Root) { None } else { self.outer }
    }

    /// The scope above it in the hierarchy of the body's first instance.
    pub fn above(&self) -> Option<&'a Self> {
        self.parent().or_else(|| self.body.site.map(|site| site.scope))
    }

    /// It, and the scopes around it in the source text.
    pub fn outward(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    /// The function or task that it is, or is in.
    pub fn subroutine(&'a self) -> Option<&'a Self> {
        self.outward().find(|scope| scope.routine().is_some())
    }

    pub fn routine(&self) -> Option<&Routine<'a>> {
        match &self.kind {
            ScopeKind::Subroutine(routine) => Some(routine),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<&Class<'a>> {
        match &self.kind {
            ScopeKind::Class(class) => Some(class),
            _ => None,
        }
    }

    /// Whether it holds statements, and not items.
    pub fn is_procedural(&self) -> bool {
        matches!(self.kind, ScopeKind::Block | ScopeKind::Subroutine(_))
    }

    /// Changes what the typed body has for it.
    pub fn edit(&self, edit: impl FnOnce(&mut typed::Scope)) {
        edit(&mut self.body.typed.borrow_mut().scopes[self.id.index()]);
    }

    /// Its hierarchical name in the body's first instance.
    pub fn path(&'a self) -> String {
        let mut names = Vec::new();
        for scope in std::iter::successors(Some(self), |scope| scope.above()) {
            let typed = scope.body.typed.borrow();
            names.extend(match (&scope.kind, scope.body.site) {
                (ScopeKind::Root, Some(site)) => Some(site.name.clone()),
                (ScopeKind::Root, None) => Some(typed.name.clone()),
                _ => typed[scope.id].name.clone(),
            });
        }
        names.reverse();
        names.join(".")
    }
}

impl<'a> Override<'a> {
    pub fn of(setting: &'a Setting, scope: &'a Scope<'a>) -> Self {
        match setting {
            Setting::Value(value) => Self::Value(value),
            Setting::Source(syntax) => Self::Syntax(syntax, scope),
        }
    }
}

impl<'a> ScopeArray<'a> {
    pub fn push(&mut self, index: i64, element: Entity<'a>) {
        self.positions.insert(index, self.elements.len());
        self.elements.push(element);
    }

    pub fn position(&self, index: i64) -> Option<usize> {
        self.positions.get(&index).copied()
    }
}

impl<'a> Entity<'a> {
    /// Visits the scopes that it stands for, from left to right.
    pub fn for_each_scope(&self, visit: &mut impl FnMut(&'a Scope<'a>, Option<Step>)) {
        match self {
            Self::Scope(scope, step) => visit(scope, *step),
            Self::Scopes(array) => array.elements.iter().for_each(|element| element.for_each_scope(visit)),
            _ => {}
        }
    }
}

impl Reached<'_> {
    pub fn reference(self) -> typed::Reference<ScopeId> {
        typed::Reference { route: self.route, id: self.scope.id }
    }
}
