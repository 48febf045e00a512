//! Postal addresses, over all of their lines.

use std::{ops::Range, sync::LazyLock};

use medialens_document::printed;
use regex::Regex;

use super::{
    Mention,
    text::{trimmed, values},
};
use crate::{
    regex,
    view::{Cell, Piece, View, overlap},
    vocabulary::{Meaning, marks},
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
/// `12 Mill Road`, `No. 12A,` and `Weena 664`.
static HOUSE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^(?:(?i-u:n[o0])[ .:]*[A-Z]?-?[0-9]|[A-Z]{0,2}-?[0-9][0-9A-Z/&-]{0,8}(?: ?,| [A-Za-z]{2}))|^[^0-9]{3,} [0-9]{1,4} ?[A-Za-z]?$",
    )
});
/// What is no part of an address: an amount, a long number, or the address of something else.
static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"[^ ]*@[a-z]|(?i-u:www\.)|[+(]?[0-9]{2,4}\)?[ -]{1,3}[0-9]{3,4}[ -]?[0-9]{4}|\(?[A-Z]*[0-9]{7}|\(?[0-9]{5,7} ?- ?[A-Z](?-u:\b)|[0-9]+[.,][0-9]{2}$",
    )
});

/// The labels of what follows an address.
const AFTERWARDS: [&str; 9] =
    ["phone", "fax", "email", "website", "tax", "registration", "iban", "bic", "cashier"];
// What each part adds to an address's likeness. It is whole with the first two.
const STREET: f32 = 0.14;
const TOWN: f32 = 0.16;
const DETAIL: f32 = 0.05;

const MAX_LINES: usize = 7;
/// A longer line is a sentence.
const MAX_WORDS: usize = 18;
/// The pieces of an address on one line are at most this many heights apart.
const MAX_GAP: f32 = 3.0;

/// Which part of an address a field asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AddressPart {
    Whole,
    Street,
    Postcode,
    City,
    Country,
}

impl AddressPart {
    pub(super) fn named(name: &Meaning) -> Self {
        match name.first_of(&["postcode", "city", "country", "street"]) {
            Some("postcode") => Self::Postcode,
            Some("city") => Self::City,
            Some("country") => Self::Country,
            Some(_) if name.0.last().is_some_and(|last| !last.is_among(&["address"])) => {
                Self::Street
            }
            _ => Self::Whole,
        }
    }
}

/// What a cell has of an address.
pub(super) struct Line {
    range: Range<usize>,
    has_street: bool,
    has_house: bool,
    has_premises: bool,
    /// A region or a country.
    has_area: bool,
    postcode: Option<Range<usize>>,
    /// Whether that is surely a postcode, and not any number after a word.
    has_town: bool,
    ends_open: bool,
    /// Whether a label or a name stands before it, and whether something else follows.
    is_first: bool,
    is_last: bool,
}

