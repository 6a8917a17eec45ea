//! The hierarchy as a person walks it: relative names and suggestions.

use std::sync::Arc;

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Declared, Expr, Location, Type, Value, VarId};
use rustc_hash::FxHashMap;

use super::term::Kind;
use super::{Notation, Term};
use crate::hierarchy::join;
use crate::{Design, Error, Hierarchy, Result};

/// A scope is named by its full path, and the root by the empty one.
pub struct Names {
    /// What is tried after a name that is no signal: with `.out`, an instance stands for its output.
    pub suffixes: &'static [&'static str],
    pub hierarchy: Hierarchy,
    notations: FxHashMap<VarId, Arc<dyn Notation>>,
}

/// A scope, and each around it.
fn outwards(scope: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(scope), |it| (!it.is_empty()).then(|| it.rsplit_once('.').map_or("", |split| split.0)))
}

impl Names {
    pub(super) fn of(design: &Design) -> Self {
        Self { suffixes: &[], hierarchy: Hierarchy::of(design), notations: FxHashMap::default() }
    }

    /// The scope that `name` means in `scope`. As in a folder, `..` leads out and `/` is the root.
    pub fn scope(&self, scope: &str, name: &str) -> Result<String> {
        match name {
            "" | "." => Ok(scope.to_owned()),
            ".." => Ok(self.hierarchy.parent(scope)),
            "/" => Ok(String::new()),
            _ => {
                let mut paths = self.paths(scope, name.trim_end_matches('.'));
                let known = self.hierarchy.scopes.keys().map(String::as_str);
                paths
                    .find(|path| self.hierarchy.scopes.contains_key(path))
                    .ok_or_else(|| unknown("scope", scope, name, known))
            }
        }
    }

    /// Gives a memory the shape and the numbers of its data file, if there is such a memory.
    pub fn set_notation(&mut self, path: &str, notation: Arc<dyn Notation>) {
        if let Some((_, signal)) = self.find("", path) {
            self.notations.insert(signal.var, notation);
        }
    }

    pub(super) fn design(&self) -> &ir::Design {
        self.hierarchy.design.0.ir()
    }

    pub(super) fn var(&self, path: &str) -> Result<VarId> {
        Ok(self.resolve("", path)?.1.var)
    }

