//! A value's place, by the words around it. On another document those words vote for the place.

use serde::{Deserialize, Serialize};

use super::{
    Fit,
    edges::{Edges, REACH, is_figure},
    print::{Extent, Key, Print, START, restored, stored},
};
use crate::view::CellSlice;

/// So many words vote, and the places that so many of the first point to are tried.
const ANCHORS: usize = 16;
const LEADING: usize = 8;
/// In heights of text, the distance at which a word counts half.
const NEAR: f32 = 5.0;
/// So many first lines are placed by the start of the page.
const LETTERHEAD: u32 = 3;
/// A label counts so many times as much as all the rest, which a change to a form may move away from it.
const LABEL: f32 = 1.3;
/// A word that is not on the new page still counts this much against a place. It may have been
/// part of another value.
const MISSING: f32 = 0.3;
/// The share of the votes from which a place may be the spot, and that from which it surely is.
const POSSIBLE: f32 = 0.3;
const SURE: f32 = 0.6;
/// A document that shares less of its layout may set its values otherwise at the same labels. A place
/// then needs so much more, which a label alone cannot give.
const PARTIAL: f32 = 0.4;
const BEYOND_LABEL: f32 = 0.35;
/// Places with this share of the best one's votes are kept too, up to so many.
const RIVALLING: f32 = 0.9;
const SITES: usize = 3;
/// What a place keeps on another page than the one that the spot was on.
const OTHER_PAGE: f32 = 0.85;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Spot {
    /// So many pages came before it and after it.
    pages: [usize; 2],
    width: i16,
    /// How far a label above it reached to its left and to its right. One hand writes at the start of a
    /// box, and another at its end.
    room: [i16; 2],
    /// The nearest first.
    anchors: Vec<Anchor>,
    /// Whether the value was one that its kind's pattern finds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_mention: bool,
    /// Whether its cell read as a label, as one that says `Service` does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_like_label: bool,
    /// The only text that it is about. `None` at a label is no value, but what stands there next may be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<Key>,
    #[serde(flatten)]
    pub edges: Edges,
}

/// A word, how far it lay to the right of the value's start and below it, and its weight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Anchor(Key, i16, i16, u8);

/// Where a spot lies on another document.
pub(super) struct Site {
    pub at: Extent,
    /// The same with the room of its spot.
    room: Extent,
    /// From 0 to 1, how surely.
    pub strength: f32,
    /// The tokens that voted for it, and so are none of its value.
    pub fixed: Vec<usize>,
}

