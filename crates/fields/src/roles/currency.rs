//! The currency of a document's amounts.

use std::collections::HashMap;

use medialens_document::printed::Currency;
use medialens_language as language;
use regex::regex;

use crate::{
    mentions::Mention,
    scoring::{Feature, Features},
    view::{CellSlice, TextCell, View},
    vocabulary::group,
};

/// What is left of a label that stands before an amount.
const SHARED_LABEL: f32 = 0.3;
/// Fewer amounts do not outweigh another currency that is named.
const FEW: usize = 3;

/// Each currency that is printed.
pub(super) fn mentions(view: &View) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (at, cell) in view.cells.iter().enumerate() {
        for currency in view.conventions.currencies(&cell.text) {
            let Some(stands) = stands(view, cell, &currency) else { continue };
            let stands = if currency.readings.is_sure() { stands } else { Feature::SharedSign };
            let piece = CellSlice { cell: at, range: currency.range };
            mentions.push(Mention::new(view, piece, Features::of(stands, true)));
        }
    }
    mentions
}

/// How a currency stands in its cell. `None` for a code that is more likely a word here, as in `BALLPOINT PEN`.
fn stands(view: &View, cell: &TextCell, currency: &Currency) -> Option<Feature> {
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
            .then_some(Feature::NamedCurrency);
    }
    let is_named = is_among_labels || before.ends_with('(') || before.ends_with(" in ");
    if is_at_amount { Some(Feature::AtAmount) } else { is_named.then_some(Feature::NamedCurrency) }
}

/// `of_total` is the currency that stands at the document's total.
pub(super) fn features(
    view: &View,
    mentions: &[Mention],
    fits: &[f32],
    of_total: Option<language::Currency>,
) -> Vec<Features> {
    let code = |it: &Mention| Some(view.conventions.currencies(&it.text).first()?.readings.best());
    let codes = Vec::from_iter(mentions.iter().map(code));
    let mut counts = HashMap::<_, f32>::new();
    codes.iter().for_each(|code| *counts.entry(code).or_default() += 1.0);
    let at_amounts =
        || mentions.iter().zip(&codes).filter(|(it, _)| it.features.has(Feature::AtAmount));
    let first = at_amounts().next().map(|(_, code)| code);
    let are_several = at_amounts().any(|(_, code)| Some(code) != first)
        || (counts.len() > 1 && at_amounts().count() < FEW);
    let commonest = if are_several { Feature::CommonestOfSeveral } else { Feature::Commonest };
    let describe = |((mention, code), fit): ((&Mention, &Option<_>), &f32)| {
        let share = if mention.features.has(Feature::AtAmount) { SHARED_LABEL } else { 1.0 };
        Features::of(Feature::Label, fit * share)
            .with(commonest, counts[code] / mentions.len() as f32)
            .with(Feature::OfTotal, *code == of_total)
    };
    mentions.iter().zip(&codes).zip(fits).map(describe).collect()
}
