//! The currency of a document's amounts.

use std::collections::HashMap;

use medialens_document::printed::Currency;
use medialens_language as language;
use regex::regex;

use super::Rating;
use crate::{
    mentions::Mention,
    target::FieldTarget,
    view::{CellSlice, TextCell, View},
    vocabulary::group,
};

// The prior of a currency that stands at an amount, of one that is only named, and of a sign that
// several share when nothing shows which is meant.
const AT_AMOUNT: f32 = 0.6;
const NAMED: f32 = 0.5;
const GUESSED: f32 = 0.45;
/// For the currency that stands at the total, and for the one that is printed most often.
const OF_TOTAL: f32 = 0.4;
const COMMONEST: f32 = 0.25;
/// That, if amounts are in several currencies. It leaves the choice in doubt.
const COMMONEST_OF_SEVERAL: f32 = 0.03;
/// What is left of a label that stands before an amount.
const SHARED_LABEL: f32 = 0.3;
/// Fewer amounts do not outweigh another currency that is named.
const FEW: usize = 3;

/// Each currency that is printed.
pub(super) fn mentions(view: &View) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (at, cell) in view.cells.iter().enumerate() {
        for currency in view.conventions.currencies(&cell.text) {
            let Some(prior) = prior(view, cell, &currency) else { continue };
            let prior = if currency.readings.is_sure() { prior } else { GUESSED };
            mentions.push(Mention::new(view, CellSlice { cell: at, range: currency.range }, prior));
        }
    }
    mentions
}

/// `None` for a code that is more likely a word here, as in `BALLPOINT PEN`.
fn prior(view: &View, cell: &TextCell, currency: &Currency) -> Option<f32> {
    let (before, after) = (&cell.text[..currency.range.start], &cell.text[currency.range.end..]);
    let label = view.meaning(before);
    let is_among_labels = label.0.last().is_none_or(|term| term.concept().is_some());
    let next = cell.right.filter(|_| after.is_empty() && is_among_labels);
    let next = next.map_or(after, |right| &view.cells[right].text);
    // In `FT 2026/84` it is the series of an invoice.
    if regex!(r"^ ?[0-9]+[/-][0-9]").is_match(after)
        && !before.trim_end().ends_with(char::is_numeric)
    {
        return None;
    }
    let is_at_amount = before.trim_end().ends_with(char::is_numeric)
        || next.trim_start_matches([' ', '.', '-', ':', ')']).starts_with(char::is_numeric);
    if currency.is_also_word {
        let is_at_money = |text| view.conventions.numbers(text).iter().any(|it| it.decimals > 0);
        let has_label = [Some(&label), cell.left.map(|at| view.cells[at].meaning())];
        let has_label =
            has_label.iter().flatten().any(|it| it.has_any(group("kind amount")) || it.has("due"));
        let is_priced = is_at_amount
            && (has_label || is_at_money(before) || is_at_money(next))
            && !next.contains('%');
        let is_alone = !after.trim_start().starts_with(char::is_alphabetic);
        return (is_among_labels && is_alone && (is_priced || label.has("currency")))
            .then_some(NAMED);
    }
    let is_named = is_among_labels || before.ends_with('(') || before.ends_with(" in ");
    if is_at_amount { Some(AT_AMOUNT) } else { is_named.then_some(NAMED) }
}

/// `of_total` is the currency that stands at the document's total.
pub(super) fn ratings(
    view: &View,
    mentions: &[Mention],
    target: &FieldTarget,
    of_total: Option<language::Currency>,
) -> Vec<Rating> {
    let code = |it: &Mention| Some(view.conventions.currencies(&it.text).first()?.readings.best());
    let codes = Vec::from_iter(mentions.iter().map(code));
    let mut counts = HashMap::<_, f32>::new();
    codes.iter().for_each(|code| *counts.entry(code).or_default() += 1.0);
    let at_amounts = || mentions.iter().zip(&codes).filter(|(it, _)| it.prior == AT_AMOUNT);
    let first = at_amounts().next().map(|(_, code)| code);
    let are_several = at_amounts().any(|(_, code)| Some(code) != first)
        || (counts.len() > 1 && at_amounts().count() < FEW);
    let commonest = if are_several { COMMONEST_OF_SEVERAL } else { COMMONEST };
    let rating = |(mention, code): (&Mention, &Option<_>)| Rating {
        score: target.fit(&mention.labels, view)
            * if mention.prior == AT_AMOUNT { SHARED_LABEL } else { 1.0 }
            + mention.prior
            + commonest * counts[code] / mentions.len() as f32
            + OF_TOTAL * f32::from(*code == of_total),
        is_grounded: mention.prior > GUESSED,
    };
    mentions.iter().zip(&codes).map(rating).collect()
}
