//! What a value's place and type say of it, whichever field asks.

use std::collections::HashMap;

use crate::{
    mentions::Mention,
    scoring::{Feature, Features},
    view::{TextCell, View},
    vocabulary::bare,
};

/// The confidence of OCR under which a word is often noise.
const HARDLY_READ: f32 = 0.4;
/// A cell of more words is a sentence, and a line with so many figures a table's row.
const SENTENCE: usize = 8;
const ROW: usize = 3;
/// The most heights from a title down to its number.
const UNDER_TITLE: f32 = 2.5;

/// Adds those of all the values of a kind.
pub(super) fn describe(view: &View, mentions: &mut [Mention]) {
    let mut counts = HashMap::<String, f32>::new();
    mentions.iter().for_each(|it| *counts.entry(bare(&it.text)).or_default() += 1.0);
    for mention in mentions {
        let repeats = Features::of(Feature::Repeats, counts[&bare(&mention.text)].ln());
        mention.features = repeats.and(&mention.features).and(&features(view, mention));
    }
}

pub(super) fn features(view: &View, mention: &Mention) -> Features {
    let (at, cell) = (mention.cell(), &view.cells[mention.cell()]);
    let confidences =
        || mention.pieces.iter().flat_map(|piece| view.words(piece)).map(|it| it.confidence);
    let line =
        view.walk(at, |it| it.left).take(2 * ROW).chain(view.walk(at, |it| it.right).take(2 * ROW));
    let is_figure = |cell: &TextCell| cell.words.len() < 3 && cell.text.contains(char::is_numeric);
    let mut words = cell.words.iter().filter(|(_, it)| it.text.contains(char::is_alphabetic));
    Features::of(Feature::Position, at as f32 / view.cells.len() as f32)
        .with(Feature::LaterPage, cell.page != view.cells[0].page)
        .with(Feature::Size, (cell.frame.height / view.text_height).log2().clamp(-1.0, 1.0))
        .with(Feature::InSentence, words.nth(SENTENCE).is_some())
        .with(Feature::InRow, line.filter(|it| is_figure(&view.cells[*it])).count() + 1 >= ROW)
        .with(Feature::InFurniture, cell.is_furniture)
        .with(Feature::Noise, confidences().all(|it| it < HARDLY_READ))
        .with(Feature::Unsure, 1.0 - confidences().fold(1.0, f32::min))
}

/// Whether a value stands in the document's title, beside it or right under it.
pub(super) fn is_at_title(view: &View, mention: &Mention) -> bool {
    let (at, cell) = (mention.cell(), &view.cells[mention.cell()]);
    let above = cell.above.filter(|above| view.pitch(*above, at) < UNDER_TITLE);
    view.title_cell.is_some() && [Some(at), cell.left, above].contains(&view.title_cell)
}
