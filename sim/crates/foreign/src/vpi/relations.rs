//! The ways from one object to others: by name, by index, and by the standard's relations.

#![allow(non_upper_case_globals)]

use fud3_sim_ir::foreign::Operand;
use fud3_sim_ir::{ScopeId, ScopeKind, SignalKind};
use rustc_hash::FxHashMap;

use super::errors::{self, Result};
use super::items::Item;
use super::names::*;
use super::objects::{Handle, Key, Object};
use super::sites::{self, Site};
use crate::c::{Text, state};
use crate::run;
use crate::symbols::{Symbol, table};

#[derive(Default)]
struct Index {
    /// By parent.
    scopes: FxHashMap<Option<ScopeId>, Vec<ScopeId>>,
    /// Those of a scope, once a name has been looked for in it.
    names: FxHashMap<Option<ScopeId>, FxHashMap<&'static str, Key>>,
}

state! { fn index() -> Index }

pub(super) fn symbols() -> Vec<Symbol> {
    table! {
        vpi_handle => handle,
        vpi_iterate => iterate,
        vpi_handle_by_name => by_name,
        vpi_handle_by_index => by_index,
        vpi_handle_by_multi_index => by_indices,
    }
}

/// The signals, parameters and scopes in a scope, or with none the roots.
fn contents(scope: Option<ScopeId>) -> Vec<(&'static str, Key)> {
    let design = run::design();
    let below = &mut index().scopes;
    if below.is_empty() {
        (0..).map(ScopeId).zip(&design.scopes).for_each(|(id, it)| below.entry(it.parent).or_default().push(id));
    }
    let mut contents = Vec::new();
    if let Some(id) = scope {
        let scope = &design.scopes[id.index()];
        contents.extend(scope.signals.iter().enumerate().map(|(n, it)| (&*it.name, Key::Signal(id, n))));
        contents.extend(scope.parameters.iter().enumerate().map(|(n, it)| (&*it.name, Key::Parameter(id, n))));
    }
    let scopes = below.get(&scope).into_iter().flatten();
    contents.extend(scopes.map(|&id| (&*design.scopes[id.index()].name, Key::Scope(id))));
    contents
}

/// For a key that [`contents`] has given.
fn declared(key: Key) -> Handle {
    let scopes = &run::design().scopes;
    Handle::of(key, || match key {
        Key::Signal(scope, n) => Object::Item(Item::of(scope, &scopes[scope.index()].signals[n]), None, None),
        Key::Parameter(scope, n) => Object::Parameter(scope, &scopes[scope.index()].parameters[n]),
        Key::Scope(scope) => Object::Scope(scope),
        _ => unreachable!("a scope holds nothing else"),
    })
}

fn named(scope: Option<ScopeId>, name: &str) -> Option<Handle> {
    // `contents` borrows the index too, so no entry can be held open.
    let is_listed = index().names.contains_key(&scope);
    if !is_listed {
        let names = contents(scope).into_iter().rev().collect();
        index().names.insert(scope, names);
    }
    let key = *index().names[&scope].get(name)?;
    Some(declared(key))
}

fn element(whole: Handle, index: i32) -> Option<Handle> {
    Handle::try_of(Key::Element(whole, index), || {
        Some(Object::Item(whole.item()?.element(index)?, Some(whole), Some(index)))
    })
}

fn member(whole: Handle, position: usize) -> Option<Handle> {
    Handle::try_of(Key::Member(whole, position), || {
        Some(Object::Item(whole.item()?.member(position)?, Some(whole), None))
    })
}

fn number(value: i32) -> Handle {
    Handle::of(Key::Number(value), || Object::Number(value))
}

/// Follows a path that starts with a name in a scope. A name may hold dots and brackets, as `lane[2]` does, so the
/// longest that leads anywhere wins.
fn find_in(scope: Option<ScopeId>, path: &str) -> Option<Handle> {
    if let Some(escaped) = path.strip_prefix('\\') {
        let (name, rest) = escaped.split_once(' ').unwrap_or((escaped, ""));
        return follow(named(scope, name)?, rest);
    }
    let mut ends = path.match_indices(['.', '[', ':']).map(|(at, _)| at).chain([path.len()]).rev();
    ends.find_map(|end| follow(named(scope, &path[..end])?, &path[end..]))
}

