//! The values that a printed one may have.

use rust_decimal::Decimal;

/// From this likelihood on, a reading needs no second look.
const SURE: f32 = 0.9;

/// Each value that something may have, with its likelihood. There is at least one, the likeliest
/// comes first, and their likelihoods add up to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Readings<T>(Vec<(T, f32)>);

impl<T: Copy + PartialEq> Readings<T> {
    /// A value that can be no other.
    pub fn only(value: T) -> Self {
        Self(vec![(value, 1.0)])
    }

    /// From values with any weights. Of equally likely ones, the first stays first.
    pub(super) fn weighed(values: impl IntoIterator<Item = (T, f32)>) -> Option<Self> {
        let mut all: Vec<(T, f32)> = Vec::new();
        for (value, weight) in values.into_iter().filter(|(_, weight)| *weight > 0.0) {
            match all.iter_mut().find(|(known, _)| *known == value) {
                Some((_, sum)) => *sum += weight,
                None => all.push((value, weight)),
            }
        }
        let total: f32 = all.iter().map(|(_, weight)| weight).sum();
        all.iter_mut().for_each(|(_, weight)| *weight /= total);
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        (!all.is_empty()).then_some(Self(all))
    }

    /// The likeliest.
    pub fn best(&self) -> T {
        self.0[0].0
    }

    /// Each with its likelihood, the likeliest first.
    pub fn iter(&self) -> impl Iterator<Item = (T, f32)> {
        self.0.iter().copied()
    }

    /// Whether the likeliest needs no second look.
    pub fn is_sure(&self) -> bool {
        self.0[0].1 >= SURE
    }

    /// The likeliest other reading, unless this one is sure.
    pub fn rival_of(&self, value: T) -> Option<T> {
        let other = self.iter().map(|(other, _)| other).find(|other| *other != value);
        other.filter(|_| value != self.best() || !self.is_sure())
    }

    /// The fewest readings that are sure together.
    pub fn likely(&self) -> impl Iterator<Item = T> {
        self.iter().scan(0.0, |covered, (value, likelihood)| {
            (std::mem::replace(covered, *covered + likelihood) < SURE).then_some(value)
        })
    }
}

impl Readings<Decimal> {
    /// Each number changed with this likelihood, and else as it is. None has needless zeros.
    pub(super) fn either(
        &self,
        likelihood: f32,
        change: impl Fn(Decimal) -> Option<Decimal>,
    ) -> Option<Self> {
        let both = |(value, weight): (Decimal, f32)| {
            let changed = change(value).map(|it| (it, weight * likelihood));
            [(value, weight * (1.0 - likelihood))].into_iter().chain(changed)
        };
        Self::weighed(self.iter().flat_map(both).map(|(value, weight)| (value.normalize(), weight)))
    }
}