impl Line {
    /// `None` if the cell is plainly something else.
    pub(super) fn of(cell: &Cell) -> Option<Self> {
        let text = cell.text.as_str();
        let terms = Meaning::placed(text);
        let foreign = terms.iter().find(|(_, term)| term.is_among(&AFTERWARDS));
        let foreign = foreign
            .map(|(range, _)| range.start)
            .into_iter()
            .chain(FOREIGN.find(text).map(|it| it.start()));
        let end = foreign.min().unwrap_or(text.len());
        let is_house =
            |at: usize| Meaning::of(&text[..at]).without(&["number", "batch", "unit"]).is_empty();
        let label = values(cell).first().map(|value| value.start).filter(|at| !is_house(*at));
        let legal = cell
            .marks()
            .iter()
            .rfind(|mark| mark.sort == "legal" && mark.range.start > 0 && mark.range.len() > 2);
        let start = label.max(legal.map(|mark| mark.range.end)).unwrap_or(0);
        let range = trimmed(text, start.min(end)..end);
        let own = &text[range.clone()];
        let is_titled = terms.iter().any(|(at, term)| {
            overlap(at, &range) && term.is_among(&["invoice", "receipt", "greeting", "total"])
        });
        if own.len() < 2
            || text.ends_with(':')
            || is_titled
            || own.split(' ').count() > MAX_WORDS
            || !printed::dates(own).is_empty()
        {
            return None;
        }
        let has =
            |sort| cell.marks().iter().any(|it| it.sort == sort && overlap(&it.range, &range));
        // In `Lot 11995` and `P.O. Box 12345` the number is no postcode.
        let is_numbered = |code: &regex::Match<'_>| {
            let at = range.start + code.start();
            cell.marks().iter().any(|it| {
                it.sort != "region"
                    && it.sort != "country"
                    && (it.range.end..it.range.end + 3).contains(&at)
                    && !text[it.range.end..at].contains(',')
                    && it.range.len() < 9
            })
        };
        let postcodes = POSTCODE.captures_iter(own).filter_map(|found| {
            let code = found.iter().skip(1).flatten().next().filter(|code| !is_numbered(code))?;
            Some((code, found.name("last").is_none()))
        });
        let (postcode, is_before_town) = postcodes.max_by_key(|(_, is_sure)| *is_sure).unzip();
        let has_area = has("region") || has("country");
        Some(Self {
            has_street: has("street"),
            has_house: HOUSE.is_match(&text[range.start..end])
                || cell.marks().first().is_some_and(|first| {
                    let rest = text[first.range.end..].trim_start_matches([' ', '.', ':', '\'']);
                    first.sort == "premises"
                        && first.range.start == range.start
                        && rest.split(' ').take(2).any(|it| it.contains(char::is_numeric))
                }),
            has_premises: has("premises"),
            has_area,
            has_town: is_before_town
                .is_some_and(|is_sure| is_sure || has_area || STATE.is_match(own)),
            postcode: postcode.map(|it| range.start + it.start()..range.start + it.end()),
            ends_open: text.ends_with([',', '&', '-']),
            is_first: start > 0,
            is_last: end < text.len(),
            range,
        })
    }

    /// Whether it is an address, or a line of one, whatever stands around it.
    pub(super) fn is_evident(&self, cell: &Cell) -> bool {
        let has_digit = cell.text[self.range.clone()].contains(char::is_numeric);
        self.has_town
            || (self.has_street && has_digit)
            || (self.has_premises && has_digit && (self.has_house || cell.text.contains(", ")))
            || (self.has_house && self.ends_open && self.range.len() > 6)
    }

    fn is_likely(&self) -> bool {
        self.has_street || self.has_house || self.has_premises || self.postcode.is_some()
    }
}

pub(super) fn mentions(view: &View, part: AddressPart) -> Vec<Mention> {
    let mut lines: Vec<Option<Line>> = view.cells.iter().map(Line::of).collect();
    let mut mentions = Vec::new();
    for seed in 0..lines.len() {
        if !lines[seed].as_ref().is_some_and(|line| line.is_evident(&view.cells[seed])) {
            continue;
        }
        let cells = grown(view, &lines, seed);
        let own: Vec<(usize, Line)> =
            cells.into_iter().filter_map(|at| Some((at, lines[at].take()?))).collect();
        let has = |what: fn(&Line) -> bool| f32::from(own.iter().any(|(_, line)| what(line)));
        let likeness = STREET * has(|it| it.has_street || it.has_house)
            + TOWN * has(|it| it.postcode.is_some() || it.has_area)
            + DETAIL * has(|it| it.has_street && it.has_house || it.has_premises);
        let mut pieces =
            own.iter().map(|(cell, line)| Piece { cell: *cell, range: line.range.clone() });
        let Some(first) = pieces.next() else { continue };
        let mut mention = Mention::new(view, first, likeness);
        match part {
            AddressPart::Whole => pieces.for_each(|piece| mention.push(view, piece, ", ")),
            part => {
                let Some(piece) = part_of(view, &own, part) else { continue };
                mention.text = view.text(&piece).into();
                mention.pieces = vec![piece];
            }
        }
        mentions.push(mention);
    }
    mentions
}

