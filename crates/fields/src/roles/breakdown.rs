//! The net amount and the tax that make up a total, each printed whole or by its rates.

use std::collections::HashSet;

use medialens_document::printed::Decimal;

use super::LABELLED;
use crate::{labels::Labels, mentions::Mention, target::Role, view::View};

/// The most rates of a tax.
const MAX_PARTS: usize = 4;
/// Of more amounts with such labels, only the last are looked at.
const LAST: usize = 40;

#[derive(Default)]
pub(super) struct Breakdown {
    pub net: Option<Sum>,
    pub tax: Option<Sum>,
    /// Whether the two are known to make the total.
    pub is_verified: bool,
}

#[derive(Clone)]
pub(super) struct Sum {
    pub value: Decimal,
    /// The amounts that add up to it, if there are several.
    pub parts: Vec<usize>,
    pub is_printed: bool,
}

impl Breakdown {
    /// `money` has the index of each mention that is an amount of money, with its value.
    pub fn new(
        view: &View,
        mentions: &[Mention],
        money: &[(usize, Decimal)],
        total: Decimal,
    ) -> Self {
        let printed = HashSet::<Decimal>::from_iter(money.iter().map(|(_, value)| *value));
        let line = |at: usize| {
            let cell = &view.cells[mentions[at].cell()];
            (cell.page, cell.line)
        };
        let (mut nets, mut taxes) = (Vec::new(), Vec::new());
        for (index, &(at, value)) in money.iter().enumerate().filter(|(_, it)| !it.1.is_zero()) {
            let is_last = money.get(index + 1).is_none_or(|next| line(next.0) != line(at));
            let before =
                index.checked_sub(1).map(|it| money[it].0).filter(|it| line(*it) == line(at));
            let follows_net =
                before.is_some_and(|it| nets.last().is_some_and(|net: &(_, _)| net.0 == it));
            // The tax stands next to its base, whatever its column is called.
            match role(view, &mentions[at].labels, is_last).or(follows_net.then_some(Role::Tax)) {
                Some(Role::Net) => nets.push((at, value)),
                Some(Role::Tax) => taxes.push((at, value)),
                _ => {}
            }
        }
        let runs = |all: &[(usize, Decimal)]| {
            let all = &all[all.len().saturating_sub(LAST)..];
            let sum = |run: &[(usize, Decimal)]| {
                let value = run.iter().map(|(_, value)| value).sum();
                let parts = run.iter().map(|(at, _)| *at).filter(|_| run.len() > 1).collect();
                Sum { value, parts, is_printed: printed.contains(&value) }
            };
            Vec::from_iter((1..=MAX_PARTS).flat_map(|length| all.windows(length)).map(sum))
        };
        let (nets, mut taxes) = (runs(&nets), runs(&taxes));
        taxes
            .retain(|tax| !tax.value.is_zero() && tax.value.abs() * Decimal::from(3) < total.abs());
        let with_parts = |all: &[Sum], value| all.iter().rfind(|it| it.value == value).cloned();

        let verified = |tax: &Sum| {
            let value = total - tax.value;
            let whole = printed.contains(&value).then(|| Sum {
                value,
                parts: Vec::new(),
                is_printed: true,
            });
            let net = with_parts(&nets, value).or(whole);
            // A charge or a discount may stand between the net amount and the taxes.
            let is_adjusted = |net: &Sum| {
                printed.contains(&(value - net.value).abs())
                    || printed.contains(&(value - net.value))
            };
            let holds = net.is_some() || (!tax.parts.is_empty() && nets.iter().any(is_adjusted));
            holds.then(|| Self { net, tax: with_parts(&taxes, tax.value), is_verified: true })
        };
        // Lines in a row that each give a rate are the parts of one tax, whatever else is printed.
        let is_listed = |tax: &&Sum| {
            let has_rate = |at: &usize| {
                let cell = mentions[*at].cell();
                view.walk(cell, |it| it.left)
                    .chain([cell])
                    .any(|it| view.cells[it].text.contains('%'))
            };
            let are_next = |pair: &[usize]| line(pair[1]) == (line(pair[0]).0, line(pair[0]).1 + 1);
            !tax.parts.is_empty()
                && tax.parts.iter().all(has_rate)
                && tax.parts.windows(2).all(are_next)
        };
        let unverified = || Self { tax: taxes.iter().rfind(is_listed).cloned(), ..Self::default() };
        taxes.iter().find_map(verified).unwrap_or_else(unverified)
    }

    pub fn of(&self, role: Role) -> Option<&Sum> {
        match role {
            Role::Net => self.net.as_ref(),
            Role::Tax => self.tax.as_ref(),
            _ => None,
        }
    }
}

/// Whether an amount is a net one or a tax: by the head of its column, or else by its label. In
/// `VAT 21% on 200.00  42.00`, only the last is the tax.
fn role(view: &View, labels: &Labels, is_last: bool) -> Option<Role> {
    let named = |labels: &Labels| {
        [Role::Net, Role::Tax].into_iter().find(|it| it.fit(labels, view) >= LABELLED)
    };
    let mut head = Labels::default();
    head.add(labels.column.clone(), 1.0);
    let is_in_table = !is_last || named(labels).is_none();
    match named(&head).filter(|_| is_in_table).ok_or_else(|| named(labels)) {
        Ok(role) => Some(role),
        Err(Some(Role::Tax)) if !is_last => Some(Role::Net),
        Err(None) if labels.has_any(&["base"]) && labels.has_any(&["tax"]) && !is_last => {
            Some(Role::Net)
        }
        Err(role) => role,
    }
}
