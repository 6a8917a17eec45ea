//! Places whose indices have been evaluated.

use fud3_sim_ir::{Bits, Handle, Key, LocalId, Type, Value, VarId, words};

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
}

impl Window {
    pub fn whole(ty: &Type) -> Self {
        Self { offset: 0, low: 0, high: ty.width().unwrap_or(0) }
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

    /// Writes the covered bits of `stored`. Returns whether any changed.
    pub fn write(self, stored: &mut Bits, value: &Bits) -> bool {
        if self.low >= self.high {
            return false;
        }
        let width = self.high - self.low;
        let new = value.select(i64::from(self.low) - self.offset, width);
        let differs = stored.slice(self.low, width) != new;
        stored.set_slice(self.low, &new);
        differs
    }

    /// Copies the covered bits of `stored` to where they belong in `value`.
    pub fn read(self, stored: &[u64], value: &mut Bits) {
        if self.low < self.high {
            let covered = Bits::select_words(stored, self.low.into(), self.high - self.low);
            value.set_slice((i64::from(self.low) - self.offset) as u32, &covered);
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
