//! Crosses (IEEE 1800-2017 19.6). A tuple of bins, one of each cover point, is known by its number.

use super::bins::{Bin, Role};
use super::values::Values;
use super::{Item, MAX_BINS, NO_ITEM, Outcome, Place, Sampler, too_many};

#[derive(Clone)]
pub(super) struct Cross {
    axes: Vec<Axis>,
    /// By tuple: the bins of the cross that have it.
    owners: Vec<Vec<usize>>,
}

/// A cover point, and those of its bins that count.
#[derive(Clone)]
struct Axis {
    item: usize,
    bins: Vec<usize>,
}

/// For each tuple, whether it is selected.
pub(super) type Selection = Vec<bool>;

impl Cross {
    pub fn new(items: &[Item], crossed: &[usize]) -> Outcome<Self> {
        let axis = |&item: &usize| {
            let bins = &items.get(item).filter(|it| matches!(it.sampler, Sampler::Point(_))).ok_or(NO_ITEM)?.bins;
            Ok(Axis { item, bins: (0..bins.len()).filter(|&bin| bins[bin].is_counted()).collect() })
        };
        let axes = crossed.iter().map(axis).collect::<Outcome<Vec<_>>>()?;
        match axes.iter().fold(1, |size: usize, axis| size.saturating_mul(axis.bins.len())) {
            size @ ..=MAX_BINS => Ok(Self { axes, owners: vec![Vec::new(); size] }),
            _ => Err(too_many("bins")),
        }
    }

    pub fn all(&self) -> Selection {
        vec![true; self.owners.len()]
    }

    /// The cover point and the bin of each part of a tuple.
    fn parts<'i>(&self, items: &'i [Item], mut tuple: usize) -> Vec<(&'i Item, usize)> {
        let mut parts = Vec::new();
        for axis in self.axes.iter().rev() {
            parts.push((&items[axis.item], axis.bins[tuple % axis.bins.len()]));
            tuple /= axis.bins.len();
        }
        parts.reverse();
        parts
    }

    /// `binsof(point.name) intersect {values}`.
    pub fn bins_of(&self, items: &[Item], position: usize, name: &str, values: Option<Values>) -> Outcome<Selection> {
        let item = &items[self.axes.get(position).ok_or(NO_ITEM)?.item];
        let Sampler::Point(point) = &item.sampler else { return Err(NO_ITEM.into()) };
        let values = values.map(|values| point.domain.clip(values));
        let is_chosen = |bin: usize| {
            let meets = |wanted| point.values(bin).is_some_and(|own| own.meets(wanted));
            (name.is_empty() || item.bins[bin].is_named(name)) && values.as_ref().is_none_or(meets)
        };
        let chosen: Vec<bool> = (0..item.bins.len()).map(is_chosen).collect();
        Ok((0..self.owners.len()).map(|tuple| chosen[self.parts(items, tuple)[position].1]).collect())
    }

    /// Each tuple of values in a tuple of bins.
    pub fn values(&self, items: &[Item], tuple: usize) -> Outcome<Vec<Vec<i128>>> {
        let mut tuples = vec![Vec::new()];
        for (item, bin) in self.parts(items, tuple) {
            let Sampler::Point(point) = &item.sampler else { return Err(NO_ITEM.into()) };
            let values = point.values(bin).ok_or("`with` cannot select among bins of transitions")?.list()?;
            if tuples.len() * values.len() > MAX_BINS {
                return Err(too_many("values to be listed"));
            }
            tuples = tuples
                .iter()
                .flat_map(|start| values.iter().map(move |&value| [&start[..], &[value]].concat()))
                .collect();
        }
        Ok(tuples)
    }

    pub fn add(&mut self, bins: &mut Vec<Bin>, bin: Bin, selection: &Selection) {
        self.owners
            .iter_mut()
            .zip(selection)
            .filter(|(_, is_selected)| **is_selected)
            .for_each(|(owners, _)| owners.push(bins.len()));
        bins.push(Bin { is_left_out: true, ..bin });
    }

    /// Gives each tuple that no bin has one of its own. A bin counts only if one of its tuples is not excluded.
    pub fn close(&mut self, items: &[Item], bins: &mut Vec<Bin>, place: Place) {
        for tuple in 0..self.owners.len() {
            if self.owners[tuple].is_empty() {
                let names: Vec<_> =
                    self.parts(items, tuple).into_iter().map(|(item, bin)| &*item.bins[bin].name).collect();
                self.owners[tuple].push(bins.len());
                bins.push(Bin::new(format!("<{}>", names.join(",")), place));
            }
            let owners = &self.owners[tuple];
            if owners.iter().all(|&bin| bins[bin].role == Role::Counted || bins[bin].guard.is_some()) {
                owners.iter().for_each(|&bin| bins[bin].is_left_out = false);
            }
        }
    }

    /// The bins that are hit by what the cover points have just sampled.
    pub fn sample(&self, items: &[Item]) -> Vec<usize> {
        let mut tuples = vec![0];
        for axis in &self.axes {
            let hit = || items[axis.item].hit.iter().filter_map(|bin| axis.bins.binary_search(bin).ok());
            tuples =
                tuples.iter().flat_map(|start| hit().map(move |position| start * axis.bins.len() + position)).collect();
        }
        let mut hit: Vec<usize> = tuples.into_iter().flat_map(|tuple| &self.owners[tuple]).copied().collect();
        hit.sort_unstable();
        hit.dedup();
        hit
    }
}
