//! Finds the declaration of a name: around it in the text, in a package, or up the hierarchy.

use fud3_sim_verilog_syntax::ast::Ident;
use fud3_sim_verilog_syntax::{Lint, Symbol};
use fud3_source::Span;

use super::draft::{Definition, Draft, Reached, Scope, ScopeKind};
use super::{Compilation, Context, class};
use crate::error::{Result, Rule};
use crate::scope::{Declaration, Entry};
use crate::typed::Step;

/// A slot of a scope.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub scope: &'a Scope<'a>,
    pub slot: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seeking {
    Anything,
    /// An instance, a block, a function or a task.
    Scope,
}

impl<'a> Found<'a> {
    pub fn in_scope(scope: &'a Scope<'a>, name: Symbol) -> Option<Self> {
        scope.table.slots.get(&name).map(|&slot| Self { scope, slot })
    }

    pub fn entry(self) -> &'a Entry<'a> {
        &self.scope.table.entries[self.slot]
    }

    fn is_implicit(self) -> bool {
        matches!(self.entry().declaration, Declaration::Implicit)
    }
}

impl PartialEq for Found<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.scope, other.scope) && self.slot == other.slot
    }
}

impl Seeking {
    fn admits(self, found: Found) -> bool {
        self == Self::Anything || found.entry().declaration.is_scope()
    }

    /// Whether a declaration hides those of outer scopes from a use at this place.
    fn is_visible(self, entry: &Entry, at: Span) -> bool {
        match entry.declaration {
            Declaration::Implicit => false,
            Declaration::Subroutine(_) | Declaration::Instance(..) | Declaration::Generate(..) => true,
            Declaration::Block(_) if self == Self::Scope => true,
            _ => !precedes(at, entry.span),
        }
    }
}

/// Searches outward in the text. A declaration below the use counts only if nothing else does.
pub(super) fn find<'a>(cx: Context<'a>, name: Ident, seeking: Seeking) -> Result<Option<Found<'a>>> {
    let mut fallback: Option<Found> = None;
    for scope in cx.scope.outward() {
        if let Some(member) = class::find(cx.compilation, scope, name.name).filter(|&found| seeking.admits(found)) {
            return Ok(Some(member));
        }
        let own = Found::in_scope(scope, name.name);
        let declared = own.map(|own| through_import(cx.compilation, own, name)).transpose()?;
        let declared = declared.filter(|&found| seeking.admits(found));
        if own.is_some_and(|own| seeking.is_visible(own.entry(), name.span)) && declared.is_some() {
            return Ok(declared);
        }
        let is_early = scope.table.wildcards.iter().all(|import| precedes(name.span, import.package.span));
        let imported = find_imported(cx.compilation, scope, name)?.filter(|&found| seeking.admits(found));
        match (imported, own.filter(|own| !own.is_implicit())) {
            (Some(_), None) if !is_early => return Ok(imported),
            (Some(imported), Some(own)) if !is_early && declared.is_some_and(|declared| declared != imported) => {
                let message = format!("`{}` is declared after its use has imported it", cx.name(name.name));
                return Err(Rule::Redeclared.at(own.entry().span, message).label(name.span, "the use").into());
            }
            _ if fallback.is_none_or(Found::is_implicit) => fallback = declared.or(imported).or(fallback),
            _ => {}
        }
    }
    Ok(fallback.or_else(|| {
        Found::in_scope(cx.compilation.roots.packages.borrow().get(&cx.compilation.survey.std?)?, name.name)
    }))
}

/// What the first name of a hierarchical one stands for above the current body (IEEE 1800-2017 23.8).
pub(super) enum Above<'a> {
    Declared(Found<'a>),
    /// An instance, by the name of its module.
    Instance(&'a Scope<'a>),
}

