//! Finds the parts of an address in one line.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::{
    mentions::text::{trimmed, values},
    regex,
    view::{TextCell, overlap},
    vocabulary::{Mark, Meaning, NameSort, group},
};

/// Postcodes that their letters give away, and those that come before or after a town.
static POSTCODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u:\b)(?<british>[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2}|[A-Z][0-9][A-Z] [0-9][A-Z][0-9])(?-u:\b)",
        r"|(?:^|[ ,.])(?<long>[0-9]{5}(?:-[0-9]{3,4})?|[0-9]{4} ?[A-Z]{2}(?-u:\b))[ ,]*[A-ZÀ-Þ'][A-Za-zÀ-ÿ]",
        r"|(?:^(?:[A-Z]{1,2}[- ])?|, ?)(?<short>[0-9]{4}(?:-[0-9]{3})?|[0-9]{2}-[0-9]{3}|[0-9]{3} [0-9]{2}) [A-ZÀ-Þ][A-Za-zÀ-ÿ]",
        r"|(?:[A-Za-z.],?(?: | ?- ?)|[A-Za-z],)(?<last>[0-9]{5,6}(?:-[0-9]{4})?)(?:[,.]|$)",
        r"|[A-Z]{2,3} (?<state>[0-9]{4})(?:,|$)",
    ))
});
static STATE: LazyLock<Regex> = LazyLock::new(|| regex(r"[A-Za-z],? [A-Z]{2},? [0-9]{5}"));
/// `No. 12A`, `12 Mill Road` and `Weena 664`.
static HOUSE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^(?i-u:n[o0])[ .:]*[A-Z]?-?[0-9]",
        r"|^[A-Z]{0,2}-?[0-9][0-9A-Z/&-]{0,8}(?: ?,| [A-Za-z]{2})",
        r"|^[^0-9]{3,} [0-9]{1,4} ?[A-Za-z]?$",
    ))
});
/// The number of a house after the small words of a sentence.
static IN_SENTENCE: LazyLock<Regex> = LazyLock::new(|| regex(r"[a-z] [a-z]+ ([0-9]+)[^0-9]*$"));
/// What is no part of an address: one on the web, a telephone, a registration or an amount.
static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"[^ ]*@[a-z]|(?i-u:www\.)",
        r"|[+(]?[0-9]{2,4}\)?[ -]{1,3}[0-9]{3,4}[ -]?[0-9]{4}",
        r"|\(?[A-Z]*[0-9]{7}|\(?[0-9]{5,7} ?- ?[A-Z](?-u:\b)",
        r"|[0-9]+[.,][0-9]{2}$",
    ))
});

/// A longer line is a sentence.
const MAX_WORDS: usize = 18;
/// A word this short may be anything, such as the start of a postcode.
const ABBREVIATION: usize = 3;
/// A label's value starts within so many bytes.
const VALUE_FOLLOWS: usize = 12;

pub(in crate::mentions) struct AddressLine {
    pub range: Range<usize>,
    /// Whether it is an address, or a line of one, whatever stands around it.
    pub is_evident: bool,
    pub has_street: bool,
    pub has_house: bool,
    pub has_premises: bool,
    /// A region or a country.
    pub has_area: bool,
    pub postcode: Option<Range<usize>>,
    /// Whether that is surely a postcode, and not any number after a word.
    pub has_town: bool,
    pub ends_open: bool,
    /// Whether a label or a name stands before it, and whether something else follows.
    pub is_first: bool,
    pub is_last: bool,
}

impl AddressLine {
    /// `None` if the cell is plainly something else.
    pub fn of(cell: &TextCell) -> Option<Self> {
        let (text, extent) = (cell.text.as_str(), extent(cell)?);
        let range = trimmed(text, extent.clone());
        let own = &text[range.clone()];
        // A unit may be numbered like a short date.
        let is_dated = cell
            .conventions
            .dates(own)
            .iter()
            .any(|date| date.has_century || !cell.has_mark(NameSort::Street));
        if own.len() < 2 || own.split(' ').count() > MAX_WORDS || is_dated {
            return None;
        }
        let has =
            |sort| cell.marks().iter().any(|it| it.sort == sort && overlap(&it.range, &range));
        let (has_street, has_premises) = (has(NameSort::Street), has(NameSort::Premises));
        let has_area = has(NameSort::Region) || has(NameSort::Country);
        let has_house =
            HOUSE.is_match(&text[range.start..extent.end]) || starts_with_unit(cell, range.start);
        let (postcode, is_sure) = postcode(cell, &range).unzip();
        let has_town = is_sure.is_some_and(|is_sure| is_sure || has_area || STATE.is_match(own));
        let ends_open = text.ends_with([',', '&', '-']);
        let is_numbered = own.contains(char::is_numeric) && own.contains(char::is_alphabetic);
        let is_listed = own.contains(',') && (has_premises || (has_house && ends_open));
        Some(Self {
            is_evident: has_town
                || (is_numbered && (has_street || is_listed || (has_house && has_premises))),
            is_first: extent.start > 0,
            is_last: extent.end < text.len(),
            range,
            has_street,
            has_house,
            has_premises,
            has_area,
            postcode,
            has_town,
            ends_open,
        })
    }

