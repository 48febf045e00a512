//! Tells whether two documents have one layout, and one issuer.

use std::collections::BTreeSet;

use medialens_document::{
    Document,
    printed::{Conventions, Settings},
};
use serde::{Deserialize, Serialize};

use super::print::{Key, Print, Token, key, restored, stored};
use crate::{
    extraction::main_part,
    kinds::{AddressPart, Kind},
    mentions::Mention,
    statistics::median,
    view::View,
    vocabulary::{NameSort, group},
};

/// So many words of a first page are looked at. So many of its first and last ones are stored.
const MAX_WORDS: usize = 2_000;
const HEAD: usize = 60;
const FOOT: usize = 24;
const MAX_REPEATS: usize = 3;
/// Of the stored words, so many and this share must be in their places.
const MIN_WORDS: usize = 6;
const MIN_SHARE: f32 = 0.45;
/// So many are enough whatever their share, since the rest may be one sender's small print.
const ENOUGH_WORDS: usize = 24;
/// In heights of text: how far a word may be from its place, across and down.
const ACROSS: f32 = 1.5;
const DOWN: f32 = 0.7;
/// Tables and addresses vary in length, so up to this many blocks of so many words may each move.
const BLOCKS: usize = 4;
const BLOCK_WORDS: usize = 2;
/// So many first lines may name the issuer, and it is known by at most so many marks.
const LETTERHEAD: usize = 3;
const MAX_MARKS: usize = 24;
/// Of each so many marks, OCR may misread one.
const MARKS_TO_A_SLIP: usize = 5;

/// The words of a document's first page, and the marks of who wrote it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// Each with its place, in the order of their keys.
    words: Vec<(Key, i16, i16)>,
    /// Names, addresses, accounts and tax numbers.
    issuer: BTreeSet<Key>,
}

/// How an earlier document compares with this one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fit {
    /// That of its words which stand in their places here.
    pub share: f32,
    /// Whether one sender wrote both.
    pub is_same_issuer: bool,
    /// What its lengths are to be multiplied by. A scan's text has another height than its PDF's.
    pub(super) scale: f32,
}

impl Layout {
    /// With all of its words, to be compared with stored ones.
    pub fn of(document: &Document, settings: &Settings) -> Self {
        let pages = &main_part(document).pages;
        let first = pages.iter().find(|it| it.words().next().is_some()).or(pages.first());
        let first = Document::new(first.cloned().into_iter().collect());
        let conventions = Conventions::of(&first, settings);
        let view = View::new(&first, &conventions);
        let print = Print::new(&view);
        Self::new(print.tokens.iter().filter(|it| it.is_word).take(MAX_WORDS), &view)
    }

    /// With only some of the words that may be fixed, to be stored.
    pub(super) fn abridged(print: &Print, may_be_fixed: impl Fn(usize) -> bool) -> Self {
        let first = print.on_page(print.view.cells.first().map_or(0, |it| it.page));
        // A unit or a rate of tax stands in as many rows as there happen to be.
        let is_rare = |at: usize| {
            print
                .occurrences(print.tokens[at].key)
                .filter(|it| first.contains(it))
                .nth(MAX_REPEATS)
                .is_none()
        };
        let words = first
            .clone()
            .filter(|at| print.tokens[*at].is_word && is_rare(*at) && may_be_fixed(*at));
        let mut words = Vec::from_iter(words.map(|at| &print.tokens[at]));
        words.drain(
            HEAD.min(words.len())..words.len().saturating_sub(FOOT).max(HEAD.min(words.len())),
        );
        Self::new(words.into_iter(), print.view)
    }

    fn new<'a>(words: impl Iterator<Item = &'a Token>, view: &View) -> Self {
        let placed = |it: &Token| (it.key, stored(it.at.left), stored(it.at.middle));
        let mut words = Vec::from_iter(words.map(placed));
        words.sort_unstable();
        Self { words, issuer: issuer(view) }
    }

    /// Those of its words, each once.
    pub fn keys(&self) -> impl Iterator<Item = u32> {
        self.words.chunk_by(|a, b| a.0 == b.0).map(|same| same[0].0)
    }

    /// Whether a stored layout with so many keys may fit one that has `shared` of them. A word may
    /// stand in it several times.
    pub fn may_fit(shared: usize, keys: usize) -> bool {
        shared as f32 >= (MIN_SHARE * keys as f32).min(ENOUGH_WORDS as f32) / 2.0
    }

    /// `None` unless it has the layout of an earlier document.
    pub fn fit(&self, earlier: &Self) -> Option<Fit> {
        let (placed, scale) = self.placed(earlier)?;
        let share = placed as f32 / earlier.words.len() as f32;
        let is_same_issuer = self.has_issuer_of(earlier);
        (placed >= ENOUGH_WORDS || (placed >= MIN_WORDS && share >= MIN_SHARE)).then_some(Fit {
            share,
            is_same_issuer,
            scale,
        })
    }

    /// Whether one sender wrote both.
    pub fn has_issuer_of(&self, other: &Self) -> bool {
        let shared = self.issuer.intersection(&other.issuer).count();
        let differing = self.issuer.len() + other.issuer.len() - 2 * shared;
        shared > 0 && differing * (MARKS_TO_A_SLIP - 1) <= shared
    }

    /// Whether it may have the layout of another that has all of its words, its items' too.
    pub fn is_like(&self, other: &Self) -> bool {
        self.placed(other).is_some_and(|(placed, _)| {
            placed >= MIN_WORDS.max(other.words.len().min(HEAD + FOOT) / 4)
        })
    }

    /// How many words of another stand in their places here, and its scale.
    fn placed(&self, earlier: &Self) -> Option<(usize, f32)> {
        let places = |key: Key| {
            let start = self.words.partition_point(|it| it.0 < key);
            self.words[start..].iter().take_while(move |it| it.0 == key).map(place)
        };
        let once = earlier.words.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() == 1);
        let pairs = once.map(|same| (place(&same[0]), places(same[0].0)));
        let pairs = Vec::from_iter(pairs.filter_map(|(then, mut now)| {
            Some((then[0], now.next().filter(|_| now.next().is_none())?[0]))
        }));
        let (scale, offset) = line_through(&pairs)?;

        // For each word that is in its column, how far down it has moved.
        let moves = earlier.words.iter().enumerate().flat_map(|(at, word)| {
            let [x, y] = place(word);
            let is_in_column = move |now: &[f32; 2]| (now[0] - scale * x - offset).abs() < ACROSS;
            places(word.0).filter(is_in_column).map(move |now| (now[1] - scale * y, at))
        });
        Some((in_blocks(moves.collect()), scale))
    }
}

