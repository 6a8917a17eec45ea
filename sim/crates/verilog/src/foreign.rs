//! Finds the modules of other front ends that a design needs, and outlines each as a black box.

use std::rc::Rc;

use fud3_sim_ir as ir;
use fud3_sim_link::{self as link, Library, Literal, Lowered};
use fud3_sim_verilog_syntax::ast::{self, Ident, SyntaxTree};
use fud3_sim_verilog_syntax::{Names, Symbol, parse_expr};
use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::declared_twice;
use crate::scope::Survey;
use crate::typed::{Expr, Packed, Range, Type, Value};

/// The modules that [`import`] has found.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    pub(crate) modules: FxHashMap<Symbol, Foreign>,
    /// The modules that they instantiate.
    pub(crate) instantiated: FxHashSet<Symbol>,
    /// Those of the latter that nothing defines.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Foreign {
    pub lowered: Rc<Lowered>,
    pub parameters: Vec<(Ident, Setting)>,
    pub root: Level,
}

/// What SystemVerilog can see of a scope of a foreign module.
#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub name: Ident,
    pub scope: ir::ScopeId,
    /// The ports, and the signals whose names the sources spell.
    pub signals: Vec<(Ident, ir::Signal)>,
    pub inner: Vec<Level>,
    pub externals: Vec<External>,
}

/// An instance of a module that another file defines.
#[derive(Clone, Debug)]
pub(crate) struct External {
    pub name: Ident,
    pub module: Ident,
    pub scope: ir::ScopeId,
    pub parameters: Vec<(Ident, Setting)>,
    pub ports: Vec<(Ident, ir::Signal)>,
}

/// The value of a parameter.
#[derive(Clone, Debug)]
pub(crate) enum Setting {
    Value(Expr),
    /// The other file quotes it in SystemVerilog.
    Source(ast::Expr),
}

/// Lowers each module of the library that the design may need, given these tops. The tree only gains their names.
pub fn import(
    tree: &mut SyntaxTree,
    library: &mut Library,
    tops: &[String],
    sources: &mut Sources,
) -> Result<Imported, Vec<Diagnostic>> {
    let mut imported = Imported::default();
    if library.definitions().next().is_none() {
        return Ok(imported);
    }
    let survey = Survey::of(tree);
    let own: FxHashMap<_, _> = survey.modules.iter().map(|(&name, it)| (name, (it.library, it.name.span))).collect();
    let mut wanted: Vec<_> = survey.parents.keys().map(|&name| tree.names[name].to_owned()).collect();
    wanted.extend(tops.iter().cloned());
    wanted.extend(library.definitions().filter(|it| it.is_main && tops.is_empty()).map(|it| it.name.clone()));
    wanted.sort_unstable();

    let names = &mut tree.names;
    let mut seen = FxHashSet::default();
    while let Some(name) = wanted.pop() {
        let symbol = names.intern(&name);
        match (own.get(&symbol), library.definition(&name)) {
            _ if !seen.insert(symbol) => continue,
            (Some(&(false, first)), Some(other)) if other.is_main => {
                return Err(vec![declared_twice(&name, other.span, first)]);
            }
            (Some(_), Some(other)) if !other.is_main => continue,
            _ => {}
        }
        let Some(lowered) = library.lower(&name, sources)? else { continue };
        for external in &lowered.module.externals {
            imported.instantiated.insert(names.intern(&external.module));
            wanted.push(external.module.clone());
        }
        imported.modules.insert(symbol, outline(lowered, names, sources).map_err(|mistake| [*mistake])?);
    }
    let undefined = imported.instantiated.iter().filter(|name| !own.contains_key(name)).map(|&name| &names[name]);
    imported.missing = undefined.filter(|name| library.definition(name).is_none()).map(str::to_owned).collect();
    imported.missing.sort_unstable();
    Ok(imported)
}

type Outlined<T> = Result<T, Box<Diagnostic>>;

fn outline(lowered: Rc<Lowered>, names: &mut Names, sources: &mut Sources) -> Outlined<Foreign> {
    let span = lowered.definition.span;
    let module = &lowered.module;
    lowered.ports().for_each(|port| _ = names.intern(&port.name));
    let mut outliner = Outliner {
        design: &module.design,
        externals: module.externals.iter().map(|external| (external.scope, external)).collect(),
        children: visible_children(module, names),
        names,
        sources,
        span,
    };
    let parameters = outliner.settings(&module.parameters, span)?;
    let mut root = outliner.level(lowered.root)?;
    root.name = outliner.ident(&lowered.definition.name, span);
    Ok(Foreign { lowered, parameters, root })
}

