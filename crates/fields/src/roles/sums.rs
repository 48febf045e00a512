//! Rates amounts as a total, a net amount or a tax by how they add up.

use std::collections::{HashMap, HashSet};

use medialens_document::printed::{Decimal, Number};

use super::{LABELLED, Rating, breakdown::Breakdown, sum_weights};
use crate::{MOST, mentions::Mention, target::Role, view::View};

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
/// It is the largest amount, and a net amount and its tax before it add up to it.
const TAXED: f32 = 0.55;
/// It is in another currency than the first total.
const RESTATED: f32 = -0.5;
/// For each further time that it is printed, up to three.
const REPEATED: f32 = 0.03;
/// It is less than half of another total, as the total of a tax is, or it is nothing.
const SMALL: f32 = -0.25;
const ZERO: f32 = -0.6;
/// For the largest amount, which is the total if nothing has a label.
const LARGEST: f32 = 0.08;

/// For a net amount and a tax that make the total, and for what is left to pay of it.
const BALANCED: f32 = 0.3;
/// In place of a label's fit, for a `Total` that the sums show to be one of those.
const IMPLIED: f32 = 0.7;

/// Sums are looked for among so many amounts in a row.
const WINDOW: usize = 8;
/// The most that rounding changes: 0.05.
const ROUNDING: Decimal = Decimal::from_parts(5, 0, 0, false, 2);

const PAYMENTS: [&str; 5] = ["cash", "card", "paid", "payment", "deposit"];

struct Amount {
    value: Decimal,
    /// How well its label names a total.
    fit: f32,
    is_payment: bool,
    is_change: bool,
    /// How well its label names a net amount, and a tax.
    net_fit: f32,
    tax_fit: f32,
    /// It is in another currency than the first total, which it only restates.
    is_restated: bool,
}

/// What is known of each amount, in the order of their mentions.
pub(super) struct Sums {
    amounts: Vec<Amount>,
    as_total: Vec<Rating>,
    /// The likeliest total.
    pub total: Option<usize>,
    pub breakdown: Breakdown,
    /// The net amounts and the taxes that make it.
    nets: HashSet<Decimal>,
    taxes: HashSet<Decimal>,
    /// The payments of part of a total, and what they leave to pay.
    instalments: HashSet<Decimal>,
    remainders: HashSet<Decimal>,
}

