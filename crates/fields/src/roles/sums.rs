//! Rates amounts as a total, a net amount or a tax by how they add up.

use std::collections::{HashMap, HashSet};

use medialens_document::printed;

use super::{LABELLED, Rating, sum_weights};
use crate::{mentions::Mention, target::Role, view::View};

// What each finding adds to an amount's score as the total.

/// It is what was handed over, less the change.
const SETTLED: f32 = 0.45;
/// Another amount is that, and differs by more than rounding.
const UNSETTLED: f32 = -0.2;
/// It is what a payment with no change comes to.
const PAID: f32 = 0.15;
/// It is the sum of amounts before it.
const SUM: f32 = 0.1;
/// It is one of the amounts that make up a later total, or is rounded to give one.
const SUPERSEDED: f32 = -0.3;
/// For each further time that it is printed, up to three.
const REPEATED: f32 = 0.03;
/// It is less than half of another total, as the total of a tax is, or it is nothing.
const SMALL: f32 = -0.25;
const ZERO: f32 = -0.6;
/// For the largest amount, which is the total if nothing has a label.
const LARGEST: f32 = 0.08;

/// For a net amount and a tax that make the total, and for what is left to pay of it.
const BALANCED: f32 = 0.3;

/// Sums are looked for among so many amounts in a row.
const WINDOW: usize = 8;
/// The most that rounding changes, in cents.
const ROUNDING: i64 = 5;

const PAYMENTS: [&str; 5] = ["cash", "card", "paid", "payment", "deposit"];

struct Amount {
    cents: i64,
    /// How well its label names a total.
    fit: f32,
    is_payment: bool,
    is_change: bool,
}

/// What is known of each amount, in the order of their mentions.
pub(super) struct Sums {
    amounts: Vec<Amount>,
    as_total: Vec<Rating>,
    /// The net amounts and the taxes that make the likeliest total.
    nets: HashSet<i64>,
    taxes: HashSet<i64>,
    /// The payments of part of a total, and what they leave to pay.
    instalments: HashSet<i64>,
    remainders: HashSet<i64>,
}

impl Sums {
    pub fn new(view: &View, mentions: &[Mention]) -> Self {
        let amount = |mention: &Mention| {
            let number =
                printed::numbers(&mention.text).first().map(|it| view.conventions.number(it));
            let value: f64 = number.and_then(|number| number.parse().ok()).unwrap_or_default();
            let is_change = mention.labels.has_any(&["change"])
                || (mention.labels.has_any(&["balance"]) && !mention.labels.has_any(&["due"]));
            Amount {
                // Bounded, so that no sum overflows.
                cents: (value * 100.0).round().clamp(-1e17, 1e17) as i64,
                fit: Role::Total.fit(&mention.labels, view) + mention.prior,
                is_payment: mention.labels.has_any(&PAYMENTS) && !is_change,
                is_change,
            }
        };
        let amounts: Vec<Amount> = mentions.iter().map(amount).collect();
        let money: Vec<usize> =
            (0..amounts.len()).filter(|at| mentions[*at].prior >= 0.0).collect();
        let mut as_total = vec![Rating::guessed(0.0); amounts.len()];
        let listed: Vec<&Amount> = money.iter().map(|at| &amounts[*at]).collect();
        money.iter().zip(as_totals(&listed)).for_each(|(at, rating)| as_total[*at] = rating);

        let score = |at: &usize| amounts[*at].fit + as_total[*at].score;
        let total = money
            .iter()
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .map_or(0, |at| amounts[*at].cents);
        let printed: HashSet<i64> = listed.iter().map(|amount| amount.cents).collect();
        let is_tax = |tax: &i64| tax.abs() * 3 < total.abs() && printed.contains(&(total - tax));
        let taxes: HashSet<i64> = printed.iter().copied().filter(is_tax).collect();
        let is_instalment = |[total, paid, left]: &[&Amount; 3]| {
            total.fit >= LABELLED
                && paid.is_payment
                && left.cents > 0
                && total.cents - paid.cents.abs() == left.cents
        };
        let paid_in_part = listed.array_windows().filter(|it| is_instalment(it));
        let (instalments, remainders) =
            paid_in_part.map(|[_, paid, left]| (paid.cents, left.cents)).unzip();
        Self {
            instalments,
            remainders,
            nets: taxes.iter().map(|tax| total - tax).collect(),
            taxes,
            amounts,
            as_total,
        }
    }

