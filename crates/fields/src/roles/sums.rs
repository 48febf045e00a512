//! What speaks for an amount as a total, a net amount or a tax, by how the amounts add up.

use std::collections::HashSet;

use medialens_document::printed::{Decimal, Number};

use super::{LABELLED, breakdown::Breakdown, labelled};
use crate::{
    MOST,
    mentions::Mention,
    scoring::{Feature, Features, Group, Weights},
    target::Role,
    view::View,
};

/// Only so many taxes and rates are tried on each amount.
const TRIED: usize = 16;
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
    as_total: Vec<Features>,
    /// The likeliest total.
    pub total: Option<usize>,
    pub breakdown: Breakdown,
    /// The net amounts and the taxes that make it.
    nets: HashSet<Decimal>,
    taxes: HashSet<Decimal>,
    /// The payments of part of a total, and what they leave to pay.
    instalments: HashSet<Decimal>,
    remainders: HashSet<Decimal>,
    /// The printed percentages of those net amounts.
    by_rate: HashSet<Decimal>,
}

impl Sums {
    pub fn new(view: &View, mentions: &[Mention], weights: &Weights) -> Self {
        let amount = |mention: &Mention| {
            let is_change = mention.labels.has_any(&["change"])
                || (mention.labels.has_any(&["balance"]) && !mention.labels.has_any(&["due"]));
            Amount {
                value: mention
                    .number
                    .as_ref()
                    .map_or(Decimal::ZERO, Number::value)
                    .clamp(-MOST, MOST),
                fit: Role::Total.fit(&mention.labels, view)
                    * if mention.is_usual() { 1.0 } else { LABELLED },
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
        let money: Vec<usize> = (0..amounts.len()).filter(|at| mentions[*at].is_usual()).collect();
        let mut as_total = vec![Features::default(); amounts.len()];
        let listed: Vec<&Amount> = money.iter().map(|at| &amounts[*at]).collect();
        money.iter().zip(as_totals(&listed)).for_each(|(at, features)| as_total[*at] = features);

        let score = |at: usize| {
            let features = labelled(amounts[at].fit).and(&mentions[at].features).and(&as_total[at]);
            weights.score(Group::Total, &features.with(Feature::Restated, amounts[at].is_restated))
        };
        let scored = money.iter().map(|at| (score(*at), *at));
        let likeliest = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, at)| at);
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
        let percentages = view.cells.iter().filter(|cell| cell.text.contains('%'));
        let rates = percentages.flat_map(|cell| view.conventions.numbers(&cell.text));
        let rates = Vec::from_iter(
            rates.filter(|it| it.is_percentage).take(TRIED).map(|it| it.value().clamp(-MOST, MOST)),
        );
        let is_by_rate = |tax: &Decimal| {
            let share = |rate: &Decimal| (total - tax).checked_mul(*rate / Decimal::ONE_HUNDRED);
            rates
                .iter()
                .filter_map(share)
                .any(|it| !tax.is_zero() && (it - tax).abs() < ROUNDING / Decimal::TWO)
        };
        Self {
            by_rate: printed.iter().copied().filter(is_by_rate).collect(),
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

    /// What the sums say of an amount in a role, for which its label has this `fit`.
    pub fn features(&self, role: Role, at: usize, fit: f32) -> Features {
        let (amount, value) = (&self.amounts[at], self.amounts[at].value);
        let sum = self.breakdown.of(role).filter(|_| self.breakdown.is_verified);
        // A `Total` that the tax is added to is the net amount, and one in the column of taxes theirs.
        let is_implied =
            sum.is_some_and(|it| it.value == value) && amount.fit >= LABELLED && fit < LABELLED;
        let balanced = |all: &HashSet<Decimal>| {
            let is_balanced = all.contains(&value) && !value.is_zero();
            Features::of(
                if fit > 0.0 || is_implied { Feature::Balanced } else { Feature::BalancedAlone },
                is_balanced,
            )
        };
        let total = self.total.map_or(Decimal::ZERO, |at| self.amounts[at].value);
        let by_sums = match role {
            Role::Net => {
                balanced(&self.nets).with(Feature::ByRate, self.by_rate.contains(&(total - value)))
            }
            Role::Tax => balanced(&self.taxes).with(Feature::ByRate, self.by_rate.contains(&value)),
            Role::Due if self.remainders.contains(&value) => balanced(&self.remainders),
            Role::Paid if self.instalments.contains(&value) => balanced(&self.instalments),
            _ => {
                self.as_total[at].clone().with(Feature::Remainder, self.remainders.contains(&value))
            }
        };
        by_sums
            .with(Feature::Implied, is_implied)
            .with(Feature::Summand, sum.is_some_and(|it| it.parts.contains(&at)))
            .with(Feature::Restated, amount.is_restated)
    }
}

fn as_totals(amounts: &[&Amount]) -> Vec<Features> {
    let after = |at: usize| &amounts[at + 1..amounts.len().min(at + 1 + WINDOW)];
    let (mut settled, mut paid) = (HashSet::new(), HashSet::new());
    for (at, amount) in amounts.iter().enumerate() {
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

    let printed = HashSet::<Decimal>::from_iter(amounts.iter().map(|it| it.value));
    let taxes = amounts.iter().rev().filter(|it| it.tax_fit >= LABELLED && !it.value.is_zero());
    let taxes = Vec::from_iter(taxes.take(TRIED).map(|it| it.value));

    let describe = |(at, amount): (usize, &&Amount)| {
        let with_tax = |sign: Decimal| {
            let is_tax = |tax: &&Decimal| tax.abs() * Decimal::from(3) < amount.value.abs();
            taxes.iter().filter(is_tax).any(|tax| printed.contains(&(amount.value + sign * tax)))
        };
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
        Features::of(Feature::Settled, is_settled)
            .with(
                Feature::Unsettled,
                settlement.is_some_and(|it| (it - amount.value).abs() > ROUNDING),
            )
            .with(Feature::Paid, paid.contains(&amount.value))
            .with(Feature::Sum, is_sum)
            .with(Feature::Superseded, is_superseded)
            .with(Feature::Small, amount.value.abs() * Decimal::TWO < greatest_total && !is_settled)
            .with(Feature::ZeroTotal, amount.value.is_zero())
            .with(Feature::Largest, Some(amount.value.abs()) == largest)
            .with(Feature::Taxed, Some(amount.value) == taxed)
            .with(Feature::BeforeTax, with_tax(Decimal::ONE))
            .with(Feature::AfterTax, with_tax(Decimal::NEGATIVE_ONE))
            .with(Feature::Payment, amount.is_payment)
            .with(Feature::Change, amount.is_change)
            .with(Feature::NamedPart, amount.net_fit.max(amount.tax_fit))
    };
    amounts.iter().enumerate().map(describe).collect()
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