impl Spot {
    /// That of a value with these pieces, of which there must be one.
    pub fn of(print: &Print, pieces: &[CellSlice], may_be_fixed: &dyn Fn(usize) -> bool) -> Self {
        let lines = Vec::from_iter(pieces.iter().map(|it| print.extent(it)));
        let right = lines.iter().filter(|it| it.is_level_with(lines[0])).map(|it| it.right);
        let own = Extent { right: right.fold(lines[0].right, f32::max), ..lines[0] };
        let inside = Vec::from_iter(pieces.iter().flat_map(|it| print.within(it)));
        let is_word =
            |at: usize| print.tokens[at].is_word && !inside.contains(&at) && may_be_fixed(at);
        let label = label_of(print, &pieces[0], &is_word);
        let is_label = |at: usize| {
            let word = &print.tokens[at];
            Some(word.slice.cell) == label
                && (word.at.left < own.left || !word.at.is_level_with(own))
        };
        let words = print.on_page(own.page).filter(|at| is_word(*at));
        let mut words = Vec::from_iter(words.map(|at| (at, weight(print.tokens[at].at, own))));
        words.sort_by(|a, b| is_label(b.0).cmp(&is_label(a.0)).then(b.1.total_cmp(&a.1)));
        words.truncate(ANCHORS);
        let (of_label, rest) = words.split_at(words.partition_point(|it| is_label(it.0)));
        let sum = |all: &[(usize, f32)]| all.iter().map(|it| it.1).sum::<f32>();
        let factor = (LABEL * sum(rest) / sum(of_label)).max(1.0);
        words.iter_mut().filter(|it| is_label(it.0)).for_each(|it| it.1 *= factor);

        let above =
            label.map(|it| print.extent(&print.view.whole(it))).filter(|it| !it.is_level_with(own));
        let room = above
            .map_or([0.0; 2], |it| [own.left - it.left, it.right - own.right])
            .map(|it| stored(it.max(0.0)));
        let most = words.iter().map(|it| it.1).fold(f32::EPSILON, f32::max);
        let anchor = |key, at: Extent, weight: f32| {
            let (across, down) = (at.left - own.left, at.middle - own.middle);
            Anchor(key, stored(across), stored(down), (255.0 * weight / most).ceil() as u8)
        };
        let anchors = words
            .iter()
            .map(|(at, weight)| anchor(print.tokens[*at].key, print.tokens[*at].at, *weight));
        // Nothing stands above a letterhead, and what stands under it varies in length.
        let is_at_top = label.is_none() && print.view.cells[pieces[0].cell].line <= LETTERHEAD;
        let first = print.tokens.first().filter(|it| is_at_top && it.at.page == own.page);
        let start = first.map(|it| [anchor(START, it.at, most); 3]);
        // `Advertiser` is another label than `Advertiser code`.
        let whole = label.filter(|it| *it != pieces[0].cell).and_then(|cell| {
            Some(anchor(
                print.key_of_cell(cell),
                print.tokens[print.of_cell(cell).next()?].at,
                most / 2.0,
            ))
        });
        let anchors = start.into_iter().flatten().chain(anchors).chain(whole).collect();
        let edges = Edges::of(print, pieces);
        Self {
            pages: pages_around(print, own.page),
            width: stored(own.right - own.left),
            room,
            anchors,
            is_mention: false,
            is_like_label: print.view.cells[pieces[0].cell].is_label(),
            only: None,
            edges,
        }
    }

    /// The likeliest first. `fit` is that of the spot's document.
    pub fn sites(&self, print: &Print, Fit { scale, share, .. }: Fit) -> Vec<Site> {
        let more = if share < PARTIAL { BEYOND_LABEL } else { 0.0 };
        let pointed = |&Anchor(_, across, down, _): &Anchor, token: usize| {
            let word = print.tokens[token].at;
            let left = word.left - scale * restored(across);
            let middle = word.middle - scale * restored(down);
            Extent { left, right: left + scale * restored(self.width), middle, ..word }
        };
        let is_printed = |it: &Anchor| print.occurrences(it.0).next().is_some();
        let counted = |it: &Anchor| f32::from(it.3) * if is_printed(it) { 1.0 } else { MISSING };
        let whole: f32 = self.anchors.iter().map(counted).sum();
        let site = |tried: Extent| {
            let votes = self.anchors.iter().filter_map(|anchor| {
                let is_for = |token: &usize| anchor.agrees(pointed(anchor, *token), tried);
                Some((anchor, print.occurrences(anchor.0).find(is_for)?))
            });
            let votes = Vec::from_iter(votes);
            let around = pages_around(print, tried.page);
            let is_on_page = around[0] == self.pages[0]
                || (around[1] == self.pages[1] && (self.edges.is_figure || self.pages[0] > 0));
            let share = votes.iter().map(|(it, _)| f32::from(it.3)).sum::<f32>() / whole;
            let at = votes.first().map(|(nearest, token)| pointed(nearest, *token))?;
            let [before, after] = self.room.map(|it| scale * restored(it));
            Some(Site {
                at,
                room: Extent { left: at.left - before, right: at.right + after, ..at },
                strength: share * if is_on_page { 1.0 } else { OTHER_PAGE },
                fixed: votes
                    .into_iter()
                    .filter(|(it, _)| it.0 != START)
                    .map(|(_, token)| token)
                    .collect(),
            })
        };
        let leading = self.anchors.iter().filter(|it| is_printed(it)).take(LEADING);
        let tried = leading.flat_map(|it| print.occurrences(it.0).map(|token| pointed(it, token)));
        let mut all = Vec::from_iter(tried.filter_map(site));
        all.sort_by(|a, b| b.strength.total_cmp(&a.strength));

        let least = all.first().map_or(0.0, |best| RIVALLING * best.strength).max(POSSIBLE + more);
        let mut sites = Vec::<Site>::new();
        for site in all.into_iter().take_while(|it| it.strength > least) {
            let is_new =
                sites.iter().all(|it| !it.at.is_level_with(site.at) || it.at.gap(site.at) > 0.0);
            let strength = ((site.strength - POSSIBLE - more) / (SURE - POSSIBLE)).min(1.0);
            sites.extend((is_new && sites.len() < SITES).then_some(Site { strength, ..site }));
        }
        sites
    }
}

