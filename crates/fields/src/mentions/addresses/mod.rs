//! Postal addresses, over all of their lines.

mod line;
mod parts;

use std::iter;

pub(super) use line::AddressLine;

use super::Mention;
use crate::{
    kinds::AddressPart,
    scoring::{Feature, Features},
    view::{CellSlice, View},
};

const MAX_LINES: usize = 7;
/// The most heights between two pieces on one line, and down to a town after an empty line.
const MAX_GAP: f32 = 3.0;
/// The most words of a line that holds just a region or a country.
const SHORT: usize = 6;

pub(super) fn mentions(view: &View, part: AddressPart) -> Vec<Mention> {
    let mut lines: Vec<Option<AddressLine>> = view.cells.iter().map(AddressLine::of).collect();
    let mut mentions = Vec::new();
    for seed in 0..lines.len() {
        if !lines[seed].as_ref().is_some_and(|line| line.is_evident) {
            continue;
        }
        let cells = AddressFinder { view, lines: &lines }.around(seed);
        let own: Vec<(usize, AddressLine)> =
            cells.into_iter().filter_map(|at| Some((at, lines[at].take()?))).collect();
        let has = |what: fn(&AddressLine) -> bool| own.iter().any(|(_, line)| what(line));
        let features = Features::of(Feature::HasStreet, has(|it| it.has_street || it.has_house))
            .with(Feature::HasTown, has(|it| it.postcode.is_some() || it.has_area))
            .with(Feature::HasHouse, has(|it| it.has_street && it.has_house || it.has_premises));
        let mut pieces =
            own.iter().map(|(cell, line)| CellSlice { cell: *cell, range: line.range.clone() });
        let Some(first) = pieces.next() else { continue };
        let mut mention = Mention::new(view, first, features);
        match part {
            AddressPart::Whole => pieces.for_each(|piece| mention.push(view, piece, ", ")),
            part => {
                let Some(piece) = part.find(view, &own) else { continue };
                mention.text = view.text(&piece).into();
                mention.pieces = vec![piece];
            }
        }
        mention.fix_ocr_letters(view);
        mentions.push(mention);
    }
    mentions
}

/// Follows an address through the cells that no other has taken.
struct AddressFinder<'a> {
    view: &'a View<'a>,
    lines: &'a [Option<AddressLine>],
}

impl AddressFinder<'_> {
    /// The cells of the address that has this one.
    fn around(&self, seed: usize) -> Vec<usize> {
        let mut cells = vec![seed];
        while let Some(at) = self.before(cells[0]).filter(|at| self.precedes(*at, &cells)) {
            cells.insert(0, at);
        }
        let mut last = seed;
        while let Some(at) = self.after(last, seed).filter(|at| self.follows(*at, last, &cells)) {
            cells.push(at);
            last = at;
        }
        cells
    }

    fn line(&self, at: usize) -> Option<&AddressLine> {
        let line = self.lines[at].as_ref()?;
        (line.has_area || line.is_likely() || !self.view.cells[at].is_label()).then_some(line)
    }

    fn before(&self, at: usize) -> Option<usize> {
        let is_piece = |left: &usize| {
            self.view.gap(*left, at) < MAX_GAP
                && self.line(*left).is_some_and(AddressLine::is_likely)
        };
        self.view.cells[at].left.filter(is_piece).or(self.view.line_above(at))
    }

    /// The next piece on the line, or else the line under it or under the `first` piece.
    fn after(&self, at: usize, first: usize) -> Option<usize> {
        let (view, cell) = (self.view, &self.view.cells[at]);
        let is_piece = |right: &usize| {
            view.gap(at, *right) < MAX_GAP
                && self.line(*right).is_some_and(|it| it.is_likely() || it.has_area)
        };
        let is_town = |below: &usize| {
            view.pitch(at, *below) < MAX_GAP
                && self.line(*below).is_some_and(|it| it.has_town && !it.has_street)
        };
        (cell.right.filter(is_piece).or(view.line_below(at)))
            .or(cell.below.filter(is_town))
            .or(view.line_below(first).filter(|below| *below > at))
    }

    /// Whether a cell is the line of an address before these.
    fn precedes(&self, at: usize, cells: &[usize]) -> bool {
        let (Some(line), Some(next)) = (self.line(at), self.line(cells[0])) else { return false };
        // A name may have a street's word in it, but no name stands over it then.
        let is_under_name = self.view.line_above(at).is_some();
        let is_told =
            self.view.cells[at].text.contains(char::is_numeric) || line.ends_open || line.is_first;
        let starts =
            (is_told && line.is_likely()) || (is_under_name && (line.has_street || line.ends_open));
        let is_start = |it: &AddressLine| it.has_house && !it.is_last && it.postcode.is_none();
        let is_between =
            !line.is_first && self.before(at).and_then(|it| self.line(it)).is_some_and(is_start);
        has_room(cells, at)
            && !next.is_first
            && !line.is_last
            && !line.has_town
            && (starts || is_between)
    }

    /// Whether a cell is the line of an address after these, which end in `last`.
    fn follows(&self, at: usize, last: usize, cells: &[usize]) -> bool {
        let (Some(previous), Some(line)) = (self.line(last), self.line(at)) else { return false };
        let is_town = |it: &AddressLine| it.has_town || (it.postcode.is_some() && !line.has_town);
        let has_town = cells.iter().filter_map(|at| self.line(*at)).any(is_town);
        let cell = &self.view.cells[at];
        let is_short = cell.words.len() <= SHORT && !cell.text.contains(':');
        let closes = is_short && (line.has_area || previous.ends_open);
        let leads_on = || {
            let further = iter::successors(self.after(at, at), |at| self.after(*at, *at)).take(2);
            let further = further.map_while(|at| self.line(at));
            further.take_while(|it| !it.is_first).any(|it| it.has_town || it.has_area)
        };
        let belongs = match line.postcode {
            Some(_) => !has_town,
            None if has_town => closes,
            None => closes || line.has_street || line.has_premises || leads_on(),
        };
        has_room(cells, at) && !previous.is_last && !line.is_first && belongs
    }
}

fn has_room(cells: &[usize], at: usize) -> bool {
    cells.len() < MAX_LINES && !cells.contains(&at)
}