    /// Adds what the sums say about an amount to the rating from its label.
    pub fn rating(&self, role: Role, at: usize, by_label: Rating) -> Rating {
        let cents = self.amounts[at].cents;
        let balanced = |all: &HashSet<i64>| {
            let is_balanced = all.contains(&cents) && cents != 0 && by_label.score > 0.0;
            Rating { score: if is_balanced { BALANCED } else { 0.0 }, is_grounded: is_balanced }
        };
        let by_sums = match role {
            Role::Net => balanced(&self.nets),
            Role::Tax => balanced(&self.taxes),
            Role::Due if self.remainders.contains(&cents) => balanced(&self.remainders),
            Role::Paid if self.instalments.contains(&cents) => balanced(&self.instalments),
            _ => self.as_total[at],
        };
        Rating {
            score: by_label.score + by_sums.score,
            is_grounded: (by_label.is_grounded || by_sums.is_grounded)
                && (cents != 0 || role == Role::Tax),
        }
    }
}

fn as_totals(amounts: &[&Amount]) -> Vec<Rating> {
    let after = |at: usize| &amounts[at + 1..amounts.len().min(at + 1 + WINDOW)];
    let (mut counts, mut settled, mut paid) =
        (HashMap::<i64, u8>::new(), HashSet::new(), HashSet::new());
    for (at, amount) in amounts.iter().enumerate() {
        let count = counts.entry(amount.cents).or_default();
        *count = count.saturating_add(1);
        let change = after(at).iter().take(2).find(|it| it.is_change).map(|it| it.cents.abs());
        match change {
            Some(change) if amount.is_payment || (change > 0 && amount.cents % 100 == 0) => {
                settled.insert(amount.cents.abs() - change);
            }
            None if amount.is_payment && amount.fit < LABELLED => {
                _ = paid.insert(amount.cents.abs())
            }
            _ => {}
        }
    }
    let settlement = amounts.iter().map(|it| it.cents).find(|it| *it > 0 && settled.contains(it));
    let totals = amounts.iter().filter(|it| it.fit >= LABELLED && !it.is_payment);
    let greatest_total = totals.map(|it| it.cents.abs()).max().unwrap_or(0);
    let largest = amounts.iter().filter(|it| !it.is_payment).map(|it| it.cents).max();

    let rating = |(at, amount): (usize, &&Amount)| {
        let before = &amounts[at.saturating_sub(WINDOW)..at];
        let is_sum = (0..before.len()).any(|first| makes(&before[first..], amount.cents));
        let is_settled = settled.contains(&amount.cents);
        let is_superseded = after(at).iter().enumerate().any(|(between, later)| {
            let is_rounded = (later.cents - amount.cents).abs() <= ROUNDING
                && later.cents % 5 == 0
                && amount.cents % 5 != 0;
            let is_total = later.fit >= LABELLED && later.cents != amount.cents;
            (is_rounded && (later.fit > LABELLED / 2.0 || later.is_payment))
                || (is_total && makes(&amounts[at..=at + between], later.cents))
        });
        let findings = [
            (is_settled, SETTLED),
            (settlement.is_some_and(|it| (it - amount.cents).abs() > ROUNDING), UNSETTLED),
            (paid.contains(&amount.cents), PAID),
            (is_sum, SUM),
            (is_superseded, SUPERSEDED),
            (amount.cents.abs() * 2 < greatest_total && !is_settled, SMALL),
            (amount.cents == 0, ZERO),
            (Some(amount.cents) == largest, LARGEST),
            (true, REPEATED * f32::from(counts[&amount.cents].min(4) - 1)),
        ];
        Rating { score: sum_weights(&findings), is_grounded: is_settled }
    };
    amounts.iter().enumerate().map(rating).collect()
}

/// Whether the first amount comes to `total` with one or two of the others, or with all of them.
/// A payment is no part of a total.
fn makes(amounts: &[&Amount], total: i64) -> bool {
    let Some((first, rest)) = amounts.split_first() else { return false };
    let rest = || rest.iter().filter(|it| !it.is_payment && !it.is_change).map(|it| it.cents);
    let lack = total - first.cents;
    let with_two = |(at, a): (usize, i64)| {
        rest().skip(at + 1).any(|b| a + b == lack || a - b == lack || b - a == lack)
    };
    lack != 0
        && first.cents != 0
        && (rest().any(|it| it.abs() == lack.abs())
            || rest().enumerate().any(with_two)
            || rest().sum::<i64>() == lack)
}
