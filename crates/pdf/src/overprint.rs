//! What is printed over or under the words: a watermark, and lines that strike them out.

use hayro::kurbo::Rect;

use crate::{glyphs::Glyph, words::GlyphWord};

/// A watermark is so many times as large as most of the text, and so light on white.
const LARGE: f64 = 2.2;
const PALE: f64 = 0.55;
/// In radians.
const SLANT: f64 = 0.17;

/// How far above its baseline a word is struck through, in font sizes. Below that it is underlined.
const THROUGH: std::ops::Range<f64> = 0.15..0.5;

/// Takes a page's watermark out of its words. `size` and `skew` are those of most.
pub(crate) fn take_watermark(words: &mut Vec<GlyphWord>, size: f64, skew: f64) -> Vec<GlyphWord> {
    let is_large = |word: &GlyphWord| word.extent.size > LARGE * size;
    let lies_under_text = |mark: &GlyphWord| {
        // A pale title has the page's top to itself.
        let (own, mut text) =
            (mark.area(), words.iter().filter(|word| !is_large(word)).map(GlyphWord::area));
        text.clone().any(|it| own.inflate(0.0, -own.height() / 5.0).contains(it.center()))
            || (mark.extent.size > 2.0 * LARGE * size && text.any(|it| it.y1 < own.y0))
    };
    let is_slanted = |word: &GlyphWord| (word.extent.turns().1 - skew).abs() > SLANT;
    let is_mark = |word: &GlyphWord| {
        (is_slanted(word) && (is_large(word) || is_pale(&word.extent)))
            || (is_large(word) && is_pale(&word.extent) && lies_under_text(word))
    };
    let marks = Vec::from_iter(words.iter().filter(|word| is_mark(word)).map(|word| word.extent));
    // Its other words may lie beside the text.
    let is_like = |own: &Glyph, mark: &Glyph| {
        own.ink == mark.ink && own.size == mark.size && own.along.dot(mark.along) > 0.99
    };
    words
        .extract_if(.., |word| marks.iter().take(8).any(|mark| is_like(&word.extent, mark)))
        .collect()
}

fn is_pale(glyph: &Glyph) -> bool {
    // Letters that are only outlined have no ink.
    glyph.ink.is_none_or(|[red, green, blue, opacity]| {
        let light =
            (0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue)) / 255.0;
        1.0 - (1.0 - light) * f64::from(opacity) / 255.0 > PALE
    })
}

/// The boxes of the level words that a line runs through. A table's rule that happens to cross some
/// goes on past them.
pub(crate) fn struck(words: &[GlyphWord], rules: &[Rect]) -> Vec<Rect> {
    let mut level = Vec::from_iter(
        words.iter().filter(|word| word.extent.along.x > 0.99 && !word.extent.is_hidden),
    );
    level.sort_by(|a, b| a.extent.origin.y.total_cmp(&b.extent.origin.y));
    let largest = level.iter().map(|word| word.extent.size).fold(0.0, f64::max);
    let through = |rule: &Rect| {
        let y = rule.center().y;
        let below = &level[level.partition_point(|word| word.extent.origin.y < y)..];
        let near = below.iter().take_while(|word| word.extent.origin.y < y + THROUGH.end * largest);
        let is_struck = |word: &&&GlyphWord| {
            let (own, Glyph { origin, size, .. }) = (word.area(), word.extent);
            THROUGH.contains(&((origin.y - y) / size))
                && rule.height() < size / 4.0
                && own.x1.min(rule.x1) - own.x0.max(rule.x0) > 0.7 * own.width()
        };
        let areas = Vec::from_iter(
            near.filter(is_struck)
                .filter(|it| it.text.contains(char::is_alphanumeric))
                .map(|word| word.area()),
        );
        let covered: f64 = areas.iter().map(|it| it.width() + it.height()).sum();
        Some(areas).filter(|_| covered > 0.75 * rule.width())
    };
    rules.iter().filter(|rule| rule.width() > rule.height()).filter_map(through).flatten().collect()
}