/// `rest` is empty, or starts with a dot, a bracket or `::`.
fn follow(from: Handle, rest: &str) -> Option<Handle> {
    if let Object::Scope(scope) = from.object().ok()? {
        return match rest.strip_prefix("::").or(rest.strip_prefix('.')) {
            Some(path) if !path.is_empty() => find_in(Some(*scope), path),
            _ => matches!(rest, "" | "::").then_some(from),
        };
    }
    if let Some(rest) = rest.strip_prefix('[') {
        let (index, rest) = rest.split_once(']')?;
        return follow(element(from, index.trim().parse().ok()?)?, rest);
    }
    let Some(rest) = rest.strip_prefix('.') else { return rest.is_empty().then_some(from) };
    let (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
    follow(member(from, from.item()?.member_names().iter().position(|&it| it == name)?)?, rest)
}

extern "C" fn by_name(name: Text, scope: Handle) -> Handle {
    let name = name.string();
    let from_root = || find_in(None, &name).or_else(|| find_in(None, name.strip_prefix("TOP.")?));
    errors::guard(|| {
        let found = if scope == Handle::NULL { None } else { follow(scope, &format!(".{name}")) };
        Ok(found.or_else(from_root).unwrap_or_default())
    })
}

extern "C" fn by_index(whole: Handle, index: i32) -> Handle {
    errors::guard(|| whole.object().map(|_| element(whole, index).unwrap_or_default()))
}

unsafe extern "C" fn by_indices(whole: Handle, count: i32, indices: *const i32) -> Handle {
    // SAFETY: C must pass so many.
    (0..count.max(0) as usize).fold(whole, |whole, n| by_index(whole, unsafe { indices.add(n).read() }))
}

fn related(relation: i32, from: Handle) -> Result<Option<Handle>> {
    if relation == vpiSysTfCall {
        return Ok(sites::current().map(Handle::of_call));
    }
    let scopes = &run::design().scopes;
    let object = from.object()?;
    let range = || if let Object::Range(left, right) = object { Some((*left, *right)) } else { from.item()?.range() };
    Ok(match (relation, object) {
        (vpiScope, _) => object.scope().map(Handle::of_scope),
        (vpiModule | vpiInstance, _) => {
            let mut outward = std::iter::successors(object.scope(), |scope| scopes[scope.index()].parent);
            outward.find(|scope| matches!(scopes[scope.index()].kind, ScopeKind::Instance(_))).map(Handle::of_scope)
        }
        (vpiLeftRange, _) => range().map(|(left, _)| number(left)),
        (vpiRightRange, _) => range().map(|(_, right)| number(right)),
        (vpiParent, Object::Item(_, whole, _)) => *whole,
        (vpiIndex, Object::Item(.., index)) => index.map(number),
        (vpiLowConn, Object::Port(signal, _)) => Some(*signal),
        (vpiUserSystf, Object::Call(site)) => {
            Some(Handle::of(Key::Task(site.definition), || Object::Task(site.definition)))
        }
        _ => return Err(format!("a {} has no relation {relation}", type_name(object.vpi_type()))),
    })
}

extern "C" fn handle(relation: i32, from: Handle) -> Handle {
    errors::guard(|| related(relation, from).map(Option::unwrap_or_default))
}

fn in_scope(relation: i32, scope: Option<ScopeId>) -> Vec<Handle> {
    let wants_scopes = [vpiModule, vpiPackage, vpiInstance, vpiInternalScope, vpiGenScope, vpiTask, vpiFunction];
    let keys = contents(scope).into_iter().map(|(_, key)| key);
    let handles = keys.filter(|key| matches!(key, Key::Scope(_)) == wants_scopes.contains(&relation)).map(declared);
    if relation == vpiPort {
        let is_port =
            |signal: &Handle| signal.item().is_some_and(|it| matches!(it.kind, SignalKind::Input | SignalKind::Output));
        let port = |(position, signal)| Handle::of(Key::Port(signal), || Object::Port(signal, position));
        return handles.filter(is_port).enumerate().map(port).collect();
    }
    let admits = |ty| match relation {
        vpiInternalScope => true,
        vpiInstance => matches!(ty, vpiModule | vpiPackage),
        vpiMemory => ty == vpiRegArray,
        vpiVariables => matches!(ty, vpiIntegerVar | vpiRealVar | vpiLongIntVar..=vpiStructVar),
        _ => ty == relation,
    };
    handles.filter(|handle| handle.object().is_ok_and(|object| admits(object.vpi_type()))).collect()
}

fn in_item(relation: i32, whole: Handle, item: &Item) -> Vec<Handle> {
    let elements = || {
        let Some((left, right)) = item.range() else { return Vec::new() };
        let step = if left <= right { 1 } else { -1 };
        (0..=left.abs_diff(right) as i32).filter_map(|n| element(whole, left + step * n)).collect()
    };
    match relation {
        vpiMember => (0..item.member_names().len()).filter_map(|position| member(whole, position)).collect(),
        vpiReg | vpiNet | vpiMemoryWord if item.is_array() => elements(),
        vpiBit if !item.is_array() => elements(),
        vpiRange => {
            // Those of an array are its unpacked dimensions, and those of a vector its packed ones.
            let inner = |it: &Handle| {
                element(*it, it.item()?.range()?.0)
                    .filter(|it| it.item().is_some_and(|it| it.is_array() == item.is_array()))
            };
            let ranges = std::iter::successors(Some(whole), inner).filter_map(|it| it.item()?.range());
            ranges.map(|(left, right)| Handle::of(Key::Range(left, right), || Object::Range(left, right))).collect()
        }
        _ => Vec::new(),
    }
}

fn arguments(site: &'static Site) -> Vec<Handle> {
    let argument = |(position, operand): (usize, &Operand)| match operand {
        Operand::Signal(scope, name) if let Some(signal) = named(Some(*scope), name) => signal,
        Operand::Scope(scope) => Handle::of_scope(*scope),
        Operand::Empty => Handle::of(Key::Empty, || Object::Empty),
        _ => Handle::of(Key::Argument(site, position), || Object::Argument(site, position)),
    };
    site.callee.operands.iter().enumerate().map(argument).collect()
}

extern "C" fn iterate(relation: i32, from: Handle) -> Handle {
    errors::guard(|| {
        Ok(Handle::iterating(match (from != Handle::NULL).then(|| from.object()).transpose()? {
            None => in_scope(relation, None),
            Some(Object::Scope(scope)) => in_scope(relation, Some(*scope)),
            Some(Object::Item(item, ..)) => in_item(relation, from, item),
            Some(Object::Call(site)) if relation == vpiArgument => arguments(site),
            Some(_) => Vec::new(),
        }))
    })
}