impl Sums {
    pub fn new(view: &View, mentions: &[Mention]) -> Self {
        let amount = |mention: &Mention| {
            let is_change = mention.labels.has_any(&["change"])
                || (mention.labels.has_any(&["balance"]) && !mention.labels.has_any(&["due"]));
            Amount {
                value: mention
                    .number
                    .as_ref()
                    .map_or(Decimal::ZERO, Number::value)
                    .clamp(-MOST, MOST),
                fit: Role::Total.fit(&mention.labels, view) + mention.prior,
                is_payment: mention.labels.has_any(&PAYMENTS) && !is_change,
                is_change,
                net_fit: Role::Net.fit(&mention.labels, view),
                tax_fit: Role::Tax.fit(&mention.labels, view),
                is_restated: false,
            }
        };
        let mut amounts: Vec<Amount> = mentions.iter().map(amount).collect();
        let currency =
            |at: usize| Some(mentions[at].number.as_ref()?.currency.as_ref()?.readings.best());
        let own = (0..amounts.len()).filter(|at| amounts[*at].fit >= LABELLED).find_map(currency);
        for (at, amount) in amounts.iter_mut().enumerate() {
            amount.is_restated = own.zip(currency(at)).is_some_and(|(own, other)| own != other);
        }
        let money: Vec<usize> =
            (0..amounts.len()).filter(|at| mentions[*at].prior >= 0.0).collect();
        let mut as_total = vec![Rating::guessed(0.0); amounts.len()];
        let listed: Vec<&Amount> = money.iter().map(|at| &amounts[*at]).collect();
        money.iter().zip(as_totals(&listed)).for_each(|(at, rating)| as_total[*at] = rating);

        let score = |at: &usize| {
            amounts[*at].fit + as_total[*at].score + RESTATED * f32::from(amounts[*at].is_restated)
        };
        let likeliest = money.iter().copied().max_by(|a, b| score(a).total_cmp(&score(b)));
        let total = likeliest.map_or(Decimal::ZERO, |at| amounts[at].value);
        let printed: HashSet<Decimal> = listed.iter().map(|amount| amount.value).collect();
        let is_tax = |tax: &Decimal| {
            tax.abs() * Decimal::from(3) < total.abs() && printed.contains(&(total - tax))
        };
        let taxes: HashSet<Decimal> = printed.iter().copied().filter(is_tax).collect();
        let is_instalment = |[total, paid, left]: &[&Amount; 3]| {
            total.fit >= LABELLED
                && paid.is_payment
                && left.value > Decimal::ZERO
                && total.value - paid.value.abs() == left.value
        };
        let paid_in_part = listed.array_windows().filter(|it| is_instalment(it));
        let (instalments, remainders) =
            paid_in_part.map(|[_, paid, left]| (paid.value, left.value)).unzip();
        let values = Vec::from_iter(money.iter().map(|at| (*at, amounts[*at].value)));
        Self {
            total: likeliest,
            breakdown: Breakdown::new(view, mentions, &values, total),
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
        let value = self.amounts[at].value;
        let sum = self.breakdown.of(role).filter(|_| self.breakdown.is_verified);
        // A `Total` that the tax is added to is the net amount, and one in the column of taxes theirs.
        let is_implied =
            sum.is_some_and(|it| it.value == value) && self.amounts[at].fit >= LABELLED;
        let by_label =
            Rating { score: by_label.score.max(IMPLIED * f32::from(is_implied)), ..by_label };
        let is_part = sum.is_some_and(|it| it.parts.contains(&at));
        let by_label = by_label
            .plus(sum_weights(&[(is_part, SUPERSEDED), (self.amounts[at].is_restated, RESTATED)]));
        let balanced = |all: &HashSet<Decimal>| {
            let is_balanced = all.contains(&value) && !value.is_zero() && by_label.score > 0.0;
            Rating { score: if is_balanced { BALANCED } else { 0.0 }, is_grounded: is_balanced }
        };
        let by_sums = match role {
            Role::Net => balanced(&self.nets),
            Role::Tax => balanced(&self.taxes),
            Role::Due if self.remainders.contains(&value) => balanced(&self.remainders),
            Role::Paid if self.instalments.contains(&value) => balanced(&self.instalments),
            _ => self.as_total[at],
        };
        Rating {
            score: by_label.score + by_sums.score,
            is_grounded: (by_label.is_grounded || by_sums.is_grounded)
                && (!value.is_zero() || role == Role::Tax),
        }
    }
}

fn as_totals(amounts: &[&Amount]) -> Vec<Rating> {
    let after = |at: usize| &amounts[at + 1..amounts.len().min(at + 1 + WINDOW)];
    let (mut counts, mut settled, mut paid) =
        (HashMap::<Decimal, u8>::new(), HashSet::new(), HashSet::new());
    for (at, amount) in amounts.iter().enumerate() {
        let count = counts.entry(amount.value).or_default();
        *count = count.saturating_add(1);
        let change = after(at).iter().take(2).find(|it| it.is_change).map(|it| it.value.abs());
        match change {
            Some(change)
                if amount.is_payment || (!change.is_zero() && amount.value.is_integer()) =>
            {
                settled.insert(amount.value.abs() - change);
            }
            None if amount.is_payment && amount.fit < LABELLED => {
                _ = paid.insert(amount.value.abs())
            }
            _ => {}
        }
    }
    let settlement =
        amounts.iter().map(|it| it.value).find(|it| *it > Decimal::ZERO && settled.contains(it));
    let totals =
        amounts.iter().filter(|it| it.fit >= LABELLED && !it.is_payment && !it.is_restated);
    let greatest_total = totals.map(|it| it.value.abs()).max().unwrap_or_default();
    let own = amounts.iter().filter(|it| !it.is_payment && !it.is_restated);
    let largest = own.map(|it| it.value.abs()).max();
    let is_taxed = |[net, tax, total]: &[&Amount; 3]| {
        net.net_fit.max(net.fit) >= LABELLED
            && tax.tax_fit >= LABELLED
            && !tax.value.is_zero()
            && net.value + tax.value == total.value
            && Some(total.value.abs()) == largest
    };
    let taxed = amounts.array_windows().find(|it| is_taxed(it)).map(|[.., total]| total.value);

    let rating = |(at, amount): (usize, &&Amount)| {
        let before = &amounts[at.saturating_sub(WINDOW)..at];
        let is_sum = (0..before.len()).any(|first| makes(&before[first..], amount.value));
        let is_settled = settled.contains(&amount.value);
        let is_superseded = after(at).iter().enumerate().any(|(between, later)| {
            let is_rounded = (later.value - amount.value).abs() <= ROUNDING
                && (later.value % ROUNDING).is_zero()
                && !(amount.value % ROUNDING).is_zero();
            let is_total = later.fit >= LABELLED && later.value != amount.value;
            (is_rounded && (later.fit > LABELLED / 2.0 || later.is_payment))
                || (is_total && makes(&amounts[at..=at + between], later.value))
        });
        let findings = [
            (is_settled, SETTLED),
            (settlement.is_some_and(|it| (it - amount.value).abs() > ROUNDING), UNSETTLED),
            (paid.contains(&amount.value), PAID),
            (is_sum, SUM),
            (is_superseded, SUPERSEDED),
            (amount.value.abs() * Decimal::TWO < greatest_total && !is_settled, SMALL),
            (amount.value.is_zero(), ZERO),
            (Some(amount.value.abs()) == largest, LARGEST),
            (Some(amount.value) == taxed, TAXED),
            (true, REPEATED * f32::from(counts[&amount.value].min(4) - 1)),
        ];
        Rating {
            score: sum_weights(&findings),
            is_grounded: is_settled || Some(amount.value) == taxed,
        }
    };
    amounts.iter().enumerate().map(rating).collect()
}

/// Whether the first amount comes to `total` with one or two of the others, or with all of them.
/// A payment is no part of a total.
fn makes(amounts: &[&Amount], total: Decimal) -> bool {
    let Some((first, rest)) = amounts.split_first() else { return false };
    let rest = || rest.iter().filter(|it| !it.is_payment && !it.is_change).map(|it| it.value);
    let lack = total - first.value;
    let with_two = |(at, a): (usize, Decimal)| {
        rest().skip(at + 1).any(|b| a + b == lack || a - b == lack || b - a == lack)
    };
    !lack.is_zero()
        && !first.value.is_zero()
        && (rest().any(|it| it.abs() == lack.abs())
            || rest().enumerate().any(with_two)
            || rest().sum::<Decimal>() == lack)
}
