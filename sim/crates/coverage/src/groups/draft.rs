//! Builds the items of a group from the calls of its constructor.

use super::bins::{Bin, Role, Shape};
use super::cross::{Cross, Selection};
use super::point::{CoverPoint, Repetition, Step, Transition};
use super::values::{Domain, Piece, Values};
use super::{Arguments, Item, MAX_BINS, NO_ITEM, Op, Options, Outcome, Place, Sampler, too_many};

/// The parts of the declaration of bins that is being read.
#[derive(Clone, Default)]
pub(super) struct Draft {
    values: Values,
    transition: Transition,
    transitions: Vec<Transition>,
    selections: Vec<Selection>,
    filter: Option<Filter>,
}

/// A `with` clause that is being applied.
#[derive(Clone)]
struct Filter {
    /// Values, each with the tuple of bins that they are of in a cross.
    candidates: Vec<(usize, Vec<i128>)>,
    /// For those that have been judged.
    is_kept: Vec<bool>,
}

const NO_SELECTION: &str = "nothing of this cross has been selected";

impl Draft {
    pub fn call(
        &mut self,
        items: &mut Vec<Item>,
        op: Op,
        arguments: &mut Arguments<'_>,
        place: Place,
    ) -> Outcome<i128> {
        match op {
            Op::Point | Op::Cross => {
                let name = arguments.text()?.to_owned();
                let sampler = if op == Op::Point { point(arguments)? } else { cross(items, arguments)? };
                let options = Options::default();
                items.push(Item {
                    name,
                    place,
                    options,
                    bins: Vec::new(),
                    guards: Vec::new(),
                    hit: Vec::new(),
                    sampler,
                });
            }
            Op::Values => self.values.0.push(Piece::Range(arguments.integer()?, arguments.integer()?)),
            Op::Wildcard => {
                self.values.0.push(Piece::Wildcard { ones: arguments.integer()?, free: arguments.integer()? })
            }
            Op::Transition => self.transitions.push(std::mem::take(&mut self.transition)),
            Op::Not => self.selections.last_mut().ok_or(NO_SELECTION)?.iter_mut().for_each(|it| *it = !*it),
            Op::And | Op::Or => {
                let right = self.selections.pop().ok_or(NO_SELECTION)?;
                let pairs = self.selections.last_mut().ok_or(NO_SELECTION)?.iter_mut().zip(right);
                pairs.for_each(|(left, right)| *left = if op == Op::And { *left && right } else { *left || right });
            }
            Op::Candidate => {
                let current = self.filter.as_ref().and_then(|filter| filter.candidates.get(filter.is_kept.len()));
                let position = arguments.index()?;
                return current
                    .and_then(|(_, values)| values.get(position).copied())
                    .ok_or("there is no candidate".into());
            }
            Op::Keep => self.filter.as_mut().ok_or("there is no candidate")?.is_kept.push(arguments.flag()?),
            _ => {
                let (item, earlier) = items.split_last_mut().ok_or(NO_ITEM)?;
                return self.on_item(item, earlier, op, arguments, place);
            }
        }
        Ok(0)
    }

    fn on_item(
        &mut self,
        item: &mut Item,
        earlier: &[Item],
        op: Op,
        arguments: &mut Arguments<'_>,
        place: Place,
    ) -> Outcome<i128> {
        match (op, &mut item.sampler) {
            (Op::Next, sampler) => return self.next(sampler, earlier, arguments.integer()?).map(i128::from),
            (Op::Step, Sampler::Point(point)) => {
                let repetitions = [Repetition::Consecutive, Repetition::Goto, Repetition::Nonconsecutive];
                let repetition = *repetitions.get(arguments.index()?).ok_or("there is no such repetition")?;
                let min = arguments.index()? as u64;
                let max = arguments.index()? as u64;
                if min == 0 || min > max {
                    return Err(format!("a value cannot be repeated from {min} to {max} times"));
                }
                let values = point.domain.clip(std::mem::take(&mut self.values));
                self.transition.steps.push(Step { values, repetition, min, max });
            }
            (Op::All, Sampler::Cross(cross)) => self.selections.push(cross.all()),
            (Op::BinsOf, Sampler::Cross(cross)) => {
                let position = arguments.index()?;
                let name = arguments.text()?;
                let values = arguments.flag()?.then(|| std::mem::take(&mut self.values));
                self.selections.push(cross.bins_of(earlier, position, name, values)?);
            }
            (Op::Bins, sampler) => {
                let (bin, shape) = declared(arguments, place)?;
                item.guards.resize(item.guards.len().max(bin.guard.map_or(0, |guard| guard + 1)), true);
                let Self { values, transitions, mut selections, .. } = std::mem::take(self);
                match sampler {
                    Sampler::Cross(cross) => cross.add(&mut item.bins, bin, &selections.pop().ok_or(NO_SELECTION)?),
                    Sampler::Point(point) if transitions.is_empty() => {
                        point.add_values(&mut item.bins, bin, shape, point.domain.clip(values))?;
                    }
                    Sampler::Point(point) => point.add_transitions(&mut item.bins, bin, shape, transitions)?,
                }
            }
            (Op::Close, Sampler::Point(point)) => point.close(&mut item.bins, item.options.auto_bin_max, item.place)?,
            (Op::Close, Sampler::Cross(cross)) => cross.close(earlier, &mut item.bins, item.place),
            _ => return Err(format!("`{op:?}` does not apply to `{}`", item.name)),
        }
        Ok(0)
    }

