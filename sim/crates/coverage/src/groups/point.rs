//! Cover points: which bins a value falls in, alone or as the end of a transition (IEEE 1800-2017 19.5).

use std::collections::BTreeSet;

use super::bins::{Bin, Role, Shape};
use super::values::{Domain, Piece, Values};
use super::{MAX_BINS, Outcome, Place, too_many};

#[derive(Clone)]
pub(super) struct CoverPoint {
    pub domain: Domain,
    /// One for each bin.
    matchers: Vec<Matcher>,
    has_sampled: bool,
}

#[derive(Clone)]
enum Matcher {
    Values(Values),
    Transitions(Vec<Transition>),
    Default,
    DefaultSequence,
}

#[derive(Clone, Default)]
pub(super) struct Transition {
    pub steps: Vec<Step>,
    /// The step that each match under way is at, and how often it has seen that step's values.
    threads: BTreeSet<(usize, u64)>,
}

#[derive(Clone)]
pub(super) struct Step {
    pub values: Values,
    pub repetition: Repetition,
    pub min: u64,
    pub max: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repetition {
    Consecutive,
    Goto,
    Nonconsecutive,
}

impl CoverPoint {
    pub fn new(domain: Domain) -> Self {
        Self { domain, matchers: Vec::new(), has_sampled: false }
    }

    /// `None` for a bin of transitions.
    pub fn values(&self, bin: usize) -> Option<&Values> {
        if let Matcher::Values(values) = &self.matchers[bin] { Some(values) } else { None }
    }

    pub fn add_values(&mut self, bins: &mut Vec<Bin>, bin: Bin, shape: Shape, values: Values) -> Outcome {
        match shape {
            Shape::One => self.add(bins, bin, Matcher::Values(values)),
            Shape::Default => self.add(bins, Bin { is_left_out: true, ..bin }, Matcher::Default),
            Shape::DefaultSequence => {
                self.add(bins, Bin { is_left_out: true, is_transition: true, ..bin }, Matcher::DefaultSequence)
            }
            Shape::Each => BTreeSet::from_iter(values.list()?).into_iter().try_for_each(|value| {
                self.add(bins, bin.element(&self.domain.spell(value)), Matcher::Values(Values::one(value)))
            }),
            Shape::Shared(count) => (values.share(count)?.into_iter().enumerate()).try_for_each(|(number, share)| {
                self.add(bins, bin.element(&number.to_string()), Matcher::Values(share))
            }),
        }
    }

