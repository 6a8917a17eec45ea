//! Many short lists in one allocation.

use std::ops::Index;

/// A list for each of the keys from 0 up.
pub(crate) struct Table<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Table<T> {
    /// Each list keeps the order of `entries`.
    pub fn new(keys: usize, entries: &[(usize, T)]) -> Self {
        let mut starts = vec![0; keys + 1];
        for (key, _) in entries {
            starts[*key] += 1;
        }
        for key in 1..=keys {
            starts[key] += starts[key - 1];
        }
        let mut items: Vec<T> = entries.iter().map(|(_, item)| *item).collect();
        for (key, item) in entries.iter().rev() {
            starts[*key] -= 1;
            items[starts[*key] as usize] = *item;
        }
        Self { starts, items }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
