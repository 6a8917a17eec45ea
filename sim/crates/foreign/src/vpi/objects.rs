//! Handles, and what they stand for.
//!
//! An object of the design has one handle, for good. So a module may free it, keep it, or ask for it without end.

use fud3_sim_ir::{Parameter, ScopeId};
use rustc_hash::FxHashMap;

use super::errors::{self, Result};
use super::items::Item;
use super::sites::{Definition, Site};
use crate::c::state;
use crate::symbols::{Symbol, table};

/// A `vpiHandle`: a number, and in the lowest bits what it numbers. It is no address, so a stale one does no harm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(super) struct Handle(usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Object = 1,
    Iterator = 2,
    Callback = 3,
}

pub(super) enum Object {
    Scope(ScopeId),
    /// With what it is a part of, and its index there.
    Item(Item, Option<Handle>, Option<i32>),
    /// With the handle of its signal, and its position.
    Port(Handle, usize),
    Parameter(ScopeId, &'static Parameter),
    Range(i32, i32),
    /// A bound or an index.
    Number(i32),
    Task(&'static Definition),
    Call(&'static Site),
    /// An operand of a call that is no whole signal, by its position.
    Argument(&'static Site, usize),
    /// What stands between two commas.
    Empty,
}

/// What tells an object from all others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Scope(ScopeId),
    Signal(ScopeId, usize),
    Parameter(ScopeId, usize),
    Element(Handle, i32),
    Member(Handle, usize),
    Port(Handle),
    Range(i32, i32),
    Number(i32),
    Task(*const Definition),
    Call(*const Site),
    Argument(*const Site, usize),
    Empty,
}

#[derive(Default)]
struct Table {
    objects: Vec<&'static Object>,
    handles: FxHashMap<Key, Handle>,
    iterators: FxHashMap<Handle, std::vec::IntoIter<Handle>>,
    iterators_made: usize,
}

state! { fn table() -> Table }

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn new(sort: Sort, number: usize) -> Self {
        Self(number << 2 | sort as usize)
    }

    #[inline]
    pub fn number(self, sort: Sort) -> Option<usize> {
        (self.0 & 3 == sort as usize).then_some(self.0 >> 2)
    }

    /// Makes the object if this is the first time of asking.
    pub fn try_of(key: Key, make: impl FnOnce() -> Option<Object>) -> Option<Self> {
        if let Some(&handle) = table().handles.get(&key) {
            return Some(handle);
        }
        let object = Box::leak(Box::new(make()?));
        let mut table = table();
        let handle = Self::new(Sort::Object, table.objects.len());
        table.objects.push(object);
        table.handles.insert(key, handle);
        Some(handle)
    }

    pub fn of(key: Key, make: impl FnOnce() -> Object) -> Self {
        Self::try_of(key, || Some(make())).unwrap_or_default()
    }

    pub fn of_scope(scope: ScopeId) -> Self {
        Self::of(Key::Scope(scope), || Object::Scope(scope))
    }

    pub fn of_call(site: &'static Site) -> Self {
        Self::of(Key::Call(site), || Object::Call(site))
    }

    /// It is null if there is nothing to go through.
    pub fn iterating(handles: Vec<Self>) -> Self {
        if handles.is_empty() {
            return Self::NULL;
        }
        let mut table = table();
        table.iterators_made += 1;
        let handle = Self::new(Sort::Iterator, table.iterators_made);
        table.iterators.insert(handle, handles.into_iter());
        handle
    }

    #[inline]
    pub fn object(self) -> Result<&'static Object> {
        let object = self.number(Sort::Object).and_then(|number| table().objects.get(number).copied());
        object.ok_or_else(|| {
            if self == Self::NULL { "the handle is null" } else { "the handle is not that of an object" }.into()
        })
    }

    pub fn item(self) -> Option<&'static Item> {
        if let Ok(Object::Item(item, ..)) = self.object() { Some(item) } else { None }
    }
}

pub(super) fn symbols() -> Vec<Symbol> {
    table! { vpi_scan => scan, vpi_free_object => release, vpi_release_handle => release, vpi_compare_objects => compare }
}

extern "C" fn scan(iterator: Handle) -> Handle {
    errors::guard(|| {
        let iterators = &mut table().iterators;
        let next = iterators.get_mut(&iterator).ok_or("the handle is not that of an iterator")?.next();
        if next.is_none() {
            iterators.remove(&iterator);
        }
        Ok(next.unwrap_or_default())
    })
}

extern "C" fn release(handle: Handle) -> i32 {
    table().iterators.remove(&handle);
    errors::guard(|| Ok(1))
}

extern "C" fn compare(first: Handle, second: Handle) -> i32 {
    errors::guard(|| Ok((first == second).into()))
}
