//! Where a value starts and ends, by the words beside it and below it.

use serde::{Deserialize, Serialize};

use super::{
    print::{Key, Print},
    spot::Site,
};
use crate::{
    mentions::trimmed,
    view::{CellSlice, View},
};

/// In heights of text: how far a value may lie beside its site.
pub(super) const REACH: f32 = 1.5;
/// A value may have so many more lines than it had.
const MORE_LINES: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Edges {
    /// The tokens next to it in its cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Key>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Key>,
    /// The first token of the next cell under it.
    #[serde(skip_serializing_if = "Option::is_none")]
    below: Option<Key>,
    /// Whether it ended its block of lines.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_last: bool,
    /// Whether it was a number in one cell.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_figure: bool,
    /// For each line under its first: nothing if it was the value's, and else its first token.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<Option<Key>>,
    /// What the user puts between its lines, if more than a space.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
}

/// The words at a site.
pub(super) struct Span {
    pub pieces: Vec<CellSlice>,
    /// Whether it ends as the value did.
    pub is_bounded: bool,
}

impl Edges {
    pub fn of(print: &Print, pieces: &[CellSlice]) -> Self {
        let (view, first, last) = (print.view, &pieces[0], &pieces[pieces.len() - 1]);
        let beside = |piece: &CellSlice, at: Option<usize>| {
            at.filter(|at| print.of_cell(piece.cell).contains(at)).map(|at| print.tokens[at].key)
        };
        let is_own = |cell: usize| pieces.iter().any(|it| it.cell == cell);
        let mut under = Vec::from_iter(view.walk(first.cell, |it| it.below).take(3 * pieces.len()));
        under.truncate(under.iter().rposition(|it| is_own(*it)).map_or(0, |at| at + 1));
        let line =
            |cell: &usize| (!is_own(*cell)).then(|| print.first_key(*cell).unwrap_or_default());
        let end = *under.last().unwrap_or(&first.cell);
        Self {
            before: beside(first, print.within(first).next().and_then(|at| at.checked_sub(1))),
            after: beside(last, print.within(last).next_back().map(|at| at + 1)),
            below: view.cells[end].below.and_then(|it| print.first_key(it)),
            is_last: view.line_below(end).is_none(),
            is_figure: pieces.len() == 1 && is_figure(view.text(first)),
            lines: under.iter().map(line).collect(),
            joint: None,
        }
    }

    /// `None` if the site is empty. Only text `may_wrap`.
    pub fn span(&self, print: &Print, site: &Site, may_wrap: bool) -> Option<Span> {
        let mut tokens = self.first_line(print, site);
        let end = self
            .after
            .filter(|_| self.lines.is_empty())
            .map(|after| tokens.iter().skip(1).position(|at| print.tokens[*at].key == after));
        if let Some(Some(end)) = end {
            tokens.truncate(end + 1);
        }
        let cells =
            tokens.chunk_by(|a, b| print.tokens[*a].slice.cell == print.tokens[*b].slice.cell);
        let mut pieces = Vec::from_iter(cells.map(|own| slice(print, own[0], own[own.len() - 1])));
        let (first, is_bounded) = (pieces.first()?.cell, end != Some(None));
        let text = print.view.text(&pieces[0]);
        if !text.contains(char::is_alphanumeric) || (self.is_figure && !is_figure(text)) {
            return None;
        }
        if may_wrap && !self.is_figure && end.is_none() {
            let lines = self.further_lines(print, site, first);
            if let Some(last) = pieces.last_mut().filter(|_| !lines.is_empty()) {
                last.range.end = print.view.cells[last.cell].text.len();
            }
            pieces.extend(lines.into_iter().map(|it| print.view.whole(it)));
        }
        Some(Span { pieces, is_bounded })
    }

