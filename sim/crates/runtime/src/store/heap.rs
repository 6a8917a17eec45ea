//! The objects of a run, and the collector that frees those which nothing can reach.

use fud3_sim_ir::{ClassId, Handle, Value};
use fud3_sim_solver::Generator;

use super::address::{Address, Root, Step};
use super::modes::Modes;

/// How many objects are made between two collections, at the least.
const LEAST_GROWTH: usize = 1 << 13;

#[derive(Clone, Default)]
pub(crate) struct Heap {
    slots: Vec<Option<Object>>,
    free: Vec<usize>,
    /// How many objects there have been.
    serial: u64,
    /// How many more may be made before a collection is due, beyond the least.
    allowance: usize,
    made_since_collection: usize,
    /// Those of the variables that are no part of an object.
    static_modes: Modes,
}

#[derive(Clone)]
pub(crate) struct Object {
    pub handle: Handle,
    pub class: ClassId,
    pub properties: Box<[Value]>,
    pub random: Generator,
    pub modes: Modes,
}

/// What a collection has found to be in use.
pub(crate) struct Marks {
    is_marked: Vec<bool>,
    /// Those whose properties have yet to be looked at.
    pending: Vec<Handle>,
    /// How many values it has looked at.
    work: usize,
}

impl Heap {
    /// `None` if there is no room.
    pub fn add(&mut self, class: ClassId, properties: Box<[Value]>, random: Generator) -> Option<Handle> {
        let slot = self.free.pop().unwrap_or(self.slots.len());
        if slot >= Handle::SLOTS {
            return None;
        }
        if slot == self.slots.len() {
            self.slots.push(None);
        }
        self.serial += 1;
        self.made_since_collection += 1;
        let handle = Handle::new(self.serial, slot);
        self.slots[slot] = Some(Object { handle, class, properties, random, modes: Modes::default() });
        Some(handle)
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&Object> {
        self.slots.get(handle.slot())?.as_ref().filter(|object| object.handle == handle)
    }

    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut Object> {
        self.slots.get_mut(handle.slot())?.as_mut().filter(|object| object.handle == handle)
    }

    /// Those of an object, or for null of the static variables.
    pub fn modes(&mut self, handle: Handle) -> &mut Modes {
        match self.slots.get_mut(handle.slot()) {
            Some(Some(object)) if object.handle == handle => &mut object.modes,
            _ => &mut self.static_modes,
        }
    }

    #[inline]
    pub fn needs_collection(&self) -> bool {
        self.made_since_collection > LEAST_GROWTH + self.allowance
    }

    /// Frees the objects that cannot be reached from those that are marked.
    pub fn collect(&mut self, mut marks: Marks) {
        while let Some(handle) = marks.pending.pop() {
            self.get(handle).iter().flat_map(|object| &object.properties).for_each(|value| marks.value(value));
        }
        for (slot, object) in self.slots.iter_mut().enumerate() {
            if !marks.is_marked[slot] && object.take().is_some() {
                self.free.push(slot);
            }
        }
        // Waiting for as many objects as this took steps keeps the cost for each object constant.
        self.allowance = marks.work / 8;
        self.made_since_collection = 0;
    }

    /// Begins a collection.
    pub fn marks(&self) -> Marks {
        Marks { is_marked: vec![false; self.slots.len()], pending: Vec::new(), work: 0 }
    }
}

impl Marks {
    pub fn handle(&mut self, handle: Handle) {
        if !handle.is_null()
            && let Some(mark @ false) = self.is_marked.get_mut(handle.slot())
        {
            *mark = true;
            self.pending.push(handle);
        }
    }

    pub fn value(&mut self, value: &Value) {
        self.work += 1;
        match value {
            Value::Handle(handle) => self.handle(*handle),
            Value::Items(items) => items.iter().for_each(|item| self.value(item)),
            Value::Map(entries) => {
                for (key, item) in entries {
                    self.value(&key.0);
                    self.value(item);
                }
            }
            _ => {}
        }
    }

    /// Keeps what a write to the address needs.
    pub fn address(&mut self, address: &Address) {
        match address {
            Address::Object { root, path, .. } => {
                if let Root::Property { object, .. } = root {
                    self.handle(*object);
                }
                for step in path {
                    if let Step::Key(key, _) = step {
                        self.value(&key.0);
                    }
                }
            }
            Address::Parts(parts) => parts.iter().for_each(|part| self.address(part)),
            _ => {}
        }
    }
}
