//! A design that is being built, and the first mistake in it.

use std::collections::BTreeMap;

use fud3_sim_ir::{
    self as ir, Design, Edge, Expr, Location, Process, ProcessKind, Scope, ScopeId, ScopeKind, Signal, SignalKind,
    Stmt, Trigger, Type, Var, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Error, Result};

/// A line of the user's Rust.
pub(super) type Caller = std::panic::Location<'static>;

pub(super) struct Draft {
    pub design: Design,
    scope: ScopeId,
    names: FxHashSet<String>,
    files: FxHashMap<&'static str, u32>,
    /// The wires and registers that have no driver yet.
    undriven: BTreeMap<VarId, Driver>,
    /// Where each of the others got its driver.
    driven: FxHashMap<VarId, Location>,
    mistake: Option<Error>,
}

pub(super) enum Driver {
    Continuous,
    Clocked(Expr),
}

impl Draft {
    pub fn new(mut design: Design, name: &str, caller: &'static Caller) -> Self {
        let names = design.scopes.iter().filter(|scope| scope.parent.is_none()).map(|scope| scope.name.clone());
        let names = names.collect();
        let scope = ScopeId(design.scopes.len() as u32);
        let kind = ScopeKind::Instance(name.into());
        design.scopes.push(Scope::new(name, None, kind));
        let files = Default::default();
        let undriven = Default::default();
        let driven = Default::default();
        let mut draft = Self { design, scope, names, files, undriven, driven, mistake: None };
        draft.claim(name, caller);
        draft.names.clear();
        draft
    }

    pub fn fail(&mut self, problem: &str, caller: &Caller) {
        self.mistake.get_or_insert_with(|| Error::new(format!("{}:{}: {problem}", caller.file(), caller.line())));
    }

    pub fn locate(&mut self, caller: &'static Caller) -> Location {
        let file = *self.files.entry(caller.file()).or_insert_with(|| {
            self.design.files.push(caller.file().into());
            self.design.files.len() as u32 - 1
        });
        Location { file, line: caller.line(), column: caller.column() }
    }

    fn claim(&mut self, name: &str, caller: &Caller) {
        if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control()) {
            self.fail(&format!("{name:?} cannot be a name, which must be one word"), caller);
        } else if !self.names.insert(name.into()) {
            self.fail(&format!("the name `{name}` is taken"), caller);
        }
    }

    pub fn add_var(&mut self, name: String, ty: Type, caller: &'static Caller) -> VarId {
        let location = self.locate(caller);
        self.design.vars.push(Var { name, scope: self.scope, ty, initial: None, location });
        VarId(self.design.vars.len() as u32 - 1)
    }

    pub fn add_signal(&mut self, name: &str, ty: Type, kind: SignalKind, caller: &'static Caller) -> VarId {
        self.claim(name, caller);
        let range = ty.element().unwrap_or(&ty).width().filter(|&width| width > 1).map(|width| (width as i32 - 1, 0));
        let first_indices = ty.element().map(|_| 0).into_iter().collect();
        let var = self.add_var(name.into(), ty, caller);
        let signal = Signal {
            name: name.into(),
            var,
            kind,
            signed: false,
            range,
            first_indices,
            form: None,
            declared: None,
            is_inout: false,
        };
        self.design.scopes[self.scope.index()].signals.push(signal);
        var
    }

    pub fn add_process(&mut self, kind: ProcessKind, stmt: Stmt, caller: &'static Caller) {
        let scope = self.scope;
        let location = self.locate(caller);
        self.design.processes.push(Process::new(kind, Vec::new(), vec![stmt], scope, location));
    }

    pub fn add_clocked(&mut self, clock: Expr, stmt: Stmt, caller: &'static Caller) {
        let rise = Trigger { edge: Edge::Rise, value: clock, guard: None };
        self.add_process(ProcessKind::Clocked(vec![rise]), stmt, caller);
    }

    pub fn await_driver(&mut self, var: VarId, driver: Driver) {
        self.undriven.insert(var, driver);
    }

    pub fn drive(&mut self, var: VarId, value: Expr, caller: &'static Caller) {
        let place = ir::Place::var(var, value.ty.clone());
        match self.undriven.remove(&var) {
            Some(Driver::Continuous) => self.add_process(ProcessKind::Comb, Stmt::Assign(place, value), caller),
            Some(Driver::Clocked(clock)) => self.add_clocked(clock, Stmt::non_blocking(place, value), caller),
            None => {
                let name = self.design.var_path(var);
                let problem = match self.driven.get(&var) {
                    Some(&first) => {
                        format!("`{name}` has two drivers; the first is at {}", self.design.describe(first))
                    }
                    None => format!("`{name}` cannot be driven, since it is not a wire or a register made here"),
                };
                return self.fail(&problem, caller);
            }
        }
        let location = self.locate(caller);
        self.driven.insert(var, location);
    }

    pub fn finish(&self) -> Result<Design> {
        if let Some(mistake) = &self.mistake {
            return Err(mistake.clone());
        }
        if let Some(&var) = self.undriven.keys().next() {
            let place = self.design.describe(self.design.vars[var.index()].location);
            return Err(Error::new(format!("{place}: nothing drives `{}`", self.design.var_path(var))));
        }
        let design = self.design.clone();
        design.verify().map_err(Error::new)?;
        Ok(design)
    }
}
