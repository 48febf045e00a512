//! Which pages of a document to read.

use std::{collections::HashMap, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    error::{self, Error, Result},
    note::Note,
    text,
};

/// How many pages are read when the user names none.
const DEFAULT_PAGES: u32 = 50;
const MORE: &str = "; --pages reads more than the first 50";

/// A choice of pages, counted from 1, such as `1-3,7,10-`. The default is the first 50.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pages(Vec<RangeInclusive<u32>>);

impl Pages {
    pub(crate) fn only(page: u32) -> Self {
        Self(vec![page..=page])
    }

    pub(crate) fn all() -> Self {
        Self(vec![1..=u32::MAX])
    }

    /// These, or all if none were chosen.
    pub(crate) fn or_all(self) -> Self {
        if self.0.is_empty() { Self::all() } else { self }
    }

    pub(crate) fn ranges(&self) -> &[RangeInclusive<u32>] {
        &self.0
    }

    /// As it could have been typed. The default is empty.
    pub(crate) fn spelled(&self) -> String {
        Vec::from_iter(self.0.iter().map(spell)).join(",")
    }

    /// The chosen pages that exist, in order, and a note that names the pages left out.
    pub(crate) fn select(&self, total: u32) -> Result<(Vec<u32>, Option<Note>)> {
        let mut ranges = if self.0.is_empty() { vec![1..=DEFAULT_PAGES] } else { self.0.clone() };
        ranges.sort_by_key(|range| *range.start());
        let (mut chosen, mut gaps, mut next) = (Vec::new(), Vec::new(), 1);
        for range in ranges.iter().filter(|range| *range.start() <= total && !range.is_empty()) {
            gaps.extend((next < *range.start()).then(|| next..=range.start() - 1));
            chosen.extend(next.max(*range.start())..=total.min(*range.end()));
            next = chosen.last().map_or(next, |last| last.saturating_add(1));
        }
        gaps.extend((next <= total).then_some(next..=total));
        if chosen.is_empty() {
            let has = text::count(total as usize, "page");
            return Err(error::unsupported(format!("it has {has}, and none of those asked for")));
        }
        let text = format!("left out {} of {total}", name(&gaps));
        // Nobody needs a warning about their own choice.
        let note = || if self.0.is_empty() { Note::left_out(text + MORE) } else { text.into() };
        Ok((chosen, (!gaps.is_empty()).then(note)))
    }

    /// The same among the pages of one document, which were read by the user's choice.
    pub(crate) fn select_among(&self, pages: &[u32]) -> (Vec<u32>, Option<Note>) {
        if !self.0.is_empty() {
            let is_chosen = |page: &u32| self.0.iter().any(|range| range.contains(page));
            return (pages.iter().copied().filter(is_chosen).collect(), None);
        }
        let (first, rest) = pages.split_at(pages.len().min(DEFAULT_PAGES as usize));
        let note = || Note::left_out(format!("left out {}{MORE}", Self::name(rest)));
        (first.into(), (!rest.is_empty()).then(note))
    }

    /// Whether a note says that pages were left out only because none were chosen.
    pub(crate) fn are_cut_short(note: &Note) -> bool {
        note.text.ends_with(MORE)
    }

    /// Their [name](Self::name), with a capital.
    pub(crate) fn title(pages: &[u32]) -> String {
        Self::name(pages).replacen('p', "P", 1)
    }

    /// `page 4`, or `pages 1-3, 7`.
    pub(crate) fn name(pages: &[u32]) -> String {
        let runs = pages.chunk_by(|a, b| a + 1 == *b);
        name(&Vec::from_iter(runs.map(|run| run[0]..=run[run.len() - 1])))
    }
}

fn name(runs: &[RangeInclusive<u32>]) -> String {
    let is_one = matches!(runs, [only] if only.start() == only.end());
    let list = Vec::from_iter(runs.iter().map(spell)).join(", ");
    format!("{} {list}", if is_one { "page" } else { "pages" })
}

fn spell(range: &RangeInclusive<u32>) -> String {
    match (range.start(), range.end()) {
        (first, &u32::MAX) => format!("{first}-"),
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    }
}

/// The notes of many pages: each once, with the pages that it is about.
#[derive(Default)]
pub(crate) struct PageNotes(HashMap<Note, Vec<u32>>);

impl PageNotes {
    pub fn add(&mut self, page: u32, notes: impl IntoIterator<Item = Note>) {
        for note in notes {
            let pages = self.0.entry(note).or_default();
            pages.extend((pages.last() != Some(&page)).then_some(page));
        }
    }

    /// In the order of their pages.
    pub fn gathered(self) -> impl Iterator<Item = Note> {
        let mut notes = Vec::from_iter(self.0);
        notes.sort_by(|a, b| (&a.1, &a.0.text).cmp(&(&b.1, &b.0.text)));
        notes.into_iter().map(|(note, pages)| note.about(&Pages::name(&pages)))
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
