//! The street, postcode, town and country of an address.

use std::ops::Range;

use super::AddressLine;
use crate::{
    kinds::AddressPart,
    mentions::text::trimmed,
    view::{CellSlice, View},
    vocabulary::{NameSort, marks},
};

/// A comma this early follows the number of the house.
const HOUSE_NUMBER: usize = 6;

impl AddressPart {
    /// Where this part is printed among an address's lines, each with its cell.
    pub(super) fn find(self, view: &View, lines: &[(usize, AddressLine)]) -> Option<CellSlice> {
        let text = |cell: usize| view.cells[cell].text.as_str();
        let town =
            lines.iter().find_map(|(cell, line)| Some((*cell, line, line.postcode.clone()?)));
        let (cell, range) = match self {
            Self::Whole | Self::Street => {
                let (cell, line) = lines.iter().find(|(_, it)| it.has_street).or(lines.first())?;
                (*cell, street(text(*cell), line))
            }
            Self::Postcode => town.map(|(cell, _, postcode)| (cell, postcode))?,
            Self::City => {
                town.map(|(cell, line, postcode)| (cell, city(view, text(cell), line, postcode)))?
            }
            Self::Country => lines.iter().rev().find_map(|(cell, _)| {
                let country = view.cells[*cell]
                    .marks()
                    .iter()
                    .rfind(|mark| mark.sort == NameSort::Country)?;
                Some((*cell, country.range.clone()))
            })?,
        };
        (!range.is_empty()).then_some(CellSlice { cell, range })
    }
}

/// Up to the postcode, or to the first comma that does not part the street from its number.
fn street(text: &str, line: &AddressLine) -> Range<usize> {
    let end = line.postcode.as_ref().map_or(line.range.end, |postcode| postcode.start);
    let own = &text[line.range.start..end];
    let is_end = |at: &usize| {
        *at > HOUSE_NUMBER && !own[at + 1..].trim_start().starts_with(char::is_numeric)
    };
    let comma = own.match_indices(',').map(|(at, _)| at).find(is_end);
    trimmed(text, line.range.start..comma.map_or(end, |at| line.range.start + at))
}

/// The words after the postcode, or else those before it and any state's capitals.
fn city(view: &View, text: &str, line: &AddressLine, postcode: Range<usize>) -> Range<usize> {
    let mut after = trimmed(text, postcode.end..line.range.end);
    after.end = text[after.clone()].find([',', '(']).map_or(after.end, |at| after.start + at);
    let is_country = marks(&text[after.clone()], view.vocabulary())
        .iter()
        .any(|it| it.sort == NameSort::Country && it.range.len() == after.len());
    if !after.is_empty() && !is_country {
        return trimmed(text, after);
    }
    let before = text[line.range.start..postcode.start].trim_end_matches([' ', ',', '-']);
    let last = before.rsplit([' ', ',']).next().unwrap_or_default();
    let is_state = last.len() < 4 && !last.contains(char::is_lowercase);
    let before =
        before[..before.len() - if is_state { last.len() } else { 0 }].trim_end_matches([' ', ',']);
    let start = before.rfind(',').map_or(0, |comma| comma + 1);
    trimmed(text, line.range.start + start..line.range.start + before.len())
}
