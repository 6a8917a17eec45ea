//! What one check of a design shares: its inputs, and the lists of what has been opened so far.

use std::cell::{Cell, OnceCell, RefCell};

use fud3_sim_verilog_syntax::{Names, Symbol, ast};
use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use super::class::Classes;
use super::context::Binding;
use super::draft::{Draft, Scope, Site};
use super::hierarchy::Key;
use crate::error::{Report, Result, Rule};
use crate::scope::{Collector, Survey, Table};
use crate::typed::{BodyId, Design, Expr, Route, RouteId, Step};
use crate::{Options, limits};

pub(super) struct Compilation<'a> {
    pub tree: &'a ast::SyntaxTree,
    pub names: &'a Names,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub survey: &'a Survey<'a>,
    /// The modules whose instances have a body each.
    pub private: &'a FxHashSet<Symbol>,
    pub has_event_handles: &'a Cell<bool>,
    pub report: &'a Report,
    pub classes: Classes<'a>,
    pub arenas: Arenas<'a>,
    pub roots: Roots<'a>,
    /// The bodies that equal instances share.
    pub shared: RefCell<FxHashMap<Key, &'a Draft<'a>>>,
    /// By the address and size of their syntax.
    tables: RefCell<FxHashMap<(usize, usize), &'a Table<'a>>>,
    /// By their ids.
    drafts: RefCell<Vec<&'a Draft<'a>>>,
    routes: RefCell<(Vec<Route>, FxHashMap<Route, RouteId>)>,
    expansions: Cell<usize>,
    has_stopped: Cell<bool>,
}

#[derive(Default)]
pub(super) struct Arenas<'a> {
    tables: Arena<Table<'a>>,
    pub drafts: Arena<Draft<'a>>,
    pub scopes: Arena<Scope<'a>>,
    pub sites: Arena<Site<'a>>,
    pub bindings: Arena<Binding<'a>>,
    pub exprs: Arena<Expr>,
}

/// The scopes that nothing instantiates.
#[derive(Default)]
pub(super) struct Roots<'a> {
    pub unit: OnceCell<&'a Scope<'a>>,
    pub packages: RefCell<FxHashMap<Symbol, &'a Scope<'a>>>,
    pub tops: RefCell<Vec<&'a Scope<'a>>>,
}

impl<'a> Compilation<'a> {
    pub fn new(
        tree: &'a ast::SyntaxTree,
        sources: &'a Sources,
        options: &'a Options,
        survey: &'a Survey<'a>,
        private: &'a FxHashSet<Symbol>,
        has_event_handles: &'a Cell<bool>,
        report: &'a Report,
    ) -> Self {
        Self {
            tree,
            names: &tree.names,
            sources,
            options,
            survey,
            private,
            has_event_handles,
            report,
            classes: Classes::default(),
            arenas: Arenas::default(),
            roots: Roots::default(),
            shared: RefCell::default(),
            tables: RefCell::default(),
            drafts: RefCell::default(),
            routes: RefCell::default(),
            expansions: Cell::new(0),
            has_stopped: Cell::new(false),
        }
    }

    /// The compilation unit, `$unit`.
    pub fn unit(&self) -> &'a Scope<'a> {
        self.roots.unit.get().expect("the unit is opened first")
    }

    pub fn top(&self, name: Symbol) -> Option<&'a Scope<'a>> {
        self.roots.tops.borrow().iter().copied().find(|top| top.name == Some(name))
    }

    /// The table of a piece of syntax, which `collect` fills the first time.
    pub fn table<T>(&'a self, syntax: &'a T, collect: impl FnOnce(&mut Collector<'a>)) -> &'a Table<'a> {
        // A node can start at the address of its parent, but they differ in size.
        let key = (std::ptr::from_ref(syntax).addr(), size_of::<T>());
        self.tables.borrow_mut().entry(key).or_insert_with(|| {
            let mut collector = Collector::new(self.names, self.survey);
            collect(&mut collector);
            let table = self.arenas.tables.alloc(collector.finish());
            table.mistakes.drain(..).for_each(|mistake| self.report.error(mistake));
            table
        })
    }

    /// Makes a body part of the design, if it is not yet.
    pub fn id_of(&self, draft: &'a Draft<'a>) -> BodyId {
        *draft.id.get_or_init(|| {
            let mut drafts = self.drafts.borrow_mut();
            drafts.push(draft);
            BodyId(drafts.len() as u32 - 1)
        })
    }

    pub fn draft_at(&self, index: usize) -> Option<&'a Draft<'a>> {
        self.drafts.borrow().get(index).copied()
    }

    /// The route that takes one more step, to an instance of this body.
    pub fn route(&self, from: Option<RouteId>, step: Step, to: &'a Draft<'a>) -> Option<RouteId> {
        let route = Route { from: if step == Step::Root { None } else { from }, step, body: self.id_of(to) };
        let (routes, ids) = &mut *self.routes.borrow_mut();
        Some(*ids.entry(route).or_insert_with(|| {
            routes.push(route);
            RouteId(routes.len() as u32 - 1)
        }))
    }

    /// Whether a route begins at a virtual interface.
    pub fn is_virtual(&self, route: Option<RouteId>) -> bool {
        let routes = &self.routes.borrow().0;
        std::iter::successors(route, |route| routes[route.index()].from)
            .any(|route| matches!(routes[route.index()].step, Step::Virtual(_)))
    }

    pub fn end_of(&self, route: RouteId) -> &'a Draft<'a> {
        self.drafts.borrow()[self.routes.borrow().0[route.index()].body.index()]
    }

    /// A `let` that passes its formal on twice doubles at each level, which only this count stops.
    pub fn count_expansion(&self, span: Span) -> Result<()> {
        self.expansions.update(|count| count + 1);
        if self.expansions.get() > limits::EXPANSIONS {
            let message = format!("`let`s and their arguments have been put in {} times", limits::EXPANSIONS);
            return self.stop(Rule::Limit.at(span, message));
        }
        Ok(())
    }

    /// Gives up on a design that is past a limit, since going on could take for ever.
    pub fn stop<T>(&self, reason: Diagnostic) -> Result<T> {
        if !self.has_stopped.replace(true) {
            self.report.error(reason.clone());
        }
        Err(reason.into())
    }

    pub fn has_stopped(&self) -> bool {
        self.has_stopped.get()
    }

    /// The modules whose bodies depend on where they stand, and stand in several places.
    pub fn wrongly_shared(&self) -> Vec<Symbol> {
        let drafts = self.drafts.borrow();
        let wrong = drafts.iter().filter(|draft| draft.looks_up.get() && draft.sites.get() > 1);
        wrong.filter_map(|draft| draft.definition.name()).collect()
    }

    pub fn finish(&'a self, packages: &[&'a Scope<'a>]) -> Design {
        let ids = |roots: &[&'a Scope<'a>]| roots.iter().map(|root| self.id_of(root.body)).collect();
        let packages = ids(packages);
        let tops = ids(&self.roots.tops.borrow());
        let classes = self.classes.take_typed();
        let bodies = self.drafts.borrow().iter().map(|draft| draft.typed.take()).collect();
        Design {
            bodies,
            packages,
            tops,
            routes: self.routes.take().0,
            classes,
            selectors: self.classes.interfaces.selectors.take(),
            has_event_handles: self.has_event_handles.get(),
            asks_triggered: self.names.find("triggered").is_some(),
        }
    }
}