/// The cells of the address that has this one.
fn grown(view: &View, lines: &[Option<Line>], seed: usize) -> Vec<usize> {
    let line = |at: usize| {
        lines[at]
            .as_ref()
            .filter(|_| !view.cells[at].is_label() || view.cells[at].has_mark("country"))
    };
    let before = |at: usize| {
        let left = view.cells[at].left.filter(|left| {
            view.gap(*left, at) < MAX_GAP && line(*left).is_some_and(Line::is_likely)
        });
        left.or(view.line_above(at))
    };
    let after = |at: usize, first: usize| {
        let right = view.cells[at].right.filter(|right| {
            view.gap(at, *right) < MAX_GAP
                && line(*right).is_some_and(|it| it.is_likely() || it.has_area)
        });
        // Some leave a line empty before the postcode.
        let town = view.cells[at].below.filter(|it| {
            view.pitch(at, *it) < 3.0
                && line(*it).is_some_and(|it| it.postcode.is_some() && !it.has_street)
        });
        right.or(view.line_below(at)).or(town).or(view.line_below(first).filter(|it| *it > at))
    };

    let mut cells = vec![seed];
    while let Some(at) = before(cells[0])
        .filter(|_| cells.len() < MAX_LINES && line(cells[0]).is_some_and(|it| !it.is_first))
    {
        let cell = &view.cells[at];
        let has_digit = cell.text.contains(char::is_numeric);
        let is_under_name = view.line_above(at).is_some();
        let starts_address = |it: &Line| {
            let is_told = has_digit || it.ends_open || it.is_first;
            let is_placed =
                it.has_street || it.has_house || it.has_premises || it.ends_open && is_under_name;
            !it.is_last
                && !it.has_town
                && is_placed
                && (is_told || (is_under_name && it.has_street))
        };
        let is_between = |it: &Line| {
            !it.is_last
                && !it.is_first
                && before(at)
                    .and_then(line)
                    .is_some_and(|it| it.has_house && !it.is_last && it.postcode.is_none())
        };
        if cells.contains(&at) || !line(at).is_some_and(|it| starts_address(it) || is_between(it)) {
            break;
        }
        cells.insert(0, at);
    }

    let mut last = seed;
    while let Some(at) =
        after(last, seed).filter(|at| cells.len() < MAX_LINES && !cells.contains(at))
    {
        let (Some(own), Some(next)) = (line(last), line(at)) else { break };
        let is_town = |it: &Line| it.has_town || (it.postcode.is_some() && !next.has_town);
        let has_town = cells.iter().filter_map(|at| line(*at)).any(is_town);
        let is_short = view.cells[at].words.len() < 7 && !view.cells[at].text.contains(':');
        let leads_on = || {
            let further =
                std::iter::successors(after(at, at), |at| after(*at, *at)).take(2).map_while(line);
            further.take_while(|it| !it.is_first).any(|it| it.has_town || it.has_area)
        };
        let belongs = match has_town {
            true => is_short && next.postcode.is_none() && (next.has_area || own.ends_open),
            false => {
                next.has_street
                    || next.has_premises
                    || next.postcode.is_some()
                    || leads_on()
                    || is_short && (next.has_area || own.ends_open)
            }
        };
        if own.is_last || next.is_first || !belongs {
            break;
        }
        cells.push(at);
        last = at;
    }
    cells
}

fn part_of(view: &View, lines: &[(usize, Line)], part: AddressPart) -> Option<Piece> {
    let town = lines.iter().find_map(|(cell, line)| Some((*cell, line, line.postcode.clone()?)));
    match part {
        AddressPart::Whole | AddressPart::Street => {
            let (cell, line) = lines.iter().find(|(_, it)| it.has_street).or(lines.first())?;
            let text = &view.cells[*cell].text;
            let is_house = |at: usize| {
                text[at + 1..].trim_start().starts_with(char::is_numeric)
                    && line.postcode.as_ref().is_none_or(|it| it.start > at + 2)
            };
            let commas =
                text[line.range.clone()].match_indices(',').map(|(at, _)| line.range.start + at);
            let comma = commas.filter(|at| *at > line.range.start + 6).find(|at| !is_house(*at));
            let end = comma.into_iter().chain(line.postcode.as_ref().map(|it| it.start)).min();
            let range = trimmed(text, line.range.start..end.unwrap_or(line.range.end));
            Some(Piece { cell: *cell, range }).filter(|it| !it.range.is_empty())
        }
        AddressPart::Postcode => town.map(|(cell, _, range)| Piece { cell, range }),
        AddressPart::City => {
            let (cell, line, postcode) = town?;
            let text = &view.cells[cell].text;
            let after = trimmed(text, postcode.end..line.range.end);
            let after = after.start
                ..text[after.clone()].find([',', '(']).map_or(after.end, |at| after.start + at);
            let is_country = marks(&text[after.clone()])
                .iter()
                .any(|it| it.sort == "country" && it.range.len() == after.len());
            // Before the postcode may stand the two or three capitals of a state.
            let before = text[line.range.start..postcode.start].trim_end_matches([' ', ',', '-']);
            let state = before
                .rsplit([' ', ','])
                .next()
                .filter(|it| it.len() < 4 && !it.contains(char::is_lowercase));
            let before =
                before[..before.len() - state.map_or(0, str::len)].trim_end_matches([' ', ',']);
            let before = line.range.start + before.rfind(',').map_or(0, |at| at + 1)
                ..line.range.start + before.len();
            let range = trimmed(text, if after.is_empty() || is_country { before } else { after });
            Some(Piece { cell, range }).filter(|it| !it.range.is_empty())
        }
        AddressPart::Country => lines.iter().rev().find_map(|(cell, _)| {
            let mark = view.cells[*cell].marks().iter().rfind(|mark| mark.sort == "country")?;
            Some(Piece { cell: *cell, range: mark.range.clone() })
        }),
    }
}
