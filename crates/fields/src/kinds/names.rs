//! The names of organizations and people.

use std::{ops::Range, sync::LazyLock};

use medialens_document::printed;
use regex::Regex;

use super::{
    Mention,
    addresses::Line,
    text::{trimmed, values},
};
use crate::{
    regex,
    view::{Cell, Piece, View},
    vocabulary::{Mark, Meaning, group, marks},
};

/// A registration number after a name, with its label or its bracket.
static REGISTRATION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"[(\[{<][^()]*[0-9]{4}|(?i-u:\(?\b(?:co|company|reg)[. ]*(?:reg[. ]*)?no\b)|[A-Z]{0,3}[0-9]{5}",
    )
});

const MAX_WORDS: usize = 10;
/// The widest space inside a name, in heights.
const WORD_GAP: f32 = 1.8;
/// For a name inside a sentence, and for one that starts with a small letter.
const IN_PROSE: f32 = -0.2;
/// The small words inside names.
const PARTICLES: [&str; 16] = [
    "of", "and", "the", "und", "von", "van", "der", "den", "de", "du", "des", "et", "la", "y",
    "di", "e",
];

pub(super) fn mentions(view: &View) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    for (at, cell) in view.cells.iter().enumerate() {
        for value in values(cell) {
            let Some((range, likeness)) = name(cell, value) else { continue };
            let piece = Piece { cell: at, range };
            // A long name is wrapped, and one in capitals may be spaced widely.
            let before = view
                .line_above(at)
                .into_iter()
                .chain(cell.left.filter(|it| view.gap(*it, at) < 2.0));
            let started = before.filter_map(|before| {
                mentions.iter().rev().take(8).position(|it| it.last_cell() == before)
            });
            let is_start = |started: &usize| {
                let first = &mentions[*started];
                let size = view.cells[first.cell()].frame.height / cell.frame.height;
                let is_beside =
                    cell.left == Some(first.cell()) && view.gap(first.cell(), at) < WORD_GAP;
                let is_alone = is_beside && view.cells[first.cell()].left.or(cell.right).is_none();
                piece.range.start == 0
                    && size.ln().abs() < 0.35
                    && goes_on(&first.text, view.text(&piece), is_alone)
            };
            match started.map(|back| mentions.len() - 1 - back).find(is_start) {
                Some(started) => mentions[started].push(view, piece, " "),
                None => mentions.push(Mention::new(view, piece, likeness)),
            }
        }
    }
    mentions.iter_mut().for_each(|mention| mention.mend_letters(view));
    mentions.retain(|it| {
        marks(&it.text).first().is_none_or(|mark| mark.range.len() + 1 < it.text.len())
    });
    mentions
}

/// Whether the second line is the rest of a name: it starts with a joint, or says only what kind of
/// business it is.
fn goes_on(first: &str, second: &str, is_beside: bool) -> bool {
    let is_closed = marks(first).last().is_some_and(|it| {
        it.sort == "legal" && it.range.len() > 2 && it.range.end + 2 > first.len()
    });
    let own = marks(second);
    let is_marked = |at: usize| {
        own.iter().any(|it| it.range.contains(&at) && matches!(it.sort, "legal" | "trade"))
    };
    let unmarked =
        second.char_indices().filter(|(at, c)| c.is_alphabetic() && !is_marked(*at)).count();
    !is_closed && (is_beside || first.ends_with('&') || second.starts_with('&') || unmarked < 2)
}

