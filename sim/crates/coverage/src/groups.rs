//! Cover groups (IEEE 1800-2017 19), as a run builds, samples and asks them.
//!
//! The bounds of a bin may depend on the arguments of `new`, so a group is built while the design runs, by one [`Op`]
//! for each part of its declaration. The design's own code evaluates every expression, and passes only numbers.

mod bins;
mod cross;
mod draft;
mod point;
mod score;
mod values;

use serde::{Deserialize, Serialize};

use self::bins::Bin;
use self::cross::Cross;
use self::draft::Draft;
use self::point::CoverPoint;
pub use self::values::{BOTTOM, TOP};
use crate::{Coverage, Kind, Point};

/// The most bins of one cover point or cross, and the most values that a `with` or an array of bins goes through.
const MAX_BINS: usize = 1 << 20;

/// Each but the first two takes the number of a group first. An item is a cover point or a cross, by its position in
/// the group; item -1 is the group itself. What is being built is always the last item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Op {
    /// `(text type) -> group`.
    New,
    /// `(text type or "" for all, item, figure) -> real`: as `Query`, over all instances of a type.
    QueryType,
    /// `(item, figure) -> real`. Figure 0 is the percentage, 1 the bins that are covered, and 2 all bins.
    Query,
    /// `(item, weight, at_least, auto_bin_max, type's weight, [per_instance, merge_instances, text name])`.
    Options,
    /// `(item, whether it is sampled)`.
    Enable,
    /// `(text name, width, signed, [text member, value]…)`: starts a cover point.
    Point,
    /// `(text name, item…)`: starts a cross.
    Cross,
    /// `(low, high)`: adds to the values that are pending. A bound may be [`BOTTOM`] or [`TOP`].
    Values,
    /// `(ones, free bits)`: the same for a wildcard.
    Wildcard,
    /// `(repetition, min, max)`: makes the pending values the next step of a transition. The repetitions are
    /// consecutive, goto and nonconsecutive, from 0.
    Step,
    /// `()`: ends a transition.
    Transition,
    /// `(position in the cross, text bin or "", whether it must meet the pending values)`: pushes a selection.
    BinsOf,
    /// `()`: pushes the selection of all a cross's tuples.
    All,
    /// `()`: these three work on the last selections.
    Not,
    And,
    Or,
    /// `(matches) -> bit`: moves to the next candidate of a `with`, or else applies the filter and gives 0.
    Next,
    /// `(position in the cross) -> value`.
    Candidate,
    /// `(bit)`: judges the candidate.
    Keep,
    /// `(text name, role, shape, count, guard or -1)`: makes bins of what is pending. The roles are `bins`,
    /// `ignore_bins` and `illegal_bins`. The shapes are one bin, `[]`, `[count]`, `default` and `default sequence`.
    Bins,
    /// `()`: ends an item, and makes its automatic bins.
    Close,
    /// `()`: starts a sample.
    Begin,
    /// `(item, guard, bit)`: sets the `iff` of some bins.
    Guard,
    /// `(item, value) -> text`: the name of an illegal bin that was hit, or nothing.
    Sample,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Integer(i128),
    Real(f64),
    Text(String),
}

/// All the groups of a run.
#[derive(Clone, Default)]
pub struct Groups(Vec<Group>);

#[derive(Clone, Default)]
struct Group {
    /// The hierarchical name of its declaration.
    ty: String,
    name: String,
    options: Options,
    is_per_instance: bool,
    merges_instances: bool,
    items: Vec<Item>,
    draft: Draft,
}

#[derive(Clone)]
struct Item {
    name: String,
    place: Place,
    options: Options,
    bins: Vec<Bin>,
    guards: Vec<bool>,
    /// The bins that the present sample has hit.
    hit: Vec<usize>,
    sampler: Sampler,
}

#[derive(Clone)]
enum Sampler {
    Point(CoverPoint),
    Cross(Cross),
}

#[derive(Clone, Copy)]
struct Options {
    weight: u64,
    at_least: u64,
    auto_bin_max: u64,
    type_weight: u64,
    is_stopped: bool,
}

/// A file by its number, a line and a column.
pub type Place = [u32; 3];

type Outcome<T = ()> = Result<T, String>;

struct Arguments<'a>(std::slice::Iter<'a, Datum>);

impl Op {
    /// The one that has this name.
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// A value of the type of its result.
    pub fn blank_result(self) -> Datum {
        match self {
            Self::Query | Self::QueryType => Datum::Real(0.0),
            Self::Sample => Datum::Text(String::new()),
            _ => Datum::Integer(0),
        }
    }
}

impl Groups {
    /// Does what a call at this place asks.
    pub fn call(&mut self, op: Op, arguments: &[Datum], place: Place) -> Outcome<Datum> {
        let arguments = &mut Arguments(arguments.iter());
        match op {
            Op::New => {
                self.0.push(Group { ty: arguments.text()?.to_owned(), ..Group::default() });
                Ok(Datum::Integer(self.0.len() as i128 - 1))
            }
            Op::QueryType => {
                let score = score::of_type(&self.0, arguments.text()?, arguments.optional_index()?);
                Ok(Datum::Real(score.figure(arguments.index()?)))
            }
            _ => self.0.get_mut(arguments.index()?).ok_or("there is no such cover group")?.call(op, arguments, place),
        }
    }

