//! What happens to a list where one piece ends and the next begins.
//!
//! Pieces do not overlap, so an item that an earlier piece gave too is a true repeat if its piece
//! prints it in a row of its own. It is doubled if that row is a repeated header, says that it is
//! carried over, or is not there. In doubt it is kept, for review.

use std::collections::HashMap;

use serde_json::Value;

use super::{Answer, Backing, Offer, Printing, is_blank};
use crate::schema::{Leaf, keywords::members, leaves, shape::alike};

/// The items of all the lists in order, each as the parts that it was given in.
pub(super) fn join<'a>(lists: &[Offer<'a>], answers: &[Answer<'_>]) -> Vec<Vec<Offer<'a>>> {
    let mut joined: Vec<Vec<Offer<'a>>> = Vec::new();
    let mut earlier: HashMap<&Value, Print> = HashMap::new();
    for list in lists {
        let items = list.value.as_array().into_iter().flatten().enumerate();
        let items = items.map(|(at, item)| list.inner(&at.to_string(), item));
        let items: Vec<_> = items.map(|item| (Print::of(&item, answers), item)).collect();
        let owners = owners(&items);
        let (mut is_at_seam, mut kept) = (!joined.is_empty(), Vec::new());
        for (at, (print, mut item)) in items.into_iter().enumerate() {
            if let Some(last) = joined.last_mut().filter(|_| is_at_seam) {
                if at == 0 && print.continues(&item, &last[0], answers) {
                    last.push(item);
                    continue;
                }
                let twin = earlier.get(item.value);
                let has_own_row = print.row.is_some_and(|it| owners.get(&it.row) == Some(&at));
                match twin.map(|twin| print.against(twin, has_own_row)) {
                    Some(Repeat::Doubled) => continue,
                    Some(Repeat::Unclear) => item.may_be_doubled = last[0].value == item.value,
                    Some(Repeat::True) => {}
                    None => is_at_seam = false,
                }
            }
            kept.push((item.value, print));
            joined.push(vec![item]);
        }
        earlier.extend(kept);
    }
    joined
}

pub(super) fn holds_list(item: &Value) -> bool {
    members(item).any(|(_, member)| member.is_array())
}

/// For each printed row, the first of the items that have the most values in it.
fn owners(items: &[(Print, Offer<'_>)]) -> HashMap<usize, usize> {
    let mut owners = HashMap::new();
    for (at, (print, _)) in items.iter().enumerate() {
        let Some(Printing { row, .. }) = print.row else { continue };
        let owner = owners.entry(row).or_insert(at);
        if print.together > items[*owner].0.together {
            *owner = at;
        }
    }
    owners
}

enum Repeat {
    True,
    Doubled,
    Unclear,
}

/// How an item's values are printed in its piece, apart from those of its own lists.
#[derive(Clone, Copy)]
struct Print {
    /// The row that holds the most of them, and how many.
    row: Option<Printing>,
    together: usize,
    /// How many are printed or should be.
    expected: usize,
}

impl Print {
    fn of(item: &Offer<'_>, answers: &[Answer<'_>]) -> Self {
        let (mut printed, mut missing) = (Vec::new(), 0);
        let is_own = |leaf: &Leaf<'_>| leaf.item.is_none() || item.value.is_array();
        for leaf in leaves(item.value, None).into_iter().filter(is_own) {
            let pointer = item.origin.pointer.clone() + &leaf.pointer;
            match answers[item.origin.piece].backing.get(&pointer) {
                Some(Backing::Printed(printing)) => printed.push(*printing),
                Some(Backing::Missing) => missing += 1,
                Some(Backing::Unknown) | None => {}
            }
        }
        printed.sort_by_key(|it| it.row);
        let most = printed.chunk_by(|a, b| a.row == b.row).max_by_key(|row| row.len());
        let most = most.unwrap_or_default();
        Self { row: most.first().copied(), together: most.len(), expected: printed.len() + missing }
    }

    /// What it means that an earlier piece had the same item, printed as `twin`.
    fn against(&self, twin: &Self, has_own_row: bool) -> Repeat {
        let is_running = |print: &Self| print.row.is_some_and(|it| it.is_running);
        let is_carried_over = self.row.is_some_and(|it| it.is_carried_over);
        let is_worse = self.together < twin.together;
        if self.expected == 0 || twin.row.is_none() {
            Repeat::Unclear
        } else if is_carried_over || (is_running(self) && is_running(twin)) {
            Repeat::Doubled
        } else if has_own_row {
            // It may be misread, or be another row that the model left out.
            if is_worse { Repeat::Unclear } else { Repeat::True }
        } else if is_worse || (self.together == self.expected && self.expected > 1) {
            Repeat::Doubled
        } else {
            // Several short items may share a line.
            Repeat::Unclear
        }
    }

    /// Whether an item with a list is the rest of the one before the seam: it lacks what that has
    /// and says nothing else of it, or only repeats its heading.
    fn continues(&self, item: &Offer<'_>, last: &Offer<'_>, answers: &[Answer<'_>]) -> bool {
        let is_single = |(_, value): &(&String, &Value)| !value.is_array() && !is_blank(value);
        let own = || members(item.value).filter(is_single);
        let shared = || own().filter(|(key, _)| !is_blank(&last.value[key]));
        let is_rest = if shared().next().is_some() {
            let repeat = self.against(&Self::of(last, answers), self.row.is_some());
            shared().all(|(key, it)| alike(it, &last.value[key]))
                && matches!(repeat, Repeat::Doubled)
        } else {
            own().next().is_none() || members(last.value).any(|it| is_single(&it))
        };
        is_rest && holds_list(item.value) && last.value.is_object()
    }
}
