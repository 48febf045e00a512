//! Joins lists across the boundaries between pieces.
//!
//! Pieces do not overlap, so an item that an earlier piece gave too is a genuine repeat if its
//! piece prints it as often as it gives it. It is doubled if it is only in a repeated header, says
//! that it is carried over, or is not there. In doubt it is kept, for review.

use std::collections::HashMap;

use serde_json::Value;

use super::{Occurrence, PieceAnswer, Proposal, Support, is_blank};
use crate::schema::{Leaf, keywords::members, leaves, shape::loosely_equal};

/// The items of all the lists in order, each as the parts that it was given in, and how many were
/// dropped.
pub(super) fn join<'a>(
    lists: &[Proposal<'a>],
    answers: &[PieceAnswer<'_>],
) -> (Vec<Vec<Proposal<'a>>>, usize) {
    let (mut joined, mut dropped) = (Vec::<Vec<Proposal<'a>>>::new(), 0);
    let mut earlier: HashMap<&Value, ItemSupport> = HashMap::new();
    // Such as a contract's parties, which each piece names once however often it speaks of them.
    let is_set = lists.iter().all(|list| counts(list.value).values().all(|count| *count == 1));
    for list in lists {
        let items = list.value.as_array().into_iter().flatten().enumerate();
        let items = items.map(|(at, item)| list.inner(&at.to_string(), item));
        let items: Vec<_> = items.map(|item| (ItemSupport::of(&item, answers), item)).collect();
        let (owners, mut given) = (owners(&items), counts(list.value));
        let may_continue = items.first().is_some_and(|(_, first)| is_unlike_others(first, list));
        let (mut is_at_seam, mut kept) = (!joined.is_empty(), Vec::new());
        for (at, (support, mut item)) in items.into_iter().enumerate() {
            let (twin, given) = (earlier.get(item.value), given.entry(item.value).or_default());
            let has_own_row = support.row.is_some_and(|it| owners.get(&it.row) == Some(&at));
            let repeat = match joined.last_mut().filter(|_| is_at_seam) {
                Some(last)
                    if at == 0 && may_continue && support.continues(&item, &last[0], answers) =>
                {
                    last.push(item);
                    continue;
                }
                _ if is_set && twin.is_some() && support.is_mention => Some(Repeat::Doubled),
                Some(_) => twin.map(|twin| support.classify_repeat(twin, has_own_row, *given)),
                None => None,
            };
            match repeat {
                Some(Repeat::Doubled) => {
                    (*given, dropped) = (*given - 1, dropped + 1);
                    continue;
                }
                Some(Repeat::Unclear) => {
                    item.may_be_doubled =
                        kept.is_empty() && joined.last().is_some_and(|it| it[0].value == item.value)
                }
                Some(Repeat::Genuine) => {}
                None => is_at_seam = false,
            }
            kept.push((item.value, support));
            joined.push(vec![item]);
        }
        earlier.extend(kept);
    }
    (joined, dropped)
}

/// How often a list has each item.
fn counts(list: &Value) -> HashMap<&Value, usize> {
    let mut counts = HashMap::new();
    list.as_array().into_iter().flatten().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// An item that lacks just what later ones of its list lack too is whole. One with all their values
/// may be a heading that is repeated.
fn is_unlike_others(first: &Proposal<'_>, list: &Proposal<'_>) -> bool {
    fn lacking(item: &Value) -> Vec<&String> {
        members(item).filter(|(_, it)| !it.is_array() && is_blank(it)).map(|(key, _)| key).collect()
    }
    let (lacks, mut others) =
        (lacking(first.value), list.value.as_array().into_iter().flatten().skip(1));
    lacks.is_empty() || others.all(|other| lacking(other) != lacks)
}

pub(super) fn holds_list(item: &Value) -> bool {
    members(item).any(|(_, member)| member.is_array())
}

/// For each printed row, the first of the items that have the most values in it.
fn owners(items: &[(ItemSupport, Proposal<'_>)]) -> HashMap<usize, usize> {
    let mut owners = HashMap::new();
    for (at, (support, _)) in items.iter().enumerate() {
        let Some(Occurrence { row, .. }) = support.row else { continue };
        let owner = owners.entry(row).or_insert(at);
        if support.together > items[*owner].0.together {
            *owner = at;
        }
    }
    owners
}

enum Repeat {
    Genuine,
    Doubled,
    Unclear,
}

/// How an item's values are printed in its piece, apart from those of its own lists.
#[derive(Clone, Copy)]
struct ItemSupport {
    /// The row that holds the most of them, and how many.
    row: Option<Occurrence>,
    together: usize,
    /// How many are printed or should be.
    expected: usize,
    /// The most often that it can be printed, going by its rarest value.
    times: usize,
    /// It is only words, which sentences mention.
    is_mention: bool,
}

impl ItemSupport {
    fn of(item: &Proposal<'_>, answers: &[PieceAnswer<'_>]) -> Self {
        let (mut printed, mut missing) = (Vec::new(), 0);
        let is_own = |leaf: &Leaf<'_>| leaf.item.is_none() || item.value.is_array();
        for leaf in leaves(item.value, None).into_iter().filter(is_own) {
            let pointer = item.origin.pointer.clone() + &leaf.pointer;
            match answers[item.origin.piece].support.get(&pointer) {
                Some(Support::Printed(occurrence)) => printed.push(*occurrence),
                Some(Support::Missing) => missing += 1,
                Some(Support::Unknown) | None => {}
            }
        }
        printed.sort_by_key(|it| it.row);
        let most = printed.chunk_by(|a, b| a.row == b.row).max_by_key(|row| row.len());
        let most = most.unwrap_or_default();
        Self {
            row: most.first().copied(),
            together: most.len(),
            expected: printed.len() + missing,
            times: printed.iter().map(|it| it.times).min().unwrap_or(0),
            is_mention: !printed.is_empty()
                && printed.iter().all(|it| it.is_mention)
                && !holds_list(item.value),
        }
    }

    /// What it means that an earlier piece had the same item, printed as `twin`. This one's
    /// piece has `given` it so many times.
    fn classify_repeat(&self, twin: &Self, has_own_row: bool, given: usize) -> Repeat {
        let is_running = |support: &Self| support.row.is_some_and(|it| it.is_running);
        let says_so = |support: &Self| support.row.is_some_and(|it| it.is_carried_over);
        // A booking can have such words in its own text.
        let is_carried_over = says_so(self) && !says_so(twin);
        let is_worse = self.together < twin.together;
        if self.expected == 0 || twin.row.is_none() {
            Repeat::Unclear
        } else if is_carried_over || (is_running(self) && is_running(twin)) {
            Repeat::Doubled
        } else if has_own_row {
            // It may be misread, or be another row that the model left out.
            if is_worse { Repeat::Unclear } else { Repeat::Genuine }
        } else if is_worse || given > self.times {
            Repeat::Doubled
        } else if self.together == self.expected {
            // Several short items share a line.
            Repeat::Genuine
        } else {
            Repeat::Unclear
        }
    }

    /// Whether an item with a list is the rest of the one before the seam: it lacks what that has
    /// and says nothing else of it, or only repeats its heading.
    fn continues(
        &self,
        item: &Proposal<'_>,
        last: &Proposal<'_>,
        answers: &[PieceAnswer<'_>],
    ) -> bool {
        let is_single = |(_, value): &(&String, &Value)| !value.is_array() && !is_blank(value);
        let own = || members(item.value).filter(is_single);
        let shared = || own().filter(|(key, _)| !is_blank(&last.value[key]));
        let is_rest = if shared().next().is_some() {
            let repeat = self.classify_repeat(&Self::of(last, answers), self.row.is_some(), 1);
            shared().all(|(key, it)| loosely_equal(it, &last.value[key]))
                && matches!(repeat, Repeat::Doubled)
        } else {
            own().next().is_none() || members(last.value).any(|it| is_single(&it))
        };
        let has_items = |item: &Value| members(item).any(|(_, it)| it.is_array() && !is_blank(it));
        is_rest && holds_list(item.value) && (has_items(item.value) || has_items(last.value))
    }
}
