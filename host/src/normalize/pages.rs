//! Which pages of a document to read.

use std::{ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    error::{self, Error, Result},
    note::Note,
    text,
};

/// How many pages are read when the user names none.
const DEFAULT_PAGES: u32 = 50;

/// A choice of pages, counted from 1, such as `1-3,7,10-`. The default is the first 50.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pages(Vec<RangeInclusive<u32>>);

impl Pages {
    /// How the note about the pages that were not read starts.
    pub(crate) const LEFT_OUT: &str = "left out page";

    pub(crate) fn only(page: u32) -> Self {
        Self(vec![page..=page])
    }

    /// The chosen pages that exist, in order, and a note that names the pages left out.
    pub(crate) fn select(&self, total: u32) -> Result<(Vec<u32>, Option<Note>)> {
        let is_chosen = |page: &u32| match self.0.as_slice() {
            [] => *page <= DEFAULT_PAGES,
            ranges => ranges.iter().any(|range| range.contains(page)),
        };
        let (chosen, left_out): (Vec<u32>, Vec<u32>) = (1..=total).partition(is_chosen);
        if chosen.is_empty() {
            let has = text::count(total as usize, "page");
            return Err(error::unsupported(format!("it has {has}, and none of those asked for")));
        }
        let why = if self.0.is_empty() { "; --pages reads more than the first 50" } else { "" };
        let note = || Note::left_out(format!("left out {} of {total}{why}", Self::name(&left_out)));
        Ok((chosen, (!left_out.is_empty()).then(note)))
    }

    /// `page 4`, or `pages 1-3, 7`.
    pub(crate) fn name(pages: &[u32]) -> String {
        let run = |run: &[u32]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run.iter().map(u32::to_string).collect(),
        };
        let runs: Vec<String> = pages.chunk_by(|a, b| a + 1 == *b).map(run).collect();
        format!("page{} {}", if pages.len() == 1 { "" } else { "s" }, runs.join(", "))
    }
}

impl FromStr for Pages {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let range = |item: &str| {
            let page = |text: &str, or| {
                if text.trim().is_empty() { Some(or) } else { text.trim().parse().ok() }
            };
            let (first, last) = match item.split_once(['-', '–']) {
                Some((first, last)) => (page(first, 1)?, page(last, u32::MAX)?),
                None if item.trim().eq_ignore_ascii_case("all") => (1, u32::MAX),
                None => (page(item, 0)?, page(item, 0)?),
            };
            (1 <= first && first <= last).then_some(first..=last)
        };
        let ranges: Option<Vec<_>> =
            text.trim().trim_end_matches(',').split(',').map(range).collect();
        let mistake =
            || error::config("expected pages counted from 1, such as `1-3,7`, `10-` or `all`");
        ranges.map(Self).ok_or_else(mistake)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(pages: &str, total: u32) -> Result<(Vec<u32>, Option<String>)> {
        let (chosen, note) = pages.parse::<Pages>()?.select(total)?;
        Ok((chosen, note.map(|note| note.text)))
    }

    #[test]
    fn names_what_is_left_out() {
        let (chosen, note) = select("7, 1 - 3,2", 9).unwrap();
        assert_eq!(
            (chosen, note.unwrap().as_str()),
            (vec![1, 2, 3, 7], "left out pages 4-6, 8-9 of 9")
        );
        assert_eq!(select("2-", 3).unwrap().1.unwrap(), "left out page 1 of 3");
        assert_eq!(select("ALL", 60).unwrap().1, None);
        assert!(Pages::default().select(60).unwrap().1.unwrap().text.contains("pages 51-60 of 60"));
    }

    #[test]
    fn refuses_what_is_no_choice() {
        for pages in ["", "0", "3-1", "a", "1,,2", "5"] {
            assert!(select(pages, 4).is_err(), "{pages}");
        }
    }
}