    pub fn add_transitions(&mut self, bins: &mut Vec<Bin>, bin: Bin, shape: Shape, all: Vec<Transition>) -> Outcome {
        let bin = Bin { is_transition: true, ..bin };
        if shape == Shape::One {
            return self.add(bins, bin, Matcher::Transitions(all));
        }
        for transition in all {
            for path in transition.paths()? {
                let name: Vec<_> = path.iter().map(|&value| self.domain.spell(value)).collect();
                let step =
                    |value| Step { values: Values::one(value), repetition: Repetition::Consecutive, min: 1, max: 1 };
                let single = Transition { steps: path.into_iter().map(step).collect(), ..Transition::default() };
                self.add(bins, bin.element(&name.join("=>")), Matcher::Transitions(vec![single]))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, bins: &mut Vec<Bin>, bin: Bin, matcher: Matcher) -> Outcome {
        bins.push(bin);
        self.matchers.push(matcher);
        if bins.len() > MAX_BINS { Err(too_many("bins")) } else { Ok(()) }
    }

    /// Makes the automatic bins if there are no others, and leaves out the bins that nothing can hit.
    pub fn close(&mut self, bins: &mut Vec<Bin>, auto_bin_max: u64, place: Place) -> Outcome {
        if bins.iter().all(|bin| bin.role != Role::Counted) {
            self.add_automatic(bins, auto_bin_max, place)?;
        }
        let mut values = Values::default();
        let mut paths = BTreeSet::new();
        for (_, matcher) in
            bins.iter().zip(&self.matchers).filter(|(bin, _)| bin.role != Role::Counted && bin.guard.is_none())
        {
            match matcher {
                Matcher::Values(excluded) => values.0.extend(&excluded.0),
                Matcher::Transitions(all) => paths.extend(all.iter().flat_map(Transition::paths).flatten()),
                Matcher::Default | Matcher::DefaultSequence => {}
            }
        }
        let is_excluded = |it: &Transition| it.paths().is_ok_and(|own| own.iter().all(|path| paths.contains(path)));
        for (bin, matcher) in bins.iter_mut().zip(&self.matchers) {
            bin.is_left_out |= match matcher {
                Matcher::Values(own) => own.is_within(&values),
                Matcher::Transitions(all) => !paths.is_empty() && all.iter().all(is_excluded),
                Matcher::Default | Matcher::DefaultSequence => true,
            };
        }
        Ok(())
    }

    fn add_automatic(&mut self, bins: &mut Vec<Bin>, most: u64, place: Place) -> Outcome {
        let auto = Bin::new("auto".to_owned(), place);
        let Domain { min, max, ref members } = self.domain;
        if !members.is_empty() {
            let values = Values(members.iter().map(|&(_, value)| Piece::Range(value, value)).collect());
            return self.add_values(bins, auto, Shape::Each, values);
        }
        for share in Values(vec![Piece::Range(min, max)]).share((max - min + 1).min(most.into()) as usize)? {
            let [Piece::Range(low, high)] = share.0[..] else { continue };
            let index = if low == high { low.to_string() } else { format!("{low}:{high}") };
            self.add(bins, auto.element(&index), Matcher::Values(share))?;
        }
        Ok(())
    }

    /// The bins that a value hits.
    pub fn sample(&mut self, value: i128) -> Vec<usize> {
        let mut hit = Vec::new();
        let mut has_value_bin = false;
        let mut is_in_transition = !std::mem::replace(&mut self.has_sampled, true);
        for (bin, matcher) in self.matchers.iter_mut().enumerate() {
            let is_hit = match matcher {
                Matcher::Values(values) => values.contains(value),
                Matcher::Transitions(all) => {
                    all.iter_mut().fold(false, |any, it| it.advance(value, &mut is_in_transition) | any)
                }
                Matcher::Default | Matcher::DefaultSequence => false,
            };
            has_value_bin |= is_hit && matches!(matcher, Matcher::Values(_));
            hit.extend(is_hit.then_some(bin));
        }
        let is_default = |&(_, matcher): &(usize, &Matcher)| match matcher {
            Matcher::Default => !has_value_bin,
            Matcher::DefaultSequence => !is_in_transition,
            Matcher::Values(_) | Matcher::Transitions(_) => false,
        };
        hit.extend(self.matchers.iter().enumerate().filter(is_default).map(|(bin, _)| bin));
        hit
    }
}

impl Transition {
    /// Returns whether a match ends with this value. `goes_on` is set if one that had begun takes it.
    fn advance(&mut self, value: i128, goes_on: &mut bool) -> bool {
        let mut threads = std::mem::take(&mut self.threads);
        threads.insert((0, 0));
        let mut has_ended = false;
        for (position, seen) in threads {
            let Some(step) = self.steps.get(position) else { continue };
            let is_seen = step.values.contains(value);
            let count = seen + u64::from(is_seen);
            if count > step.max || !is_seen && step.repetition == Repetition::Consecutive {
                continue;
            }
            *goes_on |= (position, seen) != (0, 0);
            let may_trail = step.repetition == Repetition::Nonconsecutive;
            if count < step.max || may_trail {
                self.threads.insert((position, count));
            }
            let is_last = position + 1 == self.steps.len();
            has_ended |= is_last && is_seen && count >= step.min;
            if !is_last && count >= step.min && (is_seen || may_trail) {
                self.threads.insert((position + 1, 0));
            }
        }
        has_ended
    }

    /// Each list of values that matches it.
    fn paths(&self) -> Outcome<Vec<Vec<i128>>> {
        let mut paths = vec![Vec::new()];
        for step in &self.steps {
            if step.repetition != Repetition::Consecutive {
                return Err("a transition of no fixed length cannot make an array of bins".into());
            }
            let values = step.values.list()?;
            let mut longer = std::mem::take(&mut paths);
            for count in 1..=step.max {
                if longer.len().saturating_mul(values.len()) + paths.len() > MAX_BINS || count > 1 << 12 {
                    return Err(too_many("transitions"));
                }
                longer = longer
                    .iter()
                    .flat_map(|path| values.iter().map(move |&value| [&path[..], &[value]].concat()))
                    .collect();
                if count >= step.min {
                    paths.extend(longer.iter().cloned());
                }
            }
        }
        Ok(paths)
    }
}
