//! Places whose indices have been evaluated.

use fud3_sim_ir::{Bits, Handle, Key, LocalId, Logic, LogicWord, Type, Value, VarId, words};

pub(crate) type FrameId = u32;

#[derive(Clone)]
pub(crate) enum Address {
    /// An element that does not exist.
    Nowhere,
    /// Part of the layout, from the word `at` on.
    Words {
        var: VarId,
        at: usize,
        window: Window,
    },
    Object {
        root: Root,
        path: Vec<Step>,
        window: Window,
    },
    /// The parts of a concatenation. The window of each looks at the whole value.
    Parts(Vec<Address>),
}

/// A [`Value`] that is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Var(VarId, u32),
    Local(FrameId, LocalId),
    Property { object: Handle, index: u32, changes: VarId },
}

/// The way from a value to one of its items.
#[derive(Clone)]
pub(crate) enum Step {
    /// In an array or a tuple.
    Index(usize),
    /// In a list of this type, which grows by a write just past its end.
    Position(usize, Type),
    /// In a map to this type, which grows by any write.
    Key(Key, Type),
}

/// Which bits of a stored vector are meant: bit `i` of the value is bit `offset + i`, if that is in `low..high`.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub offset: i64,
    pub low: u32,
    pub high: u32,
    /// How many words the vector's known plane lies from its first, or 0 in two states.
    pub gap: u32,
}

/// Some bits of one word of a vector of four states in the layout.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub var: VarId,
    /// As in a [`Window`].
    pub gap: u32,
    pub at: usize,
    pub mask: u64,
}

impl Window {
    pub fn whole(ty: &Type) -> Self {
        Self { offset: 0, low: 0, high: ty.width().unwrap_or(0), gap: ty.plane_gap() }
    }

    #[inline]
    fn select(&mut self, offset: i64, width: u32) {
        self.offset = self.offset.saturating_add(offset);
        let Self { low, high, .. } = *self;
        let clamp = |bit: i64| bit.clamp(low.into(), high.into()) as u32;
        self.low = clamp(self.offset);
        self.high = clamp(self.offset.saturating_add(width.into()));
    }

    /// Visits each stored word that it covers: its position, its covered bits, and what `value` has for them.
    #[inline]
    pub fn for_each_word(self, value: &[u64], mut f: impl FnMut(usize, u64, u64)) {
        let mut bit = self.low;
        while bit < self.high {
            let start = bit & !63;
            let end = self.high.min(start + 64);
            let mask = words::mask(end - bit) << (bit - start);
            f(start as usize / 64, mask, words::window(value, i64::from(start) - self.offset) & mask);
            bit = end;
        }
    }

    /// The same for a vector of four states that starts at the word `at`.
    #[inline]
    pub fn for_each_field(self, var: VarId, at: usize, value: &Logic, mut f: impl FnMut(Field, LogicWord)) {
        let [value, known] = value.planes();
        self.for_each_word(value.words(), |word, mask, value| {
            let known = words::window(known.words(), word as i64 * 64 - self.offset) & mask;
            f(Field { var, gap: self.gap, at: at + word, mask }, LogicWord { value, known });
        });
    }

    /// Writes the covered bits of a stored vector. Returns whether any changed.
    pub fn write(self, stored: &mut Value, value: &Logic) -> bool {
        if self.low >= self.high {
            return false;
        }
        let width = self.high - self.low;
        let new = value.select(i64::from(self.low) - self.offset, width);
        match stored {
            Value::Bits(stored) => {
                let differs = stored.slice(self.low, width) != *new.ones();
                stored.set_slice(self.low, new.ones());
                differs
            }
            Value::Logic(stored) => {
                let differs = stored.select(self.low.into(), width) != new;
                stored.set(self.low.into(), &new);
                differs
            }
            _ => false,
        }
    }

    /// Copies the covered bits of a stored vector to where they belong in two planes. Without a known plane, all are
    /// known.
    pub fn read(self, value: &[u64], known: Option<&[u64]>, planes: &mut [Bits; 2]) {
        if self.low < self.high {
            let width = self.high - self.low;
            let covered = |stored| Bits::select_words(stored, self.low.into(), width);
            let offset = (i64::from(self.low) - self.offset) as u32;
            planes[0].set_slice(offset, &covered(value));
            planes[1].set_slice(offset, &known.map_or_else(|| Bits::ones(width), covered));
        }
    }
}

impl Address {
    pub fn object(root: Root, ty: &Type) -> Self {
        Self::Object { root, path: Vec::new(), window: Window::whole(ty) }
    }

    /// The address of an element, of type `ty`, of the array that is here.
    pub fn index(&self, index: usize, ty: &Type) -> Self {
        self.clone().step(Some(Step::Index(index)), ty)
    }

    pub fn step(self, step: Option<Step>, ty: &Type) -> Self {
        match (self, step) {
            (Self::Words { var, at, .. }, Some(Step::Index(index))) => {
                Self::Words { var, at: at + index * ty.words().unwrap_or(0), window: Window::whole(ty) }
            }
            (Self::Object { root, mut path, .. }, Some(step)) => {
                path.push(step);
                Self::Object { root, path, window: Window::whole(ty) }
            }
            _ => Self::Nowhere,
        }
    }

    pub fn for_each_window(&mut self, f: &mut impl FnMut(&mut Window)) {
        match self {
            Self::Nowhere => {}
            Self::Words { window, .. } | Self::Object { window, .. } => f(window),
            Self::Parts(parts) => parts.iter_mut().for_each(|part| part.for_each_window(f)),
        }
    }

    pub fn select(mut self, offset: i64, width: u32) -> Self {
        self.for_each_window(&mut |window| window.select(offset, width));
        self
    }
}

pub(crate) fn follow<'v>(value: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, step| match (value, step) {
        (Value::Items(items), Step::Index(index) | Step::Position(index, _)) => items.get(*index),
        (Value::Map(entries), Step::Key(key, _)) => entries.get(key).or_else(|| entries.get(&Key::DEFAULT)),
        _ => None,
    })
}

/// Adds what a write to this path adds, and says so in `grew`.
pub(crate) fn follow_to_write<'v>(value: &'v mut Value, path: &[Step], grew: &mut bool) -> Option<&'v mut Value> {
    path.iter().try_fold(value, |value, step| match (value, step) {
        (Value::Items(items), Step::Index(index)) => items.get_mut(*index),
        (Value::Items(items), Step::Position(index, ty)) => {
            if *index == items.len() {
                items.push_back(Value::zero(ty));
                *grew = true;
            }
            items.get_mut(*index)
        }
        (Value::Map(entries), Step::Key(key, ty)) => {
            if !entries.contains_key(key) {
                entries.insert(key.clone(), entries.get(&Key::DEFAULT).cloned().unwrap_or_else(|| Value::zero(ty)));
                *grew = true;
            }
            entries.get_mut(key)
        }
        _ => None,
    })
}
