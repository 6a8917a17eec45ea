//! Where a piece of syntax stands. It is small, and is passed down by value.

use std::cell::Ref;

use fud3_sim_verilog_syntax::{Symbol, ast};
use fud3_source::{Diagnostic, Span};

use super::Compilation;
use super::draft::{Draft, Reached, Scope};
use crate::error::{Error, Result, Rule};
use crate::typed::{Expr, Reference, RouteId, Type, Variable, VariableId};

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub compilation: &'a Compilation<'a>,
    /// The scope that is being checked.
    pub home: &'a Scope<'a>,
    /// Where names are looked up. That is `home`, except in text that is put in from elsewhere: a `let`, the default
    /// of an argument, or an expression of a modport.
    pub scope: &'a Scope<'a>,
    /// The way from the body of `home` to that of `scope`.
    pub route: Option<RouteId>,
    pub bindings: Option<&'a Binding<'a>>,
    /// The queue whose last index `$` is.
    pub indexed: Option<&'a Expr>,
    pub flags: Flags,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    /// Constants rule the code out. It may make sense only with other parameters.
    pub is_ruled_out: bool,
    /// The design may never use the code, so a feature that is not built is no error yet.
    pub is_optional: bool,
    /// The code is part of an `initial` or a `final` block, and of no loop there.
    pub runs_once: bool,
    pub in_loop: bool,
    pub in_fork: bool,
    pub in_parameter: bool,
    /// The expression is worked out whenever what it reads changes, as that of an `assign` or an event control is.
    pub is_continuous: bool,
}

/// A name that holds within one expression.
pub(super) struct Binding<'a> {
    pub name: Symbol,
    pub bound: Bound<'a>,
    pub outer: Option<&'a Binding<'a>>,
}

pub(super) enum Bound<'a> {
    /// A genvar in the header of its loop.
    Value(Expr),
    /// The variable of a `with` clause, and its `index`.
    Iterator(Expr, Expr),
    /// A formal of a `let`: its argument, which is checked wherever the formal stands, and the type to cast that to.
    Actual(&'a ast::Expr, Context<'a>, Option<Type>),
    /// Marks the inside of a sequence or a property, and keeps the bindings of its user.
    Temporal(&'a ast::NamedTemporal, Option<&'a Binding<'a>>),
    /// Marks the inside of a `let`, and keeps the bindings of its caller.
    Expansion(&'a ast::Let, Option<&'a Binding<'a>>),
    /// Marks the constraints after `randomize() with`, in which the members of the object hide other names.
    Inline(super::class::random::Inline<'a>),
}

impl<'a> Context<'a> {
    pub fn new(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Self {
        Self { compilation, home: scope, scope, route: None, bindings: None, indexed: None, flags: Flags::default() }
    }

    /// For the statements of a scope inside the current one.
    pub fn inside(self, scope: &'a Scope<'a>) -> Self {
        Self { home: scope, scope, ..self }
    }

    /// For text from another scope.
    pub fn at(self, Reached { scope, route }: Reached<'a>) -> Self {
        Self { scope, route, bindings: None, indexed: None, ..self }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Flags)) -> Self {
        change(&mut self.flags);
        self
    }

    pub fn continuous(self) -> Self {
        self.with(|flags| flags.is_continuous = true)
    }

    pub fn bind(self, name: Symbol, bound: Bound<'a>) -> Self {
        let binding = self.compilation.arenas.bindings.alloc(Binding { name, bound, outer: self.bindings });
        Self { bindings: Some(binding), ..self }
    }

    pub fn bindings(self) -> impl Iterator<Item = &'a Binding<'a>> {
        std::iter::successors(self.bindings, |binding| binding.outer)
    }

    pub fn name(self, name: Symbol) -> &'a str {
        &self.compilation.names[name]
    }

    pub fn text(self, span: Span) -> &'a str {
        self.compilation.sources.text(span)
    }

    /// The body at the end of a route.
    pub fn body(self, route: Option<RouteId>) -> &'a Draft<'a> {
        route.map_or(self.home.body, |route| self.compilation.end_of(route))
    }

    pub fn variable(self, variable: Reference<VariableId>) -> Ref<'a, Variable> {
        Ref::map(self.body(variable.route).typed.borrow(), |body| &body[variable.id])
    }

    /// Reports an error, unless it may not matter here.
    pub fn report(self, error: &Error) {
        let may_wait = self.flags.is_optional && error.is_unsupported();
        let is_excused = self.flags.is_ruled_out && error.name != Some(Rule::Undeclared.name());
        if may_wait || is_excused || self.compilation.has_stopped() {
            return;
        }
        let mut diagnostic = Diagnostic::clone(error);
        // The same text may be right in another instance, with other parameters. The parser's errors have no name.
        if let Some((_, label)) = diagnostic.labels.first_mut()
            && error.name.is_some()
            && self.home.body.site.is_some()
        {
            *label = format!("in `{}`", self.home.path());
        }
        self.compilation.report.error(diagnostic);
    }

    /// Reports an error and goes on, so that one run shows all.
    pub fn recover<T>(self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.report(error)).ok()
    }

    /// Fails if either does, and loses neither error.
    pub fn both<A, B>(self, first: Result<A>, second: Result<B>) -> Result<(A, B)> {
        if let (Err(error), Err(_)) = (&first, &second) {
            self.report(error);
        }
        let second = second?;
        Ok((first?, second))
    }

    /// Fails if any does, and loses no error.
    pub fn all<T>(self, results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let results = results.into_iter();
        let mut all = Vec::with_capacity(results.size_hint().0);
        let mut failure = None;
        for result in results {
            match result {
                Ok(value) => all.push(value),
                Err(error) => failure.replace(error).iter().for_each(|earlier| self.report(earlier)),
            }
        }
        failure.map_or(Ok(all), Err)
    }

    pub fn lint(self, diagnostic: Diagnostic) {
        if !self.flags.is_ruled_out {
            self.compilation.report.lint(diagnostic);
        }
    }
}
