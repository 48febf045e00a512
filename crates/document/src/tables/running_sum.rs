//! The sums of one column of a table, as its rows come.

use std::collections::BTreeSet;

use crate::printed::Decimal;

/// What the rounding of its rows may take from a sum or add to it, in its last digit.
const ROUNDING: i64 = 3;

#[derive(Default)]
pub(super) struct RunningSum {
    pub all: Decimal,
    /// Of the rows since the last sum or section, and how many those are.
    pub section: (Decimal, usize),
    pub count: usize,
    /// What `all` was before each row, the last left out.
    earlier: BTreeSet<Decimal>,
    last: Option<Decimal>,
    /// The balance that the rows start from.
    pub opening: Decimal,
}

impl RunningSum {
    pub fn add(&mut self, number: Decimal) {
        self.earlier.extend(self.last.replace(self.all));
        (self.all, self.count) = (self.all + number, self.count + 1);
        self.section = (self.section.0 + number, self.section.1 + 1);
    }

    /// Whether a number is the sum of its last rows: of two or more, or of a whole section.
    pub fn makes(&self, number: Decimal, is_exact: bool) -> bool {
        let slack = Decimal::new(
            if is_exact || number.scale() == 0 { 0 } else { ROUNDING },
            number.scale(),
        );
        let is_near = |sum: Decimal| (sum.abs() - number.abs()).abs() <= slack;
        let is_tail = || {
            self.earlier
                .range(self.all - number - slack..=self.all - number + slack)
                .next()
                .is_some()
        };
        !number.is_zero()
            && (is_near(self.all)
                || is_near(self.section.0)
                || is_near(self.opening + self.all)
                || (!is_exact && is_tail()))
    }

    pub fn has_mean(&self, number: Decimal) -> bool {
        self.count > 1
            && (self.all / Decimal::from(self.count) - number).abs()
                <= Decimal::new(5, (number.scale() + 1).min(20))
    }
}
