//! What a random variable keeps from one `randomize` to the next: whether it is switched off, and its cycle.

use std::collections::BTreeMap;

use fud3_sim_ir::{Handle, Key, Type};
use fud3_sim_solver::Cycle;
use smallvec::SmallVec;

use super::address::{Address, FrameId, Root, Step};

/// Names a variable or a part of one, as an address does, but can be compared.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    /// Null, unless it is part of an object.
    pub object: Handle,
    path: Path,
}

type Path = SmallVec<[Part; 2]>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Var(u32),
    Local(FrameId, u32),
    /// Of a property, an element, or a word of the layout.
    Index(usize),
    Key(Box<Key>),
}

/// Those of one object, or of the static variables.
#[derive(Clone, Default)]
pub(crate) struct Modes {
    /// That of the longest path which leads to a cell counts.
    switches: BTreeMap<Path, bool>,
    cycles: BTreeMap<Path, Cycle>,
}

impl Cell {
    /// `None` if the address is of nothing, or of several variables.
    pub fn at(address: &Address, ty: &Type) -> Option<Self> {
        let (root, steps) = match address {
            Address::Words { var, at, .. } => {
                let word = ty.element().is_none().then_some(Part::Index(*at));
                return Some(Self { object: Handle::NULL, path: [Part::Var(var.0)].into_iter().chain(word).collect() });
            }
            Address::Object { root, path, .. } => (*root, path),
            _ => return None,
        };
        let (object, first) = match root {
            Root::Var(var, _) => (Handle::NULL, Part::Var(var.0)),
            Root::Local(frame, local) => (Handle::NULL, Part::Local(frame, local.0)),
            Root::Property { object, index, .. } => (object, Part::Index(index as usize)),
        };
        let rest = steps.iter().map(|step| match step {
            Step::Index(index) | Step::Position(index, _) => Part::Index(*index),
            Step::Key(key, _) => Part::Key(key.clone().into()),
        });
        Some(Self { object, path: [first].into_iter().chain(rest).collect() })
    }
}

impl Modes {
    pub fn is_on(&self, cell: &Cell) -> bool {
        (1..=cell.path.len())
            .rev()
            .find_map(|length| self.switches.get(&cell.path[..length]))
            .is_none_or(|&is_on| is_on)
    }

    pub fn switch(&mut self, cell: &Cell, is_on: bool) {
        self.switches.retain(|path, _| !path.starts_with(&cell.path));
        if self.is_on(cell) != is_on {
            self.switches.insert(cell.path.clone(), is_on);
        }
    }

    pub fn cycle(&self, cell: &Cell) -> Cycle {
        self.cycles.get(&cell.path).copied().unwrap_or_default()
    }

    pub fn set_cycle(&mut self, cell: &Cell, cycle: Cycle) {
        self.cycles.insert(cell.path.clone(), cycle);
    }
}