    /// Whether a name in the source of a scope may mean a variable, or a member of it. A name that the hierarchy does
    /// not have, such as `vif.valid` through a virtual interface, is judged by its last part.
    pub(super) fn may_mean(&self, scope: &str, name: &str, var: VarId) -> bool {
        let mut starts = std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0));
        if starts.any(|start| self.find(scope, start).is_some_and(|(_, signal)| signal.var == var)) {
            return true;
        }
        let Some((_, last)) = name.rsplit_once('.').filter(|_| self.find(scope, name).is_none()) else { return false };
        let mut signals = self.design().scopes.iter().flat_map(|scope| &scope.signals);
        signals.any(|signal| signal.var == var && signal.name == last)
    }

    /// The full name of one bit of a vector, with its declared index.
    pub(super) fn name_of_bit(&self, var: VarId, offset: u32) -> String {
        let path = self.design().var_path(var);
        let (left, right) = self.find("", &path).and_then(|(_, signal)| signal.range).unwrap_or((0, 0));
        let step = if left >= right { 1 } else { -1 };
        format!("{path}[{}]", i64::from(right) + step * i64::from(offset))
    }

    /// A signal of one bit, or a fixed bit of a vector.
    pub(super) fn bit(&self, name: &str) -> Result<(VarId, Expr)> {
        let top = self.hierarchy.top();
        let terms = super::parse::terms(name, &|name| self.term(&top, name))?;
        if let [term] = &terms[..]
            && let (Some(path), true) = (term.signal(), term.is_bit())
        {
            return Ok((self.var(path)?, term.scalar()?.expr));
        }
        Err(Error::new(format!("`{name}` is not one bit wide")))
    }

    pub(super) fn term(&self, scope: &str, name: &str) -> Result<Term> {
        let (path, signal) = self.resolve(scope, name)?;
        let ty = &self.design().vars[signal.var.index()].ty;
        Ok(Term::of_signal(name, path, signal, ty, self.notations.get(&signal.var).cloned()))
    }

    /// `$time`, in the unit of a scope.
    pub(super) fn time(&self, scope: &str) -> Expr {
        let design = self.design();
        let timescale = self.hierarchy.scopes.get(scope).and_then(|id| design.scopes[id.index()].origin.timescale);
        let exponent = timescale.map_or(0, |(unit, _)| (unit - design.precision).max(0));
        let ticks = Expr::builtin(Type::Bits(64), Builtin::Time, [], Location::default());
        Expr::binary(BinaryOp::Div, ticks, Expr::number(64, 10u64.pow(exponent as u32)))
    }

    pub(super) fn parameter(&self, scope: &str, name: &str) -> Option<Term> {
        let scopes = &self.design().scopes;
        let declared = self.paths(scope, name).find_map(|path| {
            let (scope, name) = path.rsplit_once('.')?;
            scopes[self.hierarchy.scopes.get(scope)?.index()].parameters.iter().find(|it| it.name == name)
        });
        // The IR keeps no imports, so a bare name may be that of any package, if only one has it.
        let packages = scopes.iter().filter(|scope| scope.kind == ir::ScopeKind::Package);
        let imported: Vec<_> = packages.flat_map(|package| &package.parameters).filter(|it| it.name == name).collect();
        let parameter = match (declared, &imported[..]) {
            (Some(parameter), _) | (None, &[parameter]) => parameter,
            _ => return None,
        };
        let expr = match &parameter.value {
            Value::Real(real) => Expr::real(*real),
            Value::Text(text) => Expr::text(text.clone()),
            vector => Expr::logic(vector.to_logic()?),
        };
        Some(Term::vector(name, expr, parameter.signed))
    }

    /// The full names that a name may stand for, the nearest first. An interface port leads to its interface.
    fn paths(&self, scope: &str, name: &str) -> impl Iterator<Item = String> {
        outwards(scope).map(move |outer| {
            let mut path = outer.to_owned();
            for step in name.split('.') {
                let ports =
                    self.hierarchy.scopes.get(&path).map(|id| &self.design().scopes[id.index()].interface_ports);
                let connected = ports.into_iter().flatten().find(|(port, _)| port == step);
                path = connected.map_or_else(|| join(&path, step), |(_, interface)| interface.clone());
            }
            path
        })
    }

    /// A value of some signal's enum, which may follow its package. Its bits come from the signal that it meets.
    pub(super) fn enum_value(&self, name: &str) -> Option<Term> {
        let name = name.split_once('.').map_or(name, |(_, value)| value);
        let has_it = |signal: &ir::Signal| {
            signal.form.iter().any(|form| form.has_value(name)) || signal.declared.iter().any(|it| has_value(it, name))
        };
        let mut signals = self.design().scopes.iter().flat_map(|scope| &scope.signals);
        signals.any(has_it).then(|| Term::new(name, Kind::Number))
    }

    fn find(&self, scope: &str, name: &str) -> Option<(String, &ir::Signal)> {
        let spellings = |path: String| [""].iter().chain(self.suffixes).map(move |suffix| format!("{path}{suffix}"));
        self.paths(scope, name)
            .flat_map(spellings)
            .find_map(|path| self.hierarchy.design.0.signals().get(&path).map(|it| (path, it)))
    }

    fn resolve(&self, scope: &str, name: &str) -> Result<(String, &ir::Signal)> {
        self.find(scope, name).ok_or_else(|| match self.scope(scope, name) {
            Ok(_) => Error::new(format!("`{name}` is a scope, not a signal; `ls {name}` lists what is in it")),
            Err(_) => {
                let paths = || self.hierarchy.design.0.signals().paths();
                let stems = paths().flat_map(|path| self.suffixes.iter().filter_map(|it| path.strip_suffix(it)));
                unknown("signal", scope, name, paths().chain(stems))
            }
        })
    }
}

/// Whether an enum somewhere in a type has a value of this name.
fn has_value(declared: &Declared, name: &str) -> bool {
    match declared {
        Declared::Vector { form: Some(form), .. } => form.has_value(name),
        Declared::Array(.., element) | Declared::List(element) => has_value(element, name),
        Declared::Struct(members) => members.iter().any(|(_, member)| has_value(member, name)),
        _ => false,
    }
}

/// Suggests the path whose end is most like the name, and of those the nearest to the scope.
fn unknown<'a>(what: &str, scope: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let dots = name.matches('.').count();
    let end = |path: &'a str| path.rmatch_indices('.').nth(dots).map_or(path, |(dot, _)| &path[dot + 1..]);
    let known: Vec<&str> = known.collect();
    let ends = || known.iter().map(|path| end(path));
    // The name itself may be right, in another scope.
    let meant = ends().find(|end| *end == name).or_else(|| fud3_source::nearest(name, ends()));
    let prefix = format!("{scope}.");
    let paths = known.iter().filter(|path| Some(end(path)) == meant);
    let shown = paths.map(|path| path.strip_prefix(&prefix).unwrap_or(path));
    let nearest = shown.min_by_key(|path| (path.matches('.').count(), *path));
    let hint = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
    Error::new(format!("there is no {what} `{name}`{}", hint.unwrap_or_default()))
}
