//! Column heads that are turned by a quarter, to fit narrow columns.

use super::{Area, PlacedWord, rows};

const MAX_WORDS: usize = 10;

/// Takes those of the `turned` words that stand in a row over the `body`'s, and sets them level,
/// each in the width that it had. `size` is that of the page's text.
pub(super) fn take<'a>(
    turned: &mut Vec<PlacedWord<'a>>,
    body: &[PlacedWord],
    size: f32,
) -> Vec<PlacedWord<'a>> {
    turned.sort_by(|a, b| a.at.mid_x().total_cmp(&b.at.mid_x()));
    let mut lines: Vec<(Area, Vec<PlacedWord>)> = Vec::new();
    for track in turned.chunk_by_mut(|a, b| b.at.mid_x() - a.at.mid_x() < size / 2.0) {
        track.sort_by(|a, b| a.at.top.total_cmp(&b.at.top));
        let own = track.chunk_by(|a, b| b.at.top - a.at.bottom < size);
        lines.extend(own.map(|words| (rows::area(words), words.to_vec())));
    }
    lines.sort_by(|a, b| a.0.top.total_cmp(&b.0.top));
    let mut heads = Vec::new();
    turned.clear();
    for row in lines.chunk_by(|a, b| a.0.shared_height(b.0) > 0.0) {
        let bottom = row.iter().map(|(at, _)| at.bottom).fold(f32::MIN, f32::max);
        let is_first_row =
            |word: &&PlacedWord| (bottom..bottom + 3.0 * size).contains(&word.at.mid_y());
        let cells = Vec::from_iter(body.iter().filter(is_first_row));
        let is_head = |(at, words): &&(Area, Vec<PlacedWord>)| {
            words.len() <= MAX_WORDS
                && cells.iter().any(|cell| cell.at.shared_width(*at) > -2.5 * size)
        };
        if row.iter().filter(is_head).count() * 3 < row.len().max(3) + 1 {
            turned.extend(row.iter().flat_map(|(_, words)| words));
            continue;
        }
        heads.extend(row.iter().flat_map(|(at, words)| levelled(*at, words, bottom, size)));
    }
    heads
}

fn levelled<'a>(at: Area, words: &[PlacedWord<'a>], bottom: f32, size: f32) -> Vec<PlacedWord<'a>> {
    let (mut words, width) = (words.to_vec(), at.width() / words.len() as f32);
    if words[0].word.turns == 3 {
        words.reverse();
    }
    for (index, word) in words.iter_mut().enumerate() {
        let left = at.left + width * index as f32;
        word.at = [left, bottom - size, left + width, bottom].into();
    }
    words
}
