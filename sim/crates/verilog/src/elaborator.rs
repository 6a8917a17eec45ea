//! The state of one elaboration, and the order of its steps.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, Design, Location, ModuleId};
use fud3_sim_verilog_syntax::{Names, Symbol, ast};
use fud3_source::{Diagnostic, Severity, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::call::Subroutines;
use crate::declare::{Initializer, Procedural, Wiring};
use crate::error::Result;
use crate::frame::Frame;
use crate::process::Lowered;
use crate::scope::{Scope, ScopeId, Table};
use crate::stmt::Assertions;
use crate::survey::{self, Survey};
use crate::types::Type;
use crate::{Elaborated, Options, limits};

pub(crate) struct Elaborator<'a> {
    tree: &'a ast::SyntaxTree,
    pub names: &'a Names,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub survey: Survey<'a>,

    /// By the address and size of their syntax.
    pub tables: FxHashMap<(usize, usize), Rc<Table<'a>>>,
    pub scopes: Vec<Scope<'a>>,
    pub packages: FxHashMap<Symbol, ScopeId>,
    pub tops: Vec<ScopeId>,
    /// The blocks that `bind` has added to each instance.
    pub bound: FxHashMap<ScopeId, Vec<ScopeId>>,
    /// The type of each `enum`, by its scope and the start of its first member.
    pub enums: FxHashMap<(ScopeId, Span), Type>,
    pub subroutines: Subroutines<'a>,
    pub assertions: Assertions,

    /// The scope whose syntax is being read.
    pub scope: ScopeId,
    /// The process, routine or constant that is being lowered.
    pub frame: Frame,

    pub design: Design,
    /// One for each variable of the design.
    pub wiring: Vec<Wiring<'a>>,
    /// One for each process of the design.
    pub lowered: Vec<Lowered>,
    pub procedurals: Vec<Procedural>,
    /// The first values that are still to be lowered.
    pub initializers: Vec<Initializer<'a>>,
    /// The foreign modules that the design has so far, by name.
    pub modules: FxHashMap<&'a str, ModuleId>,
    /// The first place where Z is assigned.
    pub floating: Option<Span>,
    /// How often an argument of a `let` has been put in.
    pub expansions: usize,
    labels: u32,

    diagnostics: Vec<Diagnostic>,
    reported: FxHashSet<(Span, bool)>,
    errors: usize,
}

impl<'a> Elaborator<'a> {
    pub fn new(tree: &'a ast::SyntaxTree, sources: &'a Sources, options: &'a Options) -> Result<Self> {
        let files = sources.files.iter().map(|file| file.name.clone()).collect();
        Ok(Self {
            tree,
            names: &tree.names,
            sources,
            options,
            survey: Survey::of(tree)?,
            tables: FxHashMap::default(),
            scopes: Vec::new(),
            packages: FxHashMap::default(),
            tops: Vec::new(),
            bound: FxHashMap::default(),
            enums: FxHashMap::default(),
            subroutines: Subroutines::default(),
            assertions: Assertions::new(&tree.names),
            scope: ScopeId::UNIT,
            frame: Frame::default(),
            design: Design { files, ..Design::default() },
            wiring: Vec::new(),
            lowered: Vec::new(),
            procedurals: Vec::new(),
            initializers: Vec::new(),
            modules: FxHashMap::default(),
            floating: None,
            expansions: 0,
            labels: 0,
            diagnostics: Vec::new(),
            reported: FxHashSet::default(),
            errors: 0,
        })
    }

    pub fn run(mut self) -> std::result::Result<Elaborated, Vec<Diagnostic>> {
        let outcome = self.steps();
        self.recover(outcome);
        if self.errors > 0 {
            self.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Error);
            return Err(self.diagnostics);
        }
        Ok(Elaborated { design: self.design, warnings: self.diagnostics })
    }

    fn steps(&mut self) -> Result<()> {
        let mut roots = self.open_packages()?;
        self.open_tops(self.tree)?;
        roots.extend(&self.tops);
        self.expand(&roots)?;
        let timescales = self.scopes.iter().filter_map(|scope| scope.module?.timescale).chain(self.tree.timescale);
        self.design.precision = timescales.map(|timescale| timescale.precision).fold(0, i8::min);

        roots.iter().for_each(|&root| self.declare_all(root));
        if self.errors == 0 {
            roots.iter().for_each(|&root| self.find_foreign(root));
        }
        if self.errors == 0 {
            roots.iter().for_each(|&root| self.lower_scope(root));
            self.lower_initializers();
        }
        if self.errors == 0 { self.run_passes() } else { Ok(()) }
    }

    /// Opens the packages and the compilation unit, in the order in which their variables are initialized.
    fn open_packages(&mut self) -> Result<Vec<ScopeId>> {
        let items = &self.tree.items;
        let table = self.table(self.tree, |collector| collector.items(items))?;
        // An empty unit would be clutter in a waveform. It has no variable, so its level is never used.
        let level = if table.entries.is_empty() {
            ir::ScopeId(0)
        } else {
            self.add_level("$unit".to_owned(), None, ir::ScopeKind::Package)
        };
        let unit = self.add_scope(Scope::root(table, None, level), Span::default())?;
        let packages = survey::modules(items).filter(|module| module.kind == ast::ModuleKind::Package);
        packages.map(|package| self.package(package.name)).chain([Ok(unit)]).collect()
    }

    /// Notes an error and goes on, so that one run shows several.
    pub fn recover(&mut self, outcome: Result<()>) {
        if let Err(mut diagnostic) = outcome
            && self.errors < limits::ERRORS
        {
            // The same text may be right in another instance, with other parameters.
            if let Some((_, label)) = diagnostic.labels.first_mut().filter(|_| self.scopes.len() > 1)
                && self[self.scope].parent.is_some()
            {
                *label = format!("in `{}`", self.path(self.scope));
            }
            self.report(*diagnostic);
        }
    }

    pub fn warn(&mut self, span: Span, message: String) {
        self.report(Diagnostic::warning(span, message));
    }

    /// Notes a diagnostic, once for all the instances that share its place.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        let is_new = diagnostic.labels.first().is_none_or(|&(span, _)| self.reported.insert((span, is_error)));
        if is_new || (is_error && self.errors == 0) {
            self.errors += usize::from(is_error);
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn location(&self, span: Span) -> Location {
        fud3_sim_link::locate(self.sources, span)
    }

    pub fn new_label(&mut self) -> ir::Label {
        self.labels += 1;
        ir::Label(self.labels - 1)
    }

    /// The time unit and precision of the current scope.
    pub fn timescale(&self) -> ast::Timescale {
        let declared = self[self.scope].module.map_or(self.tree.timescale, |module| module.timescale);
        declared.unwrap_or(ast::Timescale { unit: 0, precision: 0 })
    }

    /// The ticks in 10 to the power `exponent` seconds.
    pub fn ticks_in(&self, exponent: i8) -> u64 {
        10u64.pow((exponent - self.design.precision).max(0) as u32)
    }

    /// Does some work with names looked up in another scope.
    pub fn within<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }
}