impl Site {
    /// `None` unless some words may be its value. It is negative if they lie on it.
    pub fn distance(&self, words: Extent) -> Option<f32> {
        let (gap, width) = (words.gap(self.at), |it: Extent| it.right - it.left);
        match () {
            _ if !words.is_level_with(self.at) => None,
            _ if -2.0 * gap > width(words).min(width(self.at)) => Some(gap),
            // That is the end of the box before.
            _ if width(self.room) > width(self.at) && words.right < self.room.left + REACH => None,
            _ => Some(words.gap(self.room))
                .filter(|it| *it < REACH)
                .map(|it| 1.0 / (REACH + 1.0 - it)),
        }
    }
}

impl Anchor {
    /// A far word is less exact, on a scan above all.
    fn agrees(&self, pointed: Extent, tried: Extent) -> bool {
        let [across, down] = [self.1, self.2].map(|it| restored(it).abs());
        pointed.page == tried.page
            && (pointed.left - tried.left).abs() < 1.5 + 0.06 * across
            && (pointed.middle - tried.middle).abs() < 0.55 + 0.03 * down + 0.01 * across
    }
}

/// From 0 to 1. A label stands before its value or above it, and so moves with it.
fn weight(word: Extent, value: Extent) -> f32 {
    let (across, down) = (word.gap(value).max(0.0), word.middle - value.middle);
    let (distance, share) = match () {
        _ if word.is_level_with(value) && word.left < value.left => (across / 3.0, 1.0),
        _ if down < 0.0 && across < 1.0 => (-down, 0.8),
        _ => (across.hypot(1.5 * down), 0.4),
    };
    share / (1.0 + (distance / NEAR).powi(2))
}

/// The cell that labels a value: the first with words before it on its line if that reads as a label,
/// or else a short one right above it or before it.
fn label_of(print: &Print, first: &CellSlice, is_word: &dyn Fn(usize) -> bool) -> Option<usize> {
    const MAX_WORDS: usize = 5;

    let (view, start) = (print.view, print.within(first).next().unwrap_or(usize::MAX));
    let has_words = |cell: &usize| {
        print.of_cell(*cell).any(|at| is_word(at) && (*cell != first.cell || at < start))
    };
    let is_sure = |cell: &usize| {
        let own = &view.cells[*cell];
        *cell == first.cell || own.is_label() || own.meaning().is_known()
    };
    let is_short = |cell: &usize| view.cells[*cell].words.len() <= MAX_WORDS;
    let before =
        [first.cell].into_iter().chain(view.walk(first.cell, |it| it.left)).find(has_words);
    let above = view.cells[first.cell]
        .above
        .filter(|it| has_words(it) && view.pitch(*it, first.cell) < NEAR / 2.0 + 0.5);
    // Figures between them make a row, whose distance from its column's head varies.
    let starts_row = |cell: &usize| {
        is_short(cell)
            && view.cells[first.cell]
                .left
                .is_some_and(|it| it != *cell && is_figure(&view.cells[it].text))
            && is_figure(view.text(first))
    };
    let sure = before.filter(|it| is_sure(it) || starts_row(it)).or(above.filter(is_sure));
    sure.or(above.filter(is_short)).or(before.filter(is_short))
}

fn pages_around(print: &Print, page: usize) -> [usize; 2] {
    let cells = &print.view.cells;
    let [first, last] = [cells.first(), cells.last()].map(|it| it.map_or(page, |it| it.page));
    [page - first, last - page]
}
