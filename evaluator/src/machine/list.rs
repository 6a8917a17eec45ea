//! Lists, which are joined and cut without copying.
//!
//! A fold that appends would otherwise copy all its elements at each step. So `++` only notes its two sides, and the
//! elements are put in a row when something first looks at them.

use std::cell::{OnceCell, RefCell};
use std::ops::{Deref, Range};
use std::rc::Rc;

use super::Lazy;
use crate::stack;

/// Copying this many elements is cheaper than noting where they are.
const SHORT: usize = 16;

#[derive(Clone)]
pub(crate) struct List<'db>(Form<'db>);

#[derive(Clone)]
enum Form<'db> {
    Row(Rc<[Lazy<'db>]>, Range<u32>),
    Joined(Rc<Joined<'db>>),
}

struct Joined<'db> {
    length: usize,
    /// Until `row` is filled.
    sides: RefCell<Option<[List<'db>; 2]>>,
    row: OnceCell<Rc<[Lazy<'db>]>>,
}

impl<'db> List<'db> {
    pub(crate) fn len(&self) -> usize {
        match &self.0 {
            Form::Row(_, range) => range.len(),
            Form::Joined(joined) => joined.length,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn join(self, right: Self) -> Self {
        match self.len() + right.len() {
            _ if self.is_empty() => right,
            _ if right.is_empty() => self,
            ..=SHORT => self.iter().chain(right.iter()).cloned().collect(),
            length => {
                List(Form::Joined(Rc::new(Joined { length, sides: Some([self, right]).into(), row: OnceCell::new() })))
            }
        }
    }

    pub(crate) fn slice(&self, part: Range<usize>) -> Self {
        let (row, start) = match &self.0 {
            Form::Row(row, range) => (row, range.start),
            Form::Joined(joined) => (joined.row(), 0),
        };
        List(Form::Row(row.clone(), start + part.start as u32..start + part.end as u32))
    }

    /// Finds an element near where the list last grew without putting it in a row, since a fold may ask at each step.
    pub(crate) fn item(&self, mut index: usize) -> Option<Lazy<'db>> {
        let mut part = self.clone();
        let whole_index = index;
        for _ in 0..SHORT {
            let Some([left, right]) = part.sides() else { return part.get(index).cloned() };
            (part, index) = match index.checked_sub(left.len()) {
                Some(index) => (right, index),
                None => (left, index),
            };
        }
        self.get(whole_index).cloned()
    }

    fn sides(&self) -> Option<[List<'db>; 2]> {
        match &self.0 {
            Form::Joined(joined) => joined.sides.borrow().clone(),
            Form::Row(..) => None,
        }
    }
}

impl<'db> Joined<'db> {
    fn row(&self) -> &Rc<[Lazy<'db>]> {
        self.row.get_or_init(|| {
            let mut row = Vec::with_capacity(self.length);
            let mut pending: Vec<_> = self.sides.take().into_iter().flatten().rev().collect();
            while let Some(part) = pending.pop() {
                match part.sides() {
                    Some([left, right]) => pending.extend([right, left]),
                    None => row.extend_from_slice(&part),
                }
            }
            row.into()
        })
    }
}

/// A fold can chain a million of these.
impl Drop for Joined<'_> {
    fn drop(&mut self) {
        let sides = self.sides.take();
        stack::with_room(|| drop(sides));
    }
}

impl<'db> Deref for List<'db> {
    type Target = [Lazy<'db>];

    fn deref(&self) -> &[Lazy<'db>] {
        match &self.0 {
            Form::Row(row, range) => &row[range.start as usize..range.end as usize],
            Form::Joined(joined) => joined.row(),
        }
    }
}

impl<'db> FromIterator<Lazy<'db>> for List<'db> {
    fn from_iter<I: IntoIterator<Item = Lazy<'db>>>(items: I) -> Self {
        let row: Rc<[_]> = items.into_iter().collect();
        let range = 0..row.len() as u32;
        List(Form::Row(row, range))
    }
}

impl Default for List<'_> {
    fn default() -> Self {
        List::from_iter([])
    }
}
