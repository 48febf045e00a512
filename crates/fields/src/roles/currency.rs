//! The currency of a document's amounts.

use std::collections::HashMap;

use medialens_document::printed;

use super::{Merit, Target};
use crate::{
    kinds::Mention,
    view::{Piece, View},
    vocabulary::{bare, groups},
};

/// For a currency that stands at an amount, and for one that is only named.
const AT_AMOUNT: f32 = 0.6;
const NAMED: f32 = 0.48;
/// For the currency that is printed most often.
const COMMONEST: f32 = 0.25;
/// For a sign that several currencies share, when nothing shows which is meant.
const GUESSED: f32 = -0.02;

/// Each currency that is printed. A sign that the page shows to mean another code than the usual one
/// is given as that code.
pub(super) fn mentions(view: &View) -> Vec<Mention> {
    let in_cell = |(cell, own): (usize, &crate::view::Cell)| {
        printed::currencies(&own.text).into_iter().map(move |currency| (cell, currency))
    };
    let found: Vec<_> = view.cells.iter().enumerate().flat_map(in_cell).collect();
    let mut shown: Vec<&str> =
        found.iter().filter(|(_, it)| it.codes.len() == 1).map(|(_, it)| it.codes[0]).collect();
    shown.sort_unstable();
    shown.dedup();
    shown.extend(view.conventions.is_american.then_some("USD"));
    let is_printed = |place: &&str| {
        let is_word = |word: &str| bare(word) == *place;
        view.cells.iter().any(|cell| {
            cell.text.split(' ').any(is_word)
                || (place.contains(' ') && cell.text.to_lowercase().contains(place))
        })
    };
    shown.extend(
        groups("home").filter(|(_, places)| places.iter().any(is_printed)).map(|(code, _)| code),
    );

    let mention = |(cell, currency): (usize, printed::Currency)| {
        let own = &view.cells[cell];
        let (before, after) = (&own.text[..currency.range.start], &own.text[currency.range.end..]);
        let next = own.right.filter(|_| after.is_empty()).map_or(after, |it| &view.cells[it].text);
        let is_at_amount = before.trim_end().ends_with(char::is_numeric)
            || next.trim_start_matches([' ', '.', '-', ':', ')']).starts_with(char::is_numeric);
        let meant = shown.iter().find(|code| currency.codes.contains(code));
        let is_guessed = meant.is_none() && currency.codes.len() > 2 && currency.codes[0] != "INR";
        let likeness = if is_at_amount { AT_AMOUNT } else { NAMED };
        let mut mention = Mention::new(
            view,
            Piece { cell, range: currency.range },
            likeness + if is_guessed { GUESSED } else { 0.0 },
        );
        if let Some(code) = meant.filter(|code| **code != currency.codes[0]) {
            mention.text = code.to_string();
        }
        mention
    };
    found.into_iter().map(mention).collect()
}

pub(super) fn merits(view: &View, mentions: &[Mention], target: &Target) -> Vec<Merit> {
    let code = |mention: &Mention| printed::currencies(&mention.text).first().map(|it| it.codes[0]);
    let mut counts = HashMap::<_, f32>::new();
    mentions.iter().for_each(|mention| *counts.entry(code(mention)).or_default() += 1.0);
    let merit = |mention: &Mention| {
        let share = counts[&code(mention)] / mentions.len() as f32;
        let fit = target.fit(&mention.labels, view);
        Merit {
            score: fit + mention.likeness + COMMONEST * share,
            is_grounded: [AT_AMOUNT, NAMED].contains(&mention.likeness),
        }
    };
    mentions.iter().map(merit).collect()
}