pub(super) fn find_above<'a>(cx: Context<'a>, name: Symbol) -> Option<Above<'a>> {
    let top = cx.compilation.top(name);
    if top.is_some() && !cx.compilation.survey.shadowed.contains(&name) {
        return top.map(Above::Instance);
    }
    for scope in std::iter::successors(Some(cx.scope), |scope| scope.above()) {
        if let Some(found) = Found::in_scope(scope, name).filter(|&found| Seeking::Scope.admits(found)) {
            return Some(Above::Declared(found));
        }
        if matches!(scope.kind, ScopeKind::Root) && scope.name == Some(name) && scope.body.site.is_some() {
            return Some(Above::Instance(scope));
        }
    }
    // From another instance of this body, something on the way up might hide the top.
    top.inspect(|_| pin(cx.scope.body)).map(Above::Instance)
}

/// Notes that a body depends on all that lies above it.
pub(super) fn pin<'a>(body: &'a Draft<'a>) {
    std::iter::successors(Some(body), |body| Some(body.site?.scope.body)).for_each(|body| body.looks_up.set(true));
}

/// The way to a package, to a top, or to a scope of the current body or of one above it.
pub(super) fn reach<'a>(cx: Context<'a>, scope: &'a Scope<'a>) -> Reached<'a> {
    if scope.class().is_some() {
        return reach_root(cx, scope);
    }
    let mut body = cx.scope.body;
    let mut route = cx.route;
    while !std::ptr::eq(body, scope.body) {
        let (Some(site), false) = (body.site, scope.body.definition.is_package()) else {
            return reach_root(cx, scope);
        };
        body.looks_up.set(true);
        body = site.scope.body;
        route = cx.compilation.route(route, Step::Parent, body);
    }
    Reached { scope, route }
}

/// The way to a scope of a package or of a top.
pub(super) fn reach_root<'a>(cx: Context<'a>, scope: &'a Scope<'a>) -> Reached<'a> {
    let is_home = std::ptr::eq(scope.body, cx.home.body);
    Reached { scope, route: if is_home { None } else { cx.compilation.route(None, Step::Root, scope.body) } }
}

/// `scope.name`. What a scope only imports is not part of it.
pub(super) fn find_member<'a>(scope: &'a Scope<'a>, name: Symbol) -> Option<Found<'a>> {
    let own = Found::in_scope(scope, name).filter(|own| !matches!(own.entry().declaration, Declaration::Import(_)));
    own.or_else(|| {
        let bound = scope.bound.borrow();
        bound.iter().filter_map(|block| Found::in_scope(block, name)).find(|&found| Seeking::Scope.admits(found))
    })
}

/// `package::name`.
pub(super) fn find_in_package<'a>(
    compilation: &'a Compilation<'a>,
    package_name: Ident,
    name: Ident,
) -> Result<Found<'a>> {
    let scope = package(compilation, package_name)?;
    let found = match Found::in_scope(scope, name.name) {
        Some(own) => Some(match own.entry().declaration {
            Declaration::Import(import) => {
                let source = package(compilation, import.package)?;
                find_exported(compilation, source, name, &mut vec![scope])?.unwrap_or(own)
            }
            _ => own,
        }),
        None if scope.outer.is_none() => find_imported(compilation, scope, name)?,
        None => {
            let exported = find_exported(compilation, scope, name, &mut Vec::new())?;
            if exported.is_some() && scope.body.definition.module().is_some_and(|it| !it.mentioned.contains(&name.name))
            {
                let [package, text] = [package_name, name].map(|it| &compilation.names[it.name]);
                let message = format!("package `{package}` never uses `{text}`, so it does not export it");
                compilation.report.lint(Lint::NonStd.error(name.span, message).help("export it by its name"));
            }
            exported
        }
    };
    found.filter(|found| !matches!(found.entry().declaration, Declaration::Import(_))).ok_or_else(|| {
        let text = &compilation.names[name.name];
        let message = format!("package `{}` has no `{text}`", &compilation.names[package_name.name]);
        Rule::Undeclared.at(name.span, message).suggest(text, names_in(compilation, scope)).into()
    })
}

fn through_import<'a>(compilation: &'a Compilation<'a>, found: Found<'a>, name: Ident) -> Result<Found<'a>> {
    match found.entry().declaration {
        Declaration::Import(import) => find_in_package(compilation, import.package, import.name.unwrap_or(name)),
        _ => Ok(found),
    }
}

