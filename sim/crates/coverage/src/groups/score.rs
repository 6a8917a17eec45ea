//! The percentages that a design can ask for (IEEE 1800-2017 19.11).

use std::collections::BTreeMap;

use super::{Group, Item};

#[derive(Clone, Copy, Default)]
pub(super) struct Score {
    percent: f64,
    covered: usize,
    bins: usize,
}

impl Score {
    pub fn figure(self, which: usize) -> f64 {
        match which {
            0 => self.percent,
            1 => self.covered as f64,
            _ => self.bins as f64,
        }
    }

    fn of_bins(counts: impl Iterator<Item = u64>, at_least: u64) -> Self {
        let mut score = Self::default();
        for count in counts {
            score.bins += 1;
            score.covered += usize::from(count >= at_least);
        }
        Self { percent: 100.0 * score.covered as f64 / score.bins.max(1) as f64, ..score }
    }

    /// What has no bins has no weight either.
    fn mean(parts: impl Iterator<Item = (Self, u64)>) -> Self {
        let mut sum = Self::default();
        let mut weights = 0.0;
        for (part, weight) in parts.filter(|(part, _)| part.bins > 0) {
            sum.percent += part.percent * weight as f64;
            sum.covered += part.covered;
            sum.bins += part.bins;
            weights += weight as f64;
        }
        Self { percent: if weights > 0.0 { sum.percent / weights } else { 0.0 }, ..sum }
    }

    /// Nothing to cover, where nothing is asked for, is all of it.
    fn or_full_if_weightless(self, weight: u64) -> Self {
        if self.bins == 0 && weight == 0 { Self { percent: 100.0, ..self } } else { self }
    }
}

fn of_item(item: &Item) -> Score {
    Score::of_bins(item.counted_bins().map(|bin| bin.count), item.options.at_least)
        .or_full_if_weightless(item.options.weight)
}

pub(super) fn of_instance(group: &Group, item: Option<usize>) -> Score {
    match item {
        Some(item) => group.items.get(item).map(of_item).unwrap_or_default(),
        None => {
            let items = group.items.iter().map(|item| (of_item(item), item.options.weight));
            Score::mean(items).or_full_if_weightless(group.options.weight)
        }
    }
}

/// With no name, that of all types.
pub(super) fn of_type(groups: &[Group], name: &str, item: Option<usize>) -> Score {
    if name.is_empty() {
        let weights: BTreeMap<_, _> = groups.iter().map(|group| (&group.ty, group.options.type_weight)).collect();
        let types = weights.into_iter().filter(|(name, _)| !name.is_empty());
        let all = Score::mean(types.map(|(name, weight)| (of_type(groups, name, None), weight)));
        return all.or_full_if_weightless(0);
    }
    let instances: Vec<_> = groups.iter().filter(|group| group.ty == name).collect();
    match (instances.last(), item) {
        (Some(last), Some(item)) if last.merges_instances => merged(&instances, item),
        (Some(last), None) if last.merges_instances => Score::mean(
            last.items.iter().enumerate().map(|(at, item)| (merged(&instances, at), item.options.type_weight)),
        ),
        _ => Score::mean(instances.iter().map(|group| {
            let options = item.and_then(|item| group.items.get(item)).map_or(group.options, |item| item.options);
            (of_instance(group, item), options.weight)
        })),
    }
}

/// Bins of the same name are one.
fn merged(instances: &[&Group], item: usize) -> Score {
    let mut counts = BTreeMap::<&str, u64>::new();
    let mut at_least = 0;
    for item in instances.iter().filter_map(|group| group.items.get(item)) {
        at_least = at_least.max(item.options.at_least);
        item.counted_bins().for_each(|bin| *counts.entry(&bin.name).or_default() += bin.count);
    }
    Score::of_bins(counts.into_values(), at_least)
}
