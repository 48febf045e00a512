//! Identifiers, and the values that have a pattern of their own.

use std::{cell::LazyCell, ops::Range};

use medialens_checks::Scheme;
use medialens_language::script::is_unspaced;
use regex::regex;

use super::Mention;
use crate::{
    kinds::Kind,
    scoring::{Feature, Features},
    view::{CellSlice, TextCell, View, overlap},
    vocabulary::Meaning,
};

/// How far the letters of `INV-2041` are its label.
const PREFIX: f32 = 0.7;

/// Those in so many first cells.
pub(crate) fn identifiers_among(view: &View, first: usize) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (at, cell) in view.cells.iter().enumerate().take(first) {
        for range in codes(cell) {
            let code = &cell.text[range.clone()];
            let is_usual = code.len() > 2 && code.contains(char::is_numeric);
            let features = Features::of(Feature::Unusual, !is_usual)
                .with(Feature::Lettered, !code.contains(char::is_numeric));
            let mut mention = Mention::new(view, CellSlice { cell: at, range }, features);
            let prefix = view.meaning(code.split(char::is_numeric).next().unwrap_or_default());
            if is_usual && prefix.is_known() {
                mention.labels.add(prefix, PREFIX);
            }
            if let Some(series) = series(cell, mention.pieces[0].range.start) {
                mention.text = format!("{} {code}", &cell.text[series.clone()]);
                mention.pieces.insert(0, CellSlice { cell: at, range: series });
                mention.labels.add(Meaning::of_concepts(&["invoice", "number"]), 1.0);
            }
            mentions.push(mention);
        }
    }
    mentions
}

/// One whose check digits are right needs no label.
pub(super) fn tax_numbers(view: &View) -> Vec<Mention> {
    const MIN_DIGITS: usize = 6;

    let mut all = identifiers_among(view, usize::MAX);
    all.retain_mut(|it| {
        let is_evident = Scheme::TaxId.verify(&it.text) == Some(true);
        it.features.set(Feature::Evident, is_evident);
        let may_be_named = it.labels.has_any(&["tax", "registration"])
            || (it.labels.has_unknown() && !it.labels.is_understood());
        is_evident || (may_be_named && it.text.matches(char::is_numeric).count() >= MIN_DIGITS)
    });
    all
}

/// The `ABC` of `Serija ABC Nr. 124`, which is a part of the number that starts at this byte.
fn series(cell: &TextCell, start: usize) -> Option<Range<usize>> {
    let mut words = cell.words.iter().map(|(range, _)| range).rev().skip_while(|it| it.end > start);
    let says = |at: &Range<usize>, concept| {
        Meaning::of(&cell.text[at.clone()], cell.vocabulary()).has(concept)
    };
    let (number, series, label) = (words.next()?, words.next()?, words.next()?);
    let is_capitals = cell.text[series.clone()].chars().all(char::is_uppercase);
    (is_capitals && says(number, "number") && says(label, "serial")).then(|| series.clone())
}

/// The codes in a cell, each with all of its groups: `DE 123 456 789`.
fn codes(cell: &TextCell) -> Vec<Range<usize>> {
    let text = cell.text.as_str();
    let is_marked =
        |range: &Range<usize>| text[range.clone()].contains(|c: char| !c.is_ascii_digit());
    let dates = cell.conventions.dates(text).into_iter().map(|date| date.range).filter(is_marked);
    let moments: Vec<_> =
        dates.chain(cell.conventions.times(text).into_iter().map(|it| it.range)).collect();
    let words = cell.words.iter().map(|(range, _)| without_label(cell, range.clone()));
    // A code may hold what looks like a date, as `INV/2023/03/08` does.
    let is_moment =
        |word: &Range<usize>| moments.iter().any(|it| overlap(it, word) && word.start >= it.start);
    let has_digit = |word: &Range<usize>| text[word.clone()].contains(char::is_numeric);
    // An amount, a rate, or the version of a form.
    let figure = regex!(r"^[^A-Za-z/-]*[0-9][.,][0-9]{2}$|%$|^v[0-9]{1,2}\.[0-9]{1,2}$");
    let terms = LazyCell::new(|| cell.vocabulary().terms(text));
    let is_known = |word: &Range<usize>| {
        terms.iter().any(|(at, it)| overlap(at, word) && it.concept().is_some())
    };
    let is_code = |word: &Range<usize>| {
        let own = &text[word.clone()];
        let is_capitals = own.len() > 1 && own.bytes().all(|byte| byte.is_ascii_uppercase());
        match has_digit(word) {
            true => !is_moment(word) && !figure.is_match(own) && !own.contains('@'),
            false => is_capitals && !is_known(word),
        }
    };
    let words: Vec<_> = words.filter(is_code).collect();
    let goes_on = |a: &Range<usize>, b: &Range<usize>| {
        // A number plate may end in letters.
        let is_plate =
            a.len() < 5 && b.len() < 4 && text[a.clone()].starts_with(char::is_uppercase);
        let is_group = !text[b.clone()].contains(char::is_lowercase) && (has_digit(b) || is_plate);
        matches!(&text[a.end..b.start], " " | " / ") && is_group && (has_digit(a) || a.len() < 4)
    };
    let codes = words.chunk_by(goes_on).map(|groups| groups[0].start..groups[groups.len() - 1].end);
    codes.filter(|code| has_digit(code) || (5..12).contains(&code.len())).collect()
}