fn place(&(_, x, y): &(Key, i16, i16)) -> [f32; 2] {
    [x, y].map(restored)
}

/// The slope and the offset of the line that most points lie on, by Theil and Sen.
fn line_through(points: &[(f32, f32)]) -> Option<(f32, f32)> {
    /// Each point is paired with so many others, which must be this far from it.
    const PAIRED: usize = 4;
    const APART: f32 = 6.0;

    let pairs = (1..=PAIRED).flat_map(|step| points.iter().zip(points.iter().skip(step)));
    let slopes =
        pairs.filter(|(a, b)| (a.0 - b.0).abs() > APART).map(|(a, b)| (a.1 - b.1) / (a.0 - b.0));
    let slope = median(slopes.filter(|it| (0.4..2.5).contains(it))).unwrap_or(1.0);
    Some((slope, median(points.iter().map(|(x, y)| y - slope * x))?))
}

/// How many words have moved together with others. Each block after the first counts for one
/// word less, since any word can be moved to its place.
fn in_blocks(mut moves: Vec<(f32, usize)>) -> usize {
    moves.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut placed, mut blocks) = (BTreeSet::new(), 0_usize);
    while blocks < BLOCKS {
        let block = |start: usize| {
            let rest = &moves[start..];
            &rest[..rest.partition_point(|it| it.0 <= rest[0].0 + 2.0 * DOWN)]
        };
        let largest = (0..moves.len()).map(block).max_by_key(|it| it.len()).unwrap_or_default();
        if largest.len() < BLOCK_WORDS {
            break;
        }
        placed.extend(largest.iter().map(|it| it.1));
        blocks += 1;
        moves.retain(|it| !placed.contains(&it.1));
    }
    placed.len() - blocks.saturating_sub(1)
}

/// All that names a party on the first page, unless a label gives it to the addressee. Which party
/// wrote the page is not asked, since a mistake in that would make two senders one.
fn issuer(view: &View) -> BTreeSet<Key> {
    use Kind::{Address, Email, Iban, Phone, TaxNumber, Website};

    let first = view.cells.first().map(|it| it.page);
    let is_kept = |it: &Mention| {
        let addressees = group("addressees");
        Some(view.cells[it.cell()].page) == first
            && !(it.labels.has_any(addressees) || it.labels.context.has_any(addressees))
    };
    let is_firm = |it: &Mention| view.cells[it.cell()].has_mark(NameSort::Legal);
    let details = [Iban, TaxNumber, Email, Website, Phone, Address(AddressPart::Whole)];
    let details =
        details.into_iter().flat_map(|kind| kind.mentions(view)).filter(Mention::is_usual);
    let named =
        Kind::Name.mentions(view).into_iter().filter(is_firm).chain(details).filter(is_kept);
    let top = view.cells.iter().filter(|it| !it.text.contains(char::is_numeric) && !it.is_label());
    let top =
        top.take(LETTERHEAD).filter(|it| it.line as usize <= LETTERHEAD).map(|it| key(&it.text));
    top.chain(named.map(|it| key(view.text(&it.pieces[0])))).take(MAX_MARKS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Words side by side, in lines that stand at these heights.
    fn layout(words: u32, to_a_line: u32, down: impl Fn(u32) -> u32) -> Layout {
        let word = |at: u32| {
            let [x, y] = [8 * (at % to_a_line), down(at / to_a_line)].map(|it| stored(it as f32));
            (at, x, y)
        };
        Layout { words: (0..words).map(word).collect(), ..Layout::default() }
    }

    #[test]
    fn a_few_pairs_of_words_that_have_each_moved_are_no_layout() {
        let earlier = layout(16, 2, |line| 2 * line);
        assert!(layout(8, 2, |line| 2 * line + 5).fit(&earlier).is_some());
        assert!(layout(8, 2, |line| 7 * line).fit(&earlier).is_none());
        assert!(layout(16, 2, |line| 2 * line + 5 * (line / 2)).fit(&earlier).is_some());
    }
}