    /// Returns whether a candidate is left to judge. A tuple of bins stays if `matches` of its tuples of values are
    /// kept, or with [`TOP`](super::TOP) all.
    fn next(&mut self, sampler: &Sampler, items: &[Item], matches: i128) -> Outcome<bool> {
        let filter = match self.filter.take() {
            Some(filter) => filter,
            None => Filter { candidates: self.candidates(sampler, items)?, is_kept: Vec::new() },
        };
        if filter.is_kept.len() < filter.candidates.len() {
            self.filter = Some(filter);
            return Ok(true);
        }
        let judged: Vec<_> = filter.candidates.into_iter().zip(filter.is_kept).collect();
        if let (Sampler::Cross(_), Some(selection)) = (sampler, self.selections.last_mut()) {
            for group in judged.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
                let kept = group.iter().filter(|(_, is_kept)| *is_kept).count();
                selection[group[0].0.0] =
                    kept as i128 >= if matches == super::TOP { group.len() as i128 } else { matches };
            }
        } else {
            let kept = judged.into_iter().filter(|(_, is_kept)| *is_kept).flat_map(|((_, values), _)| values);
            self.values = Values(kept.map(|value| Piece::Range(value, value)).collect());
        }
        Ok(false)
    }

    fn candidates(&self, sampler: &Sampler, items: &[Item]) -> Outcome<Vec<(usize, Vec<i128>)>> {
        let cross = match sampler {
            Sampler::Point(point) => {
                return Ok(point
                    .domain
                    .clip(self.values.clone())
                    .list()?
                    .into_iter()
                    .map(|it| (0, vec![it]))
                    .collect());
            }
            Sampler::Cross(cross) => cross,
        };
        let mut candidates = Vec::new();
        let selected = self.selections.last().ok_or(NO_SELECTION)?.iter().zip(cross.all());
        for (tuple, _) in selected.enumerate().filter(|(_, (is_selected, _))| **is_selected) {
            candidates.extend(cross.values(items, tuple)?.into_iter().map(|values| (tuple, values)));
            if candidates.len() > MAX_BINS {
                return Err(too_many("values to be listed"));
            }
        }
        Ok(candidates)
    }
}

fn point(arguments: &mut Arguments<'_>) -> Outcome<Sampler> {
    let width @ 1..=64 = arguments.index()? else { return Err("a cover point has from 1 to 64 bits".into()) };
    let mut domain = Domain::new(width as u32, arguments.flag()?);
    while !arguments.is_empty() {
        domain.members.push((arguments.text()?.to_owned(), arguments.integer()?));
    }
    Ok(Sampler::Point(CoverPoint::new(domain)))
}

fn cross(items: &[Item], arguments: &mut Arguments<'_>) -> Outcome<Sampler> {
    let mut crossed = Vec::new();
    while !arguments.is_empty() {
        crossed.push(arguments.index()?);
    }
    Cross::new(items, &crossed).map(Sampler::Cross)
}

fn declared(arguments: &mut Arguments<'_>, place: Place) -> Outcome<(Bin, Shape)> {
    let name = arguments.text()?.to_owned();
    let role = *[Role::Counted, Role::Ignored, Role::Illegal].get(arguments.index()?).ok_or("there is no such role")?;
    let shape = arguments.index()?;
    let shapes = [Shape::One, Shape::Each, Shape::Shared(arguments.index()?), Shape::Default, Shape::DefaultSequence];
    let shape = *shapes.get(shape).ok_or("there is no such shape of bins")?;
    let guard = arguments.optional_index()?.filter(|&guard| guard < MAX_BINS);
    Ok((Bin { role, guard, ..Bin::new(name, place) }, shape))
}
