//! A value's place, by the words around it. On another document those words vote for the place.

use serde::{Deserialize, Serialize};

use super::{
    edges::Edges,
    print::{Extent, Key, Print, restored, stored},
};
use crate::view::CellSlice;

/// So many words vote, and the places that so many of the first point to are tried.
const ANCHORS: usize = 20;
const LEADING: usize = 8;
/// In heights of text, the distance at which a word counts half.
const NEAR: f32 = 5.0;
/// A word that is not on the new page still counts this much against a place. It may have been
/// part of another value.
const MISSING: f32 = 0.3;
/// The share of the votes from which a place may be the spot, and that from which it surely is.
const POSSIBLE: f32 = 0.3;
const SURE: f32 = 0.6;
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
    /// The nearest first.
    anchors: Vec<Anchor>,
    /// Whether the value was one that its kind's pattern finds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_mention: bool,
    #[serde(flatten)]
    pub edges: Edges,
}

/// A word, how far it lay to the right of the value's start and below it, and its weight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Anchor(Key, i16, i16, u8);

/// Where a spot lies on another document.
pub(super) struct Site {
    pub at: Extent,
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
        let words = print
            .on_page(own.page)
            .filter(|at| print.tokens[*at].is_word && !inside.contains(at) && may_be_fixed(*at));
        let anchor = |at: usize| {
            let word = &print.tokens[at];
            let (across, down) = (word.at.left - own.left, word.at.middle - own.middle);
            let weight = (255.0 * weight(word.at, own)).ceil() as u8;
            Anchor(word.key, stored(across), stored(down), weight)
        };
        let mut anchors = Vec::from_iter(words.map(anchor));
        anchors.sort_by_key(|it| std::cmp::Reverse(it.3));
        anchors.truncate(ANCHORS);
        let edges = Edges::of(print, pieces);
        Self {
            pages: pages_around(print, own.page),
            width: stored(own.right - own.left),
            anchors,
            is_mention: false,
            edges,
        }
    }

    /// The likeliest first. `scale` is that of the spot's document.
    pub fn sites(&self, print: &Print, scale: f32) -> Vec<Site> {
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
            let is_on_page = around[0] == self.pages[0] || around[1] == self.pages[1];
            let share = votes.iter().map(|(it, _)| f32::from(it.3)).sum::<f32>() / whole;
            Some(Site {
                at: votes.first().map(|(nearest, token)| pointed(nearest, *token))?,
                strength: share * if is_on_page { 1.0 } else { OTHER_PAGE },
                fixed: votes.into_iter().map(|(_, token)| token).collect(),
            })
        };
        let leading = self.anchors.iter().filter(|it| is_printed(it)).take(LEADING);
        let tried = leading.flat_map(|it| print.occurrences(it.0).map(|token| pointed(it, token)));
        let mut all = Vec::from_iter(tried.filter_map(site));
        all.sort_by(|a, b| b.strength.total_cmp(&a.strength));

        let least = all.first().map_or(0.0, |best| RIVALLING * best.strength).max(POSSIBLE);
        let mut sites = Vec::<Site>::new();
        for site in all.into_iter().take_while(|it| it.strength > least) {
            let is_new =
                sites.iter().all(|it| !it.at.is_level_with(site.at) || it.at.gap(site.at) > 0.0);
            let strength = ((site.strength - POSSIBLE) / (SURE - POSSIBLE)).min(1.0);
            sites.extend((is_new && sites.len() < SITES).then_some(Site { strength, ..site }));
        }
        sites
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

fn pages_around(print: &Print, page: usize) -> [usize; 2] {
    let cells = &print.view.cells;
    let [first, last] = [cells.first(), cells.last()].map(|it| it.map_or(page, |it| it.page));
    [page - first, last - page]
}
