//! Finds the labels that a sample prints.

use std::collections::{HashMap, HashSet};

use medialens_document::tables::{LogicalTable, Row};
use regex::regex;

use super::{Sign, Slot, key};
use crate::{
    mentions::label_start,
    prompts::is_alike,
    view::{TextCell, View},
    vocabulary::{Meaning, NameSort},
};

/// The most words of a name, of a label before a colon, and of one without.
const NAME_WORDS: usize = 10;
const MARKED_WORDS: usize = 7;
const UNMARKED_WORDS: usize = 5;
/// How often a page may print one label.
const REPEATS: usize = 2;
/// In heights: how far from its label a value in words may be, and how far under it.
const NEAR: f32 = 14.0;
const UNDER: f32 = 2.6;

/// `unchanging` is what most samples print.
pub(super) fn slots(
    lists: &[LogicalTable],
    view: &View,
    unchanging: Option<&HashSet<String>>,
) -> Vec<Slot> {
    let in_lists = cells_of_lists(lists, view);
    let (finder, mut values, mut slots) = (Finder { view, unchanging }, HashSet::new(), Vec::new());
    for (at, cell) in view.cells.iter().enumerate().filter(|(at, _)| !in_lists.contains(at)) {
        let slot = |label: &str, sign| {
            Some(Slot { name: name_of(label)?, place: view.place(&[view.whole(at)]), sign })
        };
        if cell.label_ends().next().is_some() {
            slots.extend(marked(cell).filter_map(|label| slot(label, Sign::Marked)));
            values.extend(cell.right.or(cell.below).filter(|_| cell.text.ends_with(':')));
        } else if let Some(label) = leading(cell).filter(|_| !values.contains(&at)) {
            slots.extend(slot(label, Sign::Unmarked));
        } else if let Some(value) = finder.value_of(at).filter(|_| !values.contains(&at)) {
            values.insert(value);
            slots.extend(slot(&cell.text, Sign::Unmarked));
        }
    }
    // What a page prints again and again belongs to the rows of a list.
    let mut counts = HashMap::<_, usize>::new();
    let place = |it: &Slot| (it.place.page_index, key(&it.name));
    slots.iter().for_each(|it| *counts.entry(place(it)).or_default() += 1);
    slots.retain(|it| counts[&place(it)] <= REPEATS);
    slots
}

/// The cells on the lines of each list's rows, and its heads over those.
fn cells_of_lists(lists: &[LogicalTable], view: &View) -> HashSet<usize> {
    let mut all = HashSet::new();
    for table in lists {
        let places =
            table.items().flat_map(Row::entries).map(|it| (it.place.page_index, it.place.line));
        let Some((first, last)) = places.clone().min().zip(places.max()) else { continue };
        let pages = view.cells.partition_point(|it| it.page < first.0)
            ..view.cells.partition_point(|it| it.page <= last.0);
        let is_within =
            |at: &usize| (first..=last).contains(&(view.cells[*at].page, view.cells[*at].line));
        let heads = String::from_iter(table.heads.iter().map(|it| key(&it.name) + " "));
        let is_head = |at: &usize| !is_within(at) && heads.contains(&key(&view.cells[*at].text));
        for cell in pages.filter(is_within) {
            all.extend(view.walk(cell, |it| it.above).take_while(is_head).chain([cell]));
        }
    }
    all
}

/// A label without its number, its explanation and its colon. `None` if that leaves no words.
pub(crate) fn name_of(label: &str) -> Option<String> {
    let label = regex!(r"^(?:[0-9]{1,2}[a-z]?[.)]?|\(?[a-z]\)|[*•☐☒-]) ").replace(label.trim(), "");
    let ends = regex!(r" \(\p{Ll}[^)]{3}|\p{L}{4}\. |, if |[:?▶►]").find_iter(&label);
    let end = ends.map(|it| if it.as_str().ends_with(". ") { it.end() - 2 } else { it.start() });
    let name = &label[..end.into_iter().find(|at| *at > 1).unwrap_or(label.len())];
    let name = match name.split_whitespace().count() > NAME_WORDS {
        true => name.split(", ").next().unwrap_or(name),
        false => name,
    };
    let name = Vec::from_iter(name.split_whitespace().take(NAME_WORDS)).join(" ");
    let name = name.trim_matches(|c| " ,;*_-/|".contains(c));
    (name.matches(char::is_alphabetic).count() > 1).then(|| name.into())
}

/// The words before each colon or leader of a cell.
fn marked<'a>(cell: &'a TextCell) -> impl Iterator<Item = &'a str> {
    let starts = std::iter::once(0).chain(cell.label_ends().map(|end| end + 1));
    starts.zip(cell.label_ends()).filter_map(|(start, end)| {
        let before = cell.text.get(start..end)?;
        let own = if start == 0 { 0 } else { label_start(before, cell.vocabulary()) };
        // As in `Leeds Referring doctor:`.
        let capital =
            regex!(r" \p{Lu}\p{Ll}+(?: \p{Ll}+){1,3}$").find(before).filter(|_| start > 0);
        let label = before[capital.map_or(own, |it| it.start().min(own))..].trim();
        let is_lower = label.starts_with(char::is_lowercase) && label.contains(' ');
        let has_value = regex!(r"[0-9]{3}|[0-9]$").is_match(label) && label.split(' ').count() > 3;
        let is_known = || Meaning::of(label, cell.vocabulary()).is_known();
        (label.split(' ').count() <= MARKED_WORDS && !has_value && (!is_lower || is_known()))
            .then_some(label)
    })
}