    pub fn is_likely(&self) -> bool {
        self.has_street || self.has_house || self.has_premises || self.postcode.is_some()
    }
}

/// The bytes of a cell after any label or firm, and before any telephone number or the like.
fn extent(cell: &TextCell) -> Option<Range<usize>> {
    let text = cell.text.as_str();
    let is_street = |at: &Range<usize>| {
        cell.marks().iter().any(|it| it.sort == NameSort::Street && overlap(&it.range, at))
    };
    let mut terms = cell.vocabulary().terms(text);
    terms.retain(|(at, _)| !is_street(at));
    let is_label = |at: &Range<usize>| {
        let mut next = text[at.end..].chars().take(VALUE_FOLLOWS);
        at.start == 0
            || at.end + 1 >= text.len()
            || next.any(|c| c.is_numeric() || ":@".contains(c))
    };
    let label = terms.iter().find(|(at, term)| term.is_among(group("letterhead")) && is_label(at));
    let foreign = FOREIGN.find(text).map(|found| found.start());
    let end = label.map(|(at, _)| at.start).into_iter().chain(foreign).min().unwrap_or(text.len());

    // The colon of `Lot No.: 5` ends no label.
    let is_labelled = |at: &usize| {
        !Meaning::of(&text[..*at], cell.vocabulary())
            .without(&["number", "batch", "unit"])
            .is_empty()
    };
    let value = values(cell).first().map(|value| value.start).filter(is_labelled);
    let is_legal =
        |mark: &&Mark| mark.sort == NameSort::Legal && mark.range.start > 0 && mark.range.len() > 2;
    let firm = cell.marks().iter().rfind(is_legal).map(|mark| mark.range.end);
    let street = cell.marks().iter().find(|mark| mark.sort == NameSort::Street);
    let prose = street.and_then(|street| IN_SENTENCE.captures(&text[..street.range.start])?.get(1));
    let extent = value.max(firm).max(prose.map(|house| house.start())).unwrap_or(0).min(end)..end;
    let is_other = terms.iter().any(|(at, term)| {
        overlap(at, &extent) && at.len() > ABBREVIATION && term.is_among(group("no address"))
    });
    (!is_other && !text.ends_with(':')).then_some(extent)
}

/// Whether the likes of `Unit 4` or `Lot B-5` start here.
fn starts_with_unit(cell: &TextCell, start: usize) -> bool {
    cell.marks().iter().any(|mark| {
        let mut next = cell.text[mark.range.end..].split_whitespace().take(2);
        mark.sort == NameSort::Premises
            && mark.range.start == start
            && next.any(|it| it.contains(char::is_numeric))
    })
}

/// The bytes of a postcode, and whether its form or the town after it makes it a sure one.
fn postcode(cell: &TextCell, within: &Range<usize>) -> Option<(Range<usize>, bool)> {
    // In `Lot 11995` and `P.O. Box 12345` the number is none.
    let follows = |mark: &Mark, at: usize| {
        let gap = cell.text.get(mark.range.end..at);
        matches!(mark.sort, NameSort::Street | NameSort::Premises)
            && gap.is_some_and(|it| it.len() < 3 && !it.contains(','))
    };
    let codes = POSTCODE.captures_iter(&cell.text[within.clone()]).filter_map(|found| {
        let code = found.iter().skip(1).flatten().next()?;
        let (range, is_sure) =
            (within.start + code.start()..within.start + code.end(), found.name("last").is_none());
        (is_sure || !cell.marks().iter().any(|it| follows(it, range.start)))
            .then_some((range, is_sure))
    });
    codes.max_by_key(|(_, is_sure)| *is_sure)
}
