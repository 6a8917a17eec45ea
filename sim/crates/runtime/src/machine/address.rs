//! Places whose indices have been evaluated, and how to read what is there.

use std::borrow::Cow;

use fud3_sim_ir::{Bits, Expr, ExprKind, Key, LocalId, Place, PlaceKind, Type, Value, VarId, words};
use smallvec::SmallVec;

use super::frames::FrameId;
use super::{Flow, Machine, Unwind};
use crate::RunError;
use crate::program::Home;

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
#[derive(Clone, Copy)]
pub(crate) enum Root {
    Var(VarId, u32),
    Local(FrameId, LocalId),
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

/// Where the value of an expression can be looked at, without a copy.
pub(super) enum Source<'e> {
    Absent,
    Words(usize),
    Stored(Root),
    Value(Cow<'e, Value>),
}

type Path = SmallVec<[Step; 2]>;

impl Window {
    pub fn whole(ty: &Type) -> Self {
        Self { offset: 0, low: 0, high: ty.width().unwrap_or(0) }
    }

    #[inline]
    fn select(&mut self, offset: i64, width: u32) {
        self.offset = self.offset.saturating_add(offset);
        let clamp = |bit: i64| bit.clamp(self.low.into(), self.high.into()) as u32;
        (self.low, self.high) = (clamp(self.offset), clamp(self.offset.saturating_add(width.into())));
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

    /// Copies the covered bits of `stored` to where they belong in `value`.
    fn read(self, stored: &[u64], value: &mut Bits) {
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

    fn step(self, step: Option<Step>, ty: &Type) -> Self {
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

    fn for_each_window(&mut self, f: &mut impl FnMut(&mut Window)) {
        match self {
            Self::Nowhere => {}
            Self::Words { window, .. } | Self::Object { window, .. } => f(window),
            Self::Parts(parts) => parts.iter_mut().for_each(|part| part.for_each_window(f)),
        }
    }

    fn select(mut self, offset: i64, width: u32) -> Self {
        self.for_each_window(&mut |window| window.select(offset, width));
        self
    }
}

impl Machine<'_> {
    pub(crate) fn address(&mut self, place: &Place) -> Flow<Address> {
        Ok(match &place.kind {
            PlaceKind::Var(var) => self.var_address(*var, &place.ty)?,
            PlaceKind::Local(local) => match self.state.frames[self.frame].alias(*local) {
                Some(address) => address.clone(),
                None => Address::object(Root::Local(self.frame, *local), &place.ty),
            },
            PlaceKind::Element(base, index) => self.address(base)?.step(self.step_to(&base.ty, index)?, &place.ty),
            PlaceKind::Field(base, field) => self.address(base)?.step(Some(Step::Index(*field as usize)), &place.ty),
            PlaceKind::Slice(base, offset) => self.address(base)?.select((*offset).into(), place.width()),
            PlaceKind::Select(base, offset) => self.address(base)?.select(self.offset(offset)?, place.width()),
            PlaceKind::Concat(parts) => {
                let (mut addresses, mut position) = (Vec::with_capacity(parts.len()), place.width());
                for part in parts {
                    position -= part.width();
                    let mut address = self.address(part)?;
                    address
                        .for_each_window(&mut |window| window.offset = window.offset.saturating_sub(position.into()));
                    addresses.push(address);
                }
                Address::Parts(addresses)
            }
        })
    }

    #[inline]
    pub(crate) fn var_address(&mut self, var: VarId, ty: &Type) -> Flow<Address> {
        Ok(match self.home(var)? {
            Home::Words(at) => Address::Words { var, at: at as usize, window: Window::whole(ty) },
            Home::Object(slot) => Address::object(Root::Var(var, slot), ty),
        })
    }

    #[inline(always)]
    pub(super) fn home(&mut self, var: VarId) -> Flow<Home> {
        match self.program.homes.get(var.index()) {
            Some(home) => Ok(*home),
            None => Err(self.not_constant()),
        }
    }

    #[cold]
    fn not_constant(&mut self) -> Unwind {
        self.fail(RunError::new("a constant may not use a variable"))
    }

    /// The value, of type `ty`, that is at an address.
    pub(crate) fn read(&self, address: &Address, ty: &Type) -> Value {
        match (address, ty) {
            (_, Type::Bits(width)) => {
                let mut bits = Bits::zero(*width);
                self.read_bits(address, &mut bits);
                Value::Bits(bits)
            }
            (Address::Words { at, .. }, _) => self.load(*at, ty),
            (Address::Object { root, path, .. }, _) if let Some(value) = follow(self.root(*root), path) => {
                value.clone()
            }
            _ => Value::zero(ty),
        }
    }

    fn read_bits(&self, address: &Address, bits: &mut Bits) {
        match address {
            Address::Nowhere => {}
            Address::Words { at, window, .. } => window.read(&self.state.words[*at..], bits),
            Address::Object { root, path, window } => {
                if let Some(Value::Bits(stored)) = follow(self.root(*root), path) {
                    window.read(stored.words(), bits);
                }
            }
            Address::Parts(parts) => parts.iter().for_each(|part| self.read_bits(part, bits)),
        }
    }

    /// The value that starts at this word of the layout.
    pub(super) fn load(&self, at: usize, ty: &Type) -> Value {
        match ty {
            Type::Array(element, length) => {
                let stride = element.words().unwrap_or(0);
                Value::Items((0..*length as usize).map(|index| self.load(at + index * stride, element)).collect())
            }
            _ => Value::Bits(Bits::select_words(&self.state.words[at..], 0, ty.width().unwrap_or(0))),
        }
    }

    pub(super) fn root(&self, root: Root) -> &Value {
        match root {
            Root::Var(_, slot) => &self.state.objects[slot as usize],
            Root::Local(frame, local) => &self.state.frames[frame].values[local.index()],
        }
    }

    /// Shows `f` the value of an expression, and copies no more of what is stored than it must.
    pub(crate) fn inspect<T>(&mut self, expr: &Expr, f: impl FnOnce(&Value) -> T) -> Flow<T> {
        let mut path = Path::new();
        let source = self.source(expr, &mut path)?;
        let found = match &source {
            Source::Absent => None,
            Source::Words(at) => return Ok(f(&self.load(*at, &expr.ty))),
            Source::Stored(root) => follow(self.root(*root), &path),
            Source::Value(value) => follow(value, &path),
        };
        Ok(match found {
            Some(value) => f(value),
            None => f(&Value::zero(&expr.ty)),
        })
    }

    /// Unless the source is in the layout, `path` leads on from it to the value.
    pub(super) fn source<'e>(&mut self, expr: &'e Expr, path: &mut Path) -> Flow<Source<'e>> {
        Ok(match &expr.kind {
            ExprKind::Const(value) => Source::Value(Cow::Borrowed(value)),
            ExprKind::Var(var) => match self.home(*var)? {
                Home::Words(at) => Source::Words(at as usize),
                Home::Object(slot) => Source::Stored(Root::Var(*var, slot)),
            },
            ExprKind::Local(local) => match self.state.frames[self.frame].alias(*local) {
                None => Source::Stored(Root::Local(self.frame, *local)),
                Some(address) if expr.ty.width().is_some() => Source::Value(Cow::Owned(self.read(address, &expr.ty))),
                Some(Address::Words { at, .. }) => Source::Words(*at),
                Some(Address::Object { root, path: steps, .. }) => {
                    path.extend(steps.iter().cloned());
                    Source::Stored(*root)
                }
                Some(_) => Source::Absent,
            },
            ExprKind::Element(base, index) => match (self.source(base, path)?, self.step_to(&base.ty, index)?) {
                (Source::Words(at), Some(Step::Index(index))) => {
                    Source::Words(at + index * expr.ty.words().unwrap_or(0))
                }
                (source, Some(step)) => {
                    path.push(step);
                    source
                }
                (_, None) => Source::Absent,
            },
            ExprKind::Field(base, field) => {
                let source = self.source(base, path)?;
                path.push(Step::Index(*field as usize));
                source
            }
            _ => Source::Value(Cow::Owned(self.value(expr)?)),
        })
    }

    /// `None` if the index is past the end of an array.
    fn step_to(&mut self, container: &Type, index: &Expr) -> Flow<Option<Step>> {
        Ok(match container {
            Type::Map(_, element) => Some(Step::Key(Key(self.value(index)?), (**element).clone())),
            Type::List(element) => Some(Step::Position(self.index(index)?, (**element).clone())),
            Type::Array(_, length) => {
                Some(self.index(index)?).filter(|&index| index < *length as usize).map(Step::Index)
            }
            _ => None,
        })
    }
}

fn follow<'v>(value: &'v Value, path: &[Step]) -> Option<&'v Value> {
    path.iter().try_fold(value, |value, step| match (value, step) {
        (Value::Items(items), Step::Index(index) | Step::Position(index, _)) => items.get(*index),
        (Value::Map(entries), Step::Key(key, _)) => entries.get(key).or_else(|| entries.get(&Key::DEFAULT)),
        _ => None,
    })
}

/// Adds what a write to this path adds, and says so in `grew`.
pub(super) fn follow_to_write<'v>(value: &'v mut Value, path: &[Step], grew: &mut bool) -> Option<&'v mut Value> {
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