    /// Without what follows the first token that is fixed.
    fn first_line(&self, print: &Print, site: &Site) -> Vec<usize> {
        let level =
            print.on_page(site.at.page).filter(|at| print.tokens[*at].at.is_level_with(site.at));
        let mut cells = Vec::from_iter(level.map(|at| print.tokens[at].slice.cell));
        cells.dedup();
        let distance = |cell: &usize| site.distance(print.extent(&print.view.whole(*cell)));
        let nearest = cells
            .iter()
            .filter_map(|it| Some((distance(it)?, *it)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let is_own = |cell: &usize| {
            nearest.is_some_and(|it| it.1 == *cell)
                || (!self.is_figure && distance(cell).is_some_and(|it| it < 0.0))
        };
        cells.retain(is_own);
        let line = Vec::from_iter(cells.into_iter().flat_map(|it| print.of_cell(it)));

        let from_start = |at: usize| (print.tokens[at].at.left - site.at.left).abs();
        let is_fixed = |at: &usize| site.fixed.contains(at);
        let is_label = |at: &usize| {
            let token = &print.tokens[*at];
            let is_before =
                Some(token.key) == self.before && token.at.right < site.at.left + 2.0 * REACH;
            is_before || (is_fixed(at) && token.at.left < site.at.left)
        };
        let start = match line.iter().rposition(is_label) {
            Some(label) => label + 1,
            None if self.before.is_none() => 0,
            None => (0..line.len())
                .min_by(|a, b| from_start(line[*a]).total_cmp(&from_start(line[*b])))
                .unwrap_or(0),
        };
        let is_end = |at: &usize| is_fixed(at) && Some(print.tokens[*at].key) != self.after;
        let own = Vec::from_iter(line[start..].iter().copied().take_while(|at| !is_end(at)));
        // The number of the next box's label.
        let is_label_start =
            line.get(start + own.len()).zip(own.first()).is_some_and(|(next, first)| {
                self.before.is_none()
                    && print.tokens[*next].slice.cell == print.tokens[*first].slice.cell
                    && own.len() == 1
            });
        if is_label_start || own.first().is_some_and(is_fixed) { Vec::new() } else { own }
    }

    /// All down to what ended the value: a certain word, or else a gap or a label. If that does not
    /// come, as many as it had.
    fn further_lines(&self, print: &Print, site: &Site, first: usize) -> Vec<usize> {
        let (view, mut lines, mut last) = (print.view, Vec::new(), first);
        for step in 0..=self.lines.len() + MORE_LINES {
            let next = view.cells[last].below;
            let key = next.and_then(|it| print.first_key(it));
            let is_fixed = |it: &usize| {
                !self.lines.contains(&key) && print.of_cell(*it).any(|it| site.fixed.contains(&it))
            };
            // Lines that were apart may be so again.
            let goes_on = |it: &usize| {
                step < self.lines.len()
                    || (view.line_below(last).is_some() && !has_label(view, *it))
            };
            let next = next.filter(|it| goes_on(it) && !is_fixed(it));
            if (key.is_some() && key == self.below) || (next.is_none() && self.is_last) {
                return lines;
            }
            let Some(next) = next else { break };
            lines.extend((!self.lines.contains(&key)).then_some(next));
            last = next;
        }
        lines.truncate(self.own_lines());
        lines
    }

    fn own_lines(&self) -> usize {
        self.lines.iter().filter(|it| it.is_none()).count()
    }
}

/// Whether a cell has a label with a colon in it, or just before it.
fn has_label(view: &View, cell: usize) -> bool {
    let is_label =
        |left: usize| view.cells[left].text.ends_with(':') && view.gap(left, cell) < 2.0 * REACH;
    view.cells[cell].colons().next().is_some() || view.cells[cell].left.is_some_and(is_label)
}

pub(super) fn is_figure(text: &str) -> bool {
    text.matches(char::is_numeric).count() > text.matches(char::is_alphabetic).count()
}

/// From one token of a cell to another, with the signs and brackets that touch them.
pub(super) fn slice(print: &Print, first: usize, last: usize) -> CellSlice {
    let (cell, own) = (print.tokens[first].slice.cell, |at: usize| &print.tokens[at].slice.range);
    let (text, all) = (&print.view.cells[cell].text, print.of_cell(cell));
    let start = if first == all.start { 0 } else { own(first).start };
    let end = if last + 1 == all.end { text.len() } else { own(last).end };
    let range = trimmed(text, start..end);
    CellSlice { cell, range: range.start.min(own(first).start)..range.end.max(own(last).end) }
}
