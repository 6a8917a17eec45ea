//! The satisfaction relations of IEEE 1800-2017 annex F, evaluated directly: no automata, and no derivatives.

use std::collections::BTreeSet;

use super::formula::{Boolean, Property, Range, Sequence};

/// The places after the last letter of each match. All that are past the known letters count as one.
type Ends = BTreeSet<usize>;

/// Some letters, and then for ever the letter at which every boolean holds, or the one at which none does.
///
/// An attempt has failed once even the first such word does not satisfy it, and has passed once even the second does.
#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub letters: &'t [u8],
    pub rest: bool,
}

impl Word<'_> {
    fn dual(self) -> Self {
        Self { rest: !self.rest, ..self }
    }

    fn holds(self, Boolean(bit, value): Boolean, at: usize) -> bool {
        self.letters.get(at).map_or(self.rest, |letter| (letter >> bit & 1 == 1) == value)
    }

    /// Matches one letter. With no `test`, that is `1`.
    fn letter(self, test: Option<Boolean>, at: usize) -> Ends {
        let holds = test.map_or(at < self.letters.len() || self.rest, |test| self.holds(test, at));
        holds.then_some(at.min(self.letters.len()) + 1).into_iter().collect()
    }

    fn repeat(self, Range(min, max): Range, start: usize, each: impl Fn(usize) -> Ends) -> Ends {
        let mut ends = Ends::new();
        let mut latest = Ends::from([start]);
        for count in 0..=max.unwrap_or(usize::MAX) {
            if count >= min {
                if latest.is_subset(&ends) {
                    break;
                }
                ends.extend(&latest);
            }
            latest = then(latest, &each);
        }
        ends
    }

    fn run_of(self, test: Option<Boolean>, range: Range, start: usize) -> Ends {
        self.repeat(range, start, |at| self.letter(test, at))
    }

    pub fn ends(self, sequence: &Sequence, start: usize) -> Ends {
        const ANY: Range = Range(0, None);
        if start > self.letters.len() {
            return Ends::from([start]);
        }
        let skip = |Boolean(bit, value), at| self.run_of(Some(Boolean(bit, !value)), ANY, at);
        let goto = |test, range| self.repeat(range, start, |at| then(skip(test, at), |at| self.letter(Some(test), at)));
        let of = |operand| self.ends(operand, start);
        match sequence {
            &Sequence::Boolean(test) => self.letter(Some(test), start),
            Sequence::Delay(left, Range(min, max), right) => {
                let mut ends = Ends::new();
                if *min == 0 {
                    for last in of(left).into_iter().filter(|&end| end > start).map(|end| end - 1) {
                        ends.extend(self.ends(right, last).into_iter().filter(|&end| end > last));
                    }
                }
                if *max != Some(0) {
                    let gap = Range(min.saturating_sub(1), max.map(|max| max - 1));
                    ends.extend(then(then(of(left), |at| self.run_of(None, gap, at)), |at| self.ends(right, at)));
                }
                ends
            }
            Sequence::Repeat(each, range) => self.repeat(*range, start, |at| self.ends(each, at)),
            &Sequence::Goto(test, range) => goto(test, range),
            &Sequence::Nonconsecutive(test, range) => then(goto(test, range), |at| skip(test, at)),
            Sequence::Or(left, right) => &of(left) | &of(right),
            Sequence::And(left, right) => {
                then(of(left), |left| of(right).into_iter().map(|end| end.max(left)).collect())
            }
            Sequence::Throughout(test, inner) => &self.run_of(Some(*test), ANY, start) & &of(inner),
            Sequence::FirstMatch(inner) => of(inner).into_iter().take(1).collect(),
            Sequence::Intersect(left, right) => &of(left) & &of(right),
            Sequence::Within(inner, outer) => {
                let inside = then(self.run_of(None, ANY, start), |at| self.ends(inner, at));
                &then(inside, |at| self.run_of(None, ANY, at)) & &of(outer)
            }
        }
    }

    pub fn satisfies(self, property: &Property, start: usize) -> bool {
        let known = self.letters.len();
        if start >= known {
            return self.rest;
        }
        let holds = |operand| self.satisfies(operand, start);
        let fails = |operand| !self.dual().satisfies(operand, start);
        let window =
            |Range(min, max): Range| (start + min).min(known)..=max.map_or(known, |max| start + max).min(known);
        match property {
            Property::Sequence(sequence) => !self.ends(sequence, start).is_empty(),
            Property::Not(operand) => fails(operand),
            Property::Binary(left, "and", right) => holds(left) && holds(right),
            Property::Binary(left, "or", right) => holds(left) || holds(right),
            Property::Binary(left, "implies", right) => fails(left) || holds(right),
            Property::Binary(left, "iff", right) => (fails(left) || holds(right)) && (fails(right) || holds(left)),
            Property::Binary(left, until, right) => {
                let releases = |at| self.satisfies(right, at) && (!until.ends_with("with") || self.satisfies(left, at));
                (start..=known).find(|&at| releases(at) || !self.satisfies(left, at)).is_some_and(releases)
            }
            Property::Suffix(sequence, operator, operand) => {
                let follows = |end: usize| self.satisfies(operand, if operator.contains('-') { end - 1 } else { end });
                if operator.starts_with('|') {
                    self.dual().ends(sequence, start).into_iter().all(follows)
                } else {
                    self.ends(sequence, start).into_iter().any(follows)
                }
            }
            Property::If(test, then, otherwise) => holds(if self.holds(*test, start) { then } else { otherwise }),
            Property::Next(ticks, operand) => self.satisfies(operand, start + ticks),
            Property::Always(range, operand) => window(*range).all(|at| self.satisfies(operand, at)),
            Property::Eventually(range, operand) => window(*range).any(|at| self.satisfies(operand, at)),
            Property::Abort(accepts, test, operand) => {
                let abort = (start..known).find(|&at| self.holds(*test, at));
                abort.map_or(self, |at| Self { letters: &self.letters[..at], rest: *accepts }).satisfies(operand, start)
            }
        }
    }
}

/// Goes on from each end.
fn then(ends: Ends, next: impl Fn(usize) -> Ends) -> Ends {
    ends.into_iter().flat_map(next).collect()
}
