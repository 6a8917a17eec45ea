//! Points, how often each was reached, and by which tests.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The most tests that a point names. More are only counted, so that a large regression's result stays small.
const NAMED_TESTS: usize = 32;

/// What some runs have covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub(crate) tests: Vec<String>,
    pub(crate) points: BTreeMap<Point, Hits>,
}

/// Something that a run can reach. Each instance of a module has its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    /// What sort of thing it is.
    pub kind: Kind,
    /// The hierarchical name of its instance, or of its cover group and cover point.
    pub scope: String,
    /// The source file, as the compiler was given it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
    /// What tells it from others at the same place, such as `else` or `count[3] rise`.
    pub name: String,
}

/// The sorts of [`Point`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The first statement on a line.
    Line,
    /// An arm of an `if` or a `case`.
    Branch,
    /// A rise or a fall of one bit.
    Toggle,
    /// A state of a state machine.
    State,
    /// A move between two states.
    Transition,
    /// It counts the attempts that were not vacuous.
    Assertion,
    /// A `cover` statement.
    Cover,
    /// A bin of a cover group.
    Bin,
}

/// How often a point was reached.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hits {
    /// In all runs.
    pub count: u64,
    /// The count from which it is covered.
    pub goal: u64,
    /// How many tests reached it.
    pub reached_by: u32,
    /// The positions of the first of those among [`Coverage::tests`].
    pub tests: Vec<u32>,
}

/// How many points of one kind are covered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Total {
    /// Those that have met their goal.
    pub covered: usize,
    /// All of them.
    pub points: usize,
}

impl Coverage {
    /// Adds to the count of a point, which is covered from `goal` on.
    pub fn add(&mut self, point: Point, count: u64, goal: u64) {
        self.points.entry(point).or_default().add(count, goal);
    }

    /// Each point in order, with its hits.
    pub fn points(&self) -> impl Iterator<Item = (&Point, &Hits)> {
        self.points.iter()
    }

    /// The names of the tests that have been merged into it.
    pub fn tests(&self) -> &[String] {
        &self.tests
    }

    /// Adds another's counts. If that names no tests of its own, it is taken for the run of the test `name`.
    pub fn merge(&mut self, name: &str, other: Self) {
        let first = self.tests.len() as u32;
        let is_one_run = other.tests.is_empty();
        self.tests.extend(if is_one_run { vec![name.to_owned()] } else { other.tests });
        for (point, mut new) in other.points {
            if is_one_run && new.count > 0 {
                new.reached_by = 1;
                new.tests = vec![0];
            }
            let hits = self.points.entry(point).or_default();
            hits.add(new.count, new.goal);
            hits.reached_by = hits.reached_by.saturating_add(new.reached_by);
            let room = NAMED_TESTS.saturating_sub(hits.tests.len());
            hits.tests.extend(new.tests.iter().take(room).map(|test| first + test));
        }
    }

    /// One for each kind that has any points.
    pub fn totals(&self) -> BTreeMap<Kind, Total> {
        let mut totals = BTreeMap::<Kind, Total>::new();
        for (point, hits) in &self.points {
            let total = totals.entry(point.kind).or_default();
            total.points += 1;
            total.covered += usize::from(hits.is_covered());
        }
        totals
    }

    /// The mean of the kinds' percentages, so that many toggles do not drown a few bins. `None` without points.
    pub fn percent(&self) -> Option<f64> {
        let totals = self.totals();
        (!totals.is_empty()).then(|| totals.values().map(|total| total.percent()).sum::<f64>() / totals.len() as f64)
    }
}

impl Hits {
    fn add(&mut self, count: u64, goal: u64) {
        self.count = self.count.saturating_add(count);
        self.goal = self.goal.max(goal);
    }

    /// Whether it has met its goal.
    pub fn is_covered(&self) -> bool {
        self.count >= self.goal
    }
}

impl Total {
    /// From 0 to 100.
    pub fn percent(self) -> f64 {
        100.0 * self.covered as f64 / self.points.max(1) as f64
    }
}

impl Kind {
    /// In their order.
    pub const ALL: [Self; 8] = [
        Self::Line,
        Self::Branch,
        Self::Toggle,
        Self::State,
        Self::Transition,
        Self::Assertion,
        Self::Cover,
        Self::Bin,
    ];

    /// The one with this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// As flags and files spell it.
    pub fn name(self) -> &'static str {
        ["line", "branch", "toggle", "state", "transition", "assertion", "cover", "bin"][self as usize]
    }
}

/// A line for each kind, and one for all. A percentage is rounded down, so that 100 means all.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(percent) = self.percent() else { return write!(f, "{:>12} nothing to cover", "coverage") };
        let rounded = |percent: f64| (percent * 10.0 + 1e-9).floor() / 10.0;
        for (kind, total @ Total { covered, points }) in self.totals() {
            write!(f, "{:>12} {:>5.1}%  {covered} of {points}", kind.name(), rounded(total.percent()))?;
            if kind == Kind::Assertion && covered < points {
                write!(f, "; {} vacuous", points - covered)?;
            }
            writeln!(f)?;
        }
        write!(f, "{:>12} {:>5.1}%", "coverage", rounded(percent))
    }
}