    /// Adds the bins that count. Those of a type's instances are summed, unless `per_instance` is set.
    pub fn report(&self, files: &[String], coverage: &mut Coverage) {
        for (number, group) in self.0.iter().enumerate() {
            let scope = match &group.name {
                _ if !group.is_per_instance => group.ty.clone(),
                name if name.is_empty() => format!("{}.instance{number}", group.ty),
                name => format!("{}.{name}", group.ty),
            };
            for item in group.items.iter().filter(|item| item.options.weight > 0) {
                for bin in item.counted_bins() {
                    let [file, line, column] = bin.place;
                    let file = files.get(file as usize).cloned().unwrap_or_default();
                    let scope = format!("{scope}.{}", item.name);
                    let point = Point { kind: Kind::Bin, scope, file, line, column, name: bin.name.clone() };
                    coverage.add(point, bin.count, item.options.at_least);
                }
            }
        }
    }
}

impl Group {
    fn call(&mut self, op: Op, arguments: &mut Arguments<'_>, place: Place) -> Outcome<Datum> {
        match op {
            Op::Query => {
                let score = score::of_instance(self, arguments.optional_index()?);
                return Ok(Datum::Real(score.figure(arguments.index()?)));
            }
            Op::Options => self.set_options(arguments)?,
            Op::Enable => {
                let options = self.options(arguments.optional_index()?)?;
                options.is_stopped = !arguments.flag()?;
            }
            Op::Begin => self.items.iter_mut().for_each(|item| item.hit.clear()),
            Op::Guard => {
                let item = self.items.get_mut(arguments.index()?).ok_or(NO_ITEM)?;
                let guard = item.guards.get_mut(arguments.index()?).ok_or("there is no such guard")?;
                *guard = arguments.flag()?;
            }
            Op::Sample => return self.sample(arguments.index()?, arguments.integer()?).map(Datum::Text),
            _ => return self.draft.call(&mut self.items, op, arguments, place).map(Datum::Integer),
        }
        Ok(op.blank_result())
    }

    fn options(&mut self, item: Option<usize>) -> Outcome<&mut Options> {
        let Some(item) = item else { return Ok(&mut self.options) };
        Ok(&mut self.items.get_mut(item).ok_or(NO_ITEM)?.options)
    }

    fn set_options(&mut self, arguments: &mut Arguments<'_>) -> Outcome {
        let item = arguments.optional_index()?;
        let options = self.options(item)?;
        for option in [&mut options.weight, &mut options.at_least, &mut options.auto_bin_max, &mut options.type_weight]
        {
            *option = arguments.integer()?.try_into().map_err(|_| "an option of a cover group cannot be negative")?;
        }
        if item.is_none() {
            self.is_per_instance = arguments.flag()?;
            self.merges_instances = arguments.flag()?;
            self.name = arguments.text()?.to_owned();
        }
        Ok(())
    }

    fn sample(&mut self, item: usize, value: i128) -> Outcome<String> {
        let Some((earlier, [item, ..])) = self.items.split_at_mut_checked(item) else { return Err(NO_ITEM.into()) };
        if self.options.is_stopped || item.options.is_stopped {
            return Ok(String::new());
        }
        let mut hit = match &mut item.sampler {
            Sampler::Point(point) => point.sample(value),
            Sampler::Cross(cross) => cross.sample(earlier),
        };
        let bins = &mut item.bins;
        hit.retain(|&bin| bins[bin].guard.is_none_or(|guard| item.guards[guard]));
        let illegal = hit.iter().find(|&&bin| bins[bin].role == bins::Role::Illegal).map(|&bin| bins[bin].name.clone());
        // A value or a transition that is ignored or illegal is taken out of the other bins of its sort.
        let voided = hit.iter().map(|&bin| &bins[bin]).filter(|bin| bin.role != bins::Role::Counted);
        let voided: Vec<bool> = voided.map(|bin| bin.is_transition).collect();
        hit.retain(|&bin| !voided.contains(&bins[bin].is_transition));
        hit.iter().for_each(|&bin| bins[bin].count += 1);
        item.hit = hit;
        Ok(illegal.unwrap_or_default())
    }
}

const NO_ITEM: &str = "there is no such cover point or cross";

impl Item {
    fn counted_bins(&self) -> impl Iterator<Item = &Bin> {
        self.bins.iter().filter(|bin| bin.is_counted())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { weight: 1, at_least: 1, auto_bin_max: 64, type_weight: 1, is_stopped: false }
    }
}

impl<'a> Arguments<'a> {
    fn integer(&mut self) -> Outcome<i128> {
        match self.0.next() {
            Some(Datum::Integer(value)) => Ok(*value),
            _ => Err("a cover group needs a number here".into()),
        }
    }

    fn text(&mut self) -> Outcome<&'a str> {
        match self.0.next() {
            Some(Datum::Text(text)) => Ok(text),
            _ => Err("a cover group needs a text here".into()),
        }
    }

    fn flag(&mut self) -> Outcome<bool> {
        Ok(self.integer()? != 0)
    }

    /// `None` if it is negative.
    fn optional_index(&mut self) -> Outcome<Option<usize>> {
        Ok(self.integer()?.try_into().ok())
    }

    fn index(&mut self) -> Outcome<usize> {
        self.optional_index()?.ok_or("a count in a cover group cannot be negative".into())
    }

    fn is_empty(&self) -> bool {
        self.0.len() == 0
    }
}

fn too_many(what: &str) -> String {
    format!("this needs more than {MAX_BINS} {what}")
}
