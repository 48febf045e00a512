//! The currency of a document's amounts.

use std::collections::HashMap;

use medialens_document::printed::{self, Currency};

use super::Rating;
use crate::{
    mentions::Mention,
    target::FieldTarget,
    view::{CellSlice, TextCell, View},
    vocabulary::{Meaning, bare, groups},
};

// The prior of a currency that stands at an amount, of one that is only named, and of a sign that
// several share when nothing shows which is meant.
const AT_AMOUNT: f32 = 0.6;
const NAMED: f32 = 0.5;
const GUESSED: f32 = 0.45;
/// For the currency that is printed most often.
const COMMONEST: f32 = 0.25;

/// Each currency that is printed. A sign that the page shows to mean another code than the usual one
/// is given as that code.
pub(super) fn mentions(view: &View) -> Vec<Mention> {
    let mut found = Vec::new();
    for (at, cell) in view.cells.iter().enumerate() {
        let own = printed::currencies(&cell.text).into_iter();
        found.extend(own.filter_map(|it| Some((at, prior(view, cell, &it)?, it))));
    }
    let shown = shown(view, found.iter().map(|(.., currency)| currency));
    let mention = |(cell, prior, currency): (usize, f32, Currency)| {
        let meant = shown.iter().find(|code| currency.codes.contains(code));
        let is_guessed = meant.is_none() && currency.codes.len() > 2;
        let piece = CellSlice { cell, range: currency.range };
        let mut mention = Mention::new(view, piece, if is_guessed { GUESSED } else { prior });
        if let Some(code) = meant.filter(|code| **code != currency.codes[0]) {
            mention.text = code.to_string();
        }
        mention
    };
    found.into_iter().map(mention).collect()
}

/// `None` for a code that is more likely a word here, as in `BALLPOINT PEN`.
fn prior(view: &View, cell: &TextCell, currency: &Currency) -> Option<f32> {
    let (before, after) = (&cell.text[..currency.range.start], &cell.text[currency.range.end..]);
    let is_among_labels = Meaning::of(before).0.last().is_none_or(|term| term.concept().is_some());
    let next = cell.right.filter(|_| after.is_empty() && is_among_labels);
    let next = next.map_or(after, |right| &view.cells[right].text);
    let is_at_amount = before.trim_end().ends_with(char::is_numeric)
        || next.trim_start_matches([' ', '.', '-', ':', ')']).starts_with(char::is_numeric);
    let is_named = is_among_labels || before.ends_with('(') || before.ends_with(" in ");
    if is_at_amount { Some(AT_AMOUNT) } else { is_named.then_some(NAMED) }
}

/// The codes that the document's unshared signs and its places speak for.
fn shown<'a>(view: &View, printed: impl Iterator<Item = &'a Currency>) -> Vec<&'static str> {
    let mut codes: Vec<_> =
        printed.filter(|it| it.codes.len() == 1).map(|it| it.codes[0]).collect();
    codes.sort_unstable();
    codes.dedup();
    codes.extend(view.conventions.is_american.then_some("USD"));
    let words =
        view.cells.iter().flat_map(|cell| &cell.words).map(|(_, word)| bare(&word.text) + " ");
    let text: String = std::iter::once(" ".into()).chain(words).collect();
    let is_printed = |place: &&str| text.contains(&format!(" {place} "));
    codes.extend(groups("home").filter(|(_, it)| it.iter().any(is_printed)).map(|(code, _)| code));
    codes
}

pub(super) fn ratings(view: &View, mentions: &[Mention], target: &FieldTarget) -> Vec<Rating> {
    let code = |mention: &Mention| printed::currencies(&mention.text).first().map(|it| it.codes[0]);
    let mut counts = HashMap::<_, f32>::new();
    mentions.iter().for_each(|mention| *counts.entry(code(mention)).or_default() += 1.0);
    let rating = |mention: &Mention| {
        let share = counts[&code(mention)] / mentions.len() as f32;
        let fit = target.fit(&mention.labels, view);
        Rating {
            score: fit + mention.prior + COMMONEST * share,
            is_grounded: mention.prior > GUESSED,
        }
    };
    mentions.iter().map(rating).collect()
}