pub(super) fn package<'a>(compilation: &'a Compilation<'a>, name: Ident) -> Result<&'a Scope<'a>> {
    if let Some(scope) = compilation.roots.packages.borrow().get(&name.name) {
        return Ok(scope);
    }
    let packages = &compilation.survey.packages;
    let module = match (packages.get(&name.name), &compilation.names[name.name]) {
        (Some(module), _) => module,
        (None, "$unit") => return Ok(compilation.unit()),

        (None, text) => {
            let missing = Rule::Undeclared.at(name.span, format!("there is no package `{text}`"));
            return Err(missing.suggest(text, packages.keys().map(|&name| &compilation.names[name])).into());
        }
    };
    let scope = Draft::open(compilation, Definition::Module(module), Some(compilation.unit()), None)?;
    compilation.id_of(scope.body);
    compilation.roots.packages.borrow_mut().insert(name.name, scope);
    Ok(scope)
}

/// Searches the packages that a scope imports with `*`.
fn find_imported<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>, name: Ident) -> Result<Option<Found<'a>>> {
    let mut first: Option<(Found, Ident)> = None;
    for import in &scope.table.wildcards {
        let Ok(source) = package(compilation, import.package) else { continue };
        let Some(found) = find_exported(compilation, source, name, &mut Vec::new())? else { continue };
        match first {
            None => first = Some((found, import.package)),
            Some((other, from)) if other != found && !precedes(name.span, import.package.span) => {
                if Found::in_scope(scope, name.name).is_some_and(|own| !own.is_implicit()) {
                    break;
                }
                let [text, a, b] = [name, from, import.package].map(|it| &compilation.names[it.name]);
                return Rule::Redeclared.fail(name.span, format!("`{text}` is imported from both `{a}` and `{b}`"));
            }
            Some(_) => {}
        }
    }
    Ok(first.map(|(found, _)| found))
}

/// The declaration that a package offers under a name: its own, or one that it exports. `trail` has the packages that
/// led here.
fn find_exported<'a>(
    compilation: &'a Compilation<'a>,
    scope: &'a Scope<'a>,
    name: Ident,
    trail: &mut Vec<&'a Scope<'a>>,
) -> Result<Option<Found<'a>>> {
    let table = scope.table;
    let sources: Vec<Ident> = match Found::in_scope(scope, name.name).map(|own| (own, own.entry().declaration)) {
        _ if trail.iter().any(|&earlier| std::ptr::eq(earlier, scope)) => return Ok(None),
        Some((_, Declaration::Import(import))) => vec![import.package],
        Some((own, _)) => return Ok(Some(own)),
        None if table.exports.is_empty() => return Ok(None),
        None => table.wildcards.iter().map(|import| import.package).collect(),
    };
    trail.push(scope);
    let mut found = None;
    for source in sources {
        let is_exported = table.exports.iter().any(|exports| {
            let mut same = exports.iter().filter(|export| export.package.name == source.name);
            exports.is_empty() || same.any(|export| export.name.is_none_or(|it| it.name == name.name))
        });
        if is_exported && found.is_none() {
            found = find_exported(compilation, package(compilation, source)?, name, trail)?;
        }
    }
    trail.pop();
    Ok(found)
}

/// Fails if a package that is imported here is missing or broken. That is then the mistake, and not a name that it
/// may well have had.
pub(super) fn imports_are_sound(cx: Context) -> Result<()> {
    let mut imports = cx.scope.outward().flat_map(|scope| &scope.table.wildcards);
    imports.try_for_each(|import| package(cx.compilation, import.package).map(drop))
}

/// The error for a name that nothing declares.
pub(super) fn undeclared<T>(cx: Context, name: Ident, rule: Rule) -> Result<T> {
    let text = cx.name(name.name);

    imports_are_sound(cx)?;
    let known = cx.scope.outward().flat_map(|scope| names_in(cx.compilation, scope));
    Err(rule.at(name.span, format!("`{text}` is not declared")).suggest(text, known).into())
}

pub(super) fn names_in<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> impl Iterator<Item = &'a str> {
    scope.table.slots.keys().map(|&name| &compilation.names[name])
}

/// Whether one place is known to come before another.
pub(super) fn precedes(a: Span, b: Span) -> bool {
    a.file == b.file && a.start < b.start
}