/// The name in some bytes of a cell, without what is printed around it.
fn name(cell: &Cell, mut range: Range<usize>) -> Option<(Range<usize>, f32)> {
    let text = cell.text.as_str();
    range.start += lead(&text[range.clone()]);
    if let Some(number) = REGISTRATION.find(&text[range.clone()]) {
        range.end = range.start + number.start();
    }
    let is_legal = |mark: &&Mark| {
        let is_inside = range.start <= mark.range.start && mark.range.end <= range.end;
        let is_capital = text[mark.range.clone()].contains(char::is_uppercase);
        mark.sort == "legal"
            && is_inside
            && is_capital
            && (mark.range.len() > 2
                || !text[mark.range.end..range.end].trim_start().starts_with(char::is_alphanumeric))
    };
    let legal: Vec<&Mark> = cell.marks().iter().filter(is_legal).collect();
    let mut likeness = 0.0;
    match legal.chunk_by(|a, b| b.range.start - a.range.end < 6).next() {
        Some([first, .., last] | [first @ last])
            if first.range.start > range.start || first.range.len() < 8 =>
        {
            let start = range.start + capitalized_end(&text[range.start..first.range.start]);
            let end = last.range.end + usize::from(text[last.range.end..].starts_with('.'));
            // `Co.` may stand inside a name.
            let is_inner = text[end..]
                .split_whitespace()
                .next()
                .is_some_and(|it| it.starts_with(char::is_uppercase))
                && last.range.len() == 2;
            likeness = if start > range.start { IN_PROSE } else { 0.0 };
            range = start..if is_inner { range.end } else { end };
        }
        _ => {
            let parts = [", ", " - "].iter().filter_map(|it| text[range.clone()].find(it));
            let is_address = Line::of(cell).is_some_and(|line| line.is_evident);
            let end = parts.min().filter(|_| is_address).map(|at| range.start + at);
            range.end = end.unwrap_or(range.end);
            let own = marks(&text[range.clone()]);
            let is_place = own.iter().any(|it| matches!(it.sort, "street" | "premises"))
                || text[range.clone()].contains(char::is_numeric);
            let is_area = own.iter().any(|it| {
                matches!(it.sort, "country" | "region") && it.range.len() * 2 > range.len()
            });
            if is_area || (is_address && (end.is_none() || is_place)) {
                return None;
            }
        }
    }
    let range = trimmed(text, range);
    let own = &text[range.clone()];
    let words = || own.split_whitespace();
    let small = words().filter(|it| it.starts_with(char::is_lowercase) && !PARTICLES.contains(it));
    let is_code =
        |word: &str| word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
    let is_coded = legal.is_empty() && own.split(' ').all(|word| is_code(word) || word.len() < 3);
    likeness += if is_coded { 2.0 * IN_PROSE } else { 0.0 };
    likeness += if small.count() * 2 >= words().count() { IN_PROSE } else { 0.0 };
    (is_name(own, !legal.is_empty(), range.start > 0) && words().count() <= MAX_WORDS)
        .then_some((range, likeness))
}

fn is_name(text: &str, is_legal: bool, has_label: bool) -> bool {
    let count = |is: fn(char) -> bool| text.chars().filter(|c| is(*c)).count();
    let is_lettered = count(char::is_alphabetic) > count(char::is_numeric).max(1);
    let is_address = text.contains('@') && text.contains('.')
        || text.to_lowercase().contains("www.")
        || text.contains("://");
    if !is_lettered || is_address || !printed::dates(text).is_empty() {
        return false;
    }
    let meaning = Meaning::of(text);
    let is_trade = marks(text).iter().any(|mark| mark.sort == "trade")
        && !meaning.has_any(group("generic"))
        && !meaning.has("description");
    let is_label = meaning.has_any(&[
        "invoice",
        "receipt",
        "greeting",
        "phone",
        "fax",
        "tax",
        "registration",
        "page",
    ]) || (meaning.is_known() && !is_trade && !has_label);
    is_legal || !is_label
}

/// The bytes of the words before a name that say whose it is, such as `Sold by` and `Welcome to`.
fn lead(text: &str) -> usize {
    let terms = Meaning::placed(text);
    let leads =
        ["supplier", "customer", "consignee", "recipient", "cashier", "manager", "greeting", "to"];
    let lead: Vec<_> = terms.iter().take_while(|(_, term)| term.is_among(&leads)).collect();
    let Some((last, term)) = lead.last() else { return 0 };
    // One such word may start a name, as in `Lieferant GmbH`.
    let is_phrase = text[..last.end].contains([' ', '.']) || term.is_among(group("people"));
    if is_phrase && lead.len() < terms.len() { last.end } else { 0 }
}

/// Where the capitalized words at the end of a text start.
fn capitalized_end(text: &str) -> usize {
    let is_small =
        |word: &str| word.starts_with(char::is_lowercase) && !word.contains(char::is_uppercase);
    if text.split_whitespace().count() < 5 {
        return 0;
    }
    let words = text.split_inclusive(' ').rev();
    let name: Vec<&str> =
        words.take_while(|it| !is_small(it) || PARTICLES.contains(&it.trim())).collect();
    let length: usize = name.iter().rev().skip_while(|it| is_small(it)).map(|it| it.len()).sum();
    text.len() - length
}