/// By scope, those inside it that are externals, hold one, or have a name that the sources spell.
fn visible_children(module: &link::Module, names: &Names) -> Vec<Vec<ir::ScopeId>> {
    let scopes = &module.design.scopes;
    let mut is_needed = vec![false; scopes.len()];
    for external in &module.externals {
        let mut next = Some(external.scope);
        while let Some(scope) = next.filter(|scope| !is_needed[scope.index()]) {
            is_needed[scope.index()] = true;
            next = scopes[scope.index()].parent;
        }
    }
    let mut children = vec![Vec::new(); scopes.len()];
    for ((id, scope), is_needed) in (0..).zip(scopes).zip(is_needed) {
        if let Some(parent) = scope.parent
            && (is_needed || names.find(&scope.name).is_some())
        {
            children[parent.index()].push(ir::ScopeId(id));
        }
    }
    children
}

struct Outliner<'a> {
    design: &'a ir::Design,
    externals: FxHashMap<ir::ScopeId, &'a link::External>,
    children: Vec<Vec<ir::ScopeId>>,
    names: &'a mut Names,
    sources: &'a mut Sources,
    span: Span,
}

impl Outliner<'_> {
    fn ident(&mut self, name: &str, span: Span) -> Ident {
        Ident { name: self.names.intern(name), span }
    }

    fn level(&mut self, id: ir::ScopeId) -> Outlined<Level> {
        let design = self.design;
        let scope = &design.scopes[id.index()];
        let span = self.span;
        let visible = scope.signals.iter().filter(|signal| type_of(signal, design).is_some());
        let signals = visible.filter_map(|it| Some((Ident { name: self.names.find(&it.name)?, span }, it.clone())));
        let signals = signals.collect();
        let name = self.ident(&scope.name, span);
        let mut level = Level { name, scope: id, signals, inner: Vec::new(), externals: Vec::new() };
        for child in std::mem::take(&mut self.children[id.index()]) {
            match self.externals.get(&child) {
                Some(external) => level.externals.push(self.external(external)?),
                None => level.inner.push(self.level(child)?),
            }
        }
        Ok(level)
    }

    fn external(&mut self, external: &link::External) -> Outlined<External> {
        let design = self.design;
        let scope = &design.scopes[external.scope.index()];
        let span = external.span;
        if let Some(port) = scope.signals.iter().find(|port| type_of(port, design).is_none()) {
            let message = format!("the port `{}` is neither a vector nor an array of them", port.name);
            return Err(Diagnostic::error(span, message).into());
        }
        Ok(External {
            name: self.ident(&scope.name, span),
            module: self.ident(&external.module, span),
            scope: external.scope,
            parameters: self.settings(&external.parameters, span)?,
            ports: scope.signals.iter().map(|port| (self.ident(&port.name, span), port.clone())).collect(),
        })
    }

    fn settings(&mut self, parameters: &[link::Parameter], span: Span) -> Outlined<Vec<(Ident, Setting)>> {
        parameters.iter().map(|it| Ok((self.ident(&it.name, span), self.setting(&it.value, span)?))).collect()
    }

    fn setting(&mut self, literal: &Literal, span: Span) -> Outlined<Setting> {
        Ok(Setting::Value(match literal {
            Literal::Integer { bits, signed } => {
                Expr::constant(Type::vector(bits.width(), *signed), bits.clone(), span)
            }
            Literal::Real(value) => Expr::constant(Type::Real, Value::Real(*value), span),
            Literal::Text(text) => Expr::string_literal(text, span),
            Literal::Verbatim(text) => {
                let file = self.sources.files.len() as u32;
                let parsed = parse_expr("a parameter", text, self.names, self.sources);
                self.sources.stem_from(file, vec![(0, span)]);
                let quote =
                    |it: Diagnostic| Diagnostic { message: format!("in `{text}`: {}", it.message), ..it }.into();
                return parsed.map(Setting::Source).map_err(quote);
            }
        }))
    }
}

/// The type that is stored as the signal is, unless the language has none.
pub(crate) fn type_of(signal: &ir::Signal, design: &ir::Design) -> Option<Type> {
    fn raise(ty: &ir::Type, signal: &ir::Signal, depth: usize) -> Option<Type> {
        Some(match ty {
            ir::Type::Array(element, length) => {
                let left = signal.first_indices.get(depth).copied().unwrap_or(0);
                let range = Range { left, right: left.checked_add_unsigned(length - 1)? };
                Type::Array(Rc::new(raise(element, signal, depth + 1)?), range)
            }
            &ir::Type::Bits(width) | &ir::Type::Logic(width) => {
                let declared = signal.range.filter(|&(left, right)| left.abs_diff(right) == width - 1);
                let range = declared.map_or(Range::down_from(width), |(left, right)| Range { left, right });
                Type::Packed(Packed::array(Type::BIT.with_two_states(!ty.is_logic()), range)).with_sign(signal.signed)
            }
            ir::Type::Real => Type::Real,
            ir::Type::Text => Type::Text,
            _ => return None,
        })
    }
    raise(&design.vars[signal.var.index()].ty, signal, 0)
}
