//! Sets of values, in the order in which they were written.

use super::{MAX_BINS, Outcome, too_many};

/// `$` as the lower bound of a range: the least value of the cover point.
pub const BOTTOM: i128 = -(1 << 65);
/// `$` as the upper bound of a range: the greatest value of the cover point.
pub const TOP: i128 = (1 << 65) - 1;

/// The values that a cover point can have.
#[derive(Clone)]
pub(super) struct Domain {
    pub min: i128,
    pub max: i128,
    /// Those of an enum.
    pub members: Vec<(String, i128)>,
}

#[derive(Clone, Copy)]
pub(super) enum Piece {
    /// Both ends belong to it.
    Range(i128, i128),
    /// The values that equal `ones`, but for the bits of `free`.
    Wildcard { ones: i128, free: i128 },
}

#[derive(Clone, Default)]
pub(super) struct Values(pub Vec<Piece>);

impl Domain {
    pub fn new(width: u32, signed: bool) -> Self {
        let min = if signed { -(1 << (width - 1)) } else { 0 };
        Self { min, max: min + (1 << width) - 1, members: Vec::new() }
    }

    /// What is left of some values, once `$` is put in and those outside are dropped (IEEE 1800-2017 19.5.7).
    pub fn clip(&self, values: Values) -> Values {
        let bound = |value| match value {
            BOTTOM => self.min,
            TOP => self.max,
            value => value,
        };
        let bits = self.max - self.min;
        let mut pieces = Vec::new();
        for piece in values.0 {
            match piece {
                Piece::Range(low, high) => {
                    pieces.push(Piece::Range(bound(low).max(self.min), bound(high).min(self.max)))
                }
                Piece::Wildcard { ones, free } if ones & !bits == 0 => {
                    // The top bit of a signed value stands for all those above it.
                    let sign = -self.min;
                    let rest = free & bits & !sign;
                    pieces.extend((ones & sign == 0).then_some(Piece::Wildcard { ones, free: rest }));
                    pieces.extend(
                        ((ones | free) & sign != 0).then_some(Piece::Wildcard { ones: ones | self.min, free: rest }),
                    );
                }
                Piece::Wildcard { .. } => {}
            }
        }
        pieces.retain(|piece| piece.size() > 0);
        Values(pieces)
    }

    pub fn spell(&self, value: i128) -> String {
        self.members
            .iter()
            .find(|(_, member)| *member == value)
            .map_or_else(|| value.to_string(), |(name, _)| name.clone())
    }
}

impl Piece {
    fn size(self) -> i128 {
        match self {
            Self::Range(low, high) => high - low + 1,
            Self::Wildcard { free, .. } => 1 << free.count_ones(),
        }
    }

    fn contains(self, value: i128) -> bool {
        match self {
            Self::Range(low, high) => (low..=high).contains(&value),
            Self::Wildcard { ones, free } => value & !free == ones,
        }
    }

    fn values(self) -> impl Iterator<Item = i128> {
        let first = match self {
            Self::Range(first, _) | Self::Wildcard { ones: first, .. } => first,
        };
        std::iter::successors(Some(first), move |&value| match self {
            Self::Range(_, high) => (value < high).then_some(value + 1),
            Self::Wildcard { ones, free } => (value & free != free).then(|| ((value | !free) + 1) & free | ones),
        })
    }

    fn meets(self, other: Self) -> bool {
        match (self, other) {
            (Self::Range(low, high), Self::Range(other_low, other_high)) => low <= other_high && other_low <= high,
            _ if self.size() > other.size() => other.meets(self),
            _ => self.values().take(MAX_BINS).any(|value| other.contains(value)),
        }
    }
}

impl Values {
    pub fn one(value: i128) -> Self {
        Self(vec![Piece::Range(value, value)])
    }

    pub fn contains(&self, value: i128) -> bool {
        self.0.iter().any(|piece| piece.contains(value))
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().any(|piece| other.0.iter().any(|other| piece.meets(*other)))
    }

    /// With repeats.
    pub fn list(&self) -> Outcome<Vec<i128>> {
        if self.0.iter().map(|piece| piece.size()).sum::<i128>() > MAX_BINS as i128 {
            return Err(too_many("values to be listed"));
        }
        Ok(self.0.iter().flat_map(|piece| piece.values()).collect())
    }

    /// Whether `other` has all its values. One that would take too long to tell is taken to have some of its own.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|piece| {
            let Piece::Range(mut next, high) = *piece else {
                return piece.size() <= MAX_BINS as i128 && piece.values().all(|value| other.contains(value));
            };
            for _ in 0..MAX_BINS {
                next = match other.0.iter().find(|other| other.contains(next)) {
                    Some(Piece::Range(_, end)) => end + 1,
                    Some(Piece::Wildcard { .. }) => next + 1,
                    None => return false,
                };
                if next > high {
                    return true;
                }
            }
            false
        })
    }

    /// Shares the values out in order. The last share takes what is left over, and with too few values some get none.
    pub fn share(&self, count: usize) -> Outcome<Vec<Self>> {
        if count > MAX_BINS {
            return Err(too_many("bins"));
        }
        let mut ranges = Vec::new();
        for &piece in &self.0 {
            match piece {
                Piece::Range(low, high) => ranges.push((low, high)),
                wildcard => ranges.extend(Self(vec![wildcard]).list()?.into_iter().map(|value| (value, value))),
            }
        }
        let each = (self.0.iter().map(|piece| piece.size()).sum::<i128>() / count.max(1) as i128).max(1);
        let mut shares = vec![Self::default(); count];
        let mut dealt = 0;
        for (mut low, high) in ranges {
            while low <= high && count > 0 {
                let number = ((dealt / each) as usize).min(count - 1);
                let last = if number == count - 1 { high } else { high.min(low + each - dealt % each - 1) };
                shares[number].0.push(Piece::Range(low, last));
                dealt += last - low + 1;
                low = last + 1;
            }
        }
        Ok(shares)
    }
}