/// A word without its punctuation, and without a label that is glued to it: `No.17`, `Ref:A4`.
fn without_label(cell: &TextCell, range: Range<usize>) -> Range<usize> {
    let word = cell.text[range.clone()]
        .trim_end_matches(|c: char| (!c.is_alphanumeric() && c != '%') || is_unspaced(c));
    let is_label = |at: &usize| {
        !word[..*at].contains(char::is_numeric)
            && Meaning::of(&word[..*at], cell.vocabulary()).has_any(&["number", "reference"])
    };
    let label = word.rfind([':', '#', '№', '°', 'º']).or_else(|| word.find('.').filter(is_label));
    let code = word[label.unwrap_or(0)..]
        .trim_start_matches(|c: char| !c.is_alphanumeric() || c == 'º' || is_unspaced(c));
    let end = range.start + word.len();
    end - code.len()..end
}

pub(super) fn patterned(view: &View, kind: Kind) -> Vec<Mention> {
    let pattern = match kind {
        Kind::Email => regex!(r"[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"),
        Kind::Website => regex!(r"(?i-u:https?://|www\.)[A-Za-z0-9./_~%?=&#-]*[A-Za-z0-9/]"),
        Kind::Iban => regex!(r"[A-Z]{2} ?[0-9]{2}(?: ?[A-Z0-9]){11,30}"),
        _ => regex!(r"(?:[+(]{1,2} ?)?[0-9](?:[ ./()-]{0,3}[0-9]){6,14}"),
    };
    let mut mentions = Vec::new();
    for (cell, text) in view.cells.iter().map(|cell| &cell.text).enumerate() {
        let found = pattern.find_iter(text).filter_map(|it| match kind {
            Kind::Email | Kind::Website => Some((it.range(), true)),
            Kind::Iban => Some(iban(it.as_str(), it.start())),
            _ => phone(view, text, it.range()),
        });
        let mention = |(range, is_evident): (_, bool)| {
            Mention::new(
                view,
                CellSlice { cell, range },
                Features::of(Feature::Evident, is_evident),
            )
        };
        mentions.extend(found.map(mention));
    }
    mentions
}

/// Also whether it is evidently one.
fn phone(view: &View, text: &str, range: Range<usize>) -> Option<(Range<usize>, bool)> {
    let number = &text[range.clone()];
    let is_date = view
        .conventions
        .dates(number)
        .iter()
        .any(|date| date.range.len() == number.len() && number.len() != 8);
    let is_tied = text[..range.start].ends_with(|c: char| c.is_ascii_uppercase() || c.is_numeric())
        && !view.meaning(&text[..range.start]).has("phone");
    let is_american = number.split(['-', '.']).map(str::len).eq([3, 3, 4]);
    let is_evident = is_american || (number.starts_with(['+', '(']) && number.len() > 10);
    (!is_date && !is_tied).then_some((range, is_evident))
}

/// The longest start of some groups whose check digits are right, or else all that have a digit.
fn iban(groups: &str, start: usize) -> (Range<usize>, bool) {
    let ends = groups.match_indices(' ').map(|(at, _)| at).chain([groups.len()]);
    let is_checked = |end: &usize| Scheme::Iban.verify(&groups[..*end]) == Some(true);
    match ends.rev().find(is_checked) {
        Some(end) => (start..start + end, true),
        None => (start..start + groups.trim_end_matches(|c: char| !c.is_numeric()).len(), false),
    }
}