/// The known words before a value in one cell, as in `Order no. 1041`.
fn leading<'a>(cell: &'a TextCell) -> Option<&'a str> {
    let found =
        regex!(r"^(\p{Lu}[^0-9]{2,40}?) \S*[0-9]{2}\S*(?: \S{1,3})?$").captures(&cell.text)?;
    let label = found.get(1)?.as_str();
    let meaning = Meaning::of(label, cell.vocabulary());
    let is_address = cell.has_mark(NameSort::Street) || meaning.has_any(&["page", "street"]);
    ((meaning.is_known() || label.ends_with('#')) && !is_address).then_some(label)
}

fn has_concept(cell: &TextCell) -> bool {
    cell.meaning().0.iter().any(|it| it.concept().is_some())
}

/// Whether another cell starts where this one does.
fn is_flush(own: &TextCell, other: &TextCell) -> bool {
    (own.frame.left - other.frame.left).abs() < own.frame.height
}

struct Finder<'a> {
    view: &'a View<'a>,
    unchanging: Option<&'a HashSet<String>>,
}

impl Finder<'_> {
    /// The cell that answers this one, if this is a label.
    fn value_of(&self, at: usize) -> Option<usize> {
        let (view, label) = (self.view, &self.view.cells[at]);
        if !self.may_be_label(at) || view.title_cell == Some(at) {
            return None;
        }
        if self.is_in_label_column(at) {
            return label.right;
        }
        let is_figure = |it: usize| view.cells[it].text.contains(char::is_numeric);
        let beside = label.right.filter(|it| view.gap(at, *it) < NEAR || is_figure(*it));
        let under = label.below.filter(|it| view.pitch(at, *it) < UNDER);
        let mut values = [view.captioned(at), beside, under].into_iter().flatten();
        values.find(|value| self.answers(at, *value))
    }

    fn may_be_label(&self, at: usize) -> bool {
        let cell = &self.view.cells[at];
        let Some(name) = name_of(&cell.text) else { return false };
        name.split(' ').count() <= UNMARKED_WORDS
            && cell.words.len() <= NAME_WORDS
            && !name.starts_with(char::is_lowercase)
            && !regex!(r"[0-9]{2}|[@☐☒]|^[0-9]").is_match(&name)
            && !cell.has_mark(NameSort::Legal)
            && !cell.meaning().has("page")
            && (self.changes(at) != Some(true) || cell.is_label())
    }

    fn answers(&self, at: usize, value: usize) -> bool {
        let (label, own) = (&self.view.cells[at], &self.view.cells[value]);
        if own.label_ends().next().is_some() || own.words.len() > 2 * NAME_WORDS {
            return false;
        }
        let is_bold = |it: &TextCell| it.words.iter().all(|(_, word)| word.bold);
        let is_set_off = is_bold(label) != is_bold(own) || !is_alike(label, own);
        let is_value = own.text.contains(char::is_numeric) && !self.may_be_label(value);
        match self.changes(value) {
            Some(true) => has_concept(label) || is_set_off || self.is_among_pairs(at),
            _ if label.is_label() => {
                is_value || !own.is_label() && (is_set_off || label.right == Some(value))
            }
            _ => (is_value || is_set_off && !own.is_label()) && self.is_among_pairs(at),
        }
    }

    /// Whether it is among three lines that each have a label and a value, one under the other.
    fn is_in_label_column(&self, at: usize) -> bool {
        let cells = &self.view.cells;
        let is_pair = |other: &usize| {
            let values = cells[at].right.zip(cells[*other].right);
            values.is_some_and(|(a, b)| {
                is_flush(&cells[a], &cells[b]) && cells[b].label_ends().next().is_none()
            }) && is_flush(&cells[at], &cells[*other])
                && self.may_be_label(*other)
        };
        let up = self.view.walk(at, |it| it.above).take(2).take_while(is_pair);
        let down = self.view.walk(at, |it| it.below).take(2).take_while(is_pair);
        let pairs = Vec::from_iter(up.chain(down).chain(Some(at).filter(is_pair)));
        // Two columns of labels have no values.
        let has_value = |it: &usize| cells[*it].right.is_some_and(|it| !self.may_be_label(it));
        pairs.len() > 2 && pairs.contains(&at) && pairs.iter().any(has_value)
    }

    /// Whether a label that the vocabulary knows is next in its column or its row.
    fn is_among_pairs(&self, at: usize) -> bool {
        let (cells, own) = (&self.view.cells, &self.view.cells[at]);
        let is_peer = |other: &usize| {
            let other = &cells[*other];
            has_concept(other) && (is_flush(own, other) || is_alike(own, other))
        };
        let column = [own.above, own.below].into_iter().flatten();
        let column = column.filter(|it| own.right.is_some() && cells[*it].right.is_some());
        let row = [own.left, own.right].into_iter().flatten();
        let row = row.filter(|it| own.below.is_some() && cells[*it].below.is_some());
        column.chain(row).filter(is_peer).any(|it| self.may_be_label(it))
    }

    /// Whether most other samples lack a cell's words. `None` if there is no other to tell.
    fn changes(&self, at: usize) -> Option<bool> {
        self.unchanging.map(|all| !all.contains(&key(&self.view.cells[at].text)))
    }
}
